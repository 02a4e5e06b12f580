/**
 * Writes the browser's history. Safari throws at the 101st write in 30 seconds, so a long burst is thinned:
 * a write that has to wait gives way to the next one.
 */
/** @import { State } from "./types.js" */
import { forTheTab } from "./browser-storage.js";

const REMEMBERED = 200; // entries, which is more than a browser keeps
const BURST = 20; // writes that need not wait
const INTERVAL = 400; // ms that earn one more, which makes 95 in 30 s at most

// Reloading the page around an embed clears the embed's history, and puts back the address that its author wrote.
// So the tab keeps an embed's last entry, under that page, the embed's place among its frames, and that address.
const framed = parent !== window && /\/embed[^/]*$/.test(location.pathname);
const place = () => Array.from({ length: parent.length }, (_, n) => parent[n]).indexOf(window);
/** @type {string | false} */
const frame = framed && (history.state?.frame ?? `frame ${document.referrer} ${place()} ${location.href}`);
const left = frame && !history.state && forTheTab.get(frame);
if (left) history.replaceState(left.state, "", left.address);

/** @type {{state: object, address: string, added: boolean} | null} */
let waiting = null;
let earnedUntil = -Infinity; // the time up to which writes have been spent
let timer = 0;

/** @param {object} state @param {string} address @param {boolean} [added] A new entry, not the present one. */
export function writeEntry(state, address, added = false) {
  if (location.protocol === "about:") return; // a page in a notebook's cell has no address
  waiting = { state: { ...state, frame }, address, added: added || Boolean(waiting?.added) };
  if (frame) forTheTab.set(frame, waiting);
  clearTimeout(timer);
  earnedUntil = Math.max(earnedUntil, performance.now() - BURST * INTERVAL);
  const wait = earnedUntil + INTERVAL - performance.now();
  if (wait > 0) timer = window.setTimeout(flush, wait);
  else flush();
}

function flush() {
  if (!waiting) return;
  const { state, address, added } = waiting;
  waiting = null;
  earnedUntil += INTERVAL;
  history[added ? "pushState" : "replaceState"](state, "", address);
}

addEventListener("beforeunload", flush);
addEventListener("popstate", () => (waiting = null));

/** An entry cannot be written once the browser has left it, so its moment is kept beside it. @type {Map<string, string>} */
const moments = new Map(forTheTab.get("moments"));

/** @param {string} key */
export const momentOf = (key) => moments.get(key);

/** @param {string} key @param {State} state */
export function noteMoment(key, { moment, status }) {
  // A running state is soon out of date. Without its update count, an id means wherever that training ended.
  moments.set(key, status === "running" ? moment.split("-")[0] : moment);
  forTheTab.set("moments", [...moments].slice(-REMEMBERED));
}

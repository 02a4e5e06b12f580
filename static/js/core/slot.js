/**
 * Which run a page goes on with. A tab remembers one for each slot, so that a lesson or an embedded playground leaves
 * the playground's own run alone.
 */
import { forTheTab } from "./browser-storage.js";

export const slot = document.querySelector("main")?.dataset.slot ?? "playground";

// Reloading the page around a frame clears the frame's history, and puts back the address that its author wrote.
// So a frame is known by that page, its place among the page's frames, and that address.
const framed = slot === "embed" && parent !== window;
const place = () => Array.from({ length: parent.length }, (_, n) => parent[n]).indexOf(window);
const name = framed ? [slot, document.referrer, place(), location.hash].join(" ") : slot;

/** @param {string} session */
export const rememberRun = (session) => forTheTab.set(name, session);

/** @returns {string | null} The session's id, or null if the address asks for a new run. */
export function lastRun() {
  const resumes = framed || (slot !== "embed" && !location.hash);
  return history.state?.session ?? (resumes ? forTheTab.get(name) : null);
}

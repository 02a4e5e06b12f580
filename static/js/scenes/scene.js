/** A scene is one link: a run as it was, and what was on screen. The list of scenes and lessons both open them here. */
/** @import { Store } from "../core/store.js" */
import { call } from "../core/client.js";
import { holdsRun } from "../core/copies.js";
import { fragment, settingsIn, viewIn } from "../core/fragment.js";
import { readySession, sessionAt } from "../core/moments.js";
import { exactScreenOf, packedRun, shownPanels } from "../core/screen.js";
import { openAhead, streamPath } from "../core/streams.js";

/** The present moment. It is written as if presented, so that it holds the panels and the controls. @param {Store} store */
export async function sceneNow(store) {
  const panels = shownPanels(store);
  await store.comparison?.send({ type: "pause" }); // or the copies would be caught at different epochs
  await store.comparison?.inTurn(async () => {});
  const [run, screen] = await Promise.all([packedRun(store), exactScreenOf(store)]);
  return fragment(run, { ...screen, panels, presenting: true }).slice(1);
}

/** Resolves to its session and its screen. Whether to present is the viewer's choice. @param {string} link */
export async function sceneAt(link) {
  const { id } = await sessionAt(settingsIn(`#${link}`), "lesson");
  /** @type {Partial<import("../core/screen.js").Screen>} */
  const screen = viewIn(`#${link}`);
  delete screen.presenting;
  return { id, screen };
}

const SETTLING = 200; // ms for which the scene that is opening has the machine to itself
let preparing = 0;
/** @type {Promise<unknown> | undefined} */
let rehearsed;

/**
 * Makes the sessions of the scenes that may come next, and opens their streams. A fault shows when one is opened.
 * @param {Store} store @param {(string | null | undefined)[]} links
 */
export function prepareScenes(store, links) {
  clearTimeout(preparing);
  const mine = (preparing = window.setTimeout(async () => {
    const paths = await Promise.all(links.map((link) => (link ? streamsOf(link).catch(() => []) : [])));
    // The runs on screen will change, and a second viewer would keep them training while the page is hidden.
    const shown = [store, ...(store.comparison?.copies ?? [])].map(({ session }) => streamPath(session));
    if (mine === preparing) openAhead(paths.flat().filter((path) => !shown.includes(path.split("?")[0])));
  }, SETTLING));
}

/** The static site loads the code for tabs and comparisons at their first request. These change nothing. @param {string} id */
const rehearse = (id) =>
  Promise.allSettled([
    call("POST", `sessions/${id}/backprop`, {}),
    call("POST", `sessions/${id}/lockstep`, { others: [] }),
  ]);

/** @param {string} link */
async function streamsOf(link) {
  const [id, ...copies] = await Promise.all([
    readySession(settingsIn(`#${link}`), "lesson"),
    ...viewIn(`#${link}`).compared.map((copy) => (holdsRun(copy) ? readySession(copy, "comparison") : null)),
  ]);
  if (id) await (rehearsed ??= rehearse(id));
  const beside = (/** @type {number} */ n) => (n ? (copies[0] ?? undefined) : undefined);
  return [id && streamPath(id), ...copies.map((copy, n) => copy && streamPath(copy, beside(n)))].flatMap(
    (path) => path || [],
  );
}

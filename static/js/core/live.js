/** Keeps a view's numbers up to date over REST: only while it is open, and one request at a time. */
/** @import { Store } from "./store.js" */
/** @import { Answer, Example, Scene, State } from "./types.js" */
import { pointCount } from "./sets.js";
import { Refusal, request } from "./client.js";
import { find, say } from "../draw/dom.js";

const REST = 120; // ms between requests while training, at least
const PATIENCE = 8; // and this many times as long as a request takes, so that training keeps most of its time
const LONGEST = 3000;
const NEWS = 500; // ms within which the stream tells of an edit

/** @param {State} state */
const outline = ({ id, network }) => JSON.stringify([id, network]);

/** @template {string} Path @typedef {Answer<"GET" | "POST", `sessions/${string}/${Path}`>} Reading */
/**
 * @template {string} Path After `sessions/{id}/`.
 * @typedef {object} Feed
 * @property {(state: State, scene: Scene) => [path: Path, body?: object] | null} ask Null if the run does not suit the view.
 * @property {(answer: Reading<Path>, state: State, scene: Scene) => void} show
 * @property {(keyof Store)[]} [keys] The store's fields that the question depends on.
 * @property {number} [rest] In place of the usual pause between requests.
 */

/**
 * Returns a function to call when one of the view's own controls changes the question.
 * @template {string} Path @param {Store} store @param {string} view @param {Feed<Path>} feed
 */
export function live(store, view, { ask, show, keys = [], rest = REST }) {
  const element = find(`[data-view=${view}]`);
  const [content, snag] = [".content", ".snag"].map((part) => find(part, HTMLElement, element));
  const needs = /** @type {HTMLElement | null} */ (element.querySelector(".needs"));
  /** @type {{question?: string, state?: State, step?: number}} */
  let asked = {};
  let busy = false;
  let restUntil = 0;
  /** @type {number[]} How long the last few requests took. */
  let recent = [];

  function question() {
    const { state, scene, frame } = store;
    return store.view === view && !store.comparison && state && scene && frame
      ? ask(state, scene)
      : undefined;
  }

  /** @param {Reading<Path>} answer @param {string} about The outline of the run that was asked about. */
  async function present(answer, about) {
    const { state, scene } = store;
    if (!state || !scene || outline(state) !== about || !question()) return;
    try {
      show(answer, state, scene);
    } catch (error) {
      // An answer can overtake the stream's news of an edit, and then it does not fit the page.
      await new Promise((resolve) => setTimeout(resolve, NEWS));
      if (store.state === state && store.scene === scene) throw error;
    }
  }

  async function refresh() {
    const [wanted, { state, frame }] = [question(), store];
    if (wanted === undefined) asked = {};
    if (wanted === undefined || !state || !frame) return;
    if (needs) [needs.hidden, content.hidden] = [Boolean(wanted), !wanted];
    if (!wanted) {
      snag.hidden = true;
      element.ariaBusy = "false";
      return;
    }
    const text = JSON.stringify(wanted);
    const same = text === asked.question && state === asked.state;
    const resting = state.status === "running" && performance.now() < restUntil;
    if (busy || (same && (frame.step === asked.step || resting))) return;

    busy = true;
    asked = { question: text, state, step: frame.step };
    const [[path, body], began] = [wanted, performance.now()];
    try {
      const response = await request(body ? "POST" : "GET", `sessions/${state.id}/${path}`, body);
      await present(await response.json(), outline(state));
      snag.hidden = true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      say(snag, error.message);
      snag.hidden = store.state !== state;
    } finally {
      // The quickest of a few is the request's own cost; the others also waited for the page or the server.
      recent = [...recent.slice(-4), performance.now() - began];
      restUntil = performance.now() + Math.max(rest, Math.min(PATIENCE * Math.min(...recent), LONGEST));
      busy = false;
      element.ariaBusy = "false";
    }
    refresh();
  }

  store.watch(["frame", "state", "scene", "tab", "part", "comparison", ...keys], refresh);
  store.watch(["theme", "decimals", "scene"], () => {
    asked = {};
    refresh();
  });
  return refresh;
}

/** The chosen example, or the first training point if it is blank or does not fit the present data. @param {Store} store @returns {Example} */
export function exampleOf({ example, state, scene }) {
  if (!example || !state || !scene) return {};
  const { classes } = state.network;
  const { row, input, strokes, target = null } = example;
  const fits =
    (row ?? 0) < pointCount(scene) &&
    (!strokes || (scene.images && new Set(strokes.flat().map(String)).size > 1)) &&
    (!input || input.length === scene.inputs.length) &&
    (target === null ||
      (classes.length ? classes.some((label) => label === target) : typeof target !== "string"));
  return fits ? example : {};
}

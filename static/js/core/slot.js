/**
 * Which run a page goes on with. A tab remembers one for each slot, so that a lesson or an embedded playground leaves
 * the playground's own run alone.
 */
import { forTheTab } from "./browser-storage.js";

export const PLAYGROUND = "playground";
export const slot = document.querySelector("main")?.dataset.slot ?? PLAYGROUND;

/** @param {string} session */
export const rememberRun = (session) => forTheTab.set(slot, session);

/** @returns {string | null} The session's id, or null if the address asks for a new run. */
export const lastRun = () =>
  history.state?.session ?? (location.hash || slot === "embed" ? null : forTheTab.get(slot));

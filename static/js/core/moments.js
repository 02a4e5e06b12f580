/** Sessions for runs that links hold. Each is imported once, and taken back to its moment when it is wanted again. */
/** @import { State } from "./types.js" */
import { call } from "./client.js";
import { stateAhead } from "./streams.js";

/** @type {Map<string, Promise<State>>} */
const imported = new Map();

/** @param {string} run @param {"lesson" | "comparison"} purpose */
function importOnce(run, purpose) {
  const known = imported.get(purpose + run);
  if (known) return known;
  const state = call("POST", `import?purpose=${purpose}`, new Blob([run]));
  imported.set(purpose + run, state);
  state.catch(() => imported.delete(purpose + run));
  return state;
}

/** Imports it ahead of time, and changes no session. Resolves to its id if it is at its moment. @param {string} run @param {"lesson" | "comparison"} purpose */
export async function readySession(run, purpose) {
  const { id, moment } = await importOnce(run, purpose);
  const state = await call("GET", `sessions/${id}`);
  return state.moment === moment && !state.playing ? id : null;
}

/** What was done in the session since stays in it, as a branch. @param {string} run @param {"lesson" | "comparison"} purpose */
export async function sessionAt(run, purpose) {
  const { id, moment } = await importOnce(run, purpose);
  const state = stateAhead(id) ?? (await call("GET", `sessions/${id}`).catch(() => null));
  if (state?.purpose === purpose)
    return state.moment === moment && !state.playing ? state : call("POST", `sessions/${id}/go`, { moment });
  // It has expired, or the user has made it a run of their own.
  imported.delete(purpose + run);
  return importOnce(run, purpose);
}

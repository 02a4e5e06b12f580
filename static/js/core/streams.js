/** Sessions' streams. One can be opened ahead of time, because a browser opens sockets slowly, and one after another. */
/** @import { Stream } from "./client.js" */
/** @import { State } from "./types.js" */
import { openStream } from "./client.js";

/** @typedef {{stream: Stream, early: {data: unknown}[]}} Opened With the messages that it has had so far. */

/** @type {Map<string, Opened>} */
const ahead = new Map();

/** @param {string} id @param {string} [beside] A session that it trains with; a proxy then sends both to one server. */
export const streamPath = (id, beside) => `sessions/${id}/stream${beside ? `?beside=${beside}` : ""}`;

/** Keeps just these open until they are taken. @param {string[]} paths */
export function openAhead(paths) {
  for (const path of [...ahead.keys()].filter((each) => !paths.includes(each)))
    hangUp(takeStream(path).stream);
  for (const path of paths) {
    if (ahead.has(path)) continue;
    const opened = takeStream(path);
    opened.stream.onmessage = (message) => opened.early.push(message);
    opened.stream.onclose = () => ahead.delete(path);
    ahead.set(path, opened);
  }
}

/** A session's present state, if a stream that is open ahead has told it. @param {string} id @returns {State | undefined} */
export function stateAhead(id) {
  const [, opened] = [...ahead].find(([path]) => path.startsWith(streamPath(id))) ?? [];
  const events = opened?.early.flatMap(({ data }) => (typeof data === "string" ? JSON.parse(data) : []));
  return events?.filter(({ type }) => type === "state").at(-1);
}

/** The one that was opened ahead, or else a new one. @param {string} path @returns {Opened} */
export function takeStream(path) {
  const opened = ahead.get(path) ?? { stream: openStream(path), early: [] };
  ahead.delete(path);
  return opened;
}

/** Closing a socket that is still opening would be reported as an error. @param {Stream} stream */
export function hangUp(stream) {
  stream.onmessage = stream.onclose = null;
  stream.onopen = () => stream.close();
  if (stream.readyState === WebSocket.OPEN) stream.close();
}

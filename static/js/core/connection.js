/** The stream of one session. It reconnects by itself, and sends again whatever was not answered. */
/** @import { Stream } from "./client.js" */
/** @import { Store } from "./store.js" */
/** @import { Command, Frame } from "./types.js" */
import { Refusal, token } from "./client.js";
import { decode, extended } from "./frames.js";
import { hangUp, streamPath, takeStream } from "./streams.js";

const NO_SUCH_SESSION = 4404;
const CHANGES = ["patch", "edit", "reset", "pace"];
const PATIENCE = 200; // ms for which an instant result may keep its training out of sight

export class Connection {
  /** It watches someone else's session, and gives no command. */
  readOnly = false;
  /** @type {Stream | null} */
  #socket = null;
  /** @type {Map<string, {command: Command, sent: number, resolve: (event: unknown) => void, reject: (error: Error) => void}>} */
  #unanswered = new Map();
  /** @type {Frame | null} */
  #heldBack = null;
  /** @type {Frame[]} */
  #arrived = [];
  #failures = 0;
  #retry = 0;
  #resume = false;
  #view = "";
  #store;
  #path;
  #onGone;
  #leaving = new AbortController();

  /**
   * @param {Store} store @param {string} id @param {() => void} onGone Called if the session no longer exists.
   * @param {string} [beside] A session that it trains with; a proxy then sends both to one server.
   */
  constructor(store, id, onGone, beside) {
    this.#store = store;
    this.#path = streamPath(id, beside);
    this.#onGone = onGone;
    store.send = (command) => this.#send(command);
    // A hidden tab stops watching, so its session pauses and costs the server nothing.
    const options = { signal: this.#leaving.signal };
    document.addEventListener("visibilitychange", () => this.#followVisibility(), options);
    this.#connect();
  }

  /** Says what frames should hold. @param {object} view */
  show(view) {
    const text = JSON.stringify({ type: "view", ...view });
    if (text !== this.#view) this.#transmit(text);
    this.#view = text;
  }

  close() {
    this.#leaving.abort();
    this.#hangUp();
    for (const { resolve } of this.#unanswered.values()) resolve(null);
    this.#store.set({ asking: false });
  }

  /** @param {Command} given */
  #send(given) {
    if (this.readOnly) return Promise.reject(new Refusal("Take your own copy to change this run.", 403));
    const id = token();
    const command = { ...given, id };
    if (command.type === "pause") this.#resume = false;
    this.#transmit(JSON.stringify(command));
    return new Promise((resolve, reject) => {
      this.#unanswered.set(id, { command, sent: performance.now(), resolve, reject });
      this.#noteAsking();
    });
  }

  #noteAsking() {
    const asking = [...this.#unanswered.values()].some(({ command }) => CHANGES.includes(command.type));
    if (asking !== this.#store.asking) this.#store.set({ asking });
  }

  /** @param {string} text */
  #transmit(text) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(text);
  }

  #connect() {
    const { stream: socket, early } = takeStream(this.#path);
    this.#socket = socket;
    socket.onopen = () => {
      if (this.#view) socket.send(this.#view);
      if (this.#resume) socket.send(JSON.stringify({ type: "play" }));
      this.#resume = false;
      for (const { command } of this.#unanswered.values()) socket.send(JSON.stringify(command));
    };
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.#onEvent(JSON.parse(data));
      else this.#onFrame(decode(data));
    };
    socket.onclose = ({ code }) => {
      this.#hangUp();
      if (code === NO_SUCH_SESSION) return this.#onGone();
      this.#store.set({ connection: "lost" });
      const wait = Math.min(50 * 2 ** this.#failures++, 2000) * (1 + Math.random() / 2);
      this.#retry = window.setTimeout(() => this.#connect(), wait);
    };
    for (const message of early) socket.onmessage?.(message);
  }

  #hangUp() {
    clearTimeout(this.#retry);
    if (!this.#socket) return;
    const pausing = [...this.#unanswered.values()].some(({ command }) => command.type === "pause");
    this.#resume = !pausing && !this.readOnly && Boolean(this.#store.state?.playing);
    hangUp(this.#socket);
    this.#socket = null;
    this.#arrived = [];
  }

  #followVisibility() {
    this.#hangUp();
    if (!document.hidden) this.#connect();
  }

  /** @param {any} event */
  #onEvent(event) {
    const store = this.#store;
    const asked = this.#unanswered.get(event.id);
    if (event.type === "scene") store.set({ scene: event });
    else if (event.type === "state") {
      this.#failures = 0;
      this.#passOver(this.#arrived.splice(1)); // the frame that shows a change should not wait behind an older one
      store.set({ state: event, ...(store.connection !== "live" && { connection: "live" }) });
    } else if (asked) {
      this.#unanswered.delete(event.id);
      this.#noteAsking();
      if (event.type === "error") asked.reject(new Refusal(event.message, 422));
      else asked.resolve(event);
      if (this.#heldBack) this.#publish(this.#heldBack);
    } else if (event.type === "error") store.complain(new Refusal(event.message, 422));
  }

  /**
   * Frames arrive out of step with the screen, so one that is early waits for the next refresh. Each is
   * acknowledged once drawn, which keeps the server at the page's pace and this queue at two.
   * @param {Frame} frame
   */
  #onFrame(frame) {
    if (this.#arrived.push(frame) === 1) this.#showNext();
  }

  #showNext() {
    const queue = this.#arrived;
    // A host that cannot wait for acknowledgements may send more than can be drawn. Only the newest are.
    this.#passOver(queue.splice(0, queue.length - 2));
    this.#store.history = extended(this.#store.history, queue[0]);
    this.#publish(queue[0]);
    this.#store.soon(() => {
      if (queue !== this.#arrived) return;
      queue.shift();
      this.#transmit('{"type":"ack"}');
      if (queue.length) this.#showNext();
    });
  }

  /** Takes in frames without waiting for them to be drawn. @param {Frame[]} frames */
  #passOver(frames) {
    for (const frame of frames) {
      this.#store.history = extended(this.#store.history, frame);
      this.#publish(frame);
      this.#transmit('{"type":"ack"}');
    }
  }

  /** @param {Frame} frame */
  #publish(frame) {
    const unfinished = [...this.#unanswered.values()].some(
      ({ command, sent }) =>
        command.type === "reset" &&
        frame.epoch < Number(command.epochs) &&
        performance.now() - sent < PATIENCE,
    );
    this.#heldBack = unfinished ? frame : null;
    if (unfinished) return;
    // A crowded server leaves the network and the histogram out of some frames, and the last ones then stand.
    const last = this.#store.frame;
    if (last && !frame.arrays.tiles && String(last.units) === String(frame.units)) {
      for (const [name, array] of Object.entries(last.arrays)) {
        if (/^(tiles|edges|biases|places|pictures|evidence|activity)/.test(name)) frame.arrays[name] = array;
      }
      frame.images = last.images;
    }
    if (last?.spread && !frame.spread && this.#store.state?.status === "running") {
      frame.spread = last.spread;
      frame.arrays.histogram = last.arrays.histogram;
    }
    this.#store.set({ frame });
  }
}

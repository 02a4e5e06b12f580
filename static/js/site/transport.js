/** The client's transport to the application in a web worker. A worker that crashes is replaced. */
import { Refusal } from "../core/client.js";
import { MessageTransport } from "../core/message-transport.js";

const CRASHES = 3; // within a minute, after which starting again is no use
const HASTE = 150; // ms
const [ABNORMAL, MOVED] = [1006, 1013]; // a stream's close codes

const RECORDED = "sessions/first-screen"; // see nnplayground.site.recording

export class WorkerTransport extends MessageTransport {
  /** The id of the run that the page last began to watch, other than a copy for comparison. */
  session = "";
  /** @type {Record<string, string>} By address, the answers that the first screen needs before Python is ready. */
  recorded = {};
  /** @type {(() => void)[]} Requests about the recorded first screen, which wait for the run that replaces it. */
  #early = [];
  /** @type {Worker | null} */
  #worker = null;
  /** @type {number[]} */
  #crashes = [];
  #becomeReady = () => {};
  /** @type {Promise<void>} Resolves when Python first answers. */
  ready = new Promise((resolve) => (this.#becomeReady = resolve));
  /** Whether Python has ever answered. */
  hasRun = false;
  #running = false;
  #lastHeard = -Infinity;
  /** Another window has taken a run from this one. Taking it back at once would start a tug of war. */
  #moved = false;
  #setup;
  #report;

  /**
   * @param {object} setup What worker.js needs in order to start.
   * @param {(news: any) => void} report Hears of progress, readiness, storage, crashes and failure.
   */
  constructor(setup, report) {
    super((message) => this.#worker?.postMessage(message));
    this.#setup = setup;
    this.#report = report;
  }

  /** @param {string} address @param {RequestInit} options @returns {Promise<Response>} */
  async fetch(address, options) {
    if (address in this.recorded) return new Response(this.recorded[address]);
    if (address.includes(RECORDED)) {
      if (!this.session) await new Promise((resolve) => this.#early.push(() => resolve(null)));
      address = address.replace(RECORDED, `sessions/${this.session}`);
    }
    return super.fetch(address, options);
  }

  /** @param {string} address */
  connect(address) {
    this.session = address.match(/sessions\/(\w+)\/stream$/)?.[1] ?? this.session;
    for (const release of this.#early.splice(0)) release();
    return super.connect(address, (open) => {
      const take = () => {
        this.#moved = false;
        open();
      };
      if (!this.#moved || document.hasFocus()) return take();
      this.#report({ type: "elsewhere" });
      addEventListener("focus", take, { once: true });
    });
  }

  /** Stores what has been trained since the last save. */
  save() {
    this.post({ type: "save" });
  }

  /** The worker ends with the page, and nothing can be awaited. If it was just training, the page holds on briefly. */
  saveInHaste() {
    const now = performance.now();
    if (now - this.#lastHeard > HASTE) return;
    this.save();
    while (performance.now() - now < HASTE);
  }

  /** A new worker gets the requests that are still unanswered. */
  start() {
    this.#running = false;
    const worker = (this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
    worker.onmessage = ({ data }) => this.#receive(data);
    worker.onerror = (event) => {
      event.preventDefault();
      this.#stopped(event.message);
    };
    worker.postMessage({ type: "start", ...this.#setup });
    for (const { message } of this.requests.values()) this.post(message);
  }

  /** @param {any} message */
  #receive(message) {
    this.#lastHeard = performance.now();
    if (this.receive(message)) return;
    if (message.type === "stopped") return this.#stopped(message.cause);
    this.#running ||= message.type === "ready";
    this.hasRun ||= this.#running;
    if (this.#running) this.#becomeReady();
    this.#report(message);
  }

  /** @param {number} id @param {number} code */
  closed(id, code) {
    this.#moved ||= this.streams.has(id) && code === MOVED;
    super.closed(id, code);
  }

  /** The streams reconnect by themselves, and find their runs as they were last saved. @param {string} [cause] */
  #stopped(cause) {
    if (this.#worker) this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker?.terminate();
    this.#worker = null;
    this.#crashes = [...this.#crashes, performance.now()].filter((time) => performance.now() - time < 60_000);
    if (!this.#running) return this.#report({ type: "unstarted", cause });
    if (this.#crashes.length >= CRASHES) return this.#report({ type: "broken", cause });
    this.#report({ type: "crashed", cause });
    // A request that changes something may have been carried out, or may have caused the crash.
    for (const [id, { message, reject }] of this.requests) {
      if (message.method === "GET") continue;
      reject(new Refusal("The playground had to start again. Please try that once more.", 0));
      this.requests.delete(id);
    }
    this.start();
    for (const id of [...this.streams.keys()]) this.closed(id, ABNORMAL);
  }
}

/** Tells the user how far Python has loaded, and what to do when something is wrong. */
import { download } from "../core/client.js";
import { find, findAll, say } from "../draw/dom.js";

const DOWNLOADING = 0.85; // of the bar; the rest is for what Python does after the last download
const STORAGE = {
  refused:
    "This browser does not let the playground store anything, so your work lasts only until you leave this page.",
  full: "This browser's storage is full, so your newest work is not saved. Deleting old runs may make room.",
};

export class Banner {
  #element = find("#site-banner");
  #bar = find("progress", HTMLProgressElement, this.#element);
  #progress = "Loading…";
  #pressed = false;
  #loading = true;
  /** @type {keyof typeof STORAGE | ""} */
  #storage = "";

  /** @param {() => string | undefined} session Gives the open run's id. @param {() => void} tryAgain */
  constructor(session, tryAgain) {
    this.#button("again").onclick = () => {
      this.#refresh();
      tryAgain();
    };
    this.#button("dismiss").onclick = () => (this.#element.hidden = true);
    this.#button("download").onclick = () =>
      download("GET", `sessions/${session()}/export/json`).catch((error) =>
        this.#show("warning", error.message, ["download", "dismiss"]),
      );
  }

  /** The user has pressed something that must wait. */
  notePress() {
    this.#pressed = true;
    if (this.#element.dataset.kind === "busy") this.#refresh();
  }

  /** @param {any} news From the transport. */
  hear(news) {
    const { type, loaded, total, problem, cause } = news;
    if (type === "progress") {
      const megabytes = (/** @type {number} */ bytes) => (bytes / 1e6).toFixed(1);
      this.#bar.value = (DOWNLOADING * loaded) / total;
      this.#progress =
        loaded < total ? `Loading: ${megabytes(loaded)} of ${megabytes(total)} MB.` : "Starting…";
    } else if (type === "ready") this.#loading = this.#pressed = false;
    else if (type === "storage") {
      if (problem === this.#storage) return;
      this.#storage = problem;
    } else if (type === "crashed") {
      this.#loading = true;
      return this.#show("warning", "The playground stopped. It is starting again from the last save.");
    } else if (type === "elsewhere") {
      addEventListener("focus", () => this.#refresh(), { once: true });
      return this.#show("warning", "This run is now open in another window. Click here to go on with it.");
    } else return this.#show("failed", failure(type, cause), ["again"]);
    if (
      this.#element.dataset.kind !== "failed" &&
      (type !== "progress" || this.#element.dataset.kind === "busy")
    )
      this.#refresh();
  }

  #refresh() {
    if (this.#loading) {
      this.#show(
        "busy",
        `${this.#progress}${this.#pressed ? " What you pressed will happen when it is ready." : ""}`,
      );
    } else if (this.#storage) {
      const hasRun = document.querySelector("main[data-slot]");
      this.#show("warning", STORAGE[this.#storage], hasRun ? ["download", "dismiss"] : ["dismiss"]);
    } else this.#element.hidden = true;
  }

  /** @param {string} kind @param {string} text @param {string[]} actions */
  #show(kind, text, actions = []) {
    this.#element.hidden = false;
    this.#element.dataset.kind = kind;
    // A screen reader should not read out every step of the download.
    this.#element.setAttribute("aria-live", kind === "busy" ? "off" : "polite");
    say(find("p", HTMLElement, this.#element), text);
    for (const button of findAll("button", HTMLElement, this.#element)) {
      button.hidden = !actions.includes(button.dataset.action ?? "");
    }
  }

  /** @param {string} action */
  #button(action) {
    return find(`[data-action=${action}]`, HTMLElement, this.#element);
  }
}

/** @param {string} type @param {string} [cause] */
function failure(type, cause = "") {
  if (type === "broken")
    return "The playground keeps stopping. It may need more memory than this device can give.";
  if (/CompileError|SyntaxError/.test(cause))
    return "This browser is too old for the playground. Please update it, or try another.";
  if (/memory/i.test(cause))
    return "There is not enough memory to start the playground. Close some tabs, and try again.";
  if (/PythonError/.test(cause))
    return "The playground could not start, because of a fault in this copy of it.";
  return "Part of the playground could not be downloaded. Check your connection, and try again.";
}

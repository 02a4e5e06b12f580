/** Sets the playground up for a part, and asks whether the learner's run has done it. */
/** @import { Store } from "../core/store.js" */
/** @import { Command, Judged, Reveal, Script } from "../core/types.js" */
/** @import { Progress } from "./progress.js" */
import { call } from "../core/client.js";
import { tell } from "../core/commands.js";
import { PANELS } from "../core/screen.js";
import { find, whenChanged } from "../draw/dom.js";
import { prepareScenes, sceneAt } from "../scenes/scene.js";
import { returnToDone, sessionOf } from "./runs.js";

const REST = 250; // ms between checks

/** Tells the style sheet which panels matter most. @param {string[]} watch */
function arrange(watch) {
  for (const [name, selector] of Object.entries(PANELS)) {
    find(selector).style.setProperty(
      "--order",
      String(watch.includes(name) ? watch.indexOf(name) : watch.length),
    );
  }
  find("#board").classList.toggle("about-the-tab", watch[0] === "tab" && !watch.includes("network"));
}

export class Stage {
  step = 0;
  /** @type {(step: number, check: Judged, deeds: string[]) => void} */
  onCheck = () => {};
  /** @type {(step: number) => boolean} Whether the part can be done yet, whatever the run. */
  isReady = () => true;
  /** Counts set-ups, so that what belongs to an earlier one is dropped. */
  #turn = 0;
  #watching = false;
  #checking = false;
  #due = false;
  /** Play was pressed, and no state has said so yet. */
  #starting = false;
  #store;
  #lesson;
  #scripts;
  #progress;

  /** @param {Store} store @param {string} lesson @param {Script[]} scripts @param {Progress} progress */
  constructor(store, lesson, scripts, progress) {
    this.#store = store;
    this.#lesson = lesson;
    this.#scripts = scripts;
    this.#progress = progress;
    const moved = whenChanged(() => this.checkSoon());
    store.watch(["frame"], () => moved(store.frame?.step));
    store.watch(["state", "done"], () => this.checkSoon());
    const play = find("#play");
    play.addEventListener("click", () => (this.#starting = play.ariaLabel === "Play"));
    store.watch(["state"], () => (this.#starting &&= !store.state?.playing));
  }

  /**
   * Shows a part as the learner left it, or if they have done it, with the run that did it.
   * @param {number} step @param {boolean} [asItIs] Even a part that is done, as after a reload.
   */
  open(step, asItIs = false) {
    const { link } = this.#scripts[step];
    if (link) return this.#openScene(step, link);
    return this.#turnTo(step, async (isCurrent) => {
      const [progress, { start, stamp }] = [this.#progress, this.#scripts[step]];
      const { figures, again, moment, example } = progress.part(step);
      const left = await sessionOf(progress, step);
      const returning = figures && !again && !(asItIs && left);
      const done = returning ? await returnToDone(progress, step) : null;
      if (returning && moment && !done) progress.note(step, { moment: undefined });
      const reset = start.findIndex(({ type }) => type === "reset");
      const { config } = /** @type {any} */ (start[reset]);
      const id = done ?? left?.id ?? (await call("POST", "sessions?purpose=lesson&visit=true", config)).id;
      if (!isCurrent()) return [];
      this.#store.open(id, { replace: true });
      if (done) this.#store.set({ example: example ?? null });
      if (done) return start.filter(({ type }) => type === "pace");
      if (left && progress.part(step).stamp === stamp) return [];
      progress.note(step, { session: id, stamp: undefined });
      // A new session needs no reset, which would undo a quick press of Play.
      return left ? start : start.slice(reset + 1);
    });
  }

  /** A scene always opens as it was made. @param {number} step @param {string} link */
  async #openScene(step, link) {
    await this.#turnTo(step, async (isCurrent) => {
      const { id, screen } = await sceneAt(link);
      if (!isCurrent()) return [];
      const { hiddenControls, tab, part, panels, inUse } = this.#store;
      this.#store.open(id, { ...screen, hiddenControls, tab, part, panels, inUse, replace: true });
      this.#progress.note(step, { session: id });
      return this.#scripts[step].start;
    });
    prepareScenes(this.#store, [this.#scripts[step + 1]?.link, this.#scripts[step - 1]?.link]);
  }

  /** Sets the part up afresh. @param {boolean} solved Whether to go on and do it. */
  restart(solved) {
    const { start, solution, link } = this.#scripts[this.step];
    if (link) return this.#openScene(this.step, link);
    return this.#turnTo(this.step, async () => [...start, ...(solved ? solution : [])]);
  }

  /** Shows another run, such as one of a claim's, which does not count as the learner's. @param {Command[]} commands */
  borrow(commands) {
    return this.#turnTo(this.step, async () => commands, false);
  }

  /** @param {number} step @param {(isCurrent: () => boolean) => Promise<Command[]>} prepare */
  async #turnTo(step, prepare, watched = true) {
    const [store, turn] = [this.#store, ++this.#turn];
    const isCurrent = () => turn === this.#turn;
    const { controls, tab, part, select, tool, stamp, watch, link } = this.#scripts[step];
    [this.step, this.#watching, this.#starting] = [step, false, false];
    find("#lesson").ariaBusy = "true";
    store.plot?.use(null);
    const hiddenControls = ["*", ...controls.map((name) => `!${name}`)];
    store.set({ hiddenControls, tab, part, editing: false, example: null, notice: null });
    store.set({ panels: watch.slice(0, 2), inUse: controls });
    arrange(watch);
    try {
      for (const command of await prepare(isCurrent)) if (isCurrent()) await store.send(command);
    } finally {
      if (isCurrent()) find("#lesson").ariaBusy = null;
    }
    if (!watched || !isCurrent()) return;
    const selection = { layer: 0, unit: null, input: null, ...select };
    if (select || !link) store.set({ selection, editing: Boolean(select) });
    store.set({ done: [] });
    store.soon(() => store.plot?.use(tool));
    this.#progress.note(step, { stamp });
    const { moment, again } = this.#progress.part(step);
    this.#watching = !moment || Boolean(again);
    this.checkSoon();
  }

  /** The learner's Play may have come just before this, and still holds. */
  async #reset() {
    const store = this.#store;
    const playing = this.#starting || store.state?.playing;
    store.set({ notice: "Back to epoch 0, to give this setting a fair trial." });
    await Promise.all([tell(store, { type: "reset" }), playing && tell(store, { type: "play" })]);
  }

  async checkSoon() {
    this.#due = true;
    if (this.#checking) return;
    this.#checking = true;
    while (this.#due && this.#watching && this.#store.state && this.isReady(this.step)) {
      this.#due = false;
      const [turn, { id }, deeds] = [this.#turn, this.#store.state, this.#store.done];
      const query = new URLSearchParams(deeds.map((deed) => ["did", deed]));
      const path = /** @type {const} */ (
        `sessions/${id}/lessons/${this.#lesson}/steps/${this.step}?${query}`
      );
      // The page already says when the server is lost, and the state that follows a reconnection asks again.
      const check = await call("GET", path).catch(() => null);
      if (check && turn === this.#turn) {
        this.#watching = !check.done;
        if (check.done) this.#progress.note(this.step, { session: id });
        this.onCheck(this.step, check, deeds);
        if (check.needs_reset) await this.#reset();
      }
      await new Promise((resolve) => setTimeout(resolve, REST));
    }
    this.#checking = false;
  }
}

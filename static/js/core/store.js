/** @import { Plot } from "../draw/plot.js" */
/** @import { Lockstep } from "./lockstep.js" */
/** @import { Screen } from "./screen.js" */
/** @import { Command, Example, Flow, Frame, Place, Scene, State, Tensor } from "./types.js" */
import { isolated } from "./isolated.js";

const READING_TIME = 200; // ms for which a figure stands while the run trains

/**
 * What the views of one session share. They read its fields, change them with `set`, and redraw in `watch`.
 */
export class Store {
  /** @type {"preparing" | "connecting" | "live" | "lost"} */
  connection = "preparing";
  /** The id of the session that is shown, from before its first state comes. */
  session = "";
  /** @type {State | null} */
  state = null;
  /** @type {Scene | null} */
  scene = null;
  /** @type {Frame | null} */
  frame = null;
  /**
   * A time that is set with `frame`, but only five times a second while the run trains. Views that write a frame's
   * figures into the page watch this, because text costs a layout and a repaint, and nobody reads faster.
   */
  readout = 0;
  /** @type {Tensor | undefined} Set with `frame` if that has a new picture of the network, as not every frame does. */
  tiles = undefined;
  /** @type {Tensor | undefined} Likewise. */
  histogram = undefined;
  /** @type {number[][]} Rows of epoch, the training, test and validation losses, and the rate. */
  history = [];
  /** @type {Place} */
  selection = { layer: 0, unit: null, input: null };
  /** @type {Place | null} What the pointer is over. */
  hover = null;
  /** Whether the selection's editor is open. */
  editing = false;
  tab = "activation";
  /** Which part of the tab is open; see templates/playground/tabs.html. A tab of one part has "". */
  part = "";
  /** @type {Example | null} The point that the tabs work through. With null, it is the first training point. */
  example = null;
  /** @type {number[]} Rows of the data that a tab lights up on the plot. */
  lit = [];
  /** How many the matrices show. */
  decimals = 3;
  /** @type {Flow | null} The stage of back-propagation that the diagram acts out. */
  flow = null;
  /** @type {{dead: number[], twins: number[][]}[]} What the Health tab marks on each hidden layer. */
  ailing = [];
  /** @type {string[]} What the user has done in the tabs, such as "stepped-back". Lessons read and clear it. */
  done = [];
  /**
   * @type {{axes?: number[], at?: Record<number, number>, components?: boolean, target?: number} | null}
   * Which plane the plots show of more than two inputs, and which of several targets.
   */
  slice = null;
  testPoints = false;
  threshold = false;
  logLoss = false;
  /** Whether `panels` take the place of all the others. */
  enlarged = false;
  /** Whether they fill the screen, for a projector. */
  presenting = false;
  /** @type {string[]} The one or two panels to enlarge or present. With none, they follow from the open tab. */
  panels = [];
  /** @type {string[]} The controls that were used last, which Present keeps in view. */
  inUse = [];
  /**
   * @type {{titles: string[], at: number, onStage: boolean, go: (position: number) => void} | null}
   * The scenes, or a lesson's parts, that a clicker steps through while presenting. `onStage`, it does so anyway.
   */
  deck = null;
  instant = false;
  /** @type {string[]} The copies that are compared, each as a link. Setting it opens or closes the comparison. */
  compared = [];
  /** @type {Lockstep | null} While a comparison is open, the toolbar drives this in place of the session. */
  comparison = null;
  /** @type {Store | null} Of a comparison: the copy that the dialogs act on. */
  chosen = null;
  /** @type {Plot | null} The output plot, for views that draw on it or listen to it. */
  plot = null;
  /** @type {string[]} Names of hidden controls; see `data-control` in the templates. */
  hiddenControls = [];
  /** @type {string | null} A message for the user, which fades. */
  notice = null;
  /** @type {string | null} The last refusal. As a notice, it goes when the user tries something else. */
  complaint = null;
  /** @type {string | null} Names the drag or the burst of arrow presses in progress, which undoes as one step. */
  gesture = null;
  /** A change is on its way to the server. `state` is then out of date, and must not move a control back. */
  asking = false;
  /** Changes when the colour scheme does. */
  theme = 0;

  /** @type {(command: Command) => Promise<unknown>} Set by the connection. It rejects with the server's reason. */
  send = () => Promise.reject(new Error("Not connected yet."));
  /**
   * @type {(id: string, view?: Partial<Screen> & {replace?: boolean}) => void}
   * Shows another session, in a new history entry unless `replace` is given. Set by the address.
   */
  open = () => {};
  /** @type {(() => void) | null} Set by a page that chooses its own sessions. The address then chooses none. */
  chooseSession = null;
  /** @type {(file: File) => Promise<void>} Presents a saved lecture. */
  openLecture = () =>
    Promise.reject(new Error("Open a lecture from the playground, or from the list of lessons."));
  /** @type {(hash: string) => Promise<void>} Opens a link's fragment as a new run, or rejects and changes nothing. */
  openLink = () => Promise.reject(new Error("Not connected yet."));

  /** @type {{keys: (keyof Store)[], react: () => void}[]} */
  #watchers = [];
  /** @type {Set<() => void>} */
  #due = new Set();
  #readoutTimer = 0;

  /** The open part, or the tab if it has none. */
  get view() {
    return this.part || this.tab;
  }

  /** The run that Name, Share and Export act on: this one, or in a comparison, the chosen copy. @returns {Store} */
  get subject() {
    return this.comparison?.chosen ?? this;
  }

  /** @param {Partial<Store>} changes */
  set(changes) {
    Object.assign(this, changes);
    if ("frame" in changes) {
      this.#readOut();
      for (const part of /** @type {const} */ (["tiles", "histogram"]))
        if (this[part] !== this.frame?.arrays[part]) this.set({ [part]: this.frame?.arrays[part] });
    }
    for (const { keys, react } of this.#watchers) {
      if (keys.some((key) => key in changes)) this.soon(react);
    }
  }

  /**
   * Calls `react` once at the start, and then in each animation frame in which one of the fields was set.
   * @param {(keyof Store)[]} keys @param {() => void} react
   */
  watch(keys, react) {
    this.#watchers.push({ keys, react });
    this.soon(react);
  }

  /** Calls `react` in the next animation frame, once however often it is asked for. @param {() => void} react */
  soon(react) {
    if (!this.#due.size) requestAnimationFrame(() => this.#flush());
    this.#due.add(react);
  }

  /** @param {string} deed */
  did(deed) {
    if (!this.done.includes(deed)) this.set({ done: [...this.done, deed] });
  }

  /** Shows an error to the user; made to be passed to `catch`. @param {Error} error */
  complain = (error) => this.set({ notice: error.message, complaint: error.message });

  #readOut() {
    clearTimeout(this.#readoutTimer);
    const wait = this.state?.status === "running" ? this.readout + READING_TIME - performance.now() : 0;
    // The timer is for when no later frame comes.
    if (wait > 0) this.#readoutTimer = window.setTimeout(() => this.#readOut(), wait + READING_TIME);
    else this.set({ readout: performance.now() });
  }

  #flush() {
    const due = this.#due;
    this.#due = new Set();
    for (const { react } of this.#watchers) if (due.delete(react)) isolated(react);
    for (const react of due) isolated(react);
  }
}

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @param {Store} store */
export function followTheme(store) {
  darkScheme.addEventListener("change", () => store.set({ theme: store.theme + 1 }));
}

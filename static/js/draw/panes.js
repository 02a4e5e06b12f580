/** The copies of a comparison: a pane for each, and one chart of their losses. */
/** @import { Store } from "../core/store.js" */
import { plain } from "./chart.js";
import { find, say, stamp } from "./dom.js";
import { capitalised, scores, short, whole } from "./format.js";
import { lossAxes, lossTraces } from "./losses.js";
import { colour } from "./palette.js";
import { Plot } from "./plot.js";
import { inMenuWords } from "./setting-words.js";

const KEYS = ["text", "slope", "class-2", "class-3"];
export const MOST_COPIES = KEYS.length;
const BLOWN_UP = 10; // times the greatest starting loss

export class Pane {
  element = stamp("pane");
  title = "";

  /** @param {Store} copy */
  constructor(copy) {
    this.copy = copy;
    find("#panes").append(this.element);
    new Plot(find("canvas", HTMLCanvasElement, this.element), copy);
    const write = () => say(find(".figures", HTMLElement, this.element), figures(copy));
    write(); // before the plot is given its size
    copy.watch(["frame", "state"], write);
  }

  /** @param {"drop" | "keep"} name */
  button(name) {
    return find(`.${name}`, HTMLButtonElement, this.element);
  }

  /** @param {number} place Among the copies. @param {string} words */
  label(place, words) {
    say(find("h3", HTMLElement, this.element), (this.title = capitalised(inMenuWords(words))));
    this.element.style.setProperty("--key", `var(--${KEYS[place]})`);
    this.button("drop").hidden = place === 0;
  }
}

/** @param {Store} copy */
function figures({ frame, state }) {
  if (state?.status === "diverged") return `Diverged in epoch ${whole(state.epoch + 1)}`;
  if (!frame) return "";
  const named = scores(frame).map((text) => (frame.error ? text.replace(" ", " error ") : text));
  const all = [`loss ${short(frame.metrics.train_loss)}`, ...named];
  return all.map((text) => text.replaceAll(" ", "\u00a0")).join(" · ");
}

/** A loss that has blown up leaves by the top of the chart, and does not flatten the others. @param {Pane[]} panes @param {boolean} logarithmic */
export function comparedLosses(panes, logarithmic) {
  const curves = panes.map(({ copy, title }, n) =>
    lossTraces(copy, Array(3).fill(colour(KEYS[n])), plain(title)),
  );
  find("#compared-validation").hidden = !panes.some(({ copy }) => copy.scene?.validation.total);
  const layout = lossAxes(Math.max(0, ...panes.map(({ copy }) => copy.frame?.at ?? 0)), logarithmic);
  const losses = curves.map((traces) => traces.flatMap(({ y }) => y.map(Number)).filter((loss) => loss > 0));
  const starts = panes.map(({ copy }, n) => copy.history[0]?.[1] ?? losses[n][0]).filter(Number.isFinite);
  const sound = losses.filter((each) => each.every((loss) => loss <= BLOWN_UP * Math.max(...starts)));
  if (sound.length < losses.length && sound.flat().length) {
    const [low, high] = [Math.min(...sound.flat()), Math.max(...sound.flat())];
    Object.assign(layout.yaxis, {
      range: logarithmic ? [low / 2, 2 * high].map(Math.log10) : [0, 1.25 * high],
    });
  }
  return curves.flat().length ? { data: curves.flat(), layout } : null;
}

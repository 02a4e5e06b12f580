/**
 * Plotly charts. One update costs more than a frame, so the charts take turns, and only while they can be seen.
 * Plotly loads after the first picture.
 */
import { isolated } from "../core/isolated.js";
import { colour } from "./palette.js";
import { legible } from "./scale.js";

/** @typedef {{data: object[], layout: Record<string, any>}} Figure */

export const MARGIN = { l: 48, r: 8, t: 6, b: 32 };
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };
const REST = 450; // ms between updates of live data, at least

/** @type {Promise<any> | undefined} */
let loading;
/** @type {Set<Chart>} */
const queue = new Set();
let timer = 0;
let restUntil = 0;

/** @type {Promise<unknown>} */
let turn = Promise.resolve();

/** For a host that has something more urgent to load. @param {Promise<unknown>} first */
export function loadChartsAfter(first) {
  turn = first;
}

export function plotly() {
  return (loading ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = document.documentElement.dataset.plotly ?? "";
    script.onload = () => resolve(/** @type {any} */ (window).Plotly);
    script.onerror = () => {
      loading = undefined;
      reject(new Error("The charts could not be loaded."));
    };
    turn.then(() => setTimeout(() => document.head.append(script), 100));
  }));
}

/** Plotly reads tags in its labels, and this keeps users' text as text. @param {string} text */
export const plain = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("%{", "%&#123;");

/** @param {string} title @param {object} [more] */
export function axis(title, more = {}) {
  const line = colour("line");
  return {
    title: { text: title, standoff: 2, font: { size: legible(11) } },
    gridcolor: `${line}80`,
    zerolinecolor: line,
    fixedrange: true,
    automargin: false,
    exponentformat: "e",
    ...more,
  };
}

/** From 0 to the last epoch. Long runs count in thousands, as 50k. @param {number} last @param {object} [more] */
export const epochAxis = (last, more = {}) =>
  axis("epoch", {
    range: [0, last],
    tickformat: last < 10_000 ? ",~r" : "~s",
    hoverformat: ",.6~r",
    ...more,
  });

/** @param {number} wait */
function schedule(wait) {
  clearTimeout(timer);
  timer = window.setTimeout(async () => {
    const Plotly = await plotly().catch(() => null);
    const [chart] = queue;
    timer = 0;
    if (!chart || !Plotly) return;
    queue.delete(chart);
    const began = performance.now();
    const first = !chart.drawn; // it costs several times what the next will, so it earns no long rest
    isolated(() => chart.render(Plotly));
    const earned = Math.max(REST, Math.min(18 * (performance.now() - began), 1000));
    restUntil = performance.now() + (first ? 0 : earned);
    if (queue.size) schedule([...queue].some((next) => next.urgent) ? 0 : restUntil - performance.now());
  }, wait);
}

export class Chart {
  urgent = false;
  drawn = false;
  #visible = false;
  #element;
  #figure;

  /** @param {HTMLElement} element @param {() => Figure | null} figure Called when it is this chart's turn. */
  constructor(element, figure) {
    this.#element = element;
    this.#figure = figure;
    new IntersectionObserver((entries) => {
      this.#visible = entries[entries.length - 1].isIntersecting;
      this.refresh();
    }).observe(element);
    new ResizeObserver(() => this.refresh()).observe(element);
  }

  /** For the effect of a control: redraws at once. */
  refresh = () => {
    this.urgent = true;
    if (!this.#visible || !this.#figure()) return;
    const others = [...queue];
    queue.clear();
    for (const chart of [this, ...others]) queue.add(chart);
    schedule(0);
  };

  /** For live data: redraws in its turn. */
  update = () => {
    if (this.urgent) return this.refresh();
    if (!this.#visible) return;
    queue.add(this);
    if (!timer) schedule(restUntil - performance.now());
  };

  /** @param {any} Plotly */
  render(Plotly) {
    const figure = this.#figure();
    const { clientWidth: width, clientHeight: height } = this.#element;
    this.urgent = false;
    if (!figure || width < 60 || height < 60) return;
    const layout = {
      width,
      height,
      margin: MARGIN,
      showlegend: false,
      dragmode: false,
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { family: colour("font"), size: legible(11), color: colour("muted") },
      hovermode: "x unified",
      hoverlabel: {
        bgcolor: colour("surface"),
        bordercolor: colour("line"),
        font: { color: colour("text") },
      },
      ...figure.layout,
    };
    this.drawn = true;
    Plotly.react(this.#element, figure.data, layout, CONFIG);
  }
}

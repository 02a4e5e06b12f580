/** A network's answer with its data: the boundary for two inputs, the fitted curve for one. */
/** @import { Store } from "../core/store.js" */
/** @import { Frame, Points, Scene } from "../core/types.js" */
import { setsOf } from "../core/sets.js";
import { isolated } from "../core/isolated.js";
import { Axes, plotFrame } from "./axes.js";
import { Surface, trace } from "./canvas.js";
import { drawField } from "./field.js";
import { LayerMap } from "./layer-map.js";
import { drawMark, markOf } from "./marks.js";
import { classColour, colour } from "./palette.js";
import { plotted } from "./strokes.js";

/** @type {Record<string, {dash: number[], colour: string}>} */
export const TRUTHS = {
  target: { dash: [5, 4], colour: "text" },
  mean: { dash: [5, 4], colour: "text" },
  median: { dash: [5, 4], colour: "class-0" },
};

// One ring is drawn here and then stamped, which is quicker than stroking hundreds.
const ring = new Surface(document.createElement("canvas"));
const STAMPED = /** @type {const} */ (["scene", "testPoints", "theme"]);
const PAINTED = /** @type {const} */ (["frame", "threshold"]);

export class Plot {
  /** @type {Axes | null} */
  axes = null;
  /** @type {Set<(context: CanvasRenderingContext2D, axes: Axes) => void>} What other views draw on top. */
  overlays = new Set();
  /** @type {string | null} The painting tool that has the pointer, if any; see `use`. */
  tool = null;
  #store;
  #surface;
  // Points and axes change rarely, so they are drawn once and stamped on each frame.
  #stamp = new Surface(document.createElement("canvas"));
  /** @type {unknown[]} The store's values that the stamp was made from. */
  #stamped = [];
  /** @type {unknown[]} */
  #drawn = [];

  /** @param {HTMLCanvasElement} canvas @param {Store} store */
  constructor(canvas, store) {
    this.canvas = canvas;
    this.#store = store;
    this.#surface = new Surface(canvas, () => {
      this.#stamped = [];
      this.draw();
    });
    this.map = new LayerMap(this.#surface, store);
    store.watch(["hover"], () => store.scene?.images && this.draw());
    // A resize may have drawn all this already.
    store.watch(
      [...STAMPED, ...PAINTED],
      () => this.#shows(this.#drawn, [...STAMPED, ...PAINTED]) || this.draw(),
    );
  }

  /** Turns painting on with a tool ("add", "move", "erase" or "curve"), or off with null. @param {string | null} tool */
  use(tool) {
    this.tool = tool;
    this.canvas.classList.toggle("painting", tool !== null);
    this.#store.set({ plot: this });
  }

  draw = () => {
    const { scene, frame, threshold, compared } = this.#store;
    if (compared.length) return; // the copies are about to take its place
    if (!scene || !frame || !this.#surface.width || !this.#surface.height) return;
    const stale = !this.#shows(this.#stamped, STAMPED);
    this.#stamped = STAMPED.map((field) => this.#store[field]);
    this.#drawn = [...this.#stamped, frame, threshold];
    if (stale) this.map.forget();
    if (scene.images) {
      this.axes = null;
      return this.map.draw(scene, scene.images, frame);
    }
    if (stale || !this.axes) this.axes = this.#drawStamp(scene);
    const { axes } = this;
    const context = this.#surface.cleared();
    const outline = !frame.enlarged && (threshold || scene.classes.length > 0);
    if (frame.arrays.score)
      drawField(context, axes.box, frame.arrays, { threshold, outline, gain: frame.gain ?? 1 });
    context.drawImage(this.#stamp.canvas, 0, 0, this.#surface.width, this.#surface.height);
    axes.within(context, () => {
      if (frame.arrays.curves) drawCurves(context, axes, frame);
      if (frame.arrays.wrong)
        drawRings(context, axes, scene, frame.arrays.wrong.data, this.#store.testPoints);
      drawLabels(context, axes, frame);
      for (const overlay of this.overlays) isolated(() => overlay(context, axes));
    });
  };

  /** @param {unknown[]} values @param {readonly (keyof Store)[]} fields */
  #shows(values, fields) {
    return fields.every((field, n) => values[n] === this.#store[field]);
  }

  /** @param {Scene} scene */
  #drawStamp(scene) {
    this.#stamp.resize(this.#surface.width, this.#surface.height);
    const context = this.#stamp.cleared();
    const { x, y, titles, square = false } = plotFrame(scene);
    const axes = new Axes(this.#surface, x, y, square);
    axes.draw(context, titles[0], titles[1]);
    axes.within(context, () => {
      for (const points of setsOf(scene, this.#store.testPoints))
        drawPoints(context, axes, scene, points, points !== scene.train);
      for (const [name, values] of Object.entries(scene.truth)) {
        context.setLineDash(TRUTHS[name].dash);
        context.strokeStyle = colour(TRUTHS[name].colour);
        context.lineWidth = 2;
        trace(context, values, axes.box, axes.y);
      }
    });
    return axes;
  }
}

/** @param {Scene} scene @param {Axes} axes */
function radiusOf({ train }, { box }) {
  const count = train.inputs.length;
  return (count < 20 ? 6 : count > 800 ? 2.4 : 3.2) * Math.min(Math.sqrt(box.width / 300), 1);
}

/**
 * Round each point that is put in the wrong class.
 * @param {CanvasRenderingContext2D} context @param {Axes} axes @param {Scene} scene
 * @param {ArrayLike<number>} bits One for each point, set by set. @param {boolean} withTest
 */
function drawRings(context, axes, scene, bits, withTest) {
  const radius = 1.9 * radiusOf(scene, axes);
  const side = 2 * Math.ceil(radius + 1);
  ring.resize(side, side);
  ring.context.strokeStyle = colour("text");
  ring.context.arc(side / 2, side / 2, radius, 0, 2 * Math.PI);
  ring.context.stroke();
  for (const [n, [x, y]] of setsOf(scene, withTest)
    .flatMap(({ inputs }) => inputs)
    .entries()) {
    if (bits[n >> 3] & (128 >> (n & 7)))
      context.drawImage(ring.canvas, axes.x(x) - side / 2, axes.y(y) - side / 2, side, side);
  }
}

/** @param {CanvasRenderingContext2D} context @param {Axes} axes @param {Frame} frame */
function drawLabels(context, { box }, { labels = [] }) {
  /** @type {number[][]} A small plot has no room for them all, and the largest regions come first. */
  const taken = [];
  for (const [name, across, up] of labels) {
    const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = context.measureText(name);
    const [half, line] = [width / 2 + 2, fontBoundingBoxAscent + fontBoundingBoxDescent];
    const x = box.x + Math.max(half, Math.min(across * box.width, box.width - half));
    const y = box.y + (1 - up) * box.height;
    if (taken.some(([u, v, reach]) => Math.abs(x - u) < half + reach && Math.abs(y - v) < line)) continue;
    taken.push([x, y, half]);
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4 });
    Object.assign(context, { strokeStyle: colour("surface"), fillStyle: colour("text") });
    context.strokeText(name, x, y);
    context.fillText(name, x, y);
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {Axes} axes @param {Scene} scene
 * @param {Points} points @param {boolean} hollow
 */
function drawPoints(context, axes, scene, points, hollow) {
  const radius = radiusOf(scene, axes);
  for (const [n, inputs] of points.inputs.entries()) {
    const target = points.targets[n];
    const place = plotted(scene, inputs, target);
    const [x, y] = [axes.x(place[0]), axes.y(place[1])];
    const mark = { ...markOf(scene, target), radius };
    if (scene.classes.length) drawMark(context, x, y, { ...mark, hollow });
    else if (inputs.length === 1)
      drawMark(context, x, y, { kind: 1, fill: `${colour("muted")}80`, hollow, radius: 0.8 * radius });
    // A pale value would look hollow, so a test point is a square.
    else drawMark(context, x, y, hollow ? { ...mark, kind: 2, edge: colour("text") } : mark);
  }
}

/** @param {CanvasRenderingContext2D} context @param {Axes} axes @param {Frame} frame */
function drawCurves(context, axes, frame) {
  const { data, shape } = frame.arrays.curves;
  const { y, height } = axes.box;
  const size = frame.enlarged?.size;
  // An enlarged unit has a scale of its own.
  const toY = size ? (/** @type {number} */ a) => y + height * (0.5 - (0.45 * a) / size) : axes.y;
  context.lineWidth = 2.5;
  context.lineJoin = "round";
  for (let k = 0; k < shape[0]; k++) {
    context.strokeStyle = size ? colour("slope") : classColour(shape[0] > 1 ? k : 1);
    trace(context, data.subarray(k * shape[1], (k + 1) * shape[1]), axes.box, toY);
  }
}

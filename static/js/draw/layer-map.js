/** What the plot shows of pictures: the last hidden layer's map, or the weights of the unit that is pointed at. */
/** @import { Surface } from "./canvas.js" */
/** @import { Store } from "../core/store.js" */
/** @import { Frame, MappedPoints, Scene } from "../core/types.js" */
import { make } from "./dom.js";
import { drawMark } from "./marks.js";
import { classColour, colour } from "./palette.js";
import { painted } from "./pictures.js";

const MARGIN = 22; // px, for the names of the classes
const CELL = 12; // px, round one mark
const REACH = 14; // px, within which a click means a point

export class LayerMap {
  #store;
  #surface;
  /** @type {Uint32Array[]} Each class's mark, filled and then hollow. */
  #marks = [];
  #image = new ImageData(1, 1);

  /** @param {Surface} surface @param {Store} store */
  constructor(surface, store) {
    this.#surface = surface;
    this.#store = store;
  }

  /** For when the size, the theme or the classes have changed. */
  forget() {
    this.#marks = [];
  }

  /** @param {Scene} scene @param {MappedPoints} points @param {Frame} frame */
  draw(scene, points, frame) {
    const { map, tiles, wrong } = frame.arrays;
    if (map?.shape[0] !== points.rows.length + 1) return;
    const [{ width, height }, { hover, lit }] = [this.#surface, this.#store];
    const context = this.#surface.cleared(13);
    if (tiles && hover?.layer === 0 && hover.unit !== null && hover.input === null) {
      const side = Math.min(width, height);
      const box = { x: (width - side) / 2, y: (height - side) / 2, width: side, height: side };
      return painted(tiles, "sign")(context, hover.unit, box);
    }
    const shown = this.#shown(points);
    this.#stampMarks(scene, points, shown);
    context.globalCompositeOperation = "destination-over";
    this.#drawClasses(context, scene, points);
    context.globalCompositeOperation = "source-over";
    const missed = shown.filter((n) => wrong && wrong.data[n >> 3] & (128 >> (n & 7)));
    // While most are wrong, rings would only hide the map.
    if (missed.length < shown.length / 4) this.#drawRings(context, missed, 5, "text", 1);
    const lighted = lit.length ? [...points.rows.keys()].filter((n) => lit.includes(points.rows[n])) : [];
    this.#drawRings(context, lighted, 6, "slope", 2);
    if (frame.images?.answer === null) return;
    this.#drawRings(context, [points.rows.length], 9, "surface", 5);
    this.#drawRings(context, [points.rows.length], 9, "text", 2.5);
  }

  /** The row of the point at a pixel. @param {number} x @param {number} y */
  rowAt(x, y) {
    const points = this.#store.scene?.images;
    if (!points || !this.#store.frame?.arrays.map) return null;
    let [row, least] = [/** @type {number | null} */ (null), REACH];
    for (const n of this.#shown(points)) {
      const [u, v] = this.#pixelOf(n);
      if (Math.hypot(u - x, v - y) < least) [row, least] = [points.rows[n], Math.hypot(u - x, v - y)];
    }
    return row;
  }

  /**
   * Copying the marks' pixels is much quicker than hundreds of calls to draw.
   * @param {Scene} scene @param {MappedPoints} points @param {number[]} shown
   */
  #stampMarks(scene, { targets, train }, shown) {
    const { canvas, context } = this.#surface;
    const { width, height } = canvas;
    if (!width || !height) return;
    const density = width / this.#surface.width;
    if (!this.#marks.length) this.#marks = [false, true].flatMap((hollow) => marksOf(scene, hollow, density));
    if (this.#image.width !== width || this.#image.height !== height)
      this.#image = new ImageData(width, height);
    const pixels = new Uint32Array(this.#image.data.buffer).fill(0);
    for (const n of shown) {
      const mark = this.#marks[targets[n] + (n < train ? 0 : scene.classes.length)];
      const side = Math.sqrt(mark.length);
      const [left, top] = this.#pixelOf(n).map((at) => Math.round(at * density - side / 2));
      for (let row = 0; row < side; row++) {
        for (let column = 0; column < side; column++) {
          const pixel = mark[row * side + column];
          if (pixel >>> 31) pixels[(top + row) * width + left + column] = pixel; // if it is mostly opaque
        }
      }
    }
    context.putImageData(this.#image, 0, 0);
  }

  /** @param {MappedPoints} points */
  #shown({ rows, train }) {
    return Array.from({ length: this.#store.testPoints ? rows.length : train }, (_, n) => n);
  }

  /** @param {number} n */
  #pixelOf(n) {
    const places = this.#store.frame?.arrays.map.data ?? [];
    return this.#pixel(places[2 * n] / 127, places[2 * n + 1] / 127);
  }

  /** @param {number} across @param {number} up @param {number} [margin] */
  #pixel(across, up, margin = MARGIN) {
    const { width, height } = this.#surface;
    return [width / 2 + across * (width / 2 - margin), height / 2 - up * (height / 2 - margin)];
  }

  /** A spoke to each class's place, and its name. @param {CanvasRenderingContext2D} context @param {Scene} scene @param {MappedPoints} points */
  #drawClasses(context, { classes }, { anchors }) {
    const [middleX, middleY] = this.#pixel(0, 0);
    context.beginPath();
    for (const [across, up] of anchors) {
      const [x, y] = this.#pixel(across, up);
      context.moveTo(middleX, middleY);
      context.lineTo(x, y);
    }
    Object.assign(context, { strokeStyle: colour("line"), lineWidth: 1 }).stroke();
    Object.assign(context, { fillStyle: colour("text"), textAlign: "center", textBaseline: "middle" });
    for (const [n, [across, up]] of anchors.entries()) {
      const [x, y] = this.#pixel(across, up, 7);
      const name = classes[n].length > 12 ? `${classes[n].slice(0, 11)}…` : classes[n];
      const half = context.measureText(name).width / 2;
      context.fillText(name, Math.max(half, Math.min(x, this.#surface.width - half)), y);
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {number[]} which @param {number} radius @param {string} ink @param {number} lineWidth */
  #drawRings(context, which, radius, ink, lineWidth) {
    context.beginPath();
    for (const [x, y] of which.map((n) => this.#pixelOf(n))) {
      context.moveTo(x + radius, y);
      context.arc(x, y, radius, 0, 2 * Math.PI);
    }
    Object.assign(context, { strokeStyle: colour(ink), lineWidth }).stroke();
  }
}

/** The pixels of each class's mark. @param {Scene} scene @param {boolean} hollow @param {number} density */
function marksOf({ classes }, hollow, density) {
  return classes.map((_, kind) => {
    const side = Math.round(CELL * density);
    const canvas = make("canvas", { width: side, height: side });
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(density, density);
    drawMark(context, CELL / 2, CELL / 2, { kind, fill: classColour(kind), hollow, radius: 3 });
    return new Uint32Array(context.getImageData(0, 0, side, side).data.buffer);
  });
}

/** A pen on the output plot, moved by a pointer or by the keyboard. It does nothing unless the plot has a tool. */
/** @import { Plot } from "./plot.js" */

/** @typedef {[number, number]} Pixel */

/** @type {Record<string, Pixel>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Pen {
  /** @type {Pixel | null} */
  at = null;
  isDown = false;
  #plot;
  #listener;

  /** @param {Plot} plot @param {{press: (at: Pixel) => void, drag: (at: Pixel) => void, aim: () => void}} listener */
  constructor(plot, listener) {
    this.#plot = plot;
    this.#listener = listener;
    const { canvas } = plot;
    canvas.addEventListener("pointerdown", (event) => {
      if (!plot.tool || event.button) return;
      canvas.setPointerCapture(event.pointerId);
      this.isDown = false;
      this.#moveTo(event.offsetX, event.offsetY);
      this.#press();
    });
    canvas.addEventListener("pointermove", (event) => this.#moveTo(event.offsetX, event.offsetY));
    canvas.addEventListener("lostpointercapture", () => (this.isDown = false));
    for (const type of ["pointerleave", "blur"]) canvas.addEventListener(type, () => this.#leave());
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const box = this.#plot.axes?.box;
    if (!this.#plot.tool || !box || !(event.key in ARROWS || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    const [x, y] = this.at ?? [box.x + box.width / 2, box.y + box.height / 2];
    const [right, down] = ARROWS[event.key] ?? [0, 0];
    const stride = event.shiftKey ? 2 : 10;
    this.#moveTo(x + stride * right, y + stride * down);
    if (event.key !== "Enter") return;
    if (this.isDown) this.isDown = false;
    else this.#press();
    this.#listener.aim();
  }

  #press() {
    this.isDown = true;
    if (this.at) this.#listener.press(this.at);
  }

  /** @param {number} x @param {number} y */
  #moveTo(x, y) {
    const box = this.#plot.axes?.box;
    if (!this.#plot.tool || !box) return;
    this.at = [
      Math.max(box.x, Math.min(x, box.x + box.width)),
      Math.max(box.y, Math.min(y, box.y + box.height)),
    ];
    if (this.isDown) this.#listener.drag(this.at);
    this.#listener.aim();
  }

  #leave() {
    if (!this.at) return;
    this.at = null;
    this.isDown = false;
    this.#listener.aim();
  }
}

/** A pen on the output plot, moved by a pointer or by the keyboard. It does nothing unless the plot has a tool. */
/** @import { Plot } from "./plot.js" */
import { ARROWS, moved } from "./arrows.js";

/** @typedef {[number, number]} Pixel */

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
      this.#moveTo([event.offsetX, event.offsetY]);
      this.#press();
    });
    canvas.addEventListener("pointermove", (event) => this.#moveTo([event.offsetX, event.offsetY]));
    canvas.addEventListener("lostpointercapture", () => (this.isDown = false));
    for (const type of ["pointerleave", "blur"]) canvas.addEventListener(type, () => this.#leave());
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { axes, tool } = this.#plot;
    if (!tool || !axes || !(event.key in ARROWS || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    this.#moveTo(moved(this.at ?? axes.middle, event));
    if (event.key !== "Enter") return;
    if (this.isDown) this.isDown = false;
    else this.#press();
    this.#listener.aim();
  }

  #press() {
    this.isDown = true;
    if (this.at) this.#listener.press(this.at);
  }

  /** @param {number[]} pixel */
  #moveTo(pixel) {
    const { axes, tool } = this.#plot;
    if (!tool || !axes) return;
    this.at = axes.confined(pixel);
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

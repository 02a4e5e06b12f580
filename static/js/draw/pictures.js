/** Square pictures: an example's ink, weights and evidence by their sign, and the units of a network that reads them. */
/** @import { Box } from "./canvas.js" */
/** @import { Frame, Tensor } from "../core/types.js" */
import { Bitmap } from "./canvas.js";
import { percent } from "./format.js";
import { classColour, colour, ramp, rampTo, signColour } from "./palette.js";

const BAR = 3; // px, under a first-layer unit
const FIGURE = 30; // px that a percentage needs
/** @type {Map<number, Bitmap>} One for each size, because resizing a canvas is slow. */
const sheets = new Map();

/**
 * Paints a stack of pictures, and returns a function that draws one of them until the next stack is painted.
 * @param {Tensor} pictures Levels from -127 to 127, top row first. @param {"ink" | "sign"} meaning
 */
export function painted({ data, shape }, meaning) {
  const side = shape[shape.length - 1];
  const [negative, positive] = [ramp(0, 1), meaning === "ink" ? rampTo("text", 1) : ramp(1, 1)];
  const sheet = sheets.get(data.length) ?? new Bitmap();
  sheets.set(data.length, sheet);
  const all = sheet.painted(side, data.length / side, (pixels) => {
    for (let n = 0; n < data.length; n++) pixels[n] = data[n] < 0 ? negative[-data[n]] : positive[data[n]];
  });
  /** @param {CanvasRenderingContext2D} context @param {number} n @param {Box} box */
  return (context, n, { x, y, width, height }) => {
    context.imageSmoothingEnabled = width < side;
    context.drawImage(
      all,
      0,
      n * side,
      side,
      side,
      Math.round(x),
      Math.round(y),
      Math.round(width),
      Math.round(height),
    );
    context.imageSmoothingEnabled = true;
  };
}

/**
 * The first layer shows its weights. Every unit shows how strongly the example excites it.
 * @param {CanvasRenderingContext2D} context @param {Frame} frame
 * @param {{box: Box, layer: number, unit: number}[]} units
 */
export function drawImageUnits(context, { arrays, images, units: widths }, units) {
  const drawWeights = painted(arrays.tiles, "sign");
  for (const [n, { box, layer, unit }] of units.entries()) {
    const level = arrays.activity.data[n] || 0;
    const isBar = box.width > 1.5 * box.height;
    const square = { ...box, width: box.height };
    if (layer === 0) {
      context.globalAlpha = isBar ? 1 : 0.75 + 0.25 * Math.abs(level);
      drawWeights(context, unit, square);
      context.globalAlpha = 1;
    }
    if (isBar) {
      if (layer === 0)
        Object.assign(context, { strokeStyle: colour("muted"), lineWidth: 1 }).strokeRect(
          box.x,
          box.y,
          box.height,
          box.height,
        );
      const left = layer ? 0 : square.width + 2;
      const kind = widths[layer] > 1 ? unit : 1;
      drawChance(
        context,
        { ...box, x: box.x + left, width: box.width - left },
        images?.answer === null ? null : level,
        kind,
        kind === images?.answer,
      );
    } else if (layer === 0) {
      context.fillStyle = colour("text");
      context.fillRect(box.x, box.y + box.height - BAR, Math.round(box.width * Math.abs(level)), BAR);
    } else {
      context.fillStyle = signColour(level);
      context.fillRect(box.x, box.y, box.width, box.height);
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {Box} box @param {number | null} chance @param {number} kind
 * @param {boolean} wins
 */
function drawChance(context, { x, y, width, height }, chance, kind, wins) {
  const length = Math.max(width - FIGURE, 0);
  context.fillStyle = colour("well");
  context.fillRect(x, y, length, height);
  if (chance === null) return;
  context.fillStyle = classColour(kind);
  context.fillRect(x, y, length * chance, height);
  Object.assign(context, { fillStyle: colour(wins ? "text" : "muted"), textAlign: "right" });
  context.fillText(percent(chance), x + width, y + height / 2 + 4);
}

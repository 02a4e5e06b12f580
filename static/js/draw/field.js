/** A frame's scores over the plane, as colour and as the line where the answer changes. */
/** @import { Box } from "./canvas.js" */
/** @import { Tensor } from "../core/types.js" */
import { Bitmap } from "./canvas.js";
import { colour, PALETTE, ramp } from "./palette.js";

// A score arrives as a level of asinh. Its tanh is the shade, and it is nearly linear between grid points.
const SCORES = Float32Array.from({ length: 128 }, (_, level) => Math.sinh((level * Math.asinh(18)) / 127));
const SHADES = Uint8Array.from({ length: 18 * 64 + 2 }, (_, n) => Math.round(127 * Math.tanh(n / 64)));
const bitmap = new Bitmap();

/**
 * @param {CanvasRenderingContext2D} context @param {Box} box @param {Record<string, Tensor>} arrays
 * @param {{threshold: boolean, outline: boolean, gain: number}} style
 */
export function drawField(context, box, { score, winner }, { threshold, outline, gain }) {
  const n = score.shape[0];
  const side = new Int8Array(winner?.data ?? score.data);
  const margin = new Float32Array(n * n);
  for (let k = 0; k < n * n; k++) {
    margin[k] = (SCORES[Math.abs(score.data[k])] + 1e-4) / gain;
    if (!winner) side[k] = Number(side[k] > 0);
  }
  const size = n > 64 ? 320 : 160;
  const picture = bitmap.painted(size, size, (pixels) => paint(pixels, size, n, side, margin, threshold));
  context.drawImage(picture, box.x, box.y, box.width, box.height);
  if (outline) drawOutline(context, box, n, side, margin);
}

/**
 * Each pixel takes the side with the most weight among its four grid points. A row goes cell by cell, since the
 * corners of most cells agree.
 * @param {Uint32Array} pixels @param {number} size @param {number} n
 * @param {Int8Array} side @param {Float32Array} margin @param {boolean} threshold
 */
function paint(pixels, size, n, side, margin, threshold) {
  /** @type {Uint32Array[]} */
  const ramps = [];
  const step = (n - 1) / size;
  for (let row = 0; row < size; row++) {
    const y = (size - row - 0.5) * step;
    const up = y - Math.floor(y);
    for (let cell = 0, column = 0; column < size; cell++) {
      const a = Math.floor(y) * n + cell;
      const c = a + n;
      const agree = side[a] === side[a + 1] && side[a] === side[c] && side[a] === side[c + 1];
      const ma = (1 - up) * margin[a];
      const mb = (1 - up) * margin[a + 1];
      const mc = up * margin[c];
      const md = up * margin[c + 1];
      for (let right; column < size && (right = (column + 0.5) * step - cell) < 1; column++) {
        let best = side[a];
        let lead = (1 - right) * (ma + mc) + right * (mb + md);
        if (!agree) {
          const total = lead;
          lead = -Infinity;
          for (let corner = 0; corner < 4; corner++) {
            const k = side[(corner < 2 ? a : c) + (corner & 1)];
            const own =
              (1 - right) * (+(side[a] === k) * ma + +(side[c] === k) * mc) +
              right * (+(side[a + 1] === k) * mb + +(side[c + 1] === k) * md);
            if (2 * own - total <= lead) continue;
            best = k;
            lead = 2 * own - total;
          }
        }
        const shade = threshold ? 100 : SHADES[lead > 0 ? (lead * 64) | 0 : 0];
        pixels[row * size + column] = (ramps[best] ??= ramp(best, PALETTE.strength))[shade];
      }
    }
  }
}

/**
 * Marching squares: in each cell, join the points on its edges at which the side changes.
 * @param {CanvasRenderingContext2D} context @param {Box} box @param {number} n
 * @param {Int8Array} side @param {Float32Array} margin
 */
function drawOutline(context, box, n, side, margin) {
  /** @param {number} from @param {number} to */
  function crossing(from, to) {
    const t = margin[from] / (margin[from] + margin[to]);
    const x = (1 - t) * (from % n) + t * (to % n);
    const y = (1 - t) * Math.floor(from / n) + t * Math.floor(to / n);
    return [box.x + (box.width * x) / (n - 1), box.y + box.height * (1 - y / (n - 1))];
  }
  context.beginPath();
  for (let a = 0; a < n * (n - 1); a++) {
    if (side[a] === side[a + 1] && side[a] === side[a + n] && side[a] === side[a + n + 1]) continue;
    if (a % n === n - 1) continue;
    const ring = [a, a + 1, a + n + 1, a + n, a];
    const points = [0, 1, 2, 3]
      .filter((k) => side[ring[k]] !== side[ring[k + 1]])
      .map((k) => crossing(ring[k], ring[k + 1]));
    for (let k = 0; k < points.length; k += 2) {
      const [from, to] = [points[k], points[(k + 1) % points.length]];
      context.moveTo(from[0], from[1]);
      context.lineTo(to[0], to[1]);
    }
  }
  context.strokeStyle = colour("text");
  context.lineWidth = 1.25;
  context.stroke();
}

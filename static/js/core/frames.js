/** Reads the stream's binary frames; docs/api.md has the format. */
/** @import { Store } from "./store.js" */
/** @import { Frame, State } from "./types.js" */

const KINDS = { i1: Int8Array, i2: Int16Array, f4: Float32Array };
export const SHOWN_UNITS = Number(document.documentElement.dataset.shownUnits);

/** What frames must hold for this screen. @param {Store} store */
export function framesFor({ selection: { layer, unit }, hover, tab, slice, scene, example }) {
  const enlarged = hover && hover.unit !== null && hover.input === null ? [hover.layer, hover.unit] : null;
  return {
    layer,
    unit,
    lean: true,
    spread: tab === "activation",
    enlarged,
    slice,
    example: (scene?.images && example) || {},
  };
}

/** @param {ArrayBuffer} buffer @returns {Frame} */
export function decode(buffer) {
  let at = 4 + new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(buffer.slice(4, at)));
  /** @type {Frame["arrays"]} */
  const arrays = {};
  for (const [name, kind, shape] of /** @type {[string, keyof typeof KINDS, number[]][]} */ (header.arrays)) {
    const bytes = shape.reduce((a, b) => a * b, KINDS[kind].BYTES_PER_ELEMENT);
    arrays[name] = { data: new KINDS[kind](buffer.slice(at, at + bytes)), shape };
    at += bytes;
  }
  return { ...header, arrays };
}

/** Rows of epoch, the training, test and validation losses, and the rate. @param {number[][]} history @param {Frame} frame */
export function extended(history, frame) {
  const rows = history.slice(0, frame.history_from);
  const { history: fresh, history_more: more } = frame.arrays;
  for (let n = 0; n < (fresh?.shape[0] ?? 0); n++)
    rows.push([...fresh.data.subarray(3 * n, 3 * n + 3), ...more.data.subarray(2 * n, 2 * n + 2)]);
  return rows;
}

/** Just after an edit, the newest frame can still be of the old network. @param {Frame} frame @param {State} state */
export function agree(frame, state) {
  return String(frame.units) === String(state.network.layers.map((layer) => layer.units));
}

/** @typedef {{layer: number, unit: number, input: number, weight: number}} Edge */

/** @param {Frame} frame @param {State} state @returns {Edge[]} */
export function edgesOf(frame, state) {
  const edges = [];
  for (const [layer, { units, inputs }] of state.network.layers.entries()) {
    const across = layer ? Math.min(inputs, SHOWN_UNITS) : inputs;
    const places = frame.arrays[`places${layer}`]?.data;
    const count = places?.length ?? Math.min(units, SHOWN_UNITS) * across;
    for (let n = 0; n < count; n++) {
      const place = places ? places[n] : n;
      /** @type {number} */
      const weight = frame.arrays.edges.data[edges.length];
      edges.push({ layer, unit: Math.floor(place / across), input: place % across, weight });
    }
  }
  return edges;
}

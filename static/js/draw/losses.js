/** Loss curves, and the learning rate under them, as chart traces. */
/** @import { Store } from "../core/store.js" */
import { axis, epochAxis } from "./chart.js";

const SETS = [
  { set: "train", dash: "solid" },
  { set: "test", dash: "4px,3px" },
  { set: "validation", dash: "1px,2px" },
];
const RATE = 1 + SETS.length; // its column of the history

/**
 * One column of the history up to the present, and faintly, any that a rewind left ahead.
 * @param {Store} store @param {number} column @param {{name: string, color: string, dash: string}} look
 */
function traces({ history, frame }, column, { name, color, dash }) {
  if (!frame) return [];
  const { train_loss, test_loss, validation_loss } = frame.metrics;
  const now = [frame.measured_at, train_loss, test_loss, validation_loss, frame.learning_rate ?? null];
  if (column > 1 && now[column] === null) return [];
  const past = [...history.filter(([epoch]) => epoch < frame.measured_at), now];
  const future = [now, ...history.filter(([epoch]) => epoch > frame.at)];
  return [past, ...(future.length > 1 ? [future] : [])].map((rows) => ({
    name,
    x: rows.map((row) => row[0]),
    y: rows.map((row) => row[column]),
    mode: rows.length > 1 ? "lines" : "markers",
    line: { color, width: 1.75, dash },
    marker: { color },
    opacity: rows === past ? 1 : 0.25,
    hovertemplate: "%{y:.4g}",
    cliponaxis: false,
  }));
}

/** @param {Store} store @param {string[]} colours For training, test and validation. @param {string} [name] */
export const lossTraces = (store, colours, name = "") =>
  SETS.flatMap(({ set, dash }, n) =>
    traces(store, n + 1, { name: `${name} ${set}`.trim(), color: colours[n], dash }),
  );

/**
 * The same chart, with the learning rate in a strip under the loss.
 * @param {import("./chart.js").Figure} figure @param {Store} store @param {string} color
 */
export function withRate({ data, layout }, store, color) {
  const rates = traces(store, RATE, { name: "rate", color, dash: "solid" });
  const peak = Math.max(...rates.flatMap(({ y }) => y.map(Number).filter(Number.isFinite)), 0);
  const top = Math.max(peak, store.state?.config.training.learning_rate ?? 0) || 1;
  return {
    data: [...data, ...rates.map((trace) => ({ ...trace, yaxis: "y2", fill: "tozeroy" }))],
    layout: {
      ...layout,
      hoversubplots: "axis",
      xaxis: { ...layout.xaxis, anchor: "y2" },
      yaxis: { ...layout.yaxis, domain: [0.36, 1] },
      yaxis2: axis("rate", { domain: [0, 0.22], range: [0, top], tickvals: [top], tickformat: ".2~g" }),
    },
  };
}

/** @param {number} lastEpoch @param {boolean} logarithmic */
export function lossAxes(lastEpoch, logarithmic) {
  const scale = logarithmic
    ? { type: "log", tickformat: ".1~g", nticks: 5 }
    : { type: "linear", rangemode: "tozero" };
  return {
    xaxis: epochAxis(lastEpoch || 10),
    yaxis: axis("loss", scale),
  };
}

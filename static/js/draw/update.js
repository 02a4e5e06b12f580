/** The last stage of back-propagation: from each gradient to the optimiser's direction, and the step along it. */
/** @import { State, Working } from "../core/types.js" */
/** @import { Line, Term } from "./equations.js" */
/** @import { Letters } from "./letters.js" */
/** @import { Telling } from "./stages.js" */
import { short } from "./format.js";
import { letters, result } from "./letters.js";

/** @param {Working} work @param {Letters} _ @param {State} state @returns {Telling} */
export function toldUpdate({ updates, loss, loss_after, descent }, _, state) {
  const { optimizer, schedule, clip_norm, l1, l2 } = state.config.training;
  const held = state.network.layers.some(({ frozen, cut }) => frozen || cut.length);
  const lines = updates.flatMap(({ layer: l, name, symbol, before, gradient, g, m, v, direction, after }) => {
    const layer = letters(state, l, [null]);
    const block = name === "W" ? layer.W : layer.b;
    const shaped = [name === "W" && l1 + l2 > 0 && "penalty", clip_norm !== null && "clip"].filter(Boolean);
    const plain = optimizer === "sgd" && !shaped.length;
    const along = plain ? block(gradient, `d${symbol}`) : block(direction, "D");
    /** @type {Term[]} */
    const toDirection = [
      block(gradient, `d${symbol}`),
      ...(shaped.length ? [{ through: shaped.join(", ") }] : []),
      ...(optimizer === "sgd"
        ? []
        : [
            ...(shaped.length ? [block(g, "g")] : []),
            ...(m && descent.formula.includes("m ←") ? ["with", block(m, "m")] : []),
            ...(v ? ["with", block(v, "v")] : []),
            { through: descent.optimizer },
          ]),
      result(along),
    ];
    /** @type {Line[]} */
    const own = [
      ...(plain ? [] : [{ formula: `d${symbol} → D`, terms: toDirection }]),
      {
        formula: `${symbol} − η ${along.symbol}`,
        terms: [
          block(before, symbol),
          `− ${exact(descent.rate)} ×`,
          along,
          "=",
          result(block(after, `new ${symbol}`)),
        ],
      },
    ];
    if (name === "W") own[0].words = layer.title;
    return own;
  });
  const clipped =
    descent.clipping === 1 ? `within the limit of ${clip_norm}` : `so it is clipped to ${clip_norm}`;
  const words = [
    optimizer === "sgd"
      ? "Every layer moves against its gradient,"
      : `${descent.optimizer} steps along a direction D,`,
    `which takes this point's loss from ${short(loss, 4)} to ${short(loss_after, 4)}.`,
    held && "What is frozen or cut stays.",
    schedule !== "constant" && `The schedule has brought the rate η to ${short(descent.rate)}.`,
    clip_norm !== null && `The whole gradient is ${short(descent.gradient_norm)} long, ${clipped}.`,
  ];
  const note = [
    "Training does this with the mean gradient of a batch.",
    ...rulesOf(descent, state.config.training),
  ];
  const sentences = (/** @type {unknown[]} */ parts) => parts.filter(Boolean).join(" ");
  return { title: "The update.", words: sentences(words), lines, note: sentences(note), flow: null };
}

/** Enough figures to work the update out again. @param {number} value */
const exact = (value) => String(Number(value.toPrecision(9)));

/** How to work D out. @param {Working["descent"]} descent @param {State["config"]["training"]} training */
function rulesOf({ decay, formula, t }, { optimizer, momentum, l1, l2 }) {
  const penalties = [l1 && `${l1} sign(W)`, l2 && `${l2} W`].filter(Boolean).join(" + ");
  const rule = [formula, formula.includes("β") && `β = ${momentum}`, formula.includes("ᵗ") && `t = ${t}`];
  return [
    penalties && `The penalty adds ${penalties}${l1 ? ", and stops a weight at 0" : ""}.`,
    optimizer !== "sgd" && `For a gradient g, ${rule.filter(Boolean).join(", ")}.`,
    decay && `The decay adds ${decay} W to D.`,
  ];
}

/** The stages of back-propagation: what each says, its equations, and what the diagram acts out. */
/** @import { Flow, State, Working } from "../core/types.js" */
/** @import { Line } from "./equations.js" */
/** @import { Letters } from "./letters.js" */
import { letters, result } from "./letters.js";
import { column, transposed } from "./matrix.js";
import { toldUpdate } from "./update.js";
import { checked, workedLines } from "./worked.js";

/** @typedef {"s" | "z" | "a" | "loss" | "top" | "dW" | "da" | "dz" | "ds" | "update"} Kind */
/** @typedef {{kind: Kind, layer: number, symbol: string}} Stage */
/** @typedef {{title: string, words: string, lines: Line[], note?: string, flow: Flow | null}} Telling */

const JACOBIANS = {
  diagonal: "Each a depends only on its own z, so this Jacobian is just the slopes, on its diagonal.",
  maxout: "This Jacobian has a 1 at each unit's winning piece, which gets the whole gradient.",
  softmax: "Raising one z lowers every other a, so this Jacobian is full: diag(a) − a aᵀ.",
};

/** @type {Record<string, string>} */
const ACTIVATING = {
  linear: "Each unit passes its z on as it is.",
  maxout: "Each unit keeps the largest of its pieces' z.",
};

/** A layer whose sums s are its z has no stages between the two. @param {State} state @returns {Stage[]} */
export function stagesFor({ network }) {
  const layers = [...network.layers.keys()];
  const last = layers.length - 1;
  /** @param {number} layer @param {Kind[]} kinds */
  const each = (layer, kinds) => {
    const sums = network.layers[layer].sums.toLowerCase();
    /** @type {Partial<Record<Kind, string>>} */
    const symbols = { top: "da", s: sums };
    return kinds
      .filter((kind) => sums !== "z" || !["z", "ds"].includes(kind))
      .map((kind) => ({ kind, layer, symbol: `${symbols[kind] ?? kind}[${layer + 1}]` }));
  };
  return [
    ...layers.flatMap((layer) => each(layer, ["s", "z", "a"])),
    { kind: "loss", layer: last, symbol: "L" },
    ...layers.toReversed().flatMap((layer) => each(layer, [layer === last ? "top" : "da", "dz", "ds", "dW"])),
    { kind: "update", layer: last, symbol: "update" },
  ];
}

/** @param {number} layer @param {string} name @param {number[]} values @param {Letters} [byPiece] If the values are z's. */
function labels(layer, name, values, byPiece) {
  const one = !byPiece || byPiece.axes.z.pieces === 1;
  return { layer, name, values: one ? values : [] };
}

/** @type {Record<Kind, (work: Working, layer: Letters, state: State) => Telling>} */
export const TELLINGS = {
  s: ({ W, below, b, s, layer: l }, layer) => ({
    title: "Forward.",
    words: "Each unit weighs what comes in, and adds its bias.",
    lines: [
      {
        formula: `${layer.names.s} = ${layer.names.W} ${layer.names.below} + ${layer.names.b}`,
        terms: [
          layer.W(W),
          "×",
          layer.below(column(below)),
          "+",
          layer.b(column(b)),
          "=",
          result(layer.z(column(s), layer.names.s)),
        ],
      },
    ],
    flow: { layer: l, edges: true, back: false, labels: labels(l, layer.names.s[0], s, layer) },
  }),

  z: ({ to_z, notes, z, layer: l }, layer) => ({
    title: "Forward.",
    words: `The sums are brought to a standard size. ${notes[0].join(" ")}`,
    lines: workedLines(to_z, layer),
    flow: { layer: l, edges: false, back: false, labels: labels(l, "z", z, layer) },
  }),

  a: ({ z, h, a, slope, to_a, notes, layer: l }, layer) => ({
    title: "Forward.",
    words: slope
      ? [
          ACTIVATING[layer.g] ?? "Each unit puts its z through g.",
          "The slope there is kept for the way back.",
          ...notes[1],
        ].join(" ")
      : "The last z becomes the answer.",
    lines: [
      {
        formula: `${layer.names.h} = g ( ${layer.names.z} )`,
        terms: [
          layer.z(column(z)),
          { through: layer.g },
          result(layer.a(column(h), layer.names.h)),
          ...(slope ? ["with slope", layer.z(column(slope), `g′ ( ${layer.names.z} )`)] : []),
        ],
      },
      ...workedLines(to_a, layer),
    ],
    flow: { layer: l, edges: false, back: false, labels: labels(l, "a", a) },
  }),

  loss: ({ z, a, point, loss, layer: l }, layer, { network }) => ({
    title: "The loss.",
    words: [
      "One number says how far the answer is from the target y.",
      a.length > 1 && network.output !== "softmax"
        ? " Each output has its own loss, and they are added."
        : "",
      network.task === "regression" && String(point.y) !== String(point.target)
        ? " Here y is standardised."
        : "",
    ].join(""),
    lines: [
      {
        terms: [
          layer.z(column(z)),
          { through: layer.g },
          layer.a(column(a)),
          "against",
          layer.a(column(point.y), "y"),
          { through: "loss" },
          result({ symbol: "L", values: [[loss]], note: "" }),
        ],
      },
    ],
    flow: { layer: l, edges: false, back: false, labels: labels(l, "a", a) },
  }),

  top({ a, da, point, differences, layer: l }, layer) {
    const { names } = layer;
    const [, ...check] = checked(layer.a(column(da), `d${names.a}`), column(differences.da));
    return {
      title: "Back.",
      words: "A d means “how fast the loss grows with this”. The way back starts from the loss's own slope.",
      lines: [
        {
          formula: `d${names.a} = ∂L/∂${names.a}`,
          terms: [
            layer.a(column(a)),
            "against",
            layer.a(column(point.y), "y"),
            { through: "slope" },
            ...check,
          ],
        },
      ],
      flow: { layer: l, edges: false, back: true, labels: labels(l, "da", da) },
    };
  },

  ds: ({ to_ds, ds, notes, layer: l }, layer) => ({
    title: "Back through the normalisation.",
    words: notes[0].join(" "),
    lines: workedLines(to_ds, layer),
    flow: { layer: l, edges: false, back: true, labels: labels(l, "ds", ds, layer) },
  }),

  dW({ ds, below, dW, db, differences, layer: l }, layer) {
    const { names, axes, sizes } = layer;
    const dZ = layer.z(column(ds), `d${names.s}`);
    const carried = {
      symbol: `${names.below}^T`,
      values: [below],
      shape: [1, sizes.below],
      columns: axes.below,
    };
    return {
      title: "The gradients.",
      words: `A weight's gradient is its unit's d${names.s[0]} times the value that it carried. A bias carries 1.`,
      lines: [
        {
          formula: `d${names.W} = d${names.s} ${names.below}^T`,
          terms: [dZ, "×", carried, ...checked(layer.W(dW, `d${names.W}`), differences.dW)],
        },
        {
          formula: `d${names.b} = d${names.s}`,
          terms: [dZ, ...checked(layer.b(column(db), `d${names.b}`), column(differences.ds))],
        },
      ],
      flow: { layer: l, edges: true, back: true, labels: labels(l, `d${names.s[0]}`, ds, layer) },
    };
  },

  da({ onward, dz_above, skipped, da, differences, point, layer: l }, layer, state) {
    const above = letters(state, l + 1, [point.row]);
    const muted = state.network.layers[l].muted.length ? " A muted unit's edges count as 0." : "";
    const skip = skipped ? " The skip connection brings the next da back as it is." : "";
    const jacobian = {
      symbol: `${above.names.W}^T`,
      values: transposed(onward ?? []),
      shape: [layer.sizes.a, above.sizes.z],
      rows: layer.axes.a,
      columns: above.axes.z,
    };
    return {
      title: "Back through the weights.",
      words: `The Jacobian of ${above.names.s[0]} by a is W itself. Transposed, it carries the gradient back.${skip}${muted}`,
      lines: [
        {
          formula: `d${layer.names.a} = ( ∂${above.names.s}/∂${layer.names.a} ) ᵀ d${above.names.s}${skipped ? ` + d${above.names.a}` : ""}`,
          terms: [
            jacobian,
            "×",
            above.z(column(dz_above ?? []), `d${above.names.s}`),
            ...(skipped ? ["+", layer.a(column(skipped), `d${above.names.a}`)] : []),
            ...checked(layer.a(column(da), `d${layer.names.a}`), column(differences.da)),
          ],
        },
      ],
      flow: { layer: l + 1, edges: true, back: true, labels: labels(l, "da", da) },
    };
  },

  dz({ jacobian, a, da, dz, with_dz, differences, point, layer: l }, layer, { network }) {
    const { names, axes, sizes } = layer;
    const turned = {
      symbol: "J^T",
      values: transposed(jacobian),
      shape: [sizes.z, sizes.a],
      rows: axes.z,
      columns: axes.a,
    };
    /** @type {Line[]} */
    const lines = [
      {
        formula: `d${names.z} = J^T d${names.a} , J = ∂${names.a}/∂${names.z}`,
        terms: [
          turned,
          "×",
          layer.a(column(da), `d${names.a}`),
          ...checked(layer.z(column(dz), `d${names.z}`), column(differences.dz)),
        ],
      },
      ...workedLines(with_dz, layer),
    ];
    const output = l === network.layers.length - 1;
    if (output && network.loss === "cross_entropy") {
      lines.push({
        words: "The log undoes the squashing",
        formula: `d${names.z} = ${names.a} − y`,
        terms: [
          layer.a(column(a)),
          "−",
          layer.a(column(point.y), "y"),
          "=",
          result(layer.z(column(dz), `d${names.z}`)),
        ],
      });
    }
    return {
      title: "Back through the function.",
      words:
        JACOBIANS[
          output && network.output === "softmax" ? "softmax" : axes.z.pieces > 1 ? "maxout" : "diagonal"
        ],
      lines,
      flow: { layer: l, edges: false, back: true, labels: labels(l, "dz", dz, layer) },
    };
  },

  update: toldUpdate,
};

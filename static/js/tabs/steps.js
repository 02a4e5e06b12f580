/** Back-propagation for one point, a stage at a time, with the diagram acting out the same stage. */
/** @import { Working } from "../core/types.js" */
/** @import { Line } from "../draw/equations.js" */
/** @import { Stage } from "../draw/stages.js" */
/** @import { Store } from "../core/store.js" */
import { edit } from "../core/commands.js";
import { rove } from "../draw/arrows.js";
import { find, findAll, make, say, whenChanged } from "../draw/dom.js";
import { Equations } from "../draw/equations.js";
import { short } from "../draw/format.js";
import { letters } from "../draw/letters.js";
import { showLoss, typeset } from "../draw/notation.js";
import { stagesFor, TELLINGS } from "../draw/stages.js";
import { exampleOf, live } from "../core/live.js";

/** @type {Partial<Record<Stage["kind"], string>>} */
const NOTES = {
  z: "",
  s: "Press Next to follow this point to the loss, and back.",
  a: "",
  loss: "",
};

/** @param {Store} store @param {string} view */
export function mount(store, view) {
  const equations = new Equations("#stage-equations", store);
  const [back, next, apply] = ["#stage-back", "#stage-next", "#apply-update"].map((id) =>
    find(id, HTMLButtonElement),
  );
  const strip = find("#stages");
  /** @type {Stage[]} */
  let stages = [];
  let at = 0;

  const relist = whenChanged(() => {
    stages = store.state ? stagesFor(store.state) : [];
    const turn = stages.findIndex(({ kind }) => kind === "loss");
    const chips = stages.map(({ symbol }, n) => {
      const className = `chip ${n > turn ? "backward" : ""}`;
      const chip = make("button", { type: "button", className, title: "Go to this stage." }, typeset(symbol));
      chip.ariaLabel = `Stage ${symbol}`;
      chip.onclick = () => goTo(n);
      return chip;
    });
    rove(chips, chips.length);
    strip.replaceChildren(...chips);
    mark(0);
  });

  /** @param {number} n */
  function mark(n) {
    at = Math.max(0, Math.min(n, stages.length - 1));
    const chips = findAll("button", HTMLElement, strip);
    for (const [k, chip] of chips.entries()) chip.ariaCurrent = k === at ? "step" : null;
    back.disabled = at === 0;
    say(next, at === stages.length - 1 ? "Again" : "Next"); // first, because it changes the strip's width
    strip.scrollLeft = chips[at].offsetLeft - strip.offsetLeft - strip.clientWidth / 2;
  }

  /** @param {number} n */
  function goTo(n) {
    mark(n);
    const { kind, layer } = stages[at];
    if (kind === "loss") store.did("stepped-forward");
    if (kind === "dW" && layer === 0) store.did("stepped-back");
    refresh();
  }

  const refresh = live(store, view, {
    keys: ["example"],
    ask(state) {
      relist([state.id, state.network.layers.map(({ sums }) => sums)]);
      const { kind, layer } = stages[at];
      // Stages of one layer ask the same, and the fragment, which is never sent, tells them apart.
      return [`backprop#${kind}`, { ...exampleOf(store), layer, updates: kind === "update" }];
    },
    show(/** @type {Working} */ work, state) {
      const { kind, layer } = stages[at];
      if (layer !== work.layer || (kind === "update" && !work.updates.length)) return;
      const { title, words, lines, note, flow } = TELLINGS[kind](
        work,
        letters(state, work.layer, [work.point.row]),
        state,
      );
      say(find("#stage-title"), title);
      say(find("#stage-words"), words);
      showLoss(find("#stage-loss"), kind === "loss" ? state.network : null);
      apply.hidden = kind !== "update";
      equations.show(lines, note ?? NOTES[kind] ?? agreement(lines));
      store.set({ flow });
    },
  });

  back.onclick = () => goTo(at - 1);
  next.onclick = () => goTo((at + 1) % stages.length);
  apply.onclick = () =>
    edit(store, { op: "descend", ...exampleOf(store) }).then(
      () => store.did("applied-update"),
      store.complain,
    );
}

/** How far the finite differences lie from the results that they check. @param {Line[]} lines */
function agreement(lines) {
  const gaps = lines.flatMap(({ terms }) => {
    const [exact, nudged] = terms.filter((term) => typeof term === "object" && "values" in term).slice(-2);
    if (nudged.role !== "checking") return [];
    return nudged.values.flatMap((row, i) =>
      row.map((value, j) => [Math.abs((value ?? NaN) - (exact.values[i][j] ?? NaN)), Math.abs(value ?? 0)]),
    );
  });
  const widest = Math.max(...gaps.map(([gap]) => gap), 1e-12);
  const verdict = gaps.every(([gap, size]) => gap < 1e-4 * Math.max(size, 1))
    ? `It agrees to within ${short(widest, 2)}.`
    : "It disagrees here: the nudge crosses a kink or a cliff, or rounding swamps it.";
  return `“Nudged” moves each number by ±0.000001 and measures the loss, with no calculus. ${verdict}`;
}

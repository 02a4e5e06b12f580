/** The choice of data set. */
/** @import { Scene } from "../core/types.js" */
/** @import { Store } from "../core/store.js" */
/** @import { Sections } from "../core/types.js" */
import { patch } from "../core/commands.js";
import { find, findAll, say, showOutput } from "../draw/dom.js";

/** @param {Store} store */
export function mountData(store) {
  const sets = findAll("[name=dataset]", HTMLInputElement);
  const chosen = () => sets.find((set) => set.value === store.state?.config.data.name);

  /** @type {Record<string, number>} What the user has set. It carries over; otherwise each set has its own. */
  let own = {};
  /** @type {Store["state"]} */
  let before = null;

  function noteChoices() {
    const [{ state }, set] = [store, chosen()];
    if (state?.id !== before?.id) own = {};
    /** @type {Sections[]} */
    const [now, then] = [state?.config.data ?? {}, before?.config.data ?? {}];
    for (const [name, usual] of Object.entries(set ? adjustable(set) : {})) {
      if (now[name] !== usual) own[name] = now[name];
      else if (now.name === then.name) delete own[name];
    }
    before = state;
  }

  for (const set of sets) {
    set.onclick = ({ detail }) => void (detail && showOutput()); // an arrow key clicks too, with no detail
    set.onchange = () => {
      noteChoices();
      const kept = Object.entries(own).filter(([name]) => name in adjustable(set));
      const data = { name: set.value, seed: store.state?.config.data.seed, ...Object.fromEntries(kept) };
      patch(store, { data }).catch(store.complain);
    };
  }
  find("#redraw-data").onclick = () => {
    patch(store, { data: { seed: ((store.state?.config.data.seed ?? 0) + 1) % 2 ** 32 } }).catch(
      store.complain,
    );
  };

  store.watch(["state", "scene", "asking"], () => {
    if (!store.state) return;
    noteChoices();
    const set = chosen();
    const table = /** @type {Scene | null} */ (store.scene)?.table;
    if (!store.asking) for (const each of sets) each.checked = each === set;
    say(find("#data-name"), set?.ariaLabel ?? table ?? "Your own");
    say(find("#redraw-data span"), set && !store.scene?.images ? "New points" : "New split");
    find("[data-control=noise]").hidden = !set;
    find("[data-control='data.samples']").hidden = !set || "fixed" in set.dataset;
    find("[data-control='data.classes']").hidden = (store.state.config.data.classes ?? 0) <= 2;
  });
}

/** A set's defaults for what can carry over to it. A fixed set that holds nothing out needs every point. @param {HTMLElement} set */
function adjustable({ dataset }) {
  const [noise, samples, test_fraction] = [dataset.noise, dataset.samples, dataset.testFraction].map(Number);
  const shares = { test_fraction, validation_fraction: 0 };
  if ("fixed" in dataset) return test_fraction ? { noise, ...shares } : { noise };
  return { noise, samples, ...shares };
}

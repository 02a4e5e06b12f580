/** The deeper tabs. Each view's code is fetched when it is first opened. */
/** @import { Store } from "./store.js" */
import { mountPicker } from "./views/picker.js";
import { mountSuggestions } from "./views/suggestions.js";

/** @type {Record<string, () => Promise<{mount: (store: Store, view: string) => void}>>} */
const VIEWS = {
  example: () => import("./views/matrices.js"),
  batch: () => import("./views/matrices.js"),
  collapsed: () => import("./views/collapsed.js"),
  steps: () => import("./views/steps.js"),
  chain: () => import("./views/chain.js"),
  graph: () => import("./views/branching.js"),
  homework: () => import("./views/homework.js"),
  health: () => import("./views/health.js"),
  regions: () => import("./views/regions.js"),
  warp: () => import("./views/warp.js"),
  shares: () => import("./views/shares.js"),
  surface: () => import("./views/surface.js"),
  slopes: () => import("./views/slopes.js"),
  softmax: () => import("./views/softmax.js"),
  density: () => import("./views/density.js"),
  curve: () => import("./views/curve.js"),
  errors: () => import("./views/errors.js"),
};

/** @param {Store} store */
export function mountMathematics(store) {
  const opened = new Set();
  store.watch(["tab", "part"], () => {
    const { view } = store;
    if (opened.has(view) || !(view in VIEWS)) return;
    opened.add(view);
    VIEWS[view]().then(
      ({ mount }) => mount(store, view),
      () => store.set({ notice: "That view could not be loaded. Reload the page to try again." }),
    );
  });
  mountPicker(store);
  mountSuggestions(store);
}

/** The deeper tabs. Each view's code is fetched when it is first opened. */
/** @import { Store } from "../core/store.js" */
import { mountPicker } from "../tabs/picker.js";
import { mountSuggestions } from "../tabs/suggestions.js";

/** @type {Record<string, () => Promise<{mount: (store: Store, view: string) => void}>>} */
const VIEWS = {
  example: () => import("../tabs/matrices.js"),
  batch: () => import("../tabs/matrices.js"),
  collapsed: () => import("../tabs/collapsed.js"),
  steps: () => import("../tabs/steps.js"),
  chain: () => import("../tabs/chain.js"),
  rules: () => import("../tabs/rules.js"),
  graph: () => import("../tabs/branching.js"),
  homework: () => import("../tabs/homework.js"),
  health: () => import("../tabs/health.js"),
  regions: () => import("../tabs/regions.js"),
  warp: () => import("../tabs/warp.js"),
  shares: () => import("../tabs/shares.js"),
  surface: () => import("../tabs/surface.js"),
  slopes: () => import("../tabs/slopes.js"),
  softmax: () => import("../tabs/softmax.js"),
  density: () => import("../tabs/density.js"),
  curve: () => import("../tabs/curve.js"),
  errors: () => import("../tabs/errors.js"),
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
  // The next scene may open any of them, and must not wait for its code. A failure shows when it is opened.
  store.watch(["presenting", "deck"], () => {
    if (store.presenting && store.deck) for (const load of Object.values(VIEWS)) load().catch(() => {});
  });
  mountPicker(store);
  mountSuggestions(store);
}

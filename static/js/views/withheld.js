/** Hides the controls that a link or a lesson names. An element's `data-control` lists the names that hide it. */
/** @import { Store } from "../store.js" */
import { findAll } from "../draw/dom.js";

/** @param {Store} store */
export function mountWithheld(store) {
  store.watch(["withheld", "state", "scene", "theme"], () => {
    const withheld = new Set(store.withheld);
    for (const element of findAll("[data-control]")) {
      // Without the choice of problem, only the current task's data sets are offered.
      const otherTask =
        withheld.has("problem") &&
        (element.dataset.task ?? store.state?.network.task) !== store.state?.network.task;
      const named = element.dataset.control?.split(" ").some((name) => withheld.has(name));
      const needed = element.matches(".feature[aria-pressed=true]");
      element.classList.toggle("withheld", Boolean(otherTask || named) && !needed);
      if (needed) element.inert = Boolean(named);
    }
  });
}

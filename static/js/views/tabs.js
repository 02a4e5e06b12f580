/** The row of deeper views. */
/** @import { Store } from "../store.js" */
import { find, findAll } from "../draw/dom.js";

/** @param {Store} store */
export function mountTabs(store) {
  const tabs = findAll("[data-tab]");
  for (const tab of tabs) {
    tab.onclick = () => store.set({ tab: tab.dataset.tab });
    tab.onkeydown = ({ key }) => {
      const shown = tabs.filter((each) => each.offsetParent);
      const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
      const next = move && shown.at((shown.indexOf(tab) + move) % shown.length);
      if (!next) return;
      next.focus();
      next.click();
    };
  }
  store.watch(["tab"], () => {
    for (const tab of tabs) {
      const chosen = tab.dataset.tab === store.tab;
      tab.ariaSelected = String(chosen);
      tab.tabIndex = chosen ? 0 : -1;
      find(`#tab-${tab.dataset.tab}`).hidden = !chosen;
    }
  });
}

/** The rules that train this network, forward and back, with the layers that run each. */
/** @import { Store } from "../core/store.js" */
import { find, findAll, say } from "../draw/dom.js";
import { moreBelow } from "../draw/more-below.js";

/** @param {Store} store @param {string} view */
export function mount(store, view) {
  const offerMore = moreBelow(find("#rules"), find("#rules + .under .more-below"));
  function show() {
    const layers = store.state?.network.layers ?? [];
    for (const row of findAll("#rules [data-kind]")) {
      const users = layers.flatMap(({ kinds }, l) => (kinds.includes(row.dataset.kind ?? "") ? l : []));
      row.hidden = !users.length;
      say(find(".aside", HTMLElement, row), named(users, layers.length - 1));
    }
    find(`[data-view=${view}]`).ariaBusy = "false";
    offerMore();
  }
  store.watch(["state"], show);
  show();
}

/** @param {number[]} users @param {number} output */
function named(users, output) {
  if (users.includes(output)) return users.length > 1 ? "every layer" : "the output layer";
  if (users.length === 1) return `layer ${users[0] + 1}`;
  return users.length === output ? "every hidden layer" : `layers ${users.map((l) => l + 1).join(", ")}`;
}

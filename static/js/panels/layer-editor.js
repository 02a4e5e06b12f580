/** The editor beside the network, and its page for a whole layer. */
/** @import { Store } from "../core/store.js" */
import { edit, patch, withLayer } from "../core/commands.js";
import { find, findAll, formulaField, say, whenChanged } from "../draw/dom.js";
import { layerTitle } from "../draw/format.js";

/** @param {Store} store */
export function mountLayerEditor(store) {
  const panel = find("#inspector");
  const freeze = find("#freeze");
  /** @type {Element | null} */
  let opener = null;
  /** @param {string} op @param {object} [more] */
  const act = (op, more) => edit(store, { op, layer: store.selection.layer, ...more }).catch(store.complain);

  function close() {
    store.set({ editing: false, hover: null, selection: { ...store.selection, unit: null, input: null } });
    if (!panel.contains(document.activeElement)) return;
    // The opener may have gone with its unit or its layer.
    (opener instanceof HTMLElement && opener.isConnected ? opener : find("#add-layer")).focus();
  }
  find("#inspector-close").onclick = close;
  addEventListener(
    "keydown",
    ({ key }) => key === "Escape" && !document.querySelector("dialog[open]") && close(),
  );
  freeze.onclick = () => act("freeze", { on: freeze.ariaPressed !== "true" });
  find("#insert-layer").onclick = () => act("insert_layer");
  find("#delete-layer").onclick = () => {
    act("remove_layer");
    opener = null;
    close();
  };
  const formula = formulaField("layer-formula", (activation) =>
    patch(store, withLayer(store, store.selection.layer, { activation })),
  );
  const showFormula = whenChanged(() => {
    const activation = store.state?.config.layers[store.selection.layer]?.activation ?? "";
    formula.value = /^[a-z_]{2,}$/.test(activation) ? "" : activation;
  });

  store.watch(["state", "selection", "editing"], () => {
    const { state, selection } = store;
    const layer = state?.network.layers[selection.layer];
    panel.hidden = !store.editing || !layer;
    find("#board").classList.toggle("inspecting", !panel.hidden);
    if (!state || !layer) return;
    const settings = state.config.layers[selection.layer];
    say(
      find("#inspector-title"),
      layerTitle(selection.layer, state.config.layers.length) +
        (selection.unit === null ? "" : ` · unit ${selection.unit + 1}`),
    );
    find("#layer-editor").hidden = selection.unit !== null;
    find("#hidden-only").hidden = find("#delete-layer").hidden = !settings;
    for (const own of findAll(".own-setting")) own.hidden = own.dataset.of !== settings?.activation;
    freeze.ariaPressed = String(layer.frozen);
    showFormula([selection.layer, settings?.activation]);
  });
  store.watch(["editing"], () => {
    if (panel.hidden || panel.contains(document.activeElement)) return;
    opener = document.activeElement;
    if (opener?.matches(":focus-visible")) find("#inspector-close").focus();
    store.soon(() => panel.scrollIntoView({ block: "nearest" })); // once its rows are there
  });
}

/** The network's controls: a column of buttons for each layer. The diagram draws behind them. */
/** @import { Store } from "../core/store.js" */
/** @import { State } from "../core/types.js" */
import { edit, patch, withLayer } from "../core/commands.js";
import { rove } from "../draw/arrows.js";
import { choose, find, findAll, make, say, stamp, whenChanged } from "../draw/dom.js";
import { capitalised, counted, layerName } from "../draw/format.js";
import { SHOWN_UNITS } from "../core/frames.js";

const ROWS = 8; // a layer with more units collapses into a grid
const WEIGHTS =
  "This unit's weight on each pixel: blue is positive, and orange negative. The bar is its output for the example. Click to edit it.";
const ACTIVITY = "This unit's output for the example. Click to edit its weights.";
const BARS = 16; // classes of pictures that there is room to give a bar each
const DEEP = 8; // past so many hidden layers, only the selected one has room for its buttons
const BUTTONS = 70; // px that a layer needs for its buttons; static/css/present.css has the same
const SLIM = 20; // px that the others should keep

/** @param {Store} store */
export function mountColumns(store) {
  const columns = find("#columns");
  const depth = () => store.state?.config.layers.length ?? 0;
  const fewerLayers = find("#remove-layer", HTMLButtonElement);
  // A double click is two edits, so each waits to see the depth that the last one left.
  let layering = Promise.resolve();
  /** @param {string} op @param {number} back */
  const changeDepth = (op, back) => () => {
    layering = layering.then(() => edit(store, { op, layer: depth() - back })).catch(store.complain);
  };
  find("#add-layer").onclick = changeDepth("insert_layer", 0);
  fewerLayers.onclick = changeDepth("remove_layer", 1);

  const rebuildLayers = whenChanged(() => {
    const layers = Array.from({ length: depth() + 1 }, (_, l) => layerColumn(store, l, l < depth()));
    for (const old of findAll(".column:not(.inputs)")) old.remove();
    columns.append(...layers);
  });

  function update() {
    const { state } = store;
    if (!state) return;
    say(find("#depth"), depth() ? counted(depth(), "hidden layer") : "No hidden layer");
    say(find("#parameters"), counted(state.network.parameters, "parameter"));
    fewerLayers.disabled = !depth();
    rebuildLayers([depth(), Boolean(store.scene?.images)]);
    keepSelectionReal(store, state);
    for (const [l, column] of findAll(".column:not(.inputs)").entries())
      updateColumn(store, state, column, l, isSlim(l));
  }
  store.watch(["state", "scene", "selection", "editing", "asking", "presenting"], update);

  let width = Infinity;
  new ResizeObserver(([{ contentRect }]) => {
    width = contentRect.width || width;
    if (store.presenting) update();
  }).observe(find("#network .scroller"));
  /** A projector does not scroll, so there the layers give up their buttons as soon as they lack the room. @param {number} l */
  function isSlim(l) {
    const ends = (store.scene?.images ? 3 : 2) * BUTTONS;
    const room = store.presenting ? width - ends : Infinity;
    if (store.selection.layer === l) return room < BUTTONS + SLIM * (depth() - 1);
    return depth() > DEEP || room < BUTTONS * depth();
  }
  store.watch(["state", "hover", "ailing"], () => markUnits(store));
  store.watch(["state", "scene"], () => nameOutputs(store));
}

/** Several outputs each stand for a class or a target. @param {Store} store */
function nameOutputs({ scene }) {
  const buttons = findAll(".column:not(.inputs):last-child .unit");
  const several = buttons.length > 1 && scene ? (scene.classes.length ? scene.classes : scene.targets) : [];
  const names = scene?.images && buttons.length === 1 ? scene.classes.slice(1) : several;
  find("#columns").style.setProperty("--letters", String(Math.max(1, ...names.map(({ length }) => length))));
  for (const [unit, button] of buttons.entries()) {
    const name = find(".name", HTMLElement, button);
    say(name, (name.title = names[unit] ?? ""));
  }
}

/** What another view points at, and what the Health tab has found. @param {Store} store */
function markUnits({ hover, ailing }) {
  for (const [l, column] of findAll(".column:not(.inputs)").entries()) {
    const { dead = [], twins = [] } = ailing[l] ?? {};
    for (const [unit, button] of findAll(".unit", HTMLElement, column).entries()) {
      const group = twins.findIndex((units) => units.includes(unit));
      const twin = group < 0 ? "" : `=${twins.length > 1 ? group + 1 : ""}`;
      button.classList.toggle("lit", hover?.layer === l && hover.unit === unit);
      button.dataset.ailment = dead.includes(unit) ? "✕" : twin;
      button.ariaDescription = dead.includes(unit) ? "Dead" : twin && "Identical to another unit";
    }
  }
}

/** @param {Store} store @param {State} state */
function keepSelectionReal(store, { network: { layers } }) {
  const { layer, unit, input } = store.selection;
  if (layer >= layers.length || (unit ?? 0) >= layers[layer].units || (input ?? 0) >= layers[layer].inputs) {
    store.set({ selection: { layer: Math.min(layer, layers.length - 1), unit: null, input: null } });
  }
}

/** @param {Store} store @param {number} layer @param {boolean} hidden */
function layerColumn(store, layer, hidden) {
  const column = stamp(hidden ? "hidden-column" : "output-column");
  const selection = { layer, unit: null, input: null };
  find(".count", HTMLElement, column).onclick = () => store.set({ selection, editing: true });
  if (!hidden) return column;
  for (const [selector, op, label] of [
    [".more-units", "add_unit", "Add unit to"],
    [".fewer", "remove_unit", "Remove unit from"],
  ]) {
    const button = find(selector, HTMLElement, column);
    button.ariaLabel = `${label} layer ${layer + 1}`;
    button.dataset.control = `numNodes numNodes${layer + 1}`;
    button.onclick = () => edit(store, { op, layer }).catch(store.complain);
  }
  const select = find("select", HTMLSelectElement, column);
  select.ariaLabel = `Function of layer ${layer + 1}`;
  select.onchange = () => {
    store.set({ selection });
    patch(store, withLayer(store, layer, { activation: select.value })).catch(store.complain);
  };
  return column;
}

/** @param {Store} store @param {State} state @param {HTMLElement} column @param {number} l @param {boolean} slim */
function updateColumn(store, state, column, l, slim) {
  const { units, frozen, muted } = state.network.layers[l];
  const settings = state.config.layers[l];
  const count = find(".count", HTMLElement, column);
  say(count, settings ? String(units) : capitalised(state.network.output));
  count.ariaLabel = `${count.textContent}: edit ${layerName(state, l)}`;
  column.classList.toggle("frozen", frozen);
  column.classList.toggle("selected", store.selection.layer === l);
  if (settings) {
    column.classList.toggle("slim", slim);
    if (settings.norm === "none") delete column.dataset.tag;
    else column.dataset.tag = slim ? `${settings.norm[0].toUpperCase()}N` : `${settings.norm} norm`;
    count.ariaDescription = state.network.layers[l].kinds.join(", ");
    if (!store.asking) choose(find("select", HTMLSelectElement, column), settings.activation);
    find(".fewer", HTMLButtonElement, column).disabled = units === 1;
  }

  const list = find(".units", HTMLElement, column);
  const shown = Math.min(units, SHOWN_UNITS);
  const bars = Boolean(store.scene?.images) && !settings && units <= BARS;
  if (list.dataset.units !== String(units)) {
    // In the first layer, each bar has its weights beside it, which need a taller row.
    const across = bars ? (l || shown < 6 ? 1 : 2) : Math.ceil(shown / ROWS);
    list.dataset.units = String(units);
    list.classList.toggle("bars", bars);
    list.classList.toggle("compact", across > 1 && !bars);
    list.style.setProperty("--across", String(across));
    list.style.setProperty("--rows", String(Math.ceil(shown / across)));
    const buttons = Array.from({ length: shown }, (_, unit) => unitButton(store, state, l, unit));
    rove(buttons, across);
    list.replaceChildren(...buttons);
    if (units > shown) list.append(make("span", { className: "aside" }, `+${units - shown} more`));
  }
  for (const [unit, button] of findAll(".unit", HTMLElement, list).entries()) {
    button.classList.toggle("muted", muted.includes(unit));
    button.classList.toggle("selected", store.selection.layer === l && store.selection.unit === unit);
  }
}

/** @param {Store} store @param {State} state @param {number} layer @param {number} unit */
function unitButton(store, state, layer, unit) {
  const button = stamp("unit");
  const place = { layer, unit, input: null };
  button.ariaLabel = `Unit ${unit + 1} of ${layerName(state, layer)}`;
  if (store.scene?.images) button.title = layer ? ACTIVITY : WEIGHTS;
  button.onclick = () => store.set({ selection: place, editing: true });
  button.onpointerenter = () => store.set({ hover: place });
  button.onfocus = () => button.matches(":focus-visible") && store.set({ hover: place });
  button.onpointerleave = button.onblur = () => store.set({ hover: null });
  return button;
}

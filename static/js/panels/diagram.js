/** Draws the network behind its columns: edges by weight, a live tile for each unit, and every bias. */
/** @import { Box } from "../draw/canvas.js" */
/** @import { Edge } from "../core/frames.js" */
/** @import { Store } from "../core/store.js" */
/** @import { Place, Scene } from "../core/types.js" */
import { Surface } from "../draw/canvas.js";
import { find, findAll, say, whenChanged } from "../draw/dom.js";
import { carries, drawFlow } from "../draw/flow.js";
import { inputName, short } from "../draw/format.js";
import { classColour, colour } from "../draw/palette.js";
import { drawImageUnits } from "../draw/pictures.js";
import { pixelsOf } from "../draw/scale.js";
import { drawJoins, drawSkips } from "../draw/skips.js";
import { drawTiles } from "../draw/tiles.js";
import { agree, edgesOf } from "../core/frames.js";

const HEAD_AND_FOOT = 60; // px of a column that its units cannot use
const TAG = 14; // px more, where a layer is tagged
const LABELLED = 36; // px that a unit needs for its bias to be written below it
const FLOW_TIME = 900; // ms

/** @typedef {{boxes: Box[], left: number, right: number, compact: boolean, grid: boolean}} Column */
/** @typedef {Edge & {x0: number, y0: number, x1: number, y1: number}} Wire */

/** @param {Store} store */
export function mountDiagram(store) {
  const diagram = find("#diagram");
  const reading = find("#reading");
  const surface = new Surface(find("canvas", HTMLCanvasElement, diagram), remeasure);
  /** @type {Column[] | null} The inputs first. */
  let columns = null;
  /** @type {Wire[]} */
  let wires = [];
  let flowBegan = 0;
  const restartFlow = whenChanged(() => {
    flowBegan = matchMedia("(prefers-reduced-motion: reduce)").matches ? -Infinity : performance.now();
  });

  function remeasure() {
    columns = null;
    store.soon(draw);
  }

  function draw() {
    const { frame, state, scene, hover, selection, flow } = store;
    if (store.compared.length) return; // the copies are about to take its place
    if (!frame?.arrays.tiles || !state || !scene || !agree(frame, state) || !surface.width) return;
    const placed = (columns ??= measure(diagram, scene));
    wires = edgesOf(frame, state).flatMap((edge) => wire(edge, placed));
    const context = surface.cleared(10);
    for (const each of wires) {
      const cut = state.network.layers[each.layer].cut.some(([u, i]) => u === each.unit && i === each.input);
      const lit = [hover, selection].some((place) => isEdge(place, each));
      drawWire(context, each, {
        cut,
        lit,
        crowded: wires.length > 150,
        faded: !!flow && !carries(flow, each),
      });
    }
    context.globalAlpha = 1;
    context.setLineDash([]);
    // A grid of units has no room for a path to each, so the first stands for them all.
    const joins = state.network.layers.map(({ carried }, l) => {
      const grid = placed[l].grid || placed[l + 1].grid;
      return placed[l + 1].boxes.slice(0, grid ? Math.min(carried, 1) : carried);
    });
    for (const [l, boxes] of joins.entries())
      drawSkips(context, placed[l].boxes, boxes, !!flow && !(flow.edges && flow.layer === l));
    const units = placed
      .slice(1)
      .flatMap(({ boxes, compact }, layer) => boxes.map((box, unit) => ({ box, compact, layer, unit })));
    if (frame.images) drawImageUnits(context, frame, units);
    else
      drawTiles(
        context,
        frame.arrays.tiles,
        units.map(({ box }) => box),
      );
    drawJoins(context, joins.flat());
    Object.assign(context, { fillStyle: colour("muted"), textAlign: "center" });
    const biases = frame.arrays.biases.data;
    for (const [n, { box, compact }] of units.entries()) {
      if (!compact) context.fillText(`b ${bias(biases[n])}`, box.x + box.width / 2, box.y + box.height + 11);
    }

    restartFlow(flow && { ...flow, labels: [flow.labels?.layer, flow.labels?.name] });
    if (flow) {
      const progress = Math.min((performance.now() - flowBegan) / FLOW_TIME, 1);
      const tiles = placed.slice(1).map(({ boxes }) => boxes);
      drawFlow(
        context,
        flow,
        wires.filter((each) => carries(flow, each)),
        tiles,
        progress,
      );
      if (progress < 1) store.soon(draw);
    }

    const edge = wires.find((each) => isEdge(hover, each));
    const tile = units.findIndex(
      ({ layer, unit }) => hover?.input === null && hover.layer === layer && hover.unit === unit,
    );
    reading.toggleAttribute("hidden", !edge && !units[tile]?.compact);
    if (edge) {
      say(reading, `weight from ${inputName(scene, edge.layer, edge.input)}: ${short(edge.weight, 4)}`);
      if (!diagram.matches(":hover")) point((edge.x0 + edge.x1) / 2, (edge.y0 + edge.y1) / 2);
    } else if (!reading.hidden) {
      say(reading, `bias ${short(biases[tile], 4)}`);
      point(units[tile].box.x + units[tile].box.width / 2, units[tile].box.y);
    }
  }

  /** @param {number} x @param {number} y */
  function point(x, y) {
    const left = Math.max(90, Math.min(x, surface.width - 90));
    Object.assign(reading.style, { left: `${left}px`, top: `${y}px` });
  }

  /** @param {MouseEvent} event @returns {Place | null} */
  function edgeUnder(event) {
    if (!(event.target instanceof Element) || event.target.closest("button, select")) return null;
    const { x, y } = pixelsOf(diagram)(event);
    point(x, y);
    const nearest = wires.reduce(
      (best, each) => (distance(each, x, y) < distance(best, x, y) ? each : best),
      wires[0],
    );
    return nearest && distance(nearest, x, y) < 7
      ? { layer: nearest.layer, unit: nearest.unit, input: nearest.input }
      : null;
  }

  diagram.onpointermove = (event) => {
    const hover = edgeUnder(event);
    diagram.style.cursor = hover ? "pointer" : "";
    if (hover || typeof store.hover?.input === "number") store.set({ hover });
  };
  diagram.onpointerleave = () => store.set({ hover: null });
  diagram.onclick = (event) => {
    const selection = edgeUnder(event);
    if (selection) store.set({ selection, editing: true });
  };
  store.watch(["state", "scene", "hiddenControls", "selection"], () => {
    columns = null;
    draw();
  });
  store.watch(["tiles", "hover", "theme", "flow"], draw);
}

/** @param {HTMLElement} diagram @param {Scene} scene @returns {Column[]} */
function measure(diagram, scene) {
  const lists = findAll(".units", HTMLElement, diagram);
  const room = diagram.clientHeight - HEAD_AND_FOOT - (diagram.querySelector("[data-tag]") ? TAG : 0);
  diagram.style.setProperty("--room", `${room}px`);
  for (const list of lists.slice(1)) list.classList.toggle("tight", room < LABELLED * list.children.length);
  const within = pixelsOf(diagram);
  return lists.map((list, n) => {
    let boxes = findAll(".tile", HTMLElement, !n && scene.images ? find("#reader") : list).map((tile) =>
      within(tile.getBoundingClientRect()),
    );
    const [left, right] = [Math.min(...boxes.map((b) => b.x)), Math.max(...boxes.map((b) => b.x + b.width))];
    if (n === 0) {
      // One box for each of the first layer's inputs: all the bumps share a tile, and so do unshown features.
      const tiles = boxes;
      boxes = [];
      for (const [k, feature] of scene.features.entries()) {
        for (const column of feature.columns) boxes[column] = tiles[Math.min(k, tiles.length - 1)];
      }
    }
    // The name of a class stands before its bar, and edges stop short of it.
    const start = list.matches(".bars") ? within(list.getBoundingClientRect()).x - 2 : left;
    const compact = list.matches(".compact, .tight, .bars, .slim *");
    return { boxes, left: start, right, compact, grid: list.matches(".compact") };
  });
}

/** @param {Edge} edge @param {Column[]} columns @returns {Wire[]} */
function wire(edge, columns) {
  const [source, target] = [columns[edge.layer], columns[edge.layer + 1]];
  const [from, to] = [source?.boxes[edge.input], target?.boxes[edge.unit]];
  if (!from?.width || !to) return [];
  // Edges fan out over the tile's side, so that each can be pointed at.
  const y0 = from.y + from.height * (0.25 + (0.5 * (edge.unit + 0.5)) / target.boxes.length);
  const y1 = to.y + to.height * (0.25 + (0.5 * (edge.input + 0.5)) / source.boxes.length);
  return [{ ...edge, x0: source.right + 1, y0, x1: target.left - 1, y1 }];
}

/**
 * @param {CanvasRenderingContext2D} context @param {Wire} wire
 * @param {Record<"cut" | "lit" | "crowded" | "faded", boolean>} style
 */
function drawWire(context, { x0, y0, x1, y1, weight }, { cut, lit, crowded, faded }) {
  const size = Math.tanh(Math.abs(weight) / 2.5);
  context.setLineDash(cut ? [2, 4] : []);
  context.strokeStyle = lit ? colour("text") : weight ? classColour(Number(weight > 0)) : colour("muted");
  context.globalAlpha = lit || cut ? 1 : weight ? 0.25 + 0.65 * size : 0.2;
  if (faded && !lit) context.globalAlpha *= 0.25;
  context.lineWidth = crowded && size < 0.4 ? 1 : 1 + (crowded ? 2 : 4.5) * size;
  context.beginPath();
  context.moveTo(x0, y0);
  context.bezierCurveTo((2 * x0 + x1) / 3, y0, (x0 + 2 * x1) / 3, y1, x1, y1);
  context.stroke();
}

/** With control points at its thirds, a wire is a smoothstep in x. @param {Wire} wire @param {number} x @param {number} y */
function distance({ x0, y0, x1, y1 }, x, y) {
  const t = (x - x0) / (x1 - x0);
  if (t < 0 || t > 1) return Infinity;
  const slope = ((y1 - y0) * 6 * t * (1 - t)) / (x1 - x0);
  return Math.abs(y0 + (y1 - y0) * t * t * (3 - 2 * t) - y) / Math.hypot(1, slope);
}

/** @param {Place | null} place @param {Edge} edge */
function isEdge(place, edge) {
  return place?.layer === edge.layer && place.unit === edge.unit && place.input === edge.input;
}

/** @param {number} value */
function bias(value) {
  return Math.abs(value) < 100
    ? value
        .toFixed(2)
        .replace(/^-(?=0.00)/, "")
        .replace("-", "−")
    : short(value);
}

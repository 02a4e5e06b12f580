/** Each first-layer unit's line, and the linear regions: in the tab, and over the output plot. */
/** @import { Axes } from "../draw/axes.js" */
/** @import { Store } from "../core/store.js" */
/** @import { Regions, Scene, State } from "../core/types.js" */
import { plotFrame } from "../draw/axes.js";
import { find, say } from "../draw/dom.js";
import { counted, whole } from "../draw/format.js";
import { colour } from "../draw/palette.js";
import { Sketch, strokeLines, trainingPlaces } from "../draw/sketch.js";
import { live } from "../core/live.js";

const ON_THE_PLOT = 400; // regions, at most, whose borders the output plot redraws in every frame

/** @param {Store} store @param {string} view */
export function mount(store, view) {
  const sketch = new Sketch("#regions-sketch", draw);
  /** @type {Regions | null} */
  let found = null;

  /** With one input, a region is a strip as tall as the plot. @param {Axes} axes @param {number[]} corner */
  const placed = ({ yRange }, [x, y]) => [
    x,
    store.scene?.bounds.length === 1 ? yRange[0] + y * (yRange[1] - yRange[0]) : y,
  ];

  /** @param {Axes} axes @param {Regions} regions */
  function outlines(axes, { corners, sizes }) {
    let next = 0;
    return sizes.map((size) => {
      const own = corners.slice(next, (next += size));
      return [...own, own[0]].map((corner) => placed(axes, corner));
    });
  }

  /** @param {Axes} axes @param {number[][]} segments */
  const paths = (axes, segments) => segments.map((ends) => [placed(axes, ends), placed(axes, ends.slice(2))]);

  /** @param {CanvasRenderingContext2D} context @param {Axes} axes @param {Regions} regions @param {number} alpha */
  function drawLines(context, axes, { lines }, alpha) {
    const place = store.hover ?? store.selection;
    for (const { unit, segments } of lines) {
      const lit = place.layer === 0 && place.unit === unit;
      const stroke = lit
        ? { colour: colour("slope"), width: 3.5 }
        : { colour: colour("text"), width: 1.25, alpha };
      strokeLines(context, axes, paths(axes, segments), stroke);
    }
  }

  function draw() {
    const [{ scene }, regions] = [store, found];
    if (!scene || scene.images || !regions || store.view !== view) return;
    sketch.draw(plotFrame(scene), () => {
      const { context, axes } = sketch;
      const borders = outlines(axes, regions);
      for (const [n, border] of borders.entries()) {
        context.beginPath();
        for (const [x, y] of border) context.lineTo(axes.x(x), axes.y(y));
        context.fillStyle = `oklch(0.7 0.1 ${Math.round(360 * regions.shades[n])} / 0.4)`;
        context.fill();
      }
      sketch.lines(borders, { colour: colour("surface"), width: 0.75 });
      if (borders.length) sketch.dots(trainingPlaces(scene));
      else sketch.points(scene, trainingPlaces(scene), scene.train.targets);
      drawLines(context, axes, regions, 1);
      if (regions.lines.length <= 8) for (const line of regions.lines) number(line);
    });
  }

  /** A line's unit, written on it. @param {Regions["lines"][number]} line */
  function number({ unit, segments }) {
    if (!segments.length) return;
    const { context, axes } = sketch;
    const [from, to] = paths(axes, segments)[0];
    const along = 0.06 + 0.04 * (unit % 3);
    const [x, y] = from.map((start, n) => start + along * (to[n] - start));
    sketch.handle(x, y, { radius: 7, fill: colour("text"), edge: colour("text") });
    Object.assign(context, { fillStyle: colour("surface"), textAlign: "center", textBaseline: "middle" });
    context.fillText(String(unit + 1), axes.x(x), axes.y(y) + 0.5);
  }

  store.plot?.overlays.add((context, axes) => {
    // An overview of many inputs is no flat slice, so these lines would not match it.
    if (store.view !== view || !found || store.scene?.kind === "overview") return;
    if (found.sizes.length <= ON_THE_PLOT)
      strokeLines(context, axes, outlines(axes, found), { colour: colour("text"), width: 1, alpha: 0.1 });
    drawLines(context, axes, found, 0.55);
  });

  /** @param {MouseEvent} event */
  function lineUnder({ offsetX, offsetY }) {
    const { axes } = sketch;
    const line = found?.lines.find(({ segments }) =>
      paths(axes, segments).some((ends) => {
        const [[ax, ay], [bx, by]] = ends.map(([x, y]) => [axes.x(x) - offsetX, axes.y(y) - offsetY]);
        const t = Math.max(
          0,
          Math.min(-(ax * (bx - ax) + ay * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2), 1),
        );
        return Math.hypot(ax + t * (bx - ax), ay + t * (by - ay)) < 6;
      }),
    );
    return line ? { layer: 0, unit: line.unit, input: null } : null;
  }
  sketch.canvas.onpointermove = (event) => {
    const hover = lineUnder(event);
    if (hover?.unit !== store.hover?.unit) store.set({ hover });
  };
  sketch.canvas.onpointerleave = () => store.set({ hover: null });
  sketch.canvas.onclick = (event) => store.set({ selection: lineUnder(event) ?? store.selection });

  store.watch(["hover", "selection"], () => {
    draw();
    if (store.view === view) store.plot?.draw();
  });
  live(store, view, {
    keys: ["slice"],
    ask: (_, scene) => (scene.images ? null : ["regions", { slice: store.slice }]),
    show(/** @type {Regions} */ regions, state, scene) {
      found = regions;
      describe(regions, state, scene);
      draw();
      if (state.status !== "running") store.plot?.draw();
    },
  });
}

/** @param {Regions} regions @param {State} state @param {Scene} scene */
function describe({ count, piecewise, sentence, exact, by_layer, lines }, { network, config }, scene) {
  const { units, pieces } = network.layers[0];
  const plane = scene.bounds.length === 2;
  const most = 1 + units + (plane ? (units * (units - 1)) / 2 : 0);
  const bending = config.layers.filter(({ activation }) => activation !== "linear");
  const bent = plane && bending.length > 1 ? " Later layers' lines bend where they meet earlier ones." : "";
  const noun = plane ? "linear region" : "straight piece";
  say(
    find("#region-count"),
    count === null
      ? `${counted(units, plane ? "line" : "switch point")}, one for each unit`
      : `${exact ? "" : "At least "}${counted(count, noun)}`,
  );
  find("#make-relu").hidden = piecewise;
  say(find("#region-words"), sentence + (count !== null && exact ? bent : ""));
  const whose = lines.length < units ? `the first ${lines.length} of ${units} units` : "each unit";
  const where = pieces > 1 ? "the winning piece changes" : "z = 0";
  say(
    find("#region-lines"),
    `Where ${where}, for ${whose} of ${config.layers.length ? "layer 1" : "the output"}`,
  );
  const counts =
    by_layer.length > 3
      ? `${by_layer.map((each) => whole(each)).join(" → ")}, layer by layer`
      : by_layer.map((each, l) => `${whole(each)} after layer ${l + 1}`).join(", ");
  const bound = pieces > 1 ? "" : ` ${counted(units, "unit")} in one layer can make at most ${whole(most)}.`;
  say(find("#region-layers"), by_layer.length && exact ? `On the plot: ${counts}.${bound}` : "");
}

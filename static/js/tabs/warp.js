/** The plot's grid and the points, carried from layer to layer. */
/** @import { Store } from "../core/store.js" */
/** @import { Scene, Space, Warp } from "../core/types.js" */
import { Axes, extent } from "../draw/axes.js";
import { find, make, say, whenChanged } from "../draw/dom.js";
import { counted, percent, sampled } from "../draw/format.js";
import { colour } from "../draw/palette.js";
import { Sketch } from "../draw/sketch.js";
import { live } from "../core/live.js";

/** @typedef {{x: number[], y: number[], points: number[][], grid: number[][][]}} Picture Places are shares of the ranges. */

const LEG = 1400; // ms from one space to the next
const THUMBNAIL = 56;
const THUMBNAIL_POINTS = 80;

/** @param {Store} store @param {string} view */
export function mount(store, view) {
  const sketch = new Sketch("#warp-sketch", draw);
  const [slider, strip] = [find("#warp-depth", HTMLInputElement), find("#warp-spaces")];
  /** @type {Warp} */
  let warp = { rows: [], targets: [], spaces: [] };
  /** @type {Picture[]} */
  let pictures = [];
  /** @type {Sketch[]} */
  let thumbnails = [];
  let [depth, journey] = [0, 0];
  /** @type {Scene | null} That of the numbers in hand; the store's may be newer. */
  let drawnOn = null;

  const relist = whenChanged(() => {
    thumbnails = warp.spaces.map(() => new Sketch(make("canvas")));
    const buttons = thumbnails.map(({ canvas, surface }, n) => {
      surface.resize(THUMBNAIL, THUMBNAIL);
      const button = make(
        "button",
        { type: "button", title: "Go to this space.", ariaLabel: nameOf(warp.spaces, n) },
        canvas,
        make("span", {}, nameOf(warp.spaces, n)),
      );
      button.onclick = () => travel(n, 0.5);
      return button;
    });
    strip.replaceChildren(...buttons);
    slider.max = String(warp.spaces.length - 1);
    depth = Math.min(depth, warp.spaces.length - 1);
  });

  function draw() {
    const scene = drawnOn;
    if (!scene || !pictures.length) return;
    const [from, to] = [pictures[Math.floor(depth)], pictures[Math.ceil(depth)]];
    const t = depth % 1;
    const eased = t * t * (3 - 2 * t);
    const n = Math.round(depth);
    const { x, y } = pictures[n];
    /** @param {number[]} a @param {number[]} b */
    const between = (a, b) =>
      [x, y].map(([low, high], k) => low + (high - low) * (a[k] + eased * (b[k] - a[k])));
    sketch.draw({ x, y, titles: titlesOf(warp.spaces, n, scene), square: true }, () => {
      const grid = from.grid.map((line, k) => line.map((place, m) => between(place, to.grid[k][m])));
      sketch.lines(grid, { colour: colour("muted"), width: 1, alpha: 0.45 });
      const places = from.points.map((place, k) => between(place, to.points[k]));
      sketch.points(scene, places, warp.targets);
      sketch.link(store, places, warp.rows);
    });
    slider.value = String(depth);
    for (const [k, button] of [...strip.children].entries()) button.ariaCurrent = String(k === n);
    const { dimensions } = warp.spaces[n];
    say(find("#warp-title"), `${nameOf(warp.spaces, n)}: ${counted(dimensions, "dimension")}`);
    say(find("#warp-words"), wordsFor(warp, n, scene, store.state?.config.layers ?? []));
  }

  /** @param {number} goal @param {number} [haste] */
  function travel(goal, haste = 1) {
    const [start, began, own] = [depth, performance.now(), ++journey];
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    store.did("warped");
    (function move() {
      if (own !== journey || store.view !== view) return;
      const gone = (performance.now() - began) / (LEG * haste);
      const arrived = gone >= Math.abs(goal - start);
      const place = arrived ? goal : start + Math.sign(goal - start) * gone;
      depth = Math.min(still ? Math.round(place) : place, pictures.length - 1);
      draw();
      if (!arrived) requestAnimationFrame(move);
    })();
  }

  find("#warp-animate").onclick = () => {
    depth = 0;
    travel(pictures.length - 1);
  };
  slider.oninput = () => {
    journey++;
    depth = slider.valueAsNumber;
    store.did("warped");
    draw();
  };

  store.watch(["lit"], () => store.view === view && draw());
  store.watch(["selection"], () => {
    const space = warp.spaces.findIndex(({ layer }) => layer === store.selection.layer);
    if (store.view === view && space >= 0) travel(space, 0.5);
  });

  live(store, view, {
    keys: ["slice"],
    rest: 200,
    ask: (_, scene) => [`warp?output=${scene.output}`, { slice: scene.images ? null : store.slice }],
    show(/** @type {Warp} */ found, _, scene) {
      [warp, drawnOn] = [found, scene];
      pictures = warp.spaces.map(pictureOf);
      relist(warp.spaces.map(({ layer }) => layer));
      for (const [n, thumbnail] of thumbnails.entries()) {
        thumbnail.surface.cleared();
        thumbnail.axes = new Axes(thumbnail.surface, [0, 1], [0, 1], true);
        thumbnail.axes.box = { x: 0, y: 0, width: THUMBNAIL, height: THUMBNAIL };
        const stride = Math.ceil(warp.targets.length / THUMBNAIL_POINTS);
        /** @type {<T>(all: T[]) => T[]} */
        const some = (all) => all.filter((_, k) => k % stride === 0);
        thumbnail.points(scene, some(pictures[n].points), some(warp.targets), 2);
      }
      draw();
    },
  });
}

/** On a line, points are shaken apart so that they can be seen. @param {Space} space @returns {Picture} */
function pictureOf({ points, grid, dimensions }) {
  const all = [...points, ...grid.flat()];
  const [x, y] = [0, 1].map((k) => extent(all.map((place) => place[k])));
  /** @param {(number | null)[]} place */
  const share = (place) => [x, y].map(([low, high], k) => ((place[k] ?? NaN) - low) / (high - low));
  const shaken = points
    .map(share)
    .map(([a, b], n) => [a, dimensions > 1 ? b : 0.4 + 0.2 * ((n * 0.618) % 1)]);
  return { x, y, points: shaken, grid: grid.map((line) => line.map(share)) };
}

/** @param {Space[]} spaces @param {number} n */
function nameOf(spaces, n) {
  const { layer } = spaces[n];
  if (layer === null) return n ? "Features" : "Inputs";
  return n === spaces.length - 1 ? "Output" : `Layer ${layer + 1}`;
}

/** @param {Space[]} spaces @param {number} n @param {Scene} scene */
function titlesOf(spaces, n, scene) {
  const { layer, dimensions } = spaces[n];
  if (dimensions > 2) return ["projected", "projected"];
  const name = layer === null ? "feature" : n === spaces.length - 1 ? "logit z of unit" : "a of unit";
  const titles = n ? [`${name} 1`, `${name} 2`] : scene.variables;
  return [titles[0], dimensions > 1 ? titles[1] : ""];
}

/** @param {Warp} warp @param {number} n @param {Scene} scene @param {{activation: string}[]} layers */
function wordsFor({ spaces, rows }, n, scene, layers) {
  const { kept, dimensions } = spaces[n];
  const bends = layers.some(({ activation }) => activation !== "linear");
  const aim = scene.classes.length
    ? "a straight cut separates the classes"
    : "the target is a linear function of them";
  return [
    n === spaces.length - 1
      ? "The output layer only takes a weighted sum of the space before."
      : bends
        ? `Training shapes the layers to stretch and bend the points, until ${aim}.`
        : "No layer here has a function that bends, so it can only stretch and turn the points.",
    kept !== null && `Projected onto two principal components, which keep ${percent(kept)} of the variance.`,
    dimensions === 1 && "The points lie on a line, and are shaken apart to be seen.",
    sampled(rows.length, scene.train.total),
  ]
    .filter(Boolean)
    .join(" ");
}

/** Painting on the output plot: the tools, and sending their strokes while training goes on. */
/** @import { Store } from "../core/store.js" */
/** @import { Plot } from "../draw/plot.js" */
/** @import { Stroke } from "../draw/strokes.js" */
/** @import { Scene } from "../core/types.js" */
import { token } from "../core/client.js";
import { patch, retrain } from "../core/commands.js";
import { find, findAll, showOutput, whenChanged } from "../draw/dom.js";
import { colour } from "../draw/palette.js";
import { Pen } from "../draw/pen.js";
import { isCurve, REACH, STROKES } from "../draw/strokes.js";

const MOST_CLASSES = 32;
const FLAT_POINTS = 200;

/** @param {Store} store */
export function mountPaint(store) {
  const plot = /** @type {Plot} */ (store.plot);
  const [toggle, bar] = [find("#paint", HTMLButtonElement), find("#tools")];
  const [kind, value] = [find("#paint-class", HTMLSelectElement), find("#paint-value", HTMLInputElement)];
  const tools = findAll("[data-tool]", HTMLButtonElement, bar);
  /** @type {{stroke: Stroke, gesture: string}[]} The last is the one being drawn. */
  const strokes = [];
  const about = toggle.title;
  let sending = false;

  /** One edit at a time; what is drawn meanwhile goes into the next. */
  async function send() {
    if (sending) return;
    sending = true;
    /** @type {string | null} */
    let painted = null;
    for (;;) {
      const { stroke, gesture } = strokes[0];
      const edit = stroke.take();
      if (edit) await store.send({ type: "edit", edit, gesture: (painted = gesture) }).catch(store.complain);
      else if (strokes.length > 1) strokes.shift();
      else break;
    }
    sending = false;
    if (store.instant && painted) retrain(store, painted).catch(store.complain);
  }

  /** @param {[number, number]} at */
  function drag(at) {
    strokes.at(-1)?.stroke.extend(at);
    if (strokes.length) send();
  }

  const pen = new Pen(plot, {
    press(at) {
      const { scene, testPoints } = store;
      if (!scene || !plot.axes || !plot.tool) return;
      const target = scene.classes.length ? JSON.parse(kind.value) : value.valueAsNumber || 0;
      const stroke = STROKES[plot.tool]({ scene, axes: plot.axes, target, testPoints }, at);
      strokes.push({ stroke, gesture: token() });
      drag(at);
    },
    drag,
    aim: () => store.soon(plot.draw),
  });
  plot.overlays.add((context) => {
    if (!plot.tool || !pen.at) return;
    context.beginPath();
    context.arc(...pen.at, ["erase", "move"].includes(plot.tool) ? REACH : 5, 0, 2 * Math.PI);
    context.strokeStyle = colour("text");
    context.lineWidth = pen.isDown ? 2 : 1;
    context.stroke();
  });

  toggle.onclick = () => {
    plot.use(plot.tool || !store.scene ? null : isCurve(store.scene) ? "curve" : "add");
    if (!plot.tool) return;
    showOutput();
    plot.canvas.focus({ preventScroll: true });
  };
  for (const button of tools) button.onclick = () => plot.use(button.dataset.tool ?? null);
  kind.onchange = () => plot.use("add");
  find("#paint-done").onclick = () => plot.use(null);
  find("#paint-clear").onclick = () => {
    if (store.scene) patch(store, { data: blank(store.scene, classes()) }).catch(store.complain);
  };
  find("#output").addEventListener("keydown", ({ key }) => key === "Escape" && plot.use(null));

  /** @returns {(number | string)[]} */
  const classes = () => /** @type {any} */ (store.state?.network)?.classes ?? [];
  const offerClasses = whenChanged(() => {
    const chosen = kind.value;
    const options = classes().map((label) => new Option(`Class ${label}`, JSON.stringify(label)));
    if (options.length < MOST_CLASSES)
      options.push(new Option("New class", JSON.stringify(unused(classes()))));
    kind.replaceChildren(...options);
    kind.selectedIndex = Math.max(options.map((option) => option.value).indexOf(chosen), 0);
  });
  const offerValue = whenChanged(
    () => (value.value = String(Number(store.scene?.target_range[1].toPrecision(2)))),
  );

  store.watch(["plot", "scene", "state"], () => {
    const scene = /** @type {Scene | null} */ (store.scene);
    if (!scene) return;
    if (plot.tool && !scene.paintable) plot.use(null);
    if (plot.tool === "curve" && !isCurve(scene)) plot.use("add");
    toggle.disabled = !scene.paintable;
    toggle.title = scene.paintable
      ? about
      : "Painting needs one or two inputs, both numbers, and at most 5,000 points.";
    toggle.ariaPressed = String(plot.tool !== null);
    bar.hidden = !plot.tool;
    for (const button of tools) {
      button.ariaPressed = String(button.dataset.tool === plot.tool);
      button.hidden = button.dataset.tool === "curve" && !isCurve(scene);
    }
    kind.hidden = !scene.classes.length;
    value.hidden = scene.classes.length > 0 || isCurve(scene);
    offerClasses(classes());
    offerValue(scene.target_range);
  });
}

/** A label for one more class. @param {(number | string)[]} labels */
function unused(labels) {
  if (typeof labels[0] !== "string") return Math.max(-1, ...labels.map(Number)) + 1;
  let n = labels.length + 1;
  while (labels.includes(`class ${n}`)) n++;
  return `class ${n}`;
}

/** The least that can train: two points, or a flat line to draw on. @param {Scene} scene @param {(number | string)[]} classes */
function blank(scene, classes) {
  const { bounds, target_range: range } = scene;
  const across = (/** @type {number} */ share) => bounds.map(([low, high]) => low + share * (high - low));
  const shares = Array.from({ length: FLAT_POINTS }, (_, n) => (n + 0.5) / FLAT_POINTS);
  const points = isCurve(scene)
    ? { inputs: shares.map(across), targets: shares.map(() => (range[0] + range[1]) / 2) }
    : { inputs: [0.3, 0.7].map(across), targets: classes.length ? classes.slice(0, 2) : range };
  // Scaled so that the plot runs from -3 to 3, whatever its units.
  const scaling = [...bounds, range].map(([low, high]) => [(low + high) / 2, (high - low) / 6]);
  return {
    ...points,
    task: classes.length ? "classification" : "regression",
    test_fraction: 0,
    input_names: scene.variables,
    target_name: scene.target,
    held: { bounds, scaling, target_range: classes.length ? null : range },
  };
}

/** The output panel: the plot, its legend, its options and the accuracy. */
/** @import { Store } from "../store.js" */
/** @import { Scene } from "../types.js" */
import { find, make, say } from "../draw/dom.js";
import { accuracies, short, whole } from "../draw/format.js";
import { swatch } from "../draw/marks.js";
import { Plot, TRUTHS } from "../draw/plot.js";

/** @param {Store} store */
export function mountBoundary(store) {
  store.plot = new Plot(find("[data-testid=boundary]", HTMLCanvasElement), store);
  const testPoints = find("#test-points", HTMLInputElement);
  const threshold = find("#threshold", HTMLInputElement);
  const [accuracy, enlarged] = [find("#accuracy"), find("#enlarged")];
  const score = make("b");
  testPoints.onchange = () => store.set({ testPoints: testPoints.checked });
  threshold.onchange = () => store.set({ threshold: threshold.checked });

  store.watch(["testPoints", "threshold", "scene", "theme"], () => {
    testPoints.checked = store.testPoints;
    threshold.checked = store.threshold;
    if (!store.scene) return;
    testPoints.disabled = !store.scene.test.total;
    threshold.disabled = store.scene.bounds.length === 1;
    accuracy.replaceChildren(...(store.scene.classes.length ? ["accuracy ", score] : []));
    find("#legend").replaceChildren(...legend(store.scene));
  });
  store.watch(["frame"], () => {
    const { frame } = store;
    if (!frame) return;
    say(score, accuracies(frame.metrics).join(" · "));
    say(enlarged, frame.enlarged ? `unit ${frame.enlarged.unit + 1}, layer ${frame.enlarged.layer + 1}` : "");
  });
}

/** @param {Scene} scene */
function legend(scene) {
  const { inputs, total } = scene.train;
  const thinned =
    total > inputs.length ? [make("li", {}, `${whole(inputs.length)} of ${whole(total)} points`)] : [];
  if (scene.classes.length)
    return [...scene.classes.map((name, n) => make("li", {}, swatch(n), name)), ...thinned];
  if (scene.bounds.length === 2) {
    const [low, high] = scene.target_range.map((value) => short(value, 2));
    return [make("li", {}, `${scene.target}: ${low}`, make("span", { className: "ramp" }), high), ...thinned];
  }
  const curves = Object.keys(scene.truth).map((name) =>
    key(name === "target" ? name : `true ${name}`, "dashed", TRUTHS[name].colour),
  );
  return [key("network", "solid", "class-1"), ...curves, ...thinned];
}

/** @param {string} text @param {string} style @param {string} colour */
function key(text, style, colour) {
  const item = make("li", { className: `keyed ${style}` }, text);
  item.style.setProperty("--key", `var(--${colour})`);
  return item;
}

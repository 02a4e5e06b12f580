/** The selected layer's g(z) and g'(z), over a live histogram of where its z fall. */
/** @import { Spread, TypesetCurve } from "../core/types.js" */
/** @import { Store } from "../core/store.js" */
import { call } from "../core/client.js";
import { curveTraces, leakInset, learnedTraces } from "../draw/activations.js";
import { Surface } from "../draw/canvas.js";
import { axis, Chart, MARGIN, plain } from "../draw/chart.js";
import { find, keyed, make, math, say, whenChanged } from "../draw/dom.js";
import { capitalised, layerName, percent, short } from "../draw/format.js";
import { classColour, colour } from "../draw/palette.js";

const WORDY = 28; // characters of a formula, which cannot wrap, beyond which it is set smaller
const SOFTMAX = "One class's probability, as its logit z rises above the log-sum-exp of the others.";

/** The pieces of a unit come as curves with no slope. @param {Spread} spread */
const hasPieces = ({ curves }) => curves.some(({ slope }) => !slope);

/** @param {Store} store */
export function mountActivation(store) {
  const chart = new Chart(find("[data-testid=activation-chart]"), figure);
  const histogram = new Surface(find("#histogram", HTMLCanvasElement), drawHistogram);
  const picker = find("#overlay", HTMLSelectElement);
  const note = find("#activation-spread");
  /** @type {TypesetCurve[]} The layer's own, then the overlays. */
  let curves = [];
  /** @type {string[]} */
  let overlays = [];
  let requests = 0;

  function wanted() {
    const { state, selection, frame } = store;
    const layer = state?.config.layers[selection.layer];
    const name = layer?.activation ?? state?.network.output.replace("softmax", "sigmoid");
    return {
      name,
      alpha: layer?.leak ?? 0.01,
      reach: frame?.spread?.reach ?? 4,
      overlays,
      softmax: !layer && state?.network.output === "softmax",
    };
  }

  const fetchCurves = whenChanged(async () => {
    const { name, alpha, reach, softmax } = wanted();
    const request = ++requests;
    /** @param {string} name @param {number} alpha */
    const get = (name, alpha) =>
      call("GET", `activation?${new URLSearchParams({ name, alpha: `${alpha}`, reach: `${reach}` })}`);
    const others = overlays.map((other) => get(other, other === "prelu" ? 0.25 : 0.01));
    const found = await Promise.all([get(name ?? "", alpha), ...others]).catch(() => null);
    if (!found || request !== requests) return;
    curves = found;
    for (const part of /** @type {const} */ (["formula", "derivative"])) {
      const line = find(`#activation-${part}`);
      line.replaceChildren(math(curves[0][`${part}_mathml`]));
      line.classList.toggle("wordy", (line.textContent ?? "").length > WORDY);
    }
    say(find("#activation-about"), softmax ? SOFTMAX : curves[0].about);
    find("#overlays").replaceChildren(...curves.slice(1).map(chip));
    follow();
    drawHistogram();
    chart.refresh();
  });

  /** @param {TypesetCurve} curve @param {number} n */
  function chip({ name, label }, n) {
    const button = make(
      "button",
      { type: "button", className: "chip", title: `Remove ${label}.` },
      `${label} ×`,
    );
    button.onclick = () => setOverlays(overlays.filter((other) => other !== name));
    return keyed(button, classColour(n + 2));
  }

  /** @param {string[]} names */
  function setOverlays(names) {
    overlays = [...new Set(names)].slice(-3);
    picker.value = "";
    follow();
  }
  picker.onchange = () => setOverlays([...overlays, picker.value]);

  /** The axis follows the curves in hand, which come a moment after the histogram's range has changed. */
  const drawnReach = () => curves[0]?.z.at(-1) ?? wanted().reach;

  function figure() {
    const spread = store.frame?.spread;
    if (!curves.length || !spread) return null;
    const [[own, ...others], reach] = [curves, drawnReach()];
    const inset = own.name === "leaky_relu" ? leakInset(own) : null;
    const data = [
      ...others.flatMap((curve, n) =>
        curveTraces(curve, plain(curve.label), 1.25, Array(2).fill(classColour(n + 2))),
      ),
      ...(spread.curves.length ? learnedTraces(spread.curves) : curveTraces(own, "g")),
      ...(inset ? [inset.trace] : []),
    ];
    const [across, up] = hasPieces(spread)
      ? ["its input, in the direction where the pieces differ most", "pieces and max"]
      : ["z", "g(z) and slope"];
    const xaxis = axis(across, { range: [-reach, reach], hoverformat: ".2f" });
    return { data, layout: { xaxis, yaxis: axis(up), ...inset?.layout } };
  }

  function drawHistogram() {
    if (store.tab !== "activation" || !store.frame?.spread) return;
    const context = histogram.cleared();
    const bins = store.frame?.arrays.histogram?.data ?? [];
    const room = histogram.width - MARGIN.l - MARGIN.r;
    const width = (room * wanted().reach) / drawnReach() / bins.length;
    const floor = histogram.height - MARGIN.b;
    context.fillStyle = colour("line");
    for (const [n, level] of bins.entries()) {
      const left = room / 2 + (n - bins.length / 2) * width;
      const height = (0.7 * (floor - MARGIN.t) * level) / 127;
      if (left > -1 && left + width < room + 1)
        context.fillRect(MARGIN.l + left + 0.5, floor - height, width - 1, height);
    }
  }

  const restyle = whenChanged(chart.refresh);
  const relearn = whenChanged(chart.update);
  function follow() {
    const { state, frame } = store;
    const spread = frame?.spread;
    if (!state || store.tab !== "activation") return;
    fetchCurves(wanted());
    if (!spread) return;
    const hidden = spread.layer < state.config.layers.length;
    const unit = spread.unit ?? (hasPieces(spread) ? 0 : null);
    const whose = `${layerName(state, spread.layer)}${unit === null ? "" : `, unit ${unit + 1}`}`;
    say(
      find("#activation-title"),
      `${capitalised(whose)}: ${wanted().softmax ? "Softmax" : (curves[0]?.label ?? "")}`,
    );
    const learned = spread.alphas.slice(0, 8).map((alpha) => short(alpha, 2));
    const facts = [
      spread.active !== null && `${percent(spread.active)} active`,
      hidden &&
        !hasPieces(spread) &&
        (spread.flat > 0 || spread.active === null) &&
        `${percent(spread.flat)} where g is flat`,
    ].filter(Boolean);
    const where = `Where ${hasPieces(spread) ? "the input" : "z"} falls${facts.length ? ": " : ""}${facts.join(", ")}`;
    const leak = wanted().name === "leaky_relu" ? `. α = ${wanted().alpha}` : "";
    say(note, where + (learned.length ? `. Learned α: ${learned.join(", ")}` : leak));
    restyle([spread.layer, spread.unit, spread.curves.length, spread.alphas.length, store.theme]);
    relearn(spread.curves);
  }
  store.watch(["state", "readout", "selection", "tab", "theme"], follow);
  store.watch(["histogram", "tab", "theme"], drawHistogram);
}

/** The selected layer's g(z) and g'(z), over a live histogram of where its z fall. */
/** @import { Store } from "../store.js" */
/** @import { Spread } from "../types.js" */
import { call } from "../api.js";
import { Surface } from "../draw/canvas.js";
import { axis, Chart, MARGIN, plain } from "../draw/chart.js";
import { find, make, math, say, whenChanged } from "../draw/dom.js";
import { capitalised, layerName, percent, short } from "../draw/format.js";
import { classColour, colour } from "../draw/palette.js";

/** @typedef {{name: string, label: string, about: string, z: number[], a: number[], slope: number[], formula_mathml: string, derivative_mathml: string}} Curve */

const SOFTMAX = "One class's probability, as its logit z rises above the log-sum-exp of the others.";

/** @param {Store} store */
export function mountActivation(store) {
  const chart = new Chart(find("[data-testid=activation-chart]"), figure);
  const histogram = new Surface(find("#histogram", HTMLCanvasElement), drawHistogram);
  const picker = find("#overlay", HTMLSelectElement);
  const note = find("#activation-spread");
  /** @type {Curve[]} The layer's own, then the overlays. */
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
    find("#activation-formula").replaceChildren(math(curves[0].formula_mathml));
    find("#activation-derivative").replaceChildren(math(curves[0].derivative_mathml));
    say(find("#activation-about"), softmax ? SOFTMAX : curves[0].about);
    find("#overlays").replaceChildren(...curves.slice(1).map(chip));
    follow();
    chart.refresh();
  });

  /** @param {Curve} curve @param {number} n */
  function chip({ name, label }, n) {
    const button = make(
      "button",
      { type: "button", className: "chip keyed", title: `Remove ${label}.` },
      `${label} ×`,
    );
    button.style.setProperty("--key", classColour(n + 2));
    button.onclick = () => setOverlays(overlays.filter((other) => other !== name));
    return button;
  }

  /** @param {string[]} names */
  function setOverlays(names) {
    overlays = [...new Set(names)].slice(-3);
    picker.value = "";
    follow();
  }
  picker.onchange = () => setOverlays([...overlays, picker.value]);

  function figure() {
    const spread = store.frame?.spread;
    if (!curves.length || !spread) return null;
    const [own, ...others] = curves;
    const learned = spread.pieces
      ? maxoutTraces(spread.pieces, own.z)
      : spread.alphas.length
        ? preluTraces(spread)
        : null;
    const data = [
      ...others.flatMap((curve, n) =>
        pair(curve, plain(curve.label), [classColour(n + 2), classColour(n + 2)], 1.25),
      ),
      ...(learned ?? pair(own, "g", [colour("text"), colour("slope")], 2.25)),
    ];
    const xaxis = axis(
      spread.pieces ? "the unit's input, along the line on which its pieces differ most" : "z",
      {
        range: [-spread.reach, spread.reach],
        hoverformat: ".2f",
      },
    );
    return {
      data,
      layout: { xaxis, yaxis: axis(spread.pieces ? "pieces and their maximum" : "g(z) and slope") },
    };
  }

  function drawHistogram() {
    const context = histogram.cleared();
    const bins = store.frame?.arrays.histogram?.data ?? [];
    const width = (histogram.width - MARGIN.l - MARGIN.r) / bins.length;
    const floor = histogram.height - MARGIN.b;
    context.fillStyle = colour("line");
    for (const [n, level] of bins.entries()) {
      const height = (0.7 * (floor - MARGIN.t) * level) / 127;
      context.fillRect(MARGIN.l + n * width + 0.5, floor - height, width - 1, height);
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
    const unit = spread.unit ?? (spread.pieces ? 0 : null);
    const whose = `${layerName(state, spread.layer)}${unit === null ? "" : `, unit ${unit + 1}`}`;
    say(
      find("#activation-title"),
      `${capitalised(whose)}: ${wanted().softmax ? "Softmax" : (curves[0]?.label ?? "")}`,
    );
    const learned = spread.alphas.slice(0, 8).map((alpha) => short(alpha, 2));
    const flat = hidden && !spread.pieces ? `; ${percent(spread.flat)} where g is flat` : "";
    say(
      note,
      learned.length
        ? `Where z falls. Learned α: ${learned.join(", ")}`
        : `Where ${spread.pieces ? "the input" : "z"} falls${flat}`,
    );
    drawHistogram();
    restyle([spread.layer, spread.unit, spread.pieces?.length, spread.alphas.length, store.theme]);
    relearn([spread.pieces, spread.alphas]);
  }
  store.watch(["state", "frame", "selection", "tab", "theme"], follow);
}

/**
 * A function and its slope. A jump is left open, and the value taken there gets a dot.
 * @param {Pick<Curve, "z" | "a" | "slope">} curve @param {string} name @param {string[]} colours @param {number} width
 */
function pair({ z, a, slope }, name, colours, width) {
  const zero = z.indexOf(0);
  return [a, slope].flatMap((y, n) => {
    const jumps = zero > 0 && Math.abs(y[zero + 1] - y[zero - 1]) > 1e-3;
    const curve = {
      name: n ? `${name}′` : name,
      x: z,
      y: jumps ? y.map((value, k) => (k === zero ? null : value)) : y,
      mode: "lines",
      line: { color: colours[n], width, dash: n ? "5px,3px" : "solid" },
      hovertemplate: "%{y:.3f}",
    };
    const dot = {
      x: [0],
      y: [y[zero]],
      mode: "markers",
      marker: { color: colours[n], size: 7 },
      hoverinfo: "skip",
    };
    return jumps ? [curve, dot] : [curve];
  });
}

/** Below zero, each unit has a line of its own. @param {Spread} spread */
function preluTraces({ alphas, reach }) {
  const z = [-reach, -1e-9, 0, 1e-9, reach];
  return alphas.slice(0, 8).flatMap((alpha, unit) => {
    const slope = z.map((value) => (value > 0 ? 1 : alpha));
    const curve = { z, a: z.map((value, n) => value * slope[n]), slope };
    return pair(
      curve,
      alphas.length > 1 ? `unit ${unit + 1}: g` : "g",
      [colour("text"), colour("slope")],
      1.5,
    );
  });
}

/** @param {[number, number][]} pieces Slope and intercept. @param {number[]} z */
function maxoutTraces(pieces, z) {
  const lines = pieces.map(([slope, intercept]) => z.map((t) => slope * t + intercept));
  const a = z.map((_, n) => Math.max(...lines.map((line) => line[n])));
  const slope = a.map((top, n) => pieces[lines.findIndex((line) => line[n] === top)]?.[0]);
  const each = lines.map((y, k) => ({
    name: `piece ${k + 1}`,
    x: z,
    y,
    mode: "lines",
    line: { color: colour("muted"), width: 1, dash: "2px,2px" },
    hovertemplate: "%{y:.3f}",
  }));
  return [...each, ...pair({ z, a, slope }, "g", [colour("text"), colour("slope")], 2.25)];
}

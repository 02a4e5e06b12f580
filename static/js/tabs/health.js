/** What the run is doing, in a sentence, and each layer's signs of life, now and over time. */
/** @import { LayerHealth, RunHealth } from "../core/types.js" */
/** @import { Store } from "../core/store.js" */
import { axis, Chart, epochAxis } from "../draw/chart.js";
import { find, keyed, make, say, whenChanged } from "../draw/dom.js";
import { capitalised, layerTitle, percent, sampled, short } from "../draw/format.js";
import { classColour, colour } from "../draw/palette.js";
import { SHOWN_UNITS } from "../core/frames.js";
import { patch } from "../core/commands.js";
import { live } from "../core/live.js";

/** @typedef {"gradient" | "mean" | "spread" | "saturated" | "dead_share"} Sign */

const SHARE = { range: [-0.04, 1.04], tickformat: ".0%", dtick: 0.5 };
/** @type {{sign: Sign, title: string, scale: object}[]} */
const PANELS = [
  {
    sign: "gradient",
    title: "Gradient size",
    scale: { type: "log", tickformat: "~g" },
  },
  { sign: "mean", title: "Mean activation", scale: { nticks: 4 } },
  { sign: "spread", title: "Spread", scale: { nticks: 4, rangemode: "tozero" } },
  { sign: "saturated", title: "Saturated", scale: SHARE },
  { sign: "dead_share", title: "Dead", scale: SHARE },
];
/** @type {Record<string, number>} The table's column for each kind of evidence. */
const COLUMNS = { gradient: 1, dz: 2, saturated: 4, dead: 5, twins: 6 };

/** @type {Record<NonNullable<RunHealth["verdict"]["cause"]>, string>} */
const CAUSES = {
  overflow: "Overflow",
  high_rate: "Rate too high",
  low_rate: "Rate too low",
  vanishing_gradient: "Vanishing gradient",
  saturation: "Saturated",
  no_slope: "No slope",
  dead_units: "Dead units",
  symmetry: "Identical units",
  penalty: "Penalty too strong",
  dropout: "Too much dropout",
  too_simple: "Too simple",
  plateau: "Plateau",
  overfitting: "Overfitting",
};

/** @param {number} l @param {number} count */
const layerColour = (l, count) => (l === count - 1 ? colour("text") : classColour([2, 3, 5, 4][l % 4]));
/** The colours repeat after four layers. @param {number} l @param {number} count */
const isDashed = (l, count) => l % 8 >= 4 && l < count - 1;

/** @param {Store} store @param {string} view */
export function mount(store, view) {
  const element = find("[data-testid=health-chart]");
  const body = find("#vitals tbody", HTMLTableSectionElement);
  /** @type {RunHealth | null} */
  let health = null;
  const chart = new Chart(element, () => health && figure(health, element));
  const mark = whenChanged(() => store.set({ ailing: health?.layers ?? [] }));
  const relist = whenChanged(() => body.replaceChildren(...(health?.layers ?? []).map(row)));

  /** @param {LayerHealth} vitals @param {number} l @param {LayerHealth[]} layers */
  function row({ active }, l, layers) {
    const button = make(
      "button",
      { type: "button", title: "Select this layer." },
      layerTitle(l, layers.length - 1),
    );
    button.onclick = () => store.set({ selection: { layer: l, unit: null, input: null } });
    const bars = active.slice(0, SHOWN_UNITS).map((_, unit) => {
      const bar = make("span");
      bar.onpointerenter = () => store.set({ hover: { layer: l, unit, input: null } });
      bar.onpointerleave = () => store.set({ hover: null });
      return bar;
    });
    const heading = make(
      "th",
      { scope: "row" },
      keyed(button, layerColour(l, layers.length), isDashed(l, layers.length) ? "dashed" : "solid"),
    );
    const cells = Array.from({ length: 6 }, () => make("td"));
    return make(
      "tr",
      {},
      heading,
      ...cells,
      make("td", {}, make("div", { className: "actives" }, make("data"), ...bars)),
    );
  }

  function showSelection() {
    for (const each of body.rows)
      each.classList.toggle("selected", each.sectionRowIndex === store.selection.layer);
  }
  store.watch(["selection"], showSelection);

  const remedy = find("#remedy");
  remedy.onclick = () => {
    if (!health?.verdict.remedy) return;
    const { config, restart } = health.verdict.remedy;
    (restart && !store.instant ? store.send({ type: "reset", config }) : patch(store, config)).catch(
      store.complain,
    );
  };

  find("#evidence").onclick = () => {
    if (!health) return;
    const { evidence, layer } = health.verdict;
    if (layer !== null) store.set({ selection: { layer, unit: null, input: null } });
    const rows = layer === null ? [...body.rows] : [body.rows[layer]];
    const loss = find("#loss");
    const cells = rows.map((each) => each.cells[COLUMNS[evidence]]);
    const units = document.querySelectorAll('#diagram .unit[data-ailment]:not([data-ailment=""])');
    if (evidence === "loss" && !loss.offsetParent) find("#enlarge").click();
    pointOut(evidence === "loss" ? [loss] : [...cells, ...units]);
  };

  live(store, view, {
    rest: 400,
    ask: () => ["health?past=true"],
    show(/** @type {RunHealth} */ found, state, scene) {
      const { verdict, layers, points } = (health = found);
      const name = find("#verdict-name");
      say(
        name,
        verdict.cause && verdict.name !== "diverged" ? CAUSES[verdict.cause] : capitalised(verdict.name),
      );
      name.classList.toggle("ailing", Boolean(verdict.cause));
      remedy.hidden = !verdict.remedy;
      say(remedy, verdict.remedy?.label ?? "");
      say(find("#verdict"), verdict.sentence);
      relist([layers.map(({ active }) => active.length), store.theme]);
      for (const [l, vitals] of layers.entries()) fill(body.rows[l], vitals);
      showSelection();
      const wide = layers.some(({ active }) => active.length > SHOWN_UNITS)
        ? ` The bars are of the first ${SHOWN_UNITS} units.`
        : "";
      say(
        find("#health-note"),
        `The whole gradient's length is ${short(found.gradient_norm)}. ${sampled(points, scene.train.total)}${wide}`,
      );
      mark([layers.map(({ dead, twins }) => [dead, twins]), store.ailing.length]);
      (state.status === "running" ? chart.update : chart.refresh)();
    },
  });
}

/** @param {HTMLTableRowElement} row @param {LayerHealth} vitals */
function fill({ cells }, { gradient, dz, mean, spread, saturated, dead, twins, active }) {
  /** @param {number} count */
  const some = (count) => (count ? `${count} of ${active.length}` : "none");
  const texts = [
    short(gradient),
    short(dz, 2),
    `${short(mean, 2)} ± ${short(spread, 2)}`,
    percent(saturated),
    some(dead.length),
    some(twins.flat().length),
  ];
  for (const [n, text] of texts.entries()) say(cells[n + 1], text);
  const shares = active.map((share) => share ?? 0);
  say(
    find("data", HTMLElement, cells[7]),
    percent(shares.reduce((sum, share) => sum + share) / shares.length),
  );
  for (const [unit, bar] of cells[7].querySelectorAll("span").entries()) {
    bar.style.setProperty("--share", percent(active[unit]));
    bar.title = `Unit ${unit + 1} is active at ${percent(active[unit])} of the points.`;
  }
}

/** @param {Element[]} elements */
function pointOut(elements) {
  elements[0].scrollIntoView({ block: "nearest" });
  for (const element of elements) {
    element.classList.add("pointed-out");
    setTimeout(() => element.classList.remove("pointed-out"), 2500);
  }
}

/** Whole powers of ten, few enough to read; Plotly's own ticks crowd a small logarithmic axis. @param {number[]} values */
function decades(values) {
  const powers = values.filter((value) => value > 0).map(Math.log10);
  const high = powers.length ? Math.floor(Math.max(...powers)) + 1 : 0;
  const low = Math.floor(Math.min(...powers, high - 1));
  return { range: [low, high], tick0: high, dtick: Math.ceil((high - low) / 3) };
}

/** One panel for each sign, and one line for each layer. @param {RunHealth} health @param {HTMLElement} room */
function figure({ past, layers }, { clientWidth: width, clientHeight: height }) {
  if (!past) return null;
  const count = layers.length;
  const trained = Boolean(past.epoch.at(-1));
  /** Before any training, earlier settings would lie on top of the present ones. @param {any[]} line */
  const shown = (line) => (trained ? line : line.slice(-1));
  // They are stacked where there is the height for it. Where there is neither height nor width, the table has the rest.
  const narrow = width < 3 * height && height > 260;
  const titled = !narrow && height >= 110;
  const panels =
    narrow || width > 560 ? PANELS : PANELS.filter(({ sign }) => !["mean", "spread"].includes(sign));
  /** @type {Record<string, any>} */
  const layout = {
    grid: {
      rows: narrow ? 3 : 1,
      columns: narrow ? 2 : panels.length,
      pattern: "independent",
      xgap: 0.3,
      ygap: 0.38,
    },
    margin: { l: 52, r: 12, t: 20, b: titled || narrow ? 30 : 16 },
    hovermode: "closest",
    annotations: [],
  };
  const data = panels.flatMap(({ sign, title, scale }, panel) => {
    const n = panel ? panel + 1 : "";
    layout[`xaxis${n}`] = epochAxis(past.epoch.at(-1) || 1, {
      nticks: 3,
      ...(!titled && { title: { text: "" } }),
    });
    const lines = past[sign].map(shown);
    layout[`yaxis${n}`] = axis("", { ...scale, ...(sign === "gradient" && decades(lines.flat())) });
    const place = {
      xref: `x${n} domain`,
      yref: `y${n} domain`,
      x: 0,
      y: 1,
      xanchor: "left",
      yanchor: "bottom",
    };
    layout.annotations.push({ ...place, text: title, showarrow: false, font: { color: colour("text") } });
    return lines.map((y, l) => ({
      x: shown(past.epoch),
      y,
      xaxis: `x${n}`,
      yaxis: `y${n}`,
      mode: trained ? "lines" : "markers",
      line: { color: layerColour(l, count), width: 1.5, dash: isDashed(l, count) ? "3px,2px" : "solid" },
      cliponaxis: false,
      hovertemplate: `${layerTitle(l, count - 1)}, epoch %{x:,.0f}: %{y:.3g}<extra></extra>`,
    }));
  });
  return { data, layout };
}

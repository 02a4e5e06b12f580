/** The end of an address of the playground: the run's settings, as the application writes them, and then the view. */
/** @import { Screen } from "./screen.js" */
import { PANELS } from "./screen.js";

/** The words of `show=`, and the store's fields that they switch on. */
const OPTIONS = /** @type {const} */ ({
  test_points: "testPoints",
  threshold: "threshold",
  log_loss: "logLoss",
  editor: "editing",
  enlarged: "enlarged",
});
const KEYS = document.documentElement.dataset.viewKeys?.split(" ") ?? [];
export const DRAWN_POINTS = Number(document.documentElement.dataset.drawnPoints);
const [FIRST_TAB, DECIMALS, MOST_DECIMALS] = ["activation", 3, 9];

/** @param {string} settings @param {Screen} view */
export function fragment(settings, view) {
  const { tab, part, slice, example, decimals } = view;
  const { layer, unit, input } = view.selection;
  const place = [layer, unit, input].flatMap((index) => (index === null ? [] : index + 1));
  const lists = {
    hide: view.hiddenControls.map(encodeURIComponent),
    show: Object.entries(OPTIONS).flatMap(([word, field]) => (view[field] ? word : [])),
    tab: tab === FIRST_TAB ? [] : [part ? `${tab}/${part}` : tab],
    slice: slice?.components ? ["components"] : (slice?.axes ?? []),
    hold: Object.entries(slice?.at ?? {}).map((pair) => pair.join(":").replace("+", "")),
    target: slice?.target ? [slice.target] : [],
    point: typeof example?.row === "number" ? [example.row + 1] : [],
    drawing:
      example?.strokes?.map((stroke) =>
        stroke
          .flat()
          .map((at) => `0${at}`.slice(-2))
          .join(""),
      ) ?? [],
    decimals: decimals === DECIMALS ? [] : [decimals],
    select: String(place) === "1" ? [] : place,
    compare: view.compared.map(encodeURIComponent),
    present: view.presenting ? [1] : [],
    panels: view.presenting || view.enlarged ? view.panels : [],
    use: view.presenting ? view.inUse.map(encodeURIComponent) : [],
  };
  const pairs = Object.entries(lists).flatMap(([key, list]) => (list.length ? `${key}=${list}` : []));
  return settings || pairs.length ? `#${[settings || "v=1", ...pairs].join("&")}` : "";
}

/**
 * The view that a fragment asks for. What it leaves out or gets wrong is as on a first visit.
 * @param {string} hash @param {{hide?: string[], show?: string[]}} [given] In place of the fragment's own.
 * @returns {Screen}
 */
export function viewIn(hash, given = {}) {
  const pairs = new URLSearchParams(hash.slice(1));
  const words = (/** @type {string} */ key) => pairs.get(key)?.split(",").filter(Boolean) ?? [];
  const counts = (/** @type {string} */ key) => words(key).flatMap((n) => (/^\d{1,9}$/.test(n) ? +n : []));
  const [tab = FIRST_TAB, part = ""] = words("tab")[0]?.split("/") ?? [];
  const [axes, [target], [point], [decimals = DECIMALS]] = ["slice", "target", "point", "decimals"].map(
    counts,
  );
  const held = words("hold")
    .map((pair) => pair.split(":").map(Number))
    .filter(([input, value]) => Number.isInteger(input) && input >= 0 && Number.isFinite(value));
  const slice = {
    ...(pairs.get("slice") === "components" && { components: true }),
    ...(axes.length === 2 && { axes }),
    ...(held.length && { at: Object.fromEntries(held) }),
    ...(target && { target }),
  };
  const [layer = 0, unit = null, input = null] = counts("select").map((n) => Math.max(n - 1, 0));
  const panels = [...new Set(words("panels"))].filter((name) => Object.hasOwn(PANELS, name));
  // A copy's link may have commas of its own, so this list is split before it is decoded.
  const copies = hash.match(/[#&]compare=([^&]+)/)?.[1].split(",") ?? [];
  const strokes = words("drawing")
    .filter((word) => /^(\d{4})+$/.test(word))
    .map((word) => word.match(/..../g)?.map((dot) => [+dot.slice(0, 2), +dot.slice(2)]) ?? []);
  const isDrawn = strokes.length > 0 && strokes.flat().length <= DRAWN_POINTS;
  const shown = given.show ?? words("show");
  const options = Object.entries(OPTIONS).map(([word, field]) => [field, shown.includes(word)]);
  return {
    ...Object.fromEntries(options),
    hiddenControls: given.hide ?? words("hide"),
    tab,
    part,
    slice: Object.keys(slice).length ? slice : null,
    example: isDrawn ? { strokes } : point ? { row: point - 1 } : null,
    decimals: Math.min(decimals, MOST_DECIMALS),
    selection: { layer, unit, input },
    compared: copies.map((copy) => new URLSearchParams(`link=${copy}`).get("link") ?? ""),
    presenting: pairs.get("present") === "1",
    panels: panels.slice(0, 2),
    inUse: words("use"),
  };
}

/** A fragment without its view and its "#"; for the default settings, "". @param {string} hash */
export function settingsIn(hash) {
  const pairs = hash.slice(1).split("&");
  const settings = pairs.filter((pair) => !KEYS.includes(pair.split("=")[0])).join("&");
  return settings === "v=1" ? "" : settings;
}

/** Up to four copies of the run, side by side. Closing it only puts them away. */
/** @import { Connection } from "../core/connection.js" */
/** @import { Config, Sections, State } from "../core/types.js" */
import { forGood, forTheTab } from "../core/browser-storage.js";
import { call } from "../core/client.js";
import { copyFor, fork, holdsRun, statesOf, varied } from "../core/copies.js";
import { Lockstep } from "../core/lockstep.js";
import { Store } from "../core/store.js";
import { Chart } from "../draw/chart.js";
import { find, findAll, whenChanged } from "../draw/dom.js";
import { comparedLosses, MOST_COPIES, Pane } from "../draw/panes.js";
import { variationForm } from "../draw/variation.js";

const REMEMBERED = 50; // runs whose last comparison can be brought back

/** @typedef {{copy: Store, config: Config, link: string, pane: Pane, connection: Connection}} Member */

/** The ids of the copies in each run's last comparison. @returns {Map<string, string[]>} */
const comparisons = () => new Map(forGood.get("comparisons"));

/** @param {Store} store @param {(...given: ConstructorParameters<typeof Connection>) => Connection} connect */
export function mountComparison(store, connect) {
  const [toggle, add, back] = ["#compare-button", "#add-copy", "#earlier-copies"].map((id) =>
    find(id, HTMLButtonElement),
  );
  const menus = findAll("[data-subject] select", HTMLSelectElement);
  /** @type {Member[]} */
  let members = [];
  const driver = new Lockstep(store);
  const chart = new Chart(find("[data-testid=comparison-chart]"), () =>
    comparedLosses(
      members.map(({ pane }) => pane),
      store.logLoss,
    ),
  );
  const variation = variationForm(() => members.map(({ config }) => config));
  /** The run that they are copies of. */
  let source = "";
  /** @type {string[]} The copies that were put away last. */
  let earlier = [];
  /** The store's list of copies, as it was last acted on. If the store has another, that one is on its way. */
  let listed = store.compared;
  const ids = () => members.map(({ copy }) => copy.session);
  const linksOf = (/** @type {{link: string}[]} */ copies) => copies.map(({ link }) => link || "v=1");

  /** @param {State} state */
  function join({ id, config, link }) {
    const copy = Object.assign(new Store(), { session: id, slice: store.slice });
    copy.complain = store.complain;
    const connection = connect(copy, id, () => driver.inTurn(() => drop(member)), ids()[0]);
    const member = { copy, config, link, connection, pane: new Pane(copy) };
    connection.show({ network: false, spread: false, resolution: 48, slice: store.slice });
    members.push(member);
    member.pane.button("drop").onclick = () => driver.inTurn(() => drop(member));
    member.pane.button("keep").onclick = () => keep(copy).catch(store.complain);
    copy.watch(["frame", "state"], () => {
      driver.mirror();
      chart.update();
    });
    copy.watch(["state"], remember);
  }

  /** @param {Member} member */
  function leave(member) {
    members = members.filter((other) => other !== member);
    member.connection.close();
    member.pane.element.remove();
  }

  /** @param {Member} member */
  function drop(member) {
    leave(member);
    return regroup();
  }

  /** After copies have come or gone. */
  async function regroup() {
    driver.copies = members.map(({ copy }) => copy);
    if (!driver.chosen || !driver.copies.includes(driver.chosen)) driver.chosen = driver.copies[0] ?? null;
    add.disabled = members.length === MOST_COPIES;
    back.hidden = !earlier.length;
    variation.offer();
    remember();
    forTheTab.set("comparing", members.length ? { source, copies: ids() } : null);
    store.set({ comparison: members.length ? driver : null });
    if (store.compared === listed) store.set({ compared: (listed = linksOf(members)) });
    await driver.train();
    showLabels();
  }

  /** A single copy that is still the same as its run is not worth going back to. */
  const isWorked = () => members.length > 1 || members.some(({ copy }) => copy.state?.timeline.last_step);
  function remember() {
    if (!isWorked() || String(comparisons().get(source)) === String(ids())) return;
    const others = [...comparisons()].filter(([run]) => run !== source);
    forGood.set("comparisons", [...others, [source, ids()]].slice(-REMEMBERED));
  }

  /** @param {string[]} copies */
  async function bringBack(copies) {
    const found = await statesOf(copies);
    earlier = found.length && isWorked() ? ids() : [];
    if (found.length) members.forEach(leave);
    else store.set({ notice: "Those copies are no longer kept." });
    found.forEach(join);
    await regroup();
  }

  /** Shows the copies that the store lists: those that this run had before, if they fit, or else new ones. */
  async function showListed() {
    const { session, compared: copies } = store;
    const open = source ? null : forTheTab.get("comparing"); // before a reload
    const unchanged = session === source && String(copies) === String(linksOf(members));
    [source, listed] = [session, copies];
    if (unchanged) return;
    if (open?.source === session) return bringBack(open.copies);
    if (!copies.length && !members.length) return;
    await driver.send({ type: "pause" });
    members.forEach(leave);
    try {
      const kept = copies.length ? (comparisons().get(session) ?? []) : [];
      const states = copies.some(holdsRun) ? [] : await statesOf(kept);
      const fits = String(linksOf(states)) === String(copies);
      earlier = fits ? [] : kept;
      const made = () => Promise.all(copies.slice(0, MOST_COPIES).map((link) => copyFor(session, link)));
      (fits ? states : await made()).forEach(join);
    } finally {
      await regroup();
    }
  }

  function close() {
    driver.send({ type: "pause" });
    return driver.inTurn(() => {
      members.forEach(leave);
      return regroup();
    });
  }

  /** @param {Store} copy */
  async function keep(copy) {
    await close();
    await call("POST", `sessions/${copy.session}/keep`);
    store.open(copy.session, { hiddenControls: store.hiddenControls, slice: store.slice });
  }

  toggle.onclick = () => {
    if (store.comparison) return close();
    driver.inTurn(async () => {
      if (members.length) return;
      await store.send({ type: "pause" });
      source = store.session;
      earlier = comparisons().get(source) ?? [];
      join(await fork(source));
      await regroup();
      if (!store.state?.playing) return;
      // Play was pressed while the copy was on its way, and was meant for it.
      await store.send({ type: "pause" });
      driver.send({ type: "play" });
    });
  };
  back.onclick = () => driver.inTurn(() => bringBack(earlier));
  find("#variation").onsubmit = (event) => {
    event.preventDefault();
    const [setting, value] = variation.chosen();
    driver.inTurn(async () => {
      const [{ copy, config }, [section, field]] = [members[0], setting.split(".")];
      const changes = field
        ? { [section]: { .../** @type {Sections} */ (config)[section], [field]: value } }
        : { layers: config.layers.map((layer) => ({ ...layer, [setting]: value })) };
      if (
        members.some((member) => JSON.stringify(member.config) === JSON.stringify({ ...config, ...changes }))
      )
        throw new Error("One of the copies has that value already. Choose another.");
      join(await varied(await fork(copy.session), field ? { [section]: { [field]: value } } : changes));
      await regroup();
    });
  };

  function showLabels() {
    for (const [n, { pane }] of members.entries())
      pane.label(n, members.length > 1 ? (driver.labels[n] ?? "") : "A copy of your run");
    for (const menu of menus) menu.replaceChildren(...members.map(({ pane }) => new Option(pane.title)));
    showChosen();
    chart.refresh();
  }
  function showChosen() {
    for (const menu of menus) menu.selectedIndex = driver.copies.findIndex((copy) => copy === driver.chosen);
  }
  for (const menu of menus) {
    menu.onchange = () => {
      driver.chosen = driver.copies[menu.selectedIndex];
      showChosen();
      menu.closest("dialog")?.dispatchEvent(new Event("opening"));
    };
  }

  store.watch(["session", "compared"], () => {
    if (store.session && (store.session !== source || store.compared !== listed)) driver.inTurn(showListed);
  });
  // The board goes as soon as copies are on their way, so that no time is spent on drawing it.
  const isOpen = () => Boolean(store.comparison || store.compared.length);
  const showOpen = whenChanged(() => {
    toggle.ariaPressed = String(isOpen());
    for (const part of findAll("#compare, [data-subject]")) part.hidden = !isOpen();
    find("#board").hidden = isOpen();
  });
  store.watch(["comparison", "compared"], () => showOpen(isOpen()));
  store.watch(["state"], () => driver.mirror());
  store.watch(["theme"], () => members.forEach(({ copy }) => copy.set({ theme: store.theme })));
}

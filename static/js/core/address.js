/**
 * Keeps the page's address and its session in step. The address holds the settings and the view. The session's id,
 * which is its key, stays in the history entry, so a reload or Back finds the run and a copied address does not.
 */
/** @import { Screen } from "./screen.js" */
/** @import { Store } from "./store.js" */
import { forTheTab } from "./browser-storage.js";
import { call, Refusal, token } from "./client.js";
import { Connection } from "./connection.js";
import { momentOf, noteMoment, writeEntry } from "./entries.js";
import { fragment, settingsIn, viewIn } from "./fragment.js";
import { framesFor } from "./frames.js";
import { openFragment } from "./opening.js";
import { SCREEN, showScreen } from "./screen.js";
import { lastRun, rememberRun, slot } from "./slot.js";

const RETRY = 3000; // ms

/** Resolves once the engine is compiled. @param {Store} store */
async function prepared(store) {
  for (;;) {
    const health = await call("GET", "ready").catch(() => null);
    if (health?.ready) return;
    store.set({ connection: health ? "preparing" : "lost" });
    if (!health) await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

/** @param {unknown} error @returns {error is Refusal} */
const isBadLink = (error) => error instanceof Refusal && [404, 422].includes(error.status);

/** @param {Store} store */
export async function followAddress(store) {
  /** @type {Connection | null} */
  let connection = null;
  /** The present history entry. Its key names the moment of the run that it stands for. */
  let entry = { session: "", key: "" };
  /** @type {{link: string, address: string, gesture: string | null} | null} What was last written to it. */
  let written = null;
  /** The snapshot link that this run was opened from. It stays in the address until the run changes. */
  let snapshot = "";
  /** Counts the moves to another entry or run, so that a slow one gives way to the next. */
  let moves = 0;
  let moving = false;
  /** @type {(() => void)[]} Commands given before there is a session, such as a quick press of Play. */
  const early = [];
  store.send = (command) => new Promise((resolve) => early.push(() => resolve(store.send(command))));
  const addressed = !slot.startsWith("lesson");
  const purpose = addressed ? undefined : "lesson";
  /** @param {Partial<Screen>} view */
  const adopt = (view) => addressed && showScreen(store, view);

  /** @param {string} session @param {string} hash Where it came from. @param {boolean} added In a new entry. */
  function show(session, hash, added) {
    // Until the first session's news comes, the static site shows a recording of it.
    if (connection) {
      connection.close();
      store.set({ state: null, frame: null, history: [] });
    }
    [entry, written, moving] = [{ session, key: token() }, null, false];
    moves++;
    snapshot = hash.match(/^#(snapshot=\w+)/)?.[1] ?? "";
    rememberRun(session);
    writeEntry(entry, location.href, added);
    store.set({ session, connection: "connecting" });
    connection = new Connection(store, session, () => {
      entry = { session: "", key: "" };
      begin();
    });
    tellView();
    for (const send of early.splice(0)) send();
    const handed = forTheTab.get("training");
    if (handed?.session !== session) return;
    forTheTab.set("training", null);
    store.send({ type: "train", length: handed.length }).catch(store.complain);
  }

  const tellView = () => connection?.show(framesFor(store));

  /** Shows a new run for a fragment. @param {string} hash @param {boolean} added */
  async function open(hash, added) {
    const move = ++moves;
    const { id, view, notice } = await openFragment(hash, purpose);
    if (move !== moves) return;
    if (hash || connection) adopt(view); // or else what the user chose while waiting stands
    if (notice) store.set({ notice });
    show(id, hash, added);
  }

  /** Opens the present address. A bad one leaves the open run alone, or if there is none, gives the default. */
  async function begin(hash = location.hash) {
    if (store.chooseSession) return store.chooseSession();
    moving = true;
    try {
      await open(hash, false);
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      if (!isBadLink(error) || !hash) {
        const move = moves;
        store.set({ notice: message, ...(!entry.session && { connection: "lost" }) });
        setTimeout(() => move === moves && begin(hash), RETRY);
        return;
      }
      store.complain(new Error(`That link cannot be opened. ${message}`));
      if (entry.session) return settle(token());
      adopt(viewIn(""));
      await begin("");
    }
  }

  /** The open run goes on in the entry that the browser has moved to. @param {string} key */
  function settle(key) {
    [entry, written, moving] = [{ session: entry.session, key }, null, false];
    write();
  }

  /** Back and Forward go to the moment at which an entry was left. They never change the run's past. */
  async function travel() {
    if (store.chooseSession) return store.chooseSession();
    const [{ session, key = token() }, { hash }] = [history.state ?? {}, location];
    const view = viewIn(hash);
    const onlyTheView =
      !session &&
      settingsIn(hash) === written?.link &&
      String(view.hiddenControls) === String(store.hiddenControls);
    if (!session && !onlyTheView) return begin();
    adopt(view);
    if (session && session !== entry.session) return show(session, hash, false);
    const [move, moment] = [++moves, momentOf(key)];
    moving = true;
    if (moment) await store.send({ type: "go", moment }).catch(store.complain);
    if (move === moves) settle(key);
  }

  function write() {
    const { state, gesture } = store;
    if (!state || state.id !== entry.session || moving || !addressed) return;
    const link = (state.purpose === "snapshot" && snapshot) || state.link;
    const address = location.pathname + location.search + fragment(link, store);
    const changed = written !== null && link !== written.link;
    const added = changed && (gesture === null || gesture !== written?.gesture);
    if (added) entry = { session: state.id, key: token() };
    noteMoment(entry.key, state);
    if (address !== written?.address) writeEntry(entry, address, added);
    written = { link, address, gesture: changed ? gesture : (written?.gesture ?? null) };
  }

  store.open = (id, { replace = false, ...view } = {}) => {
    const selection = { layer: 0, unit: null, input: null };
    adopt({ hiddenControls: [], slice: null, example: null });
    showScreen(store, { selection, editing: false, compared: [], ...view });
    show(id, "", !replace);
  };
  store.openLink = (hash) => open(hash, true);
  store.watch(["selection", "hover", "tab", "slice", "scene", "example"], tellView);
  store.watch(["state", ...SCREEN], write);
  adopt(viewIn(location.hash));
  await prepared(store);
  addEventListener("popstate", () => travel().catch(store.complain));
  const known = lastRun();
  if (known && !store.chooseSession) show(known, location.hash, false);
  else await begin();
}

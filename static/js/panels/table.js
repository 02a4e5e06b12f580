/** Your own table: taking a file or pasted cells, showing what was read, and choosing its columns. */
/** @import { Scene, TableSummary } from "../core/types.js" */
/** @import { Store } from "../core/store.js" */
import { call } from "../core/client.js";
import { patch } from "../core/commands.js";
import { importFile, isImportable } from "../core/importing.js";
import { find, make, say, showOutput, whenChanged } from "../draw/dom.js";
import { counted } from "../draw/format.js";
import { mountChoice } from "../tables/choice.js";
import { mountReading } from "../tables/reading.js";

const LARGEST = 20 * 2 ** 20;
const NOTES_SHOWN = 2; // in the Data panel, where more would push its controls away

/** @param {Store} store */
export function mountTable(store) {
  const dialog = find("#table", HTMLDialogElement);
  const form = find("#table-choice", HTMLFormElement);
  const [reading, choice] = [mountReading(upload), mountChoice()];
  const [status, mistake, preview] = [find("#table-status"), find("#table-mistake"), find("#table-read")];
  const [chooser, pasted] = [
    find("#table-file", HTMLInputElement),
    find("#table-paste", HTMLTextAreaElement),
  ];
  /** @type {File | null} */
  let file = null;
  /** @type {TableSummary | null} */
  let table = null;
  /** @type {string | null} An upload that no run has used, which the next one replaces. */
  let spare = null;
  let attempts = 0;

  /** @param {TableSummary | null} read @param {import("../tables/choice.js").Choice | null} from */
  function show(read, from = read) {
    table = read;
    preview.hidden = form.hidden = !read;
    say(mistake, "");
    const size = read && `${counted(read.rows, "row")}, ${counted(read.columns.length, "column")}`;
    say(status, read ? `${read.name}: ${size}. Tick the inputs.` : "");
    if (!read || !from) return;
    reading.show(read);
    choice.offer(read, from);
  }

  async function upload() {
    if (!file) return;
    const [attempt, fields, before] = [++attempts, reading.fields(), table];
    fields.set("file", file);
    show(null);
    say(status, `Reading ${file.name}…`);
    try {
      if (file.size > LARGEST) throw new Error(`${file.name} is over 20 MB, which is the limit.`);
      const read = await call("POST", "tables", fields);
      if (attempt !== attempts) return discard(read.id);
      discard(spare);
      spare = read.id;
      // A correction that leaves the columns as they were leaves the user's choice of them too.
      show(read, before && shapeOf(before) === shapeOf(read) ? choice.chosen() : read);
    } catch (error) {
      if (attempt !== attempts) return;
      say(status, "");
      say(mistake, /** @type {Error} */ (error).message);
    }
  }

  /** @param {File} given */
  function take(given) {
    if (isImportable(given)) {
      dialog.close();
      importFile(store, given).catch(store.complain);
      return;
    }
    [file, table] = [given, null];
    reading.reset(true);
    if (!dialog.open) dialog.showModal();
    upload();
  }

  /** @param {object} data */
  async function start(data) {
    const [config, wasPlaying] = [{ data, features: null }, store.state?.playing];
    if (store.instant) return patch(store, config);
    await store.send({ type: "reset", config });
    if (wasPlaying) await store.send({ type: "play" });
  }

  chooser.onchange = () => {
    if (chooser.files?.[0]) take(chooser.files[0]);
    chooser.value = "";
  };
  pasted.onchange = () => {
    if (pasted.value.trim()) take(new File([pasted.value], "pasted cells"));
    pasted.value = "";
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!choice.chosen().inputs.length) return say(mistake, "Tick at least one column as an input.");
    try {
      await start({ table: table?.id, ...choice.chosen() });
      spare = null;
      dialog.close();
      showOutput();
    } catch (error) {
      say(mistake, /** @type {Error} */ (error).message);
    }
  };
  dialog.addEventListener("opening", async () => {
    const data = store.state?.config.data;
    if (!data?.table || spare) return;
    const chosen = { ...data, inputs: data.inputs ?? [] };
    if (data.table === table?.id) return show(table, chosen);
    reading.reset(false);
    show(await call("GET", `tables/${data.table}`).catch(() => null), chosen);
  });
  find("#iris").onclick = async () => {
    const iris = await call("POST", "tables/iris").catch(store.complain);
    if (iris) await start({ table: iris.id }).then(showOutput, store.complain);
  };
  listen(store, take, pasted);

  const describe = whenChanged(() => showNotes(/** @type {Scene} */ (store.scene).notes));
  store.watch(["scene"], () => store.scene && describe(/** @type {Scene} */ (store.scene).notes));
}

/** @param {TableSummary} table */
function shapeOf({ columns }) {
  return JSON.stringify(columns.map(({ name, kind, usable }) => [name, kind, usable]));
}

/** @param {string[]} notes */
function items(notes) {
  return notes.map((note) => make("li", {}, note));
}

/** @param {string[]} notes */
function showNotes(notes) {
  const [list, rest] = [find("#data-notes"), notes.slice(NOTES_SHOWN)];
  list.replaceChildren(...items(notes.slice(0, NOTES_SHOWN)));
  if (!rest.length) return;
  const title = "What else the reader skipped, mended or doubted.";
  const summary = make("summary", { title }, counted(rest.length, "more note"));
  list.append(
    make("li", {}, make("details", {}, summary, make("ul", { className: "table-notes" }, ...items(rest)))),
  );
}

/** @param {string | null} id */
function discard(id) {
  if (id) call("DELETE", `tables/${id}`).catch(() => {});
}

/**
 * A file dropped anywhere, and cells pasted anywhere that takes no other text.
 * @param {Store} store @param {(file: File) => void} take @param {HTMLElement} box
 */
function listen(store, take, box) {
  const offered = () => !store.comparison && !find("[data-opens=table]").closest(".hidden-control");
  /** @param {boolean} over */
  const hint = (over) => document.body.classList.toggle("dropping", over);
  addEventListener("dragover", (event) => {
    if (!offered() || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    hint(true);
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || hint(false));
  addEventListener("drop", (event) => {
    hint(false);
    if (!offered() || !event.dataTransfer?.files.length) return;
    event.preventDefault();
    take(event.dataTransfer.files[0]);
  });
  addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text") ?? "";
    const typing =
      event.target instanceof Element && event.target.closest("[type=text], [type=number], textarea");
    if (!offered() || (typing && typing !== box) || !/\S.*[\r\n]+.*\S/s.test(text)) return;
    event.preventDefault();
    take(new File([text], "pasted cells"));
  });
}

/** The visitor's saved runs: naming, listing, reopening, deleting and importing. */
/** @import { Listed } from "../core/types.js" */
/** @import { Store } from "../core/store.js" */
import { call } from "../core/client.js";
import { importFile } from "../core/importing.js";
import { find, findAll, say, stamp } from "../draw/dom.js";
import { describeRun, fill } from "../draw/lists.js";

/** @type {Record<string, string>} What an unnamed run is called, by what it was made for. */
const PURPOSES = {
  lesson: "From a lesson",
  comparison: "A copy from Compare",
  calculator: "A typed network",
  snapshot: "From a shared link",
  example: "From an experiment",
};

/** @param {Store} store */
export function mountRuns(store) {
  const dialog = find("#runs", HTMLDialogElement);
  const [name, pasted, file] = ["#run-name", "#pasted", "#import"].map((id) => find(id, HTMLInputElement));
  const mistake = find("#opening .mistake");

  /** @param {{id: string}} run */
  function show({ id }) {
    dialog.close();
    if (id !== store.session || store.comparison) store.open(id);
  }
  /** It asks first, so that a run that cannot be opened leaves the open one alone. @param {string} id */
  async function open(id) {
    const state = await call("GET", `sessions/${id}`);
    // A named run opens at its named work, wherever its timeline was left.
    if (state.named_moment) await call("POST", `sessions/${id}/go`, { moment: state.named_moment });
    show(state);
  }

  /** @param {Listed} run */
  function item(run) {
    const row = stamp("run-item");
    const [opener, sure, remover] = findAll("button", HTMLElement, row);
    describeRun(row, run, PURPOSES[run.purpose ?? ""]);
    opener.ariaCurrent = String(run.id === store.subject.session);
    opener.onclick = () => open(run.id).catch(store.complain);
    // The answer lies elsewhere than the question, so a second click in the same place keeps the run.
    remover.onclick = () => {
      sure.hidden = !sure.hidden;
      say(remover, sure.hidden ? "Delete" : "Keep");
    };
    sure.onclick = () => {
      sure.onclick = null;
      call("DELETE", `sessions/${run.id}`).catch(store.complain).then(list);
    };
    return row;
  }

  /** @param {Listed} run */
  function deletedItem(run) {
    const row = stamp("deleted-item");
    describeRun(row, run, PURPOSES[run.purpose ?? ""]);
    find("button", HTMLElement, row).addEventListener(
      "click",
      () => call("POST", `sessions/${run.id}/restore`).catch(store.complain).then(list),
      { once: true },
    );
    return row;
  }

  async function list() {
    find("#run-list").ariaBusy = "true";
    const asked = ["runs", "aside", "deleted"].map((which) => call("GET", `sessions?which=${which}`));
    await Promise.all(asked).then((/** @type {Listed[][]} */ [own, aside, deleted]) => {
      fill("#run-list", own.toSorted((a, b) => Number(!a.name) - Number(!b.name)).map(item));
      fill("#aside-list", aside.map(item));
      fill("#deleted-list", deleted.map(deletedItem));
    }, store.complain);
    find("#run-list").ariaBusy = null;
  }

  dialog.addEventListener("opening", () => {
    name.value = store.subject.state?.name ?? "";
    list();
  });
  find("#naming").onsubmit = (event) => {
    event.preventDefault();
    store.subject.send({ type: "name", name: name.value }).then(list, store.complain);
  };
  pasted.oninput = () => say(mistake, "");
  find("#opening").onsubmit = async (event) => {
    event.preventDefault();
    const text = pasted.value.trim();
    try {
      if (/^[0-9a-f]{32}$/.test(text)) await open(text);
      else if (!/[#=]/.test(text)) throw new Error("It holds no settings, and is not a run's id.");
      else await store.openLink(`#${text.split("#").at(-1)}`);
      pasted.value = "";
      dialog.close();
    } catch (error) {
      say(mistake, `That link cannot be opened. ${/** @type {Error} */ (error).message}`);
    }
  };
  find("#new-run").onclick = () => call("POST", "sessions?visit=true").then(show, store.complain);
  file.onchange = async () => {
    if (file.files?.[0])
      await importFile(store, file.files[0]).then(() => file.closest("dialog")?.close(), store.complain);
    file.value = "";
  };
  // A TensorFlow Playground link can be pasted anywhere that takes no text.
  addEventListener("paste", ({ target, clipboardData }) => {
    const hash = clipboardData?.getData("text").match(/^\s*\S*playground\.tensorflow\.org\S*(#\S+)/)?.[1];
    if (hash && !(target instanceof Element && target.closest("[type=text], textarea")))
      store.openLink(hash).catch(store.complain);
  });
  /** @type {Store["state"]} */
  let before = null;
  store.watch(["state"], () => {
    if (before?.name && before.id === store.state?.id && !store.state.name) sayIfKept(store, before.name);
    before = store.state;
    document.title = [store.state?.name, "nnplayground"].filter(Boolean).join(" · ");
  });
}

/** A reset, or going on from an earlier epoch, leaves the name with the run as it was. @param {Store} store @param {string} name */
async function sayIfKept(store, name) {
  /** @type {Listed[]} */
  const runs = await call("GET", "sessions").catch(() => []);
  if (runs.some((run) => run.name === name && run.id !== store.session))
    store.set({
      notice: `“${name}” is kept under Runs, as it was. Undo brings it back here.`,
    });
}

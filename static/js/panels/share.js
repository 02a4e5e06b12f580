/** Links to this run, and the line that calls it from a terminal. */
/** @import { Store } from "../core/store.js" */
/** @import { State } from "../core/types.js" */
import { call, download } from "../core/client.js";
import { find, findAll, stamp } from "../draw/dom.js";
import { exactLink, home, linkTo } from "../core/links.js";

/** @param {Store} store */
export function mountShare(store) {
  const [whole, settings, curl] = ["#run-link", "#settings-link", "#curl-line"].map((id) =>
    find(id, HTMLInputElement),
  );
  const dialog = find("#share", HTMLDialogElement);
  const copyWhole = find("[data-copies=run-link]", HTMLButtonElement);
  const hiding = find("#hiding", HTMLDetailsElement);
  const choices = stamp("hideable");
  const boxes = findAll("input", HTMLInputElement, choices);
  // The boxes have the same labels as the controls, so they are in the page only while they are wanted.
  hiding.ontoggle = () => (hiding.open ? hiding.append(choices) : choices.remove());
  dialog.addEventListener("close", () => (hiding.open = false));
  /** @type {Set<string>} */
  let hidden = new Set();

  function showSettings() {
    settings.value = linkTo(store, store.subject.state?.link ?? "", { hiddenControls: [...hidden] });
  }

  /** A link that holds the run, or where that is too long, the offer of a file. @param {State} state */
  async function showWhole({ id }) {
    [whole.value, copyWhole.disabled] = ["", true];
    const link = await exactLink(store);
    if (id !== store.subject.session) return;
    if (link) [whole.value, copyWhole.disabled] = [link, false];
    [find("#in-a-link").hidden, find("#too-long").hidden] = [!link, Boolean(link)];
  }
  find("#too-long button").onclick = () =>
    download("GET", `sessions/${store.subject.session}/export/json`).catch(store.complain);

  for (const box of boxes) {
    box.onchange = () => {
      for (const name of box.value.split(" ")) hidden[box.checked ? "add" : "delete"](name);
      showSettings();
    };
  }

  /** @type {string | undefined} The run that the links are for. */
  let shown;
  dialog.addEventListener("opening", show);
  // The dialog can be opened while the run is still loading.
  store.watch(["state"], () => dialog.open && store.subject.state?.id !== shown && show());

  async function show() {
    shown = store.subject.state?.id;
    if (!store.subject.state) return;
    const { id } = store.subject.state;
    hidden = new Set(store.hiddenControls);
    for (const box of boxes) box.checked = box.value.split(" ").every((name) => hidden.has(name));
    showSettings();
    showWhole(store.subject.state).catch(store.complain);
    if (document.documentElement.dataset.host !== "server") return;
    curl.value = `curl ${home()}api/sessions/${id}/train -H "Content-Type: application/json" -d "{\\"epochs\\": 100}"`;
    const key = await call("GET", `sessions/${id}/key`).catch(store.complain);
    if (key?.authorization) curl.value += ` -H "Authorization: ${key.authorization}"`;
  }
}

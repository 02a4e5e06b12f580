/** Opens dialogs, and runs the copy buttons and download links in them. */
/** @import { Store } from "../store.js" */
import { find, findAll, say } from "../draw/dom.js";

/** A dialog hears "opening" each time that it is shown. @param {Store} store */
export function mountDialogs(store) {
  for (const button of findAll("[data-opens]")) {
    const dialog = find(`#${button.dataset.opens}`, HTMLDialogElement);
    button.onclick = () => {
      dialog.showModal();
      dialog.dispatchEvent(new Event("opening"));
    };
  }
  for (const button of findAll("[data-copies]")) {
    const source = /** @type {HTMLInputElement} */ (find(`#${button.dataset.copies}`));
    const label = button.textContent ?? "";
    button.onclick = async () => {
      source.select();
      // Without TLS, as on a classroom's network, there is no navigator.clipboard.
      say(button, document.execCommand("copy") ? "Copied" : "Press Ctrl+C");
      setTimeout(() => say(button, label), 1500);
    };
  }
  store.watch(["state"], () => {
    for (const link of findAll("[data-export]", HTMLAnchorElement)) {
      link.href = `api/sessions/${store.state?.id}/export/${link.dataset.export}`;
    }
  });
}

/** Links to this run, and the line that calls it from a terminal. */
/** @import { Store } from "../store.js" */
import { call } from "../api.js";
import { find } from "../draw/dom.js";

/** @param {Store} store */
export function mountShare(store) {
  const [snapshot, settings, curl] = ["#snapshot-link", "#settings-link", "#curl-line"].map((id) =>
    find(id, HTMLInputElement),
  );
  find("#share").addEventListener("opening", async () => {
    if (!store.state) return;
    const { id } = store.state;
    const home = new URL("./", location.href).href;
    settings.value = home + location.hash;
    curl.value = `curl ${home}api/sessions/${id}/train -H "Content-Type: application/json" -d "{\\"epochs\\": 100}"`;
    snapshot.value = "";
    const visitor = await call("GET", "visitor").catch(store.complain);
    if (visitor?.authorization) curl.value += ` -H "Authorization: ${visitor.authorization}"`;
    const shared = await call("POST", `sessions/${id}/share`).catch(store.complain);
    if (shared) snapshot.value = `${home}#${shared.fragment}`;
  });
}

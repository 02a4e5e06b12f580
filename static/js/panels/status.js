/** Says when the page is preparing, disconnected, diverged or unable to save. */
/** @import { Store } from "../core/store.js" */
import { tell } from "../core/commands.js";
import { find, findAll, say } from "../draw/dom.js";

/** @type {Partial<Record<Store["connection"], string>>} Hosts other than the server have their own banners for these. */
const WAITS = {
  preparing: "Preparing. The engine compiles once after installing, which takes about 20 seconds.",
  lost: "Disconnected. Trying to reach the server again…",
};

/** @param {Store} store */
export function mountStatus(store) {
  const banner = find("#status");
  const text = find("p", HTMLElement, banner);
  const wayOn = find("button", HTMLButtonElement, banner);
  const waits = document.documentElement.dataset.host === "server" ? WAITS : {};
  // Their changes start from the run's settings, so there must be some.
  const editors = findAll("#board, #more, #toolbar .modes");
  let told = "";

  wayOn.onclick = () =>
    tell(store, { type: "reset", config: { training: { learning_rate: store.state?.suggested_rate } } });

  store.watch(["connection", "state", "comparison"], () => {
    const { connection, state } = store;
    const diverged = connection === "live" && state?.status === "diverged" && !store.comparison;
    const busy = waits[connection] ?? "";
    const warning = [diverged && state.message, state?.save_error].filter(Boolean).join(" ");
    say(text, busy || warning);
    banner.hidden = !(busy || warning);
    banner.dataset.kind = busy ? "busy" : "warning";
    wayOn.hidden = !diverged || state.suggested_rate === null;
    say(wayOn, `Start again at ${state?.suggested_rate}`);
    find("main").classList.toggle("live", connection === "live");
    if (state) find("main").classList.add("begun");
    for (const editor of editors) editor.toggleAttribute("inert", !state);

    const halted = state?.status === "paused" ? (state.message ?? "") : "";
    if (halted && halted !== told) store.set({ notice: halted });
    told = halted;
  });
}

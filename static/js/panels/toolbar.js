/** Play, step and reset; the speed; every layer's activation; instant mode. */
/** @import { Store } from "../core/store.js" */
/** @import { Pace } from "../core/types.js" */
import { patch, tell, withLayer } from "../core/commands.js";
import { choose, find, say } from "../draw/dom.js";
import { counted, whole } from "../draw/format.js";

/** @type {Pace[]} */
const SPEEDS = [
  { rate: 1, unit: "steps" },
  { rate: 10, unit: "steps" },
  ...[3, 10, 30, 100, 1000, null].map((rate) => /** @type {Pace} */ ({ rate, unit: "epochs" })),
];

/** @param {Pace} pace */
const describe = ({ rate, unit }) =>
  rate ? `${counted(rate, unit === "steps" ? "update" : "epoch")}/s` : "flat out";

/** @param {Store} store */
export function mountToolbar(store) {
  const play = find("#play");
  const speed = find("#speed", HTMLInputElement);
  const activation = find("#activation", HTMLSelectElement);
  const instant = find("#instant", HTMLButtonElement);
  const [epoch, update] = [find("[data-testid=epoch]"), find("#update")];
  const driven = () => store.comparison ?? store;

  play.onclick = () => tell(driven(), { type: driven().state?.status === "running" ? "pause" : "play" });
  find("#reset").onclick = () => tell(driven(), { type: "reset" });
  find("#step").onclick = () => {
    tell(driven(), { type: "train", length: { [store.state?.pace.unit ?? "epochs"]: 1 } });
  };
  speed.max = String(SPEEDS.length - 1);
  speed.oninput = () => tell(store, { type: "pace", pace: SPEEDS[speed.valueAsNumber] });
  activation.onchange = () =>
    patch(store, withLayer(store, null, { activation: activation.value })).catch(store.complain);
  instant.onclick = () => {
    store.set({ instant: !store.instant });
    if (store.instant) patch(store, {}).catch(store.complain);
  };
  playOnSpace(play);

  store.watch(["state", "instant", "comparison", "asking"], () => {
    activation.disabled = !store.state?.config.layers.length || Boolean(store.comparison);
    if (!store.state) return;
    const { pace, config } = store.state;
    play.ariaLabel = driven().state?.status === "running" ? "Pause" : "Play";
    instant.ariaPressed = String(store.instant);
    const level = SPEEDS.findIndex(
      ({ rate, unit }) => unit === pace.unit && (rate ?? Infinity) >= (pace.rate ?? Infinity),
    );
    if (!store.asking && !speed.matches(":active")) speed.value = String(level < 0 ? 1 : level);
    say(find("#speed-shown"), (speed.ariaValueText = describe(pace)));
    const used = new Set(config.layers.map((layer) => layer.activation));
    if (!store.asking) choose(activation, used.size > 1 ? "Mixed" : ([...used][0] ?? "None"));
    instant.disabled = Boolean(store.comparison);
  });
  store.watch(["tiles", "readout", "state", "comparison"], () => {
    const { frame, state } = driven();
    if (!frame) return;
    say(epoch, whole(frame.epoch));
    say(update, state?.pace.unit === "steps" ? `· update ${whole(frame.step)}` : "");
  });
}

/** Space plays and pauses, unless it is typing, or pressing a control that the keyboard chose. @param {HTMLElement} play */
function playOnSpace(play) {
  let byKeyboard = false;
  addEventListener("pointerdown", () => (byKeyboard = false));
  addEventListener("keydown", (event) => {
    byKeyboard ||= event.key === "Tab";
    if (event.key !== " " || !(event.target instanceof Element)) return;
    const own = `dialog, textarea, [type=text]${byKeyboard ? ", button, select, summary, [type=checkbox]" : ""}`;
    if (event.target.closest(own) || play.matches(".hidden-control")) return;
    event.preventDefault();
    addEventListener("keyup", (release) => release.preventDefault(), { once: true });
    if (!event.repeat) play.click();
  });
}

/** A lesson beside the playground. */
/** @import { Script } from "../core/types.js" */
import { call } from "../core/client.js";
import { tell } from "../core/commands.js";
import { writeEntry } from "../core/entries.js";
import { viewIn } from "../core/fragment.js";
import { find, findAll } from "../draw/dom.js";
import { mountClaims } from "../lessons/claim.js";
import { mountHandIn } from "../lessons/hand-in.js";
import { Panel } from "../lessons/panel.js";
import { Progress } from "../lessons/progress.js";
import { returnToDone } from "../lessons/runs.js";
import { Stage } from "../lessons/stage.js";
import { store } from "../main.js";

const RETRY = 3000; // ms
const LOOK = 1000; // ms between looks at the lesson's file
const narrow = matchMedia("(max-width: 860px)");

store.set({ hiddenControls: ["*"] });
// The few settings that a part shows from "More" join the toolbar.
find("#toolbar .modes").before(Object.assign(find("#more"), { hidden: false }));

const { lesson = "", revision } = find("#lesson").dataset;
const keys = findAll(".lesson-step").map(({ dataset }) => dataset.key ?? "");
const progress = new Progress(lesson, keys);
const panel = new Panel(progress);
const showMe = find("#show-me");
let step = partInAddress() ?? Math.min(progress.kept.at, keys.length - 1);
store.set({ presenting: viewIn(location.hash).presenting });
panel.show(step);
for (const [n, stop] of panel.stops.entries()) stop.onclick = () => goTo(n);
find("#next-step").onclick = () => goTo(step + 1);
mountHandIn(lesson, progress);
addEventListener("storage", () => panel.show(step));

/** A lesson's address holds only its part, counted from 1, and whether it is presented. */
function partInAddress() {
  const part = Number(new URLSearchParams(location.hash.slice(1)).get("part")) - 1;
  return part in keys ? part : null;
}
store.watch(["deck", "presenting"], () => {
  if (!store.deck) return;
  writeEntry(
    { session: store.session },
    `${location.pathname}${location.search}#part=${step + 1}${store.presenting ? "&present=1" : ""}`,
  );
});
addEventListener("popstate", () => {
  step = partInAddress() ?? step;
  store.set({ presenting: viewIn(location.hash).presenting });
});
const text = find("#lesson-text");
text.onclick = () => (text.ariaPressed = String(document.body.classList.toggle("with-text")));

// On a phone, Play comes into view before the pictures do, and the training would be over unseen.
for (const control of findAll("#play, #step")) {
  control.addEventListener("click", () => {
    const instruction = find(".do", HTMLElement, panel.articles[step]);
    if (narrow.matches && instruction.getBoundingClientRect().top > 1) instruction.scrollIntoView();
  });
}

/** @type {Script[]} */
let scripts = [];
/** @type {Stage | null} */
let stage = null;

// It is called once the engine is ready, and again if the session is lost or the browser goes back.
const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (
  performance.getEntriesByType("navigation")
);
let reloaded = navigation?.type === "reload";
store.chooseSession = async () => {
  try {
    stage ??= await begin();
    await show(stage.open(step, reloaded));
    reloaded = false;
  } catch (error) {
    store.complain(/** @type {Error} */ (error));
    setTimeout(() => store.chooseSession?.(), RETRY);
  }
};

/** @param {Promise<void>} staging */
async function show(staging) {
  progress.set({ at: step });
  store.set({ deck: { titles: panel.stops.map(({ title }) => title), at: step, onStage: false, go: goTo } });
  panel.show(step);
  showMe.hidden = !scripts[step].solution.length;
  await staging;
  panel.show(step);
  // An editor scrolls itself into view in the frame after it opens. On a phone that would skip the text.
  if (scripts[step].select) store.soon(() => store.soon(toTheTop));
}

/** @param {number} wanted */
function goTo(wanted) {
  if (!stage)
    panel.show((step = wanted)); // the text can be read while the engine loads
  else if (wanted !== step) show(stage.open((step = wanted))).catch(store.complain);
  find("h3", HTMLElement, panel.articles[step]).focus({ preventScroll: true });
  toTheTop();
}

function toTheTop() {
  for (const scroller of [find("#lesson"), find("main"), window]) scroller.scrollTo(0, 0);
}

async function begin() {
  scripts = await call("GET", `lessons/${lesson}/steps`);
  const stage = new Stage(store, lesson, scripts, progress);
  mountClaims(store, lesson, stage, () => scripts[step].claim ?? progress.part(step).reveal?.sweep ?? null);
  stage.isReady = (step) => panel.isReady(step);
  stage.onCheck = onCheck;
  panel.onAnswer = () => stage.checkSoon();

  find("#again").onclick = () => {
    progress.note(step, { guess: undefined, again: true });
    toTheTop();
    show(stage.restart(false)).catch(store.complain);
  };
  showMe.onclick = () => {
    progress.note(step, { helped: true, again: true });
    show(stage.restart(true)).catch(store.complain);
  };
  for (const button of findAll(".other-run")) button.onclick = () => showOtherRun().catch(store.complain);
  return stage;
}

/** @type {Stage["onCheck"]} */
function onCheck(step, check, did) {
  if (check.revision !== revision) return location.reload();
  panel.showConditions(step, check, Boolean(store.state?.message) && !store.state?.playing);
  if (!check.run) return;
  const { figures, moment, reveal } = check;
  const { guess = null, predicted = guess } = progress.part(step);
  progress.keepRun(step, moment, check.run);
  const { example } = store;
  progress.note(step, { figures, moment, reveal, did, example, predicted, again: false, later: undefined });
  panel.show(step);
  panel.showOtherRun(step, store.state?.playing ? undefined : moment);
  // On a phone the outcome lies below the playground, which must not scroll from under a finger.
  if (!narrow.matches) find(".then", HTMLElement, panel.articles[step]).scrollIntoView({ block: "nearest" });
}

async function showOtherRun() {
  const { moment, later } = progress.part(step);
  if (later && store.state?.moment === moment) return tell(store, { type: "go", moment: later });
  await store.send({ type: "pause" });
  const id = await returnToDone(progress, step);
  if (id && id !== store.state?.id) store.open(id, { replace: true });
}

store.watch(["state"], () => {
  const { state, notice } = store;
  panel.showOtherRun(step, state?.playing ? undefined : state?.moment);
  // A part's own pause is no news, and the panel says what it means.
  if (notice && notice === state?.message) store.set({ notice: null });
});

/** A teacher who has saved the file sees the new version, or its mistake. */
async function followTheFile() {
  const newest = stage && (await call("GET", `lessons/${lesson}/revision`).catch(() => null));
  if (newest?.mistake) store.set({ notice: newest.mistake });
  else if (newest && newest.revision !== revision) location.reload();
}
addEventListener("focus", followTheFile);
// The editor may be beside this window, which then never gets the focus. Students' browsers need not keep asking.
if (["localhost", "127.0.0.1"].includes(location.hostname))
  setInterval(() => document.hidden || document.hasFocus() || followTheFile(), LOOK);

/** A student's view of the teacher's screen. */
/** @import { Shown } from "../lecture/news.js" */
import { forTheTab } from "../core/browser-storage.js";
import { request } from "../core/client.js";
import { screenOf, showScreen } from "../core/screen.js";
import { PLAYGROUND } from "../core/slot.js";
import { find, say, whenChanged } from "../draw/dom.js";
import { setControls } from "../lecture/controls.js";
import { mountCopies, watchRun } from "../lecture/copies.js";
import { listen } from "../lecture/news.js";
import { store } from "../main.js";

const AGAIN = 400; // ms after which the screen is applied again, for views that were still loading
const NARROW = matchMedia("(max-width: 700px)");
const CONTROLS = "main :is(button, input, select, summary, canvas, [tabindex]):not(.keep)";

const [words, button] = [find("#following p"), find("#take-copy", HTMLButtonElement)];
const showCopies = mountCopies(store, take);
/** @type {Shown} */
let shown = {};

/** @param {number} n */
async function take(n) {
  button.disabled = true;
  try {
    const { id } = await (await request("POST", `sessions/lecture-${n}/copy`)).json();
    forTheTab.set(PLAYGROUND, id);
    forTheTab.set("taken", { ...screenOf(store), hiddenControls: [], enlarged: false, presenting: false });
    location.assign("./");
  } catch (error) {
    store.complain(/** @type {Error} */ (error));
  } finally {
    button.disabled = false;
  }
}

function apply() {
  const { controls, hover = null, presenting, ...screen } = shown;
  if (controls && screen.tab === store.tab && screen.part === store.part) setControls(controls);
  // What fills the projector is enlarged here, which leaves room for the bar. A phone has no room to give.
  showScreen(store, {
    ...screen,
    compared: store.compared,
    enlarged: Boolean(presenting || screen.enlarged) && !NARROW.matches,
  });
  if (JSON.stringify(hover) !== JSON.stringify(store.hover)) store.set({ hover });
}

/** The server refuses every change. This only keeps the controls from seeming to make one. @param {Event} event */
function refuse(event) {
  const { target, isTrusted } = event;
  if (!isTrusted || !(target instanceof Element) || target.closest(".keep") || !target.closest("main"))
    return;
  if (event instanceof KeyboardEvent && (event.key === "Tab" || event.ctrlKey || event.metaKey)) return;
  event.stopPropagation();
  if (event.type === "click" || target.closest(CONTROLS)) event.preventDefault();
  if (event.type !== "pointerdown")
    store.set({ notice: "This is the teacher's screen. Take your own copy to change it." });
}

for (const type of ["pointerdown", "click", "keydown"]) addEventListener(type, refuse, { capture: true });
button.onclick = () => take(store.comparison ? 1 : 0);
store.chooseSession = () => store.session || watchRun(store, 0);
setInterval(apply, AGAIN);
// On a phone the tabs are far down the page.
const reveal = whenChanged(() => {
  if (NARROW.matches) find(store.tab === "activation" ? "body" : "#tabs").scrollIntoView();
});
store.watch(["tab"], () => reveal(store.tab));
listen(true, (news) => {
  if (news.type !== "lecture") return;
  say(
    words,
    news.leading
      ? "Following the teacher"
      : "The teacher is not leading now. Wait here, or work by yourself.",
  );
  document.body.classList.toggle("led", news.leading);
  shown = news.screen ?? { tab: "activation" }; // which asks for nothing
  showCopies(news.copies ?? []);
  apply();
});

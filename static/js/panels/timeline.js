/** The timeline under the loss, with a mark at each edit; undo and redo. */
/** @import { Store } from "../core/store.js" */
import { newestOnly, tell } from "../core/commands.js";
import { find, make, whenChanged } from "../draw/dom.js";
import { whole } from "../draw/format.js";

/** A phone has no Ctrl+Z, and its timeline is far from most edits, so there they sit beside Play. @param {HTMLElement[]} buttons */
function keepInReach(buttons) {
  const phone = matchMedia("(max-width: 700px)");
  const place = () =>
    phone.matches ? find(".transport").append(...buttons) : find(".timeline").prepend(...buttons);
  phone.onchange = place;
  place();
}

/** @param {Store} store */
export function mountTimeline(store) {
  const slider = find("#timeline", HTMLInputElement);
  const [undo, redo] = ["#undo", "#redo"].map((id) => find(id, HTMLButtonElement));
  const [marks, forks] = [find("#marks"), find("#forks")];
  const inTurn = newestOnly();
  let rewinds = 0; // under way

  keepInReach([undo, redo]);
  undo.onclick = () => tell(store, { type: "undo" });
  redo.onclick = () => tell(store, { type: "redo" });
  addEventListener("keydown", (event) => {
    const typing =
      event.target instanceof Element && event.target.closest("dialog, [type=text], [type=number], textarea");
    if (typing || store.comparison || undo.closest(".hidden-control") || !(event.ctrlKey || event.metaKey))
      return;
    const key = event.key.toLowerCase();
    if (key === "z" || key === "y") (event.shiftKey || key === "y" ? redo : undo).click();
  });
  slider.oninput = () => {
    const epoch = slider.valueAsNumber;
    inTurn(async () => {
      const span = store.state?.timeline;
      const toEnd = span && epoch > span.last_epoch && !store.state?.playing;
      rewinds++;
      await tell(store, {
        type: "rewind",
        to: toEnd ? { step: span.last_step } : { epoch: Math.min(epoch, Math.floor(last())) },
      });
      rewinds--;
      store.soon(follow);
    });
  };

  const last = () => Math.max(store.frame?.at ?? 0, store.state?.timeline.last_epoch ?? 0);
  const showMarks = whenChanged(() => {
    const made = (store.state?.timeline.edits ?? []).map(({ epoch, edit }) => {
      const mark = make("span", { title: `Epoch ${whole(Math.floor(epoch))}: ${edit}` });
      mark.style.left = `calc(100% * ${epoch} / var(--last))`;
      return mark;
    });
    marks.replaceChildren(...made);
  });

  store.watch(["state"], () => {
    const span = store.state?.timeline;
    undo.disabled = !span?.can_undo;
    redo.disabled = !span?.can_redo;
    undo.title = span?.undo ? `Undo: ${span.undo} (Ctrl+Z).` : "Take back your last step (Ctrl+Z).";
    redo.title = span?.redo ? `Redo: ${span.redo} (Ctrl+Shift+Z).` : "Take back an Undo (Ctrl+Shift+Z).";
    showMarks(span?.edits ?? []);
  });
  function follow() {
    const { state, frame } = store;
    // After a rewind, the frame comes later than the state.
    const behind = state?.status === "paused" && frame?.step !== state.step;
    if (rewinds || behind || slider.matches(":active")) return;
    const [at, end] = [frame?.at ?? 0, Math.ceil(last())];
    slider.max = String(end);
    slider.value = String(at < last() ? Math.floor(at) : end);
    slider.disabled = !end;
    for (const row of [marks, forks]) if (row.firstChild) row.style.setProperty("--last", String(end || 1));
  }
  store.watch(["state", "readout"], follow);
}

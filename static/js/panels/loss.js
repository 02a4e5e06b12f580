/** The losses and any schedule's rate, with a dotted line at each edit. */
/** @import { Store } from "../core/store.js" */
import { Chart } from "../draw/chart.js";
import { find, say, whenChanged } from "../draw/dom.js";
import { short } from "../draw/format.js";
import { lossAxes, lossTraces, withRate } from "../draw/losses.js";
import { colour } from "../draw/palette.js";

/** @param {Store} store */
export function mountLoss(store) {
  const logarithmic = find("#log-loss", HTMLInputElement);
  const [train, test, validation] = ["train", "test", "validation"].map((set) => find(`#${set}-loss`));
  const [validationKey, board] = [find("#validation-key"), find("#board")];
  const chart = new Chart(find("[data-testid=loss-chart]"), () => {
    const { state, frame } = store;
    if (!state || !frame) return null;
    const line = { color: colour("muted"), width: 1, dash: "1px,3px" };
    const epochs = [...new Set(state.timeline.edits.map((mark) => mark.epoch))].filter(Boolean).slice(-12);
    const shapes = epochs.map((x) => ({ type: "line", x0: x, x1: x, y0: 0, y1: 1, yref: "paper", line }));
    const figure = {
      data: lossTraces(store, [colour("text"), colour("slope"), colour("class-2")]),
      layout: { ...lossAxes(Math.max(frame.at, state.timeline.last_epoch), store.logLoss), shapes },
    };
    return state.config.training.schedule === "constant" ? figure : withRate(figure, store, colour("muted"));
  });
  logarithmic.onchange = () => store.set({ logLoss: logarithmic.checked });
  store.watch(["theme", "logLoss"], () => {
    logarithmic.checked = store.logLoss;
    chart.refresh();
  });

  const redraw = whenChanged(() =>
    store.state?.status === "running" || store.gesture ? chart.update() : chart.refresh(),
  );
  store.watch(["readout", "state"], () => {
    const { frame, state } = store;
    if (!frame) return;
    say(train, short(frame.metrics.train_loss));
    say(test, short(frame.metrics.test_loss));
    say(validation, short(frame.metrics.validation_loss));
    validationKey.toggleAttribute("hidden", frame.metrics.validation_loss === null);
    board.classList.toggle("validating", !validationKey.hidden);
    redraw([
      state?.id,
      state?.moment,
      frame.step,
      frame.metrics,
      frame.learning_rate,
      state?.status,
      state?.timeline.last_epoch,
    ]);
  });
}

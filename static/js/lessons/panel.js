/** The lesson's text, as it stands for this learner. */
/** @import { Progress } from "./progress.js" */
/** @import { Check } from "./stage.js" */
import { find, findAll, make, say } from "../draw/dom.js";
import { capitalised } from "../draw/format.js";

export class Panel {
  articles = findAll(".lesson-step");
  stops = findAll(".lesson .stop");
  #progress;

  /** @param {Progress} progress */
  constructor(progress) {
    this.#progress = progress;
    for (const [step, article] of this.articles.entries()) {
      for (const [guess, button] of findAll(".choice", HTMLElement, article).entries()) {
        button.onclick = () => {
          progress.note(step, { guess });
          this.show(step);
        };
      }
    }
  }

  /** @param {number} step */
  show(step) {
    for (const [n, stop] of this.stops.entries()) {
      this.articles[n].hidden = n !== step;
      stop.ariaCurrent = n === step ? "step" : null;
      stop.ariaLabel = `Part ${n + 1}${this.#progress.isDone(n) ? ", done" : ""}`;
      stop.classList.toggle("done", this.#progress.isDone(n));
    }
    const article = this.articles[step];
    const { guess, figures } = this.#progress.steps[step] ?? {};
    const choices = findAll(".choice", HTMLButtonElement, article);
    for (const [n, button] of choices.entries()) {
      button.ariaPressed = String(n === guess);
      button.disabled = Boolean(figures);
    }
    for (const place of findAll("[data-figure]", HTMLElement, article)) {
      say(place, figures?.[place.dataset.figure ?? ""] ?? "");
    }
    const guessed = guess === undefined ? undefined : choices[guess];
    const called =
      guessed && ("right" in guessed.dataset ? " · as you predicted" : " · not as you predicted");
    say(find(".called", HTMLElement, article), called ?? "");
    for (const section of findAll(".then, .claim", HTMLElement, article)) section.hidden = !figures;

    const last = step === this.articles.length - 1;
    find("#next-step").hidden = last;
    for (const link of findAll("#next-lesson")) link.hidden = !last;
    find("#lesson").classList.toggle("done", Boolean(figures));
  }

  /**
   * Beside a prediction the conditions would give the answer away, so there they wait for a run that falls short.
   * @param {number} step @param {Check} check @param {boolean} stopped
   */
  showConditions(step, { done, conditions }, stopped) {
    const article = this.articles[step];
    const fellShort = stopped && !done;
    const secret = Boolean(article.querySelector(".predict")) && !fellShort;
    find(".needed", HTMLElement, article).hidden = done || secret;
    find(".not-yet", HTMLElement, article).hidden = !fellShort;
    const items = conditions.map(({ words, met, now }) =>
      make("li", { className: met ? "met" : "" }, capitalised(words), now ? ` (now ${now})` : ""),
    );
    find(".conditions", HTMLElement, article).replaceChildren(...items);
  }
}

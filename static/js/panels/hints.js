/** Shows a control's explanation at the foot of the page: at once, and for keyboard and touch too. */
import { find, say } from "../draw/dom.js";

export function mountHints() {
  const hint = find("#hint");
  const written = hint.textContent ?? "";
  const welcome = matchMedia("(hover: none)").matches ? forFingers(written) : written;
  say(hint, welcome);
  for (const type of ["pointerover", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      if (target instanceof Element) say(hint, target.closest("[title]")?.getAttribute("title") || welcome);
    });
  }
}

/** A phone has no space bar, and nothing to point with. @param {string} text */
const forFingers = (text) =>
  text.replace(", or the space bar", "").replace("Point at", "Touch").replace("click", "tap");

/** Nothing scrolls on a projector. What a panel has no room for goes on further pages, and no view has to know. */
/** @import { Store } from "../core/store.js" */
import { find, findAll, say, stamp } from "../draw/dom.js";
import { elementsOf, overflowTest, paginate, piecesIn, reveal } from "../draw/pagination.js";

/** For each panel, what a page may begin with. */
const PIECES = {
  "#tabs": `.line, .term, .rules > div, .rules p, table, tbody > tr, .health > :not(.vitals),
    .words > *, .units-key > *, .notes > *, .pair, .pair > *, .pair ~ *, .branching, .branching ~ *, fieldset, .homework > .lead`,
  "#output": ".legend li",
  "#inspector": ".weight, #all-weights, #hidden-only > *, #layer-editor > button",
  "#lesson":
    ".lesson-step > :is(.prose, section), .then, .prose > *, .prose li, .choice, .needed, textarea, .try",
};

/** @param {Store} store */
export function mountPageTurners(store) {
  for (const [selector, pieces] of Object.entries(PIECES))
    for (const panel of findAll(selector)) mountTurner(store, panel, pieces);
}

/** @param {Store} store @param {HTMLElement} panel @param {string} selector */
function mountTurner(store, panel, selector) {
  const turner = panel.appendChild(stamp("page-turner"));
  /** @type {HTMLElement[]} */
  let elements = [];
  /** @type {HTMLElement[]} */
  let outermost = [];
  /** @type {HTMLElement[][]} */
  let pages = [];
  let [at, size] = [0, ""];
  /** Whether the page in view overflows anyway, so that another try would be in vain. */
  let overfull = false;
  let overflows = () => false;

  /** @param {number} page */
  function turnTo(page) {
    at = (page + pages.length) % pages.length;
    reveal(elements, false);
    reveal(pages[at], true);
    say(find("span", HTMLElement, turner), `Page ${at + 1} of ${pages.length}`);
    panel.classList.toggle("paged", pages.length > 1);
    overfull = overflows();
  }
  for (const button of findAll("button", HTMLElement, turner))
    button.onclick = () => turnTo(at + Number(button.dataset.turn));

  function fit() {
    const pieces = store.presenting && panel.offsetWidth ? piecesIn(panel, selector) : [];
    const [found, room] = [elementsOf(pieces), `${panel.clientWidth} ${panel.clientHeight}`];
    const same = found.length === elements.length && found.every((each, n) => each === elements[n]);
    if (same && room === size && (overfull || !overflows())) return;

    for (const each of elements) each.classList.remove("off-page", "crammed");
    panel.classList.remove("paged");
    const before = outermost;
    [elements, outermost, size] = [found, pieces.map(({ element }) => element), room];
    overflows = found.length ? overflowTest(panel, found) : () => false;
    pages = [found];
    if (overflows()) {
      panel.classList.add("paged");
      pages = paginate(pieces, overflows);
    }

    // It turns to what is new, such as a part's outcome, or in a new list, to what is selected.
    const added = outermost.filter((each) => !before.includes(each));
    const replaced = added.length === outermost.length;
    const wanted = replaced ? found.find((each) => each.matches(".selected")) : added[0];
    const redrawn = replaced && store.state?.playing && before[0]?.isConnected === false;
    const page = redrawn || !added.length ? at : pages.findIndex((each) => wanted && each.includes(wanted));
    turnTo(Math.max(0, Math.min(page, pages.length - 1)));
  }

  const soon = () => store.soon(fit);
  const [changes, sizes] = [new MutationObserver(soon), new ResizeObserver(soon)];
  store.watch(["presenting"], () => {
    for (const observer of [changes, sizes]) observer.disconnect();
    if (store.presenting) {
      const what = { subtree: true, childList: true, characterData: true };
      changes.observe(panel, { ...what, attributeFilter: ["hidden", "aria-busy"] });
      sizes.observe(panel);
    }
    if (store.presenting || elements.length) fit();
  });
}

/**
 * Shares a panel's pieces out among pages, by showing them in turn and seeing whether anything overflows.
 * A piece may hold smaller ones, and is split only if it has no room on a page of its own.
 */

/** @typedef {{element: HTMLElement, parts: Piece[]}} Piece */

/** The outermost pieces in an element, apart from those that are hidden. @param {Element} within @param {string} selector @returns {Piece[]} */
export function piecesIn(within, selector) {
  return [...within.children].flatMap((element) => {
    if (!(element instanceof HTMLElement) || element.matches("[hidden], .view[aria-busy=true], .chart"))
      return [];
    const parts = piecesIn(element, selector);
    return element.matches(selector) ? [{ element, parts }] : parts;
  });
}

/** @param {Piece[]} pieces @returns {HTMLElement[]} */
export const elementsOf = (pieces) => pieces.flatMap(({ element, parts }) => [element, ...elementsOf(parts)]);

/** Returns a test of whether any box that could scroll the elements has to. @param {HTMLElement} panel @param {HTMLElement[]} elements */
export function overflowTest(panel, elements) {
  const boxes = new Set([panel]);
  for (const element of elements)
    for (let box = element; !boxes.has(box); box = box.parentElement ?? panel) boxes.add(box);
  const scrollers = [...boxes].filter((box) => box === panel || /auto/.test(getComputedStyle(box).overflow));
  return () =>
    scrollers.some((box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1);
}

/** @param {HTMLElement[]} elements @param {boolean} shown */
export function reveal(elements, shown) {
  for (const element of elements) element.classList.toggle("off-page", !shown);
}

/**
 * Each page's elements. One that is too large even alone gets the class `crammed`, for which the style sheet has a smaller form.
 * @param {Piece[]} pieces @param {() => boolean} overflows
 */
export function paginate(pieces, overflows) {
  /** @type {HTMLElement[][]} */
  const pages = [[]];
  const last = () => pages[pages.length - 1];

  /** @param {Piece} piece @param {HTMLElement[]} around The pieces that it is part of. */
  function place(piece, around) {
    const whole = elementsOf([piece]);
    reveal([...around, ...whole], true);
    if (last().length && overflows()) {
      reveal(last(), false);
      reveal(around, true);
      pages.push([]);
    }
    if (!last().length && overflows()) {
      if (piece.parts.length) {
        reveal(whole, false);
        for (const part of piece.parts) place(part, [...around, piece.element]);
        return;
      }
      piece.element.classList.add("crammed");
    }
    last().push(...around, ...whole);
  }

  reveal(elementsOf(pieces), false);
  for (const piece of pieces) place(piece, []);
  return pages;
}

/** Equations with matrices of live numbers in them. Pointing at one lights up what it stands for, everywhere. */
/** @import { Store } from "../core/store.js" */
/** @import { Place } from "../core/types.js" */
/** @import { Axis, Block } from "./matrix.js" */
import { ARROWS } from "./arrows.js";
import { find, make, say } from "./dom.js";
import { onDwell } from "./dwell.js";
import { short } from "./format.js";
import { MatrixView } from "./matrix.js";
import { moreBelow } from "./more-below.js";
import { typeset } from "./notation.js";

/** @typedef {string | {through: string} | Block} Term An operator, a function on an arrow, or a matrix. */
/** @typedef {{formula?: string, words?: string, terms: Term[]}} Line */

/** @param {Term} term @returns {term is Block} */
const isBlock = (term) => typeof term === "object" && "values" in term;

export class Equations {
  /** @type {MatrixView[]} */
  #matrices = [];
  /** @type {{matrix: MatrixView, cell: number[]} | null} */
  #pointed = null;
  #outline = "";
  #note = "";
  #dwell = onDwell(() => this.#store.did("pointed-at-cell"));
  #store;
  #element;
  #readout;
  #offerMore;

  /** @param {string} selector @param {Store} store */
  constructor(selector, store) {
    this.#store = store;
    this.#element = find(`${selector} .lines`);
    this.#readout = find(`${selector} .readout`);
    this.#offerMore = moreBelow(this.#element, find(`${selector} .more-below`));
    store.watch(["hover", "selection", "lit"], () => this.#light());
  }

  /** Only the numbers are written again, unless the shapes have changed. @param {Line[]} lines @param {string} [note] */
  show(lines, note = "") {
    const outline = JSON.stringify([lines, this.#store.decimals], (key, value) =>
      key === "values" ? [value.length, value[0].length] : value,
    );
    if (outline !== this.#outline) {
      this.#point(null);
      this.#matrices = [];
      this.#element.replaceChildren(...lines.map((line) => this.#line(line)));
      this.#outline = outline;
      requestAnimationFrame(this.#offerMore);
      this.#light();
    }
    const { decimals } = this.#store;
    const blocks = lines.flatMap(({ terms }) => terms.filter(isBlock));
    this.#element.style.setProperty("--decimals", String(decimals));
    for (const [n, matrix] of this.#matrices.entries()) matrix.update(blocks[n], decimals);
    const heat = this.#matrices.some(({ numbered }) => !numbered);
    const cut = this.#matrices.some((matrix) => matrix.cut);
    this.#note = [
      note,
      heat && "Large matrices are heat maps: blue is positive, orange negative.",
      cut && "Those marked “in part” show only their first rows and columns.",
    ]
      .filter(Boolean)
      .join(" ");
    this.#read();
  }

  /** @param {Line} line */
  #line({ formula, words, terms }) {
    const parts = terms.map((term) => {
      if (typeof term === "string") return make("span", { className: "operator" }, term);
      if (!isBlock(term)) return make("span", { className: "through" }, term.through);
      const matrix = new MatrixView(term);
      this.#matrices.push(matrix);
      this.#listen(matrix);
      return matrix.element;
    });
    // An operator stays with the matrix after it, so that a long line breaks before the operator.
    const groups = parts.flatMap((part, n) =>
      isBlock(terms[n])
        ? make("span", { className: "term" }, ...(n && !isBlock(terms[n - 1]) ? [parts[n - 1]] : []), part)
        : [],
    );
    const heading = [...(words ? [make("span", {}, words)] : []), ...(formula ? [typeset(formula)] : [])];
    return make(
      "div",
      { className: "line" },
      make("div", { className: "heading", hidden: !heading.length }, ...heading),
      make("div", { className: "terms" }, ...groups),
    );
  }

  /** @param {MatrixView} matrix */
  #listen(matrix) {
    const { grid } = matrix;
    grid.onpointermove = grid.onpointerdown = (event) => this.#point({ matrix, cell: matrix.cellAt(event) });
    grid.onpointerleave = (event) => event.pointerType !== "touch" && this.#point(null);
    grid.onblur = () => this.#pointed?.matrix === matrix && this.#point(null);
    grid.onfocus = () => this.#pointed?.matrix !== matrix && this.#point({ matrix, cell: [0, 0] });
    grid.onclick = () => this.#select();
    grid.onkeydown = (event) => {
      if (event.key === "Enter") this.#select();
      const step = ARROWS[event.key];
      if (!step) return;
      event.preventDefault();
      const [i, j] = this.#pointed?.cell ?? [0, 0];
      this.#point({ matrix, cell: matrix.within([i + step[1], j + step[0]]) });
    };
  }

  /** @param {{matrix: MatrixView, cell: number[]} | null} pointed */
  #point(pointed) {
    if (pointed?.matrix === this.#pointed?.matrix && String(pointed?.cell) === String(this.#pointed?.cell))
      return;
    this.#pointed = pointed;
    const { place, row } = pointed ? meaning(pointed.matrix.block, pointed.cell) : { place: null, row: null };
    this.#store.set({ hover: place, lit: row === null ? [] : [row] });
    this.#dwell(Boolean(pointed));
    this.#read();
  }

  #select() {
    if (!this.#pointed) return;
    const [store, { matrix, cell }] = [this.#store, this.#pointed];
    const { place } = meaning(matrix.block, cell);
    store.did("pointed-at-cell");
    if (!place) return;
    store.set({ selection: place });
    const hidden = place.layer < (store.state?.config.layers.length ?? 0);
    if (hidden && matrix.block.symbol.startsWith("A[")) store.did("clicked-activation");
  }

  #read() {
    if (!this.#pointed) return say(this.#readout, this.#note);
    const [{ block }, [i, j]] = [this.#pointed.matrix, this.#pointed.cell];
    const where = [
      described(block.rows, i),
      block.labels?.[i]?.replace(/^unit \d+$/, ""),
      described(block.columns, j),
    ]
      .filter(Boolean)
      .join("; ");
    const symbol = block.symbol.replace("^T", " transposed");
    say(
      this.#readout,
      `${symbol}, row ${i + 1}, column ${j + 1}: ${short(block.values[i][j], 8)}${where && ` (${where})`}`,
    );
  }

  #light() {
    const { hover, selection, lit } = this.#store;
    const pointed = this.#pointed;
    const place = hover ?? (pointed ? null : selection);
    for (const matrix of this.#matrices) {
      const spans = [matrix.block.rows, matrix.block.columns].map((axis) => span(axis, place, lit));
      matrix.light(pointed?.matrix === matrix ? pointed.cell.map((at) => [at, 1]) : spans);
    }
  }
}

/** @param {Exclude<Axis, {examples: unknown}>} axis @param {number} index */
const unitAt = ({ pieces = 1, units }, index) => units?.[index] ?? Math.floor(index / pieces);

/** The unit or edge, and the row of the data, that a cell stands for. @param {Block} block @param {number[]} cell */
function meaning({ rows, columns }, cell) {
  const ends = [rows, columns]
    .flatMap((axis, n) => (axis && "layer" in axis ? { layer: axis.layer, unit: unitAt(axis, cell[n]) } : []))
    .sort((a, b) => b.layer - a.layer);
  const [to, from] = ends;
  const input = from && from.layer === to.layer - 1 ? from.unit : null;
  return {
    place: to?.layer >= 0 ? { ...to, input } : null,
    row: columns && "examples" in columns ? columns.examples[cell[1]] : null,
  };
}

/** @param {Axis | undefined} axis @param {number} index */
function described(axis, index) {
  if (!axis) return "";
  if ("examples" in axis) {
    const row = axis.examples[index];
    return row === null ? "your point" : `point ${row + 1}`;
  }
  const { layer, pieces = 1 } = axis;
  if (layer < 0) return `input ${index + 1}`;
  const piece = pieces > 1 ? `, piece ${(index % pieces) + 1}` : "";
  return `unit ${unitAt(axis, index) + 1} of layer ${layer + 1}${piece}`;
}

/** Which of an axis' rows are lit: the first, and how many. @param {Axis | undefined} axis @param {Place | null} place @param {number[]} lit */
function span(axis, place, lit) {
  if (!axis) return null;
  if ("examples" in axis) {
    const index = axis.examples.indexOf(lit[0]);
    return index < 0 || axis.examples.length === 1 ? null : [index, 1];
  }
  const { layer, pieces = 1, units } = axis;
  const unit = place?.layer === layer ? place.unit : place?.layer === layer + 1 ? place.input : null;
  if (unit === null || (units && !units.includes(unit))) return null;
  return units ? [units.indexOf(unit), 1] : [unit * pieces, pieces];
}

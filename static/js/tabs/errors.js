/** Where the network is wrong: a confusion matrix whose cells light up their points, or R² and the residuals. */
/** @import { Fit } from "../core/types.js" */
/** @import { Store } from "../core/store.js" */
import { pointCount, setsOf } from "../core/sets.js";
import { rove } from "../draw/arrows.js";
import { extent } from "../draw/axes.js";
import { find, findAll, make, say, whenChanged } from "../draw/dom.js";
import { onDwell } from "../draw/dwell.js";
import { percent, sampled, short, whole } from "../draw/format.js";
import { swatch } from "../draw/marks.js";
import { colour } from "../draw/palette.js";
import { Sketch } from "../draw/sketch.js";
import { live } from "../core/live.js";

/** @param {Store} store @param {string} view */
export function mount(store, view) {
  const sketch = new Sketch("#errors-sketch", draw);
  const [table, set] = [find("#confusion"), find("#errors-set", HTMLSelectElement)];
  /** @type {Fit | null} */
  let found = null;
  /** @type {{pointed: number[] | null, pinned: number[] | null}} Cells, as the true class and the answer. */
  const cells = { pointed: null, pinned: null };
  const dwell = onDwell(() => store.did("lit-confusion"));

  function light() {
    const cell = cells.pointed ?? cells.pinned;
    const fit = found;
    const lit =
      fit && cell ? fit.rows.filter((_, n) => fit.targets[n] === cell[0] && fit.answers[n] === cell[1]) : [];
    if (String(lit) !== String(store.lit)) store.set({ lit });
    for (const button of findAll("button", HTMLElement, table))
      button.ariaPressed = String(button.dataset.cell === String(cells.pinned));
  }

  /** @param {number[]} cell @param {string[]} classes */
  function cellButton(cell, classes) {
    const [truth, answer] = cell.map((n) => classes[n]);
    const title = `Points of class ${truth} that the network calls ${answer}. Click to keep them lit.`;
    const button = make("button", {
      type: "button",
      title,
      className: cell[0] === cell[1] ? "right" : "wrong",
    });
    button.append(make("span"));
    button.dataset.cell = String(cell);
    /** @param {keyof typeof cells} how @param {number[] | null} which */
    const mark = (how, which) => {
      cells[how] = which;
      dwell(Boolean(cells.pointed ?? cells.pinned));
      light();
    };
    button.onpointerenter = button.onfocus = () => mark("pointed", cell);
    button.onpointerleave = button.onblur = () => mark("pointed", null);
    button.onclick = () => mark("pinned", cells.pinned === cell ? null : cell);
    return make("td", {}, button);
  }

  const relist = whenChanged(() => {
    const classes = store.scene?.classes ?? [];
    /** @param {string} scope @param {number} n */
    const heading = (scope, n) =>
      make("th", { scope, title: classes[n] }, swatch(n), make("span", {}, ` ${classes[n]}`));
    cells.pointed = cells.pinned = null;
    table.classList.toggle("many", classes.length > 4);
    table.style.setProperty("--classes", String(classes.length));
    table.replaceChildren(
      make("tr", {}, make("td"), make("th", { colSpan: classes.length }, "The network says")),
      make("tr", {}, make("th", {}, "Truth"), ...classes.map((_, n) => heading("col", n))),
      ...classes.map((_, i) =>
        make("tr", {}, heading("row", i), ...classes.map((_, j) => cellButton([i, j], classes))),
      ),
    );
    rove(findAll("button", HTMLElement, table), classes.length);
  });

  /** @param {Fit} fit */
  const residuals = ({ answers, targets }) => answers.map((answer, n) => [answer, targets[n] - answer]);

  function draw() {
    if (!found || found.confusion) return;
    const places = residuals(found);
    const y = extent([0, ...places.map(([, residual]) => residual)]);
    const { rows } = found;
    sketch.draw(
      { x: extent(found.answers), y, titles: ["the network's answer", "residual: target − answer"] },
      () => {
        sketch.dots(places);
        sketch.rule(0, { colour: colour("class-1"), width: 2 });
        sketch.link(store, places, rows);
      },
    );
  }

  store.watch(["lit"], () => store.view === view && draw());

  const refresh = live(store, view, {
    ask(_, scene) {
      for (const [n, { total }] of setsOf(scene).entries())
        set.options[n].hidden = set.options[n].disabled = !total;
      set.disabled = pointCount(scene) === scene.train.total;
      if (set.selectedOptions[0].disabled) set.value = "train";
      return [`fit?on=${set.value}&output=${scene.output}`];
    },
    show(/** @type {Fit} */ fit, _, scene) {
      const { confusion, r_squared, points, total } = (found = fit);
      find("#confusion-frame").hidden = !confusion;
      sketch.canvas.parentElement?.toggleAttribute("hidden", Boolean(confusion));
      say(find("#errors-note"), sampled(points, total));
      if (!confusion) {
        say(find("#errors-score"), `R² = ${short(r_squared)}`);
        say(
          find("#errors-words"),
          r_squared === null
            ? `R² compares the errors with how much ${scene.target} varies, and here it does not vary.`
            : `This is for ${scene.target}. 1 is a perfect fit, and 0 is no better than the mean. A pattern in the residuals is something left to learn.`,
        );
        return draw();
      }
      relist([scene.classes, store.theme]);
      const counts = confusion.flat();
      const most = Math.max(...counts);
      for (const [n, button] of findAll("button", HTMLElement, table).entries()) {
        say(button.children[0], whole(counts[n]));
        button.style.setProperty("--share", `${counts[n] ? 8 + Math.round((32 * counts[n]) / most) : 0}%`);
      }
      const right = confusion.reduce((sum, row, n) => sum + row[n], 0);
      say(find("#errors-score"), `${whole(right)} of ${whole(points)} right (${percent(right / points)})`);
      say(
        find("#errors-words"),
        "The diagonal is right, and the rest is confusion. Point at a cell to light up its points on the plot.",
      );
      light();
    },
  });
  set.onchange = () => {
    if (set.value !== "train") store.set({ testPoints: true });
    refresh();
  };
}

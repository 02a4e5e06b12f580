/** Where the network reads pictures, its first column: the example, on a pad that the user can draw on. */
/** @import { Store } from "../core/store.js" */
import { DRAWN_POINTS } from "../core/fragment.js";
import { ARROWS } from "../draw/arrows.js";
import { Surface } from "../draw/canvas.js";
import { find, say, whenChanged } from "../draw/dom.js";
import { percent, whole } from "../draw/format.js";
import { colour } from "../draw/palette.js";
import { painted } from "../draw/pictures.js";
import { pixelsOf } from "../draw/scale.js";

const SIDE = 99; // of the pad, in a stroke's units; an address writes each in two digits
const SPACING = 3; // between the points of a stroke, at least
const STRIDE = 10; // of an arrow key

/** @typedef {[number, number]} Dot */

/** @param {Store} store */
export function mountPad(store) {
  const canvases = ["#pad", "#pad-pixels", "#pad-evidence"].map((id) => find(id, HTMLCanvasElement));
  const [pad, seen, evidence] = canvases.map((canvas) => new Surface(canvas, () => store.soon(draw)));
  const [verdict, invitation] = [find("#pad-answer"), find("#invitation")];
  const strokes = () => store.example?.strokes ?? null;
  /** @type {Dot | null} Where the keyboard has the pen. */
  let cursor = null;
  /** @type {number | "keys" | null} The pointer that holds the pen down. */
  let holder = null;

  /** @param {Dot[][]} drawing */
  function show(drawing) {
    if (drawing.flat().length <= DRAWN_POINTS) store.set({ example: { strokes: drawing } });
  }
  /** @param {Dot} dot @param {number | "keys"} by */
  function press(dot, by) {
    holder = by;
    show([...(strokes() ?? []), [dot]]);
  }
  /** @param {Dot} dot */
  function drag(dot) {
    const [drawing, stroke] = [strokes(), strokes()?.at(-1)];
    const last = stroke?.at(-1);
    if (!drawing || !stroke || !last || Math.hypot(dot[0] - last[0], dot[1] - last[1]) < SPACING) return;
    show([...drawing.slice(0, -1), [...stroke, dot]]);
  }
  function lift() {
    if (holder !== null && (strokes()?.at(-1)?.length ?? 0) > 1) store.did("drew-image");
    holder = null;
    store.soon(draw);
  }
  /** @param {PointerEvent} event */
  function dotOf(event) {
    const { x, y } = pixelsOf(pad.canvas)(event);
    return onThePad((SIDE * x) / pad.width, (SIDE * y) / pad.height);
  }

  const canDraw = () => !find("#pad-tools").matches(".hidden-control");
  pad.canvas.onpointerdown = (event) => {
    if (event.button || !event.isPrimary || !canDraw()) return;
    pad.canvas.setPointerCapture(event.pointerId);
    cursor = null;
    press(dotOf(event), event.pointerId);
  };
  pad.canvas.onpointermove = (event) => holder === event.pointerId && drag(dotOf(event));
  pad.canvas.onlostpointercapture = lift;
  pad.canvas.onblur = () => {
    cursor = null;
    if (holder === "keys") lift();
    store.soon(draw);
  };
  /** @type {Set<string>} Two arrows that are held together go diagonally. */
  const held = new Set();
  addEventListener("keyup", ({ key }) => held.delete(key));
  addEventListener("blur", () => held.clear());
  pad.canvas.onkeydown = (event) => {
    const { key, shiftKey } = event;
    if (!canDraw() || !(key in ARROWS || ["Enter", "Backspace", "Delete"].includes(key))) return;
    event.preventDefault();
    cursor ??= [50, 10];
    if (key in ARROWS) {
      for (const [right, down] of [...held.add(key)].map((each) => ARROWS[each] ?? [0, 0])) {
        const stride = shiftKey ? SPACING : STRIDE;
        cursor = onThePad(cursor[0] + stride * right, cursor[1] + stride * down);
      }
      if (holder === "keys") drag(cursor);
    } else if (key !== "Enter") {
      lift();
      show([]);
    } else if (holder === null) press(cursor, "keys");
    else lift();
    store.soon(draw);
  };
  find("#clear-pad").onclick = () => show([]);
  find("#another-image").onclick = () => {
    const { test, train } = store.scene ?? {};
    const rows = (test?.total ? test.rows : train?.rows) ?? [];
    store.set({ example: { row: rows[(rows.indexOf(store.example?.row ?? -1) + 1) % rows.length] } });
  };

  function draw() {
    const { scene, frame, state } = store;
    if (!scene?.images || !frame?.images) return;
    const [drawing, { row, target, answer, probability }] = [strokes(), frame.images];
    const drawInk = painted(frame.arrays.pictures, "ink");
    drawInk(seen.cleared(), 0, wholeOf(seen));
    if (drawing) drawStrokes(pad, drawing);
    else drawInk(pad.cleared(), 0, wholeOf(pad));
    if (cursor) drawCursor(pad, cursor, holder !== null);
    painted(frame.arrays.evidence, "sign")(evidence.cleared(), 0, wholeOf(evidence));

    const name = row === null ? [] : [`No. ${whole(row + 1)}`];
    const remark =
      target !== null && target !== answer ? `, not ${scene.classes[target]}` : ` (${percent(probability)})`;
    say(verdict, answer === null ? "Draw on the pad" : `Reads ${scene.classes[answer]}${remark}`);
    say(invitation, drawing ? "Your drawing" : [...name, ...(canDraw() ? ["Draw"] : [])].join(" · "));
    announce(state?.status === "running" || holder !== null);
  }
  const announce = whenChanged(() => {
    verdict.ariaLive = store.state?.status === "running" || holder !== null ? "off" : "polite";
  });

  store.watch(["scene", "readout", "example", "theme", "hiddenControls"], draw);
}

/** @param {number} x @param {number} y */
const onThePad = (x, y) =>
  /** @type {Dot} */ ([x, y].map((at) => Math.max(0, Math.min(Math.round(at), SIDE))));

/** @param {Surface} surface */
const wholeOf = ({ width, height }) => ({ x: 0, y: 0, width, height });

/** @param {Surface} surface @param {Dot[][]} strokes */
function drawStrokes(surface, strokes) {
  const [context, unit] = [surface.cleared(), surface.width / SIDE];
  context.beginPath();
  for (const stroke of strokes) {
    context.moveTo(unit * stroke[0][0] + 0.01, unit * stroke[0][1]); // so that a lone dot shows
    for (const [x, y] of stroke) context.lineTo(unit * x, unit * y);
  }
  const style = { strokeStyle: colour("text"), lineWidth: 7 * unit, lineCap: "round", lineJoin: "round" };
  Object.assign(context, style).stroke();
}

/** @param {Surface} surface @param {Dot} at @param {boolean} isDown */
function drawCursor({ context, width }, [x, y], isDown) {
  context.beginPath();
  context.arc((x * width) / SIDE, (y * width) / SIDE, 6, 0, 2 * Math.PI);
  Object.assign(context, { strokeStyle: colour("focus"), fillStyle: colour("focus"), lineWidth: 2 }).stroke();
  if (isDown) context.fill();
}

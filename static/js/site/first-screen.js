/**
 * While Python loads, the page shows what the application sent for the default run when the site was built.
 * Whatever the user does meanwhile waits, and is then carried out.
 */
/** @import { Command, State } from "../core/types.js" */
import { decode, extended } from "../core/frames.js";
import { lastRun } from "../core/slot.js";
import { store } from "../main.js";
import { banner, transport } from "./start.js";

const queue = store.send;
/** @type {(() => void)[] | null} */
let held = [];

// A change to the layers is worked out from the recorded ones, so it must go before any edit that alters them.
store.send = (command) => {
  banner.notePress();
  anticipate(command);
  if (!held || layersIn(command)) return queue(command);
  return new Promise((resolve) => held?.push(() => resolve(queue(command))));
};
transport.ready.then(() => {
  for (const release of held ?? []) release();
  held = null;
});

/** @param {Command} command @returns {State["config"]["layers"] | undefined} */
function layersIn(command) {
  return /** @type {any} */ (command).config?.layers;
}

/** Play turns into Pause, and a control that was moved stays where it was put. @param {Command} command */
function anticipate(command) {
  const { state } = store;
  if (!state) return;
  state.config.layers = layersIn(command) ?? state.config.layers;
  if (command.type === "patch") store.set({ asking: true });
  if (["play", "pause"].includes(command.type))
    store.set({
      state: {
        ...state,
        playing: command.type === "play",
        status: command.type === "play" ? "running" : "paused",
      },
    });
}

/** @param {string} name */
const recorded = (name) => fetch(new URL(`../../${name}`, import.meta.url));

if (!lastRun() && ["", "#v=1"].includes(location.hash)) {
  Promise.all([
    recorded("first-screen.json").then((response) => response.json()),
    recorded("first-screen.bin").then((response) => response.arrayBuffer()),
  ]).then(([{ scene, state, answers }, bytes]) => {
    if (!held) return;
    transport.recorded = answers;
    const frame = decode(bytes);
    store.set({ scene, state, frame, history: extended([], frame) });
  }, console.warn);
}

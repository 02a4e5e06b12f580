/** Links for other people, which open a run with what is on screen now. */
/** @import { Screen } from "./screen.js" */
/** @import { Store } from "./store.js" */
import { fragment } from "./fragment.js";
import { exactScreenOf, packedRun, screenOf } from "./screen.js";

const LONGEST_LINK = 16_000; // characters
const MOST_PARAMETERS = 5000; // past which no link can be short enough, and packing one would be slow

export const home = () => new URL("./", document.baseURI).href;

/**
 * A link to the run and the screen as they are now, unless it would be too long.
 * @param {Store} store @param {string} [run] What stands for the run, in place of the run itself.
 */
export async function exactLink(store, run) {
  const packed = [...(run ? [] : [store.subject]), ...(store.comparison?.copies ?? [])];
  if (packed.some(({ state }) => !state || state.network.parameters > MOST_PARAMETERS)) return null;
  const [settings, screen] = await Promise.all([run ?? packedRun(store.subject), exactScreenOf(store)]);
  const link = fragment(settings, { ...screen, hiddenControls: [] });
  return link.length <= LONGEST_LINK ? home() + link : null;
}

/**
 * A link that opens these settings with what is on screen. It is never the bare address, which opens a tab's last run.
 * @param {Store} store @param {string} settings @param {Partial<Screen>} changes
 */
export const linkTo = (store, settings, changes) =>
  home() + fragment(settings || "v=1", { ...screenOf(store), ...changes });

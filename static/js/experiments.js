/** The Experiments page: a form, and the results of what it last ran. */
/** @import { Recipe } from "./experiments/findings.js" */
import { call } from "./api.js";
import { find, say } from "./draw/dom.js";
import { DesignForm } from "./experiments/design.js";
import { Findings } from "./experiments/findings.js";
import { forTheTab } from "./remembered.js";
import { followTheme, Store } from "./store.js";
import { mountHints } from "./views/hints.js";
import { mountNotice } from "./views/notice.js";

const store = new Store();
followTheme(store);
mountNotice(store);
mountHints();

/** The playground trains it again, to the same bits. @param {Recipe} recipe */
async function openInThePlayground({ config, length }) {
  const { id } = await call("POST", "sessions?visit=true", config);
  forTheTab.set("playground", id);
  forTheTab.set("training", { session: id, length });
  location.assign("./");
}

const design = new DesignForm();
const findings = new Findings(store, openInThePlayground);
const [form, refusal] = [find("#design"), find("#refusal")];

form.onsubmit = async (event) => {
  event.preventDefault();
  say(refusal, "");
  try {
    const sweep = design.sweep();
    const id = await findings.start(() => call("POST", "sweeps", sweep), design.measure);
    history.replaceState({ id, form: design.saved() }, "");
    if (matchMedia("(max-width: 860px)").matches) find("#findings").scrollIntoView();
  } catch (error) {
    say(refusal, /** @type {Error} */ (error).message);
  }
};

const session = forTheTab.get("playground");
const mine = session && (await call("GET", `sessions/${session}`).catch(() => null));
design.offer(mine?.config, history.state?.form);
// After Back from an opened run, or a reload. The server may have let the results go.
if (history.state?.id) {
  await findings.start(() => call("GET", `sweeps/${history.state.id}`), design.measure).catch(() => null);
}
find("main").classList.add("live");

/** The Experiments page: a form, and the results of what it last ran. */
/** @import { Recipe } from "../core/types.js" */
import { call } from "../core/client.js";
import { plotly } from "../draw/chart.js";
import { find, say } from "../draw/dom.js";
import { DesignForm, VERSION } from "../experiments/design.js";
import { Findings } from "../experiments/findings.js";
import { forTheTab } from "../core/browser-storage.js";
import { PLAYGROUND } from "../core/slot.js";
import { followTheme, Store } from "../core/store.js";
import { mountHints } from "../panels/hints.js";
import { mountNotice } from "../panels/notice.js";

const store = new Store();
followTheme(store);
mountNotice(store);
mountHints();

/** The playground trains it again, to the same bits. @param {Recipe} recipe */
async function openInThePlayground({ config, length }) {
  const { id } = await call("POST", "sessions?visit=true", config);
  forTheTab.set(PLAYGROUND, id);
  forTheTab.set("training", { session: id, length });
  location.assign("./");
}

const design = new DesignForm();
const findings = new Findings(store, openInThePlayground);
const [form, refusal] = [find("#design"), find("#refusal")];

/** @param {string} [id] @param {boolean} [cancelled] */
async function run(id, cancelled) {
  const [sweep, address] = [design.sweep(), design.address()];
  findings.onStart = (id) => history.replaceState({ id, config: sweep.config }, "", `#${address}`);
  await findings.start(sweep, design.measure, id);
  if (cancelled) find("#cancel").click();
  if (matchMedia("(max-width: 860px)").matches) find("#findings").scrollIntoView();
}

/** A reload or Back brings the results back. An address from elsewhere only fills in the form. */
async function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!fields.has("v")) return;
  if (fields.get("v") !== VERSION) throw new Error(`This release reads addresses of version ${VERSION}.`);
  const { id, config, cancelled } = history.state ?? {};
  design.restore(fields, config ?? (await configAt(fields.get("from") ?? "")));
  if (id) await run(id, cancelled);
}

/** @param {string} address One of the playground's. */
async function configAt(address) {
  const link = await call("GET", `link?${new URLSearchParams({ address })}`);
  if (link.own_data) throw new Error("That experiment used its own data, which an address cannot hold.");
  return link.config;
}

/** @param {Error} error */
const refuse = (error) => say(refusal, error.message);

form.onsubmit = (event) => {
  event.preventDefault();
  say(refusal, "");
  run().catch(refuse);
};
find("#cancel").addEventListener("click", () =>
  history.replaceState({ ...history.state, cancelled: true }, ""),
);
addEventListener("hashchange", () => location.reload());

const session = forTheTab.get(PLAYGROUND);
design.offer(session && (await call("GET", `sessions/${session}`).catch(() => null)));
await followAddress().catch(refuse);
find("main").classList.add("live");
plotly().catch(store.complain); // while the form is being read

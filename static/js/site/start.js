/** The first module of each page of the static site. It starts Python, and points the client at it. */
import { useTransport } from "../core/client.js";
import { loadChartsAfter } from "../draw/chart.js";
import { find } from "../draw/dom.js";
import { Banner } from "./banner.js";
import { WorkerTransport } from "./transport.js";

// Nothing else competes with Python's start for the line or the processor.
const [CHARTS, OFFLINE] = [500, 4000]; // ms after it is ready

const setup = {
  python: new URL(find("meta[name=nnplayground-python]", HTMLMetaElement).content, location.href).href,
  lessons: new URL("../../lessons.json", import.meta.url).href,
  home: new URL("./", location.href).pathname,
};
export const banner = new Banner(() => transport.session, tryAgain);
/** @type {WorkerTransport} */
export const transport = new WorkerTransport(setup, (news) => {
  if (news.cause) console.error(news.cause);
  banner.hear(news);
});
useTransport(transport);
if (find("#site-banner").dataset.kind !== "unfit") transport.start();

/** A reload would lose what was pressed while it loaded. It is needed if a new version has replaced this one's files. */
async function tryAgain() {
  const answer = await fetch(setup.python, { method: "HEAD", cache: "no-store" }).catch(() => null);
  if (transport.hasRun || answer?.status === 404) location.reload();
  else transport.start();
}

// A tab gets no time for anything once it is closing, so it saves whenever the user turns away.
addEventListener("blur", () => transport.save());
document.addEventListener("visibilitychange", () => transport.save());
addEventListener("pagehide", () => transport.saveInHaste());

/** @param {number} delay */
const afterReady = (delay) =>
  transport.ready.then(() => new Promise((resolve) => setTimeout(resolve, delay)));

loadChartsAfter(afterReady(CHARTS));
afterReady(OFFLINE)
  .then(() => import("./offline.js"))
  .catch(console.info);

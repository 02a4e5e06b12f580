/** The web worker: it starts Python, passes messages to and from nnplayground.site.host, and gives it turns. */
import { Database } from "./database.js";
import { Shelves } from "./shelves.js";

/** @type {any[]} What the page has sent while Python was starting. */
const waiting = [];
/** @type {(message: any) => void} */
let deliver = (message) => waiting.push(message);

onmessage = ({ data }) => (data.type === "start" ? start(data).catch(stop) : deliver(data));

/** @param {unknown} error */
function stop(error) {
  deliver = () => {};
  postMessage({ type: "stopped", cause: String(error) });
}

/** @param {{python: string, lessons: string, home: string}} setup Three addresses. */
async function start({ python, lessons, home }) {
  const report = (/** @type {string} */ problem) => postMessage({ type: "storage", problem });
  const database = new Database(new Shelves(`nnplayground ${home}`, report));
  let asking = Promise.resolve();
  const { settle, startPython } = await import(python);
  const [pyodide, library] = await Promise.all([
    startPython((/** @type {number} */ loaded, /** @type {number} */ total) =>
      postMessage({ type: "progress", loaded, total }),
    ),
    fetch(lessons).then((response) => response.text()),
  ]);

  /** @param {any} proxy A Python dict. */
  function post(proxy) {
    const message = proxy.toJs({ dict_converter: Object.fromEntries, create_pyproxies: false });
    if (message.type !== "database") {
      const bytes = (message.data ?? message.body)?.buffer;
      return postMessage(message, { transfer: bytes ? [bytes] : [] });
    }
    const { id, operation, given, parts } = message;
    // A question outlives a request that is cancelled, so the next must still wait for it.
    asking = asking
      .then(() => /** @type {any} */ (database)[operation](JSON.parse(given), parts))
      .then(
        (result) => deliver({ type: "answer", id, result: JSON.stringify(result) }),
        (error) => deliver({ type: "answer", id, failure: String(error) }),
      );
  }

  const host = pyodide.pyimport("nnplayground.site.host").BrowserHost(python);
  host.attach(post, database.recall.bind(database), library);
  settle(pyodide);
  const [receive, turn] = [host.receive, host.turn];
  // A timer of 0 ms can take 4. A message to oneself comes at once, and yet lets the page's messages in first.
  const soon = new MessageChannel();
  let [timer, due] = [0, false];

  function takeTurn() {
    clearTimeout(timer);
    const seconds = turn();
    if (seconds > 0) timer = setTimeout(guarded(takeTurn), Math.ceil(1000 * seconds));
    else turnSoon();
  }

  function turnSoon() {
    if (!due) soon.port2.postMessage(null);
    due = true;
  }

  soon.port1.onmessage = guarded(() => {
    due = false;
    takeTurn();
  });
  deliver = guarded((message) => {
    const converted = pyodide.toPy(message);
    receive(converted);
    converted.destroy();
    turnSoon();
  });
  waiting.splice(0).forEach(deliver);
  turnSoon();
}

/** Python deals with its own exceptions, so whatever comes out of it is a crash. @param {(given?: any) => void} work */
function guarded(work) {
  return (/** @type {any} */ given) => {
    try {
      work(given);
    } catch (error) {
      stop(error);
    }
  };
}

// Starts Python in a web worker, from the files that lie beside this one.
import facts from "./facts.js";
import * as gifenc from "./gifenc.js";
import { loadPyodide } from "./pyodide.js";

const address = (name) => new URL(name, import.meta.url).href;
const TYPES = { "bindings.bin": "text/javascript", "interpreter.bin": "application/wasm" };
const EMPTY_ZIP = new Uint8Array([0x50, 0x4b, 5, 6, ...Array(18).fill(0)]);

/** @param {(loaded: number, total: number) => void} onProgress Told how many bytes have arrived. */
export async function startPython(onProgress = () => {}) {
  let loaded = 0;
  const download = (name) => unzipped(name, (bytes) => onProgress((loaded += bytes), facts.size));
  const [bindings, interpreter, standard] = await Promise.all(
    ["bindings.bin", "interpreter.bin", "standard.bin"].map(download),
  );
  // From here on, each bundle has the line to itself while Python works on the one before.
  let web;
  const pyodide = await boot(await bindings.blob(), interpreter, async (FS) => {
    unpack(FS, await bytesOf(standard));
    web = download("web.bin");
  });
  const add = (bundle) => unpack(pyodide.FS, bundle);
  pyodide.runPython("import gc; gc.disable()"); // importing makes many objects and no garbage
  pyodide.registerJsModule("gifenc", { ...gifenc });
  add(await web.then(bytesOf));
  const numpy = await download("numpy.bin");
  pyodide.pyimport("importlib").invalidate_caches();
  pyodide.pyimport("nnplayground_later").install(facts.library, fetchNow, add);
  pyodide.pyimport("fastapi");
  add(await bytesOf(numpy));
  const own = await download("own.bin");
  pyodide.pyimport("numpy.random");
  add(await bytesOf(own));
  return pyodide;
}

/** Ends the start. Files here are in memory, and a module's is never read again once it has been imported. */
export function settle({ FS, pyimport, runPython }) {
  runPython("gc.freeze(); gc.enable()");
  for (const path of pyimport("nnplayground_later").imported_files()) {
    const { contents } = FS.lookupPath(path).node;
    FS.unlink(path);
    release(contents);
  }
}

/** Python makes so little garbage for JavaScript that the collector could wait for minutes. */
const release = (bytes) => bytes.buffer.transfer?.(0);

async function boot(bindings, interpreter, fsInit) {
  const script = await import(URL.createObjectURL(bindings));
  // Pyodide fetches these two by name. The standard library comes in a bundle instead, as bytecode.
  const answers = {
    [address("pyodide.asm.wasm")]: interpreter,
    [address("python_stdlib.zip")]: new Response(EMPTY_ZIP),
  };
  const fetchFromHost = globalThis.fetch;
  globalThis.fetch = async (url, options) => answers[url] ?? fetchFromHost(url, options);
  return loadPyodide({
    indexURL: address("."),
    packageBaseUrl: address("."),
    lockFileContents: facts.lock,
    env: { PYTHONPATH: facts.library, NNENGINE_BACKEND: "wasm", PYDANTIC_DISABLE_PLUGINS: "1" },
    createPyodideModule: script.default,
    fsInit,
  }).finally(() => (globalThis.fetch = fetchFromHost));
}

async function unzipped(name, onBytes) {
  const response = await fetch(address(name));
  if (!response.ok) throw new Error(`${name} could not be downloaded (status ${response.status}).`);
  const counter = new TransformStream({
    transform(chunk, next) {
      onBytes(chunk.length);
      next.enqueue(chunk);
    },
  });
  const stream = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "Content-Type": TYPES[name] ?? "application/octet-stream" } });
}

const bytesOf = async (response) => new Uint8Array(await response.arrayBuffer());

/** An import statement cannot await, and a worker may block. Returns undefined if the download fails. */
function fetchNow(name) {
  const request = new XMLHttpRequest();
  request.open("GET", address(`${name}.bin`), false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return undefined;
  }
  return request.status === 200 ? request.response : undefined;
}

function unpack(FS, bundle) {
  let start = bundle.indexOf(10) + 1;
  const folders = new Set();
  for (const [name, size] of JSON.parse(new TextDecoder().decode(bundle.subarray(0, start)))) {
    const path = `${facts.library}/${name}`;
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    FS.writeFile(path, bundle.slice(start, (start += size)), { canOwn: true });
  }
  release(bundle);
}

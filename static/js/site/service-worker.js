/**
 * Keeps the whole site for use offline. The build puts this at the top of the site, after a line that defines SITE.
 *
 * Everything but the pages lies in folders that are named after their contents, and a page names its folders.
 * So files of two versions cannot meet, and a file that is kept is never out of date.
 */
/* global SITE */
/** @type {{version: string, pages: string[], files: string[]}} */
// @ts-expect-error The build defines it.
const { version, pages, files } = SITE;
/** @type {any} */
const worker = self;
const home = worker.registration.scope;
const family = `nnplayground ${home} `;
const PATIENCE = 3000; // ms for which a page may be awaited from the network
const AT_ONCE = 4; // downloads
const HEAD = 20_000; // bytes of a page, in which it names its folders. All the pages as text would take 40 MB.
const TYPE = "Kept-Type"; // the header that holds a kept script's Content-Type

worker.oninstall = (/** @type {any} */ event) => event.waitUntil(keepEverything());
worker.onactivate = (/** @type {any} */ event) => event.waitUntil(takeOver());
worker.onfetch = (/** @type {any} */ event) => {
  const { origin, pathname } = new URL(event.request.url);
  const name = (origin + pathname).slice(home.length);
  // Some hosts drop ".html" from addresses.
  const page = pages.find((page) => [name || "index.html", `${name}.html`].includes(page));
  if (!event.request.url.startsWith(home) || event.request.method !== "GET") return;
  if (page) event.respondWith(newestPage(event.request, page));
  else if (/^(app|python)-\w+\//.test(name)) event.respondWith(keptFile(event.request));
};

/** If any file fails, this version is not installed, and the last one stays whole. */
async function keepEverything() {
  const cache = await caches.open(family + version);
  const wanted = [...files];
  async function keepFiles() {
    for (let name; (name = wanted.shift());)
      await cache.put(name, await wrapped(successful(await keptFile(name))));
  }
  await Promise.all(Array.from({ length: AT_ONCE }, keepFiles));
  for (const name of pages) {
    const page = await successful(await fetch(name, { cache: "no-cache" })).blob();
    const head = await page.slice(0, HEAD).text();
    if (!head.includes(version)) throw new Error(`${name} is of another version.`);
    await cache.put(name, new Response(page, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
  }
}

/** The browser waits with this until no tab uses the last version. A newer one may be installing already. */
async function takeOver() {
  const names = (await caches.keys()).filter((name) => name.startsWith(family)); // oldest first
  for (const name of names.slice(0, names.indexOf(family + version))) await caches.delete(name);
  await worker.clients.claim();
}

/** @param {Request | string} file */
async function keptFile(file) {
  const kept = await caches.match(file);
  const type = kept?.headers.get(TYPE);
  return type ? new Response(kept?.body, { headers: { "Content-Type": type } }) : (kept ?? fetch(file));
}

/**
 * Chrome compiles every script that is kept during installation, which takes seconds from the first training.
 * So a script is kept without its type. Other files go straight to the disk, and take none of the tab's memory.
 * @param {Response} response
 */
async function wrapped(response) {
  const type = response.headers.get("Content-Type");
  if (!type?.includes("script")) return response;
  return new Response((await response.blob()).slice(), { headers: { [TYPE]: type } });
}

/** @param {Request} request @param {string} name */
async function newestPage(request, name) {
  const kept = await caches.match(name, { cacheName: family + version });
  const fresh = fetch(request, { cache: "no-cache" });
  if (!kept) return fresh;
  const usable = fresh.then((response) => (response.status < 500 ? response : kept)).catch(() => kept);
  return Promise.race([usable, new Promise((resolve) => setTimeout(resolve, PATIENCE, kept))]);
}

/** @param {Response} response */
function successful(response) {
  if (!response.ok) throw new Error(`${response.url} gave ${response.status}.`);
  return response;
}

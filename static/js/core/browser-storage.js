/** What the browser keeps for the page. A frame in another site may be denied storage, and then nothing is kept. */

// Two courses on one host stay apart.
const SCOPE = document.documentElement.dataset.host === "site" ? new URL("./", location.href).pathname : "";

/** The name under which something is stored. @param {string} name */
export const scoped = (name) => `nnplayground.1.${SCOPE}${name}`;

/** @param {"sessionStorage" | "localStorage"} kind */
function shelf(kind) {
  return {
    /** @param {string} name @returns {any} */
    get(name) {
      try {
        return JSON.parse(window[kind].getItem(scoped(name)) ?? "null");
      } catch {
        return null;
      }
    },
    /** @param {string} name @param {unknown} value @returns {boolean} False if the storage is full or denied. */
    set(name, value) {
      try {
        window[kind].setItem(scoped(name), JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
    names() {
      try {
        const own = Object.keys(window[kind]).filter((key) => key.startsWith(scoped("")));
        return own.map((key) => key.slice(scoped("").length));
      } catch {
        return [];
      }
    },
  };
}

export const forTheTab = shelf("sessionStorage");
export const forGood = shelf("localStorage");

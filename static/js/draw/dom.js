/** Finding and making elements. Text always goes in as text. */

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector @param {new () => T} [kind] @param {ParentNode} [within] @returns {T}
 */
export function find(selector, kind, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`The page lacks ${selector}.`);
  return /** @type {T} */ (found);
}

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} selector @param {new () => T} [kind] @param {ParentNode} [within] @returns {T[]}
 */
export function findAll(selector, kind, within = document) {
  return /** @type {T[]} */ (
    [...within.querySelectorAll(selector)].filter((e) => e instanceof (kind ?? HTMLElement))
  );
}

/** A copy of a template's element. @param {string} id */
export function stamp(id) {
  const { content } = find(`#${id}`, HTMLTemplateElement);
  return /** @type {HTMLElement} */ (document.importNode(content, true).firstElementChild);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Partial<HTMLElementTagNameMap[K]>} [properties] @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Leaves the element alone if it already says so, which spares a layout. @param {Element} element @param {string} text */
export function say(element, text) {
  if (element.textContent === text) return;
  // Replacing the node would also make the browser match its selectors again.
  const { firstChild: only, lastChild } = element;
  if (text && only instanceof Text && only === lastChild) only.data = text;
  else element.textContent = text;
}

/** MathML that the server typeset. @param {string} source */
export function math(source) {
  return document.importNode(
    new DOMParser().parseFromString(source, "application/xml").documentElement,
    true,
  );
}

/** Wraps `react` so that it runs only when its argument, compared as JSON, is new. @param {() => void} react */
export function whenChanged(react) {
  let last = "";
  /** @param {unknown} value */
  return (value) => {
    const key = JSON.stringify(value);
    if (key === last) return;
    last = key;
    react();
  };
}

/** Selects a value that may be none of the options, such as a typed formula. @param {HTMLSelectElement} select @param {string} value */
export function choose(select, value) {
  if (select.value === value) return;
  select.querySelector("[data-extra]")?.remove();
  if (![...select.options].some((option) => option.value === value)) {
    const extra = new Option(value, value);
    extra.dataset.extra = "";
    extra.hidden = true;
    select.add(extra);
  }
  select.value = value;
}

/**
 * A formula's field: on a refusal it says why, and puts the caret on the mistake.
 * @param {string} id @param {(text: string) => Promise<unknown>} use
 */
export function formulaField(id, use) {
  const form = find(`#${id}`, HTMLFormElement);
  const input = find("input", HTMLInputElement, form);
  const mistake = find(".mistake", HTMLElement, form);
  input.oninput = () => say(mistake, "");
  form.onsubmit = (event) => {
    event.preventDefault();
    input.value = input.value.trim() || input.placeholder;
    use(input.value).catch(({ message }) => {
      const reason = message.replace(/^[^"]+ is ".*?"; /, "");
      say(mistake, reason[0].toUpperCase() + reason.slice(1));
      const column = Number(reason.match(/^at column (\d+)/)?.[1]);
      const length = input.value.slice(column - 1).match(/^\w+/)?.[0].length ?? 1;
      input.focus();
      if (column) input.setSelectionRange(column - 1, column - 1 + length);
    });
  };
  return input;
}

/** An entry of a legend. @param {HTMLElement} element @param {string} ink @param {string} [style] */
export function keyed(element, ink, style = "solid") {
  element.classList.add("keyed", style);
  element.style.setProperty("--key", ink);
  return element;
}

/** On a small screen the Data panel lies far below the picture that it changes. */
export const showOutput = () => find("#output").scrollIntoView({ block: "nearest" });

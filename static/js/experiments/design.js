/** The form that says what to vary. It starts from a whole config, and sends what the user changed beside it. */
/** @import { Config } from "../core/types.js" */
import { choose, find, findAll } from "../draw/dom.js";

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */
/** @typedef {{config: Config, vary: Record<string, unknown[]>, seeds: number, epochs: number, measures: string[]}} Sweep */

export const VERSION = "1"; // of the address

/** @param {Config} config @returns {Record<string, string>} */
function sharedValues({ data, layers, training }) {
  const activations = new Set(layers.map((layer) => layer.activation));
  return {
    data: data.name ?? "My own data",
    shape: layers.map((layer) => layer.units).join("-"),
    activation: activations.size > 1 ? "Mixed" : ([...activations][0] ?? "tanh"),
    optimizer: training.optimizer,
    learning_rate: String(training.learning_rate),
    batch_size: String(training.batch_size ?? ""),
    validation_fraction: String(data.validation_fraction ?? 0),
  };
}

/** @param {Control} control @param {string} value */
function put(control, value) {
  if (control instanceof HTMLSelectElement) choose(control, value);
  else control.value = value;
}

/** Offers a config that is not one of the examples. @param {string} selector @param {Config} config @param {string} link */
function revealed(selector, config, link) {
  const option = find(selector, HTMLOptionElement);
  const vary = config.layers.length ? { width: [2, 4, 8] } : { depth: [0, 1, 2] };
  option.dataset.sweep = JSON.stringify({ config, vary, seeds: 10, epochs: 300, measures: [] });
  option.dataset.link = link;
  option.hidden = option.disabled = false;
  return option;
}

export class DesignForm {
  #example = find("#example", HTMLSelectElement);
  #settings = findAll(".setting", HTMLSelectElement);
  #values = findAll(".values", HTMLInputElement);
  #shared = /** @type {Control[]} */ (findAll("#shared :is(input, select)"));
  #fields = /** @type {Control[]} */ (findAll("#design fieldset :is(input, select)"));
  #shape = find("#shape", HTMLInputElement);
  #activation = find("#activation", HTMLSelectElement);
  #seeds = find("#seeds", HTMLInputElement);
  #epochs = find("#epochs", HTMLInputElement);

  /** On the static site the form can be used for seconds before the playground's run is known. */
  #used = false;

  constructor() {
    // The form arrives disabled, since filling it in would wipe what had been typed.
    for (const part of findAll("#design > [disabled], #example")) part.removeAttribute("disabled");
    this.#fill();
    for (const type of ["input", "submit"]) find("#design").addEventListener(type, () => (this.#used = true));
    this.#example.onchange = () => this.#fill();
    this.#shape.oninput = () => this.#enable();
    for (const [n, setting] of this.#settings.entries()) {
      setting.onchange = () => {
        const { values, activation } = setting.selectedOptions[0].dataset;
        this.#values[n].value = values ?? "";
        if (activation) this.#activation.value = activation;
        this.#enable();
      };
    }
  }

  /** @returns {Sweep} */
  get #start() {
    return JSON.parse(this.#example.selectedOptions[0].dataset.sweep ?? "");
  }

  /** @returns {string | undefined} */
  get measure() {
    return this.#start.measures[0];
  }

  /** @param {{config: Config, link: string} | null} mine The playground's run. */
  offer(mine) {
    const option = mine && revealed("#my-set-up", mine.config, mine.link);
    if (!option || this.#used) return;
    this.#example.value = option.value;
    this.#fill();
  }

  /** The form as the fragment of an address. `from` is the playground's fragment for the config. */
  address() {
    const from = this.#example.selectedOptions[0].dataset.link ?? "";
    const fields = this.#fields.filter(({ disabled }) => !disabled).map(({ id, value }) => [id, value]);
    return new URLSearchParams([["v", VERSION], ...fields, ["from", from]]);
  }

  /** @param {URLSearchParams} fields As `address` gave them. @param {Config} config What `from` stands for. */
  restore(fields, config) {
    const from = fields.get("from") ?? "";
    const known = config.data.name && [...this.#example.options].find(({ dataset }) => dataset.link === from);
    this.#example.value = (known || revealed("#linked-set-up", config, from)).value;
    this.#fill();
    for (const control of this.#fields) put(control, fields.get(control.id) ?? control.value);
    this.#enable();
  }

  sweep() {
    const { config } = this.#start;
    const before = sharedValues(config);
    /** @type {Record<string, unknown>} */
    const fixed = {};
    for (const { id, value, type, disabled } of this.#shared) {
      // With no layer to take after, new ones need the activation spelled out.
      const needed = id === "activation" && !this.#shape.value.trim() && value !== "Mixed";
      if (disabled || (value === before[id] && !needed)) continue;
      if (id === "shape" && !value.trim()) fixed.depth = 0;
      else fixed[id] = type === "number" ? (value === "" ? null : Number(value)) : value.trim();
    }
    const varied = this.#settings
      .map(({ value }, n) => [value, this.#values[n].value])
      .filter(([name]) => name);
    if (varied.length === 2 && varied[0][0] === varied[1][0]) throw new Error("Vary two different settings.");
    return {
      config,
      fixed,
      vary: Object.fromEntries(varied),
      seeds: this.#seeds.valueAsNumber,
      epochs: this.#epochs.valueAsNumber,
      measures: findAll("#measure option", HTMLOptionElement)
        .map((option) => option.value)
        .filter((name) => name !== find("#skipped", HTMLSelectElement).value),
    };
  }

  #fill() {
    const { config, vary, seeds, epochs } = this.#start;
    const values = sharedValues(config);
    for (const control of this.#shared) put(control, values[control.id]);
    for (const [n, setting] of this.#settings.entries()) {
      const [name, list] = Object.entries(vary)[n] ?? ["", []];
      setting.value = name;
      this.#values[n].value = list.join(", ");
    }
    this.#seeds.valueAsNumber = seeds;
    this.#epochs.valueAsNumber = epochs;
    this.#enable();
  }

  #enable() {
    for (const [n, setting] of this.#settings.entries()) this.#values[n].disabled = !setting.value;
    const varied = this.#settings.map(({ value }) => value);
    for (const control of this.#shared) control.disabled = varied.includes(control.id);
    const layered = this.#shape.value.trim() || varied.includes("depth") || varied.includes("shape");
    this.#activation.disabled ||= !layered;
    this.#shape.placeholder = varied.includes("depth") ? "4 each" : "none";
  }
}

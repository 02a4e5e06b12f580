/** The application describes settings as "schedule warmup_cosine" or "optimizer sgd → adam". The page uses its menus' words. */
import { findAll } from "./dom.js";

/** @type {Record<string, string>} */
const NAMES = {
  optimizer: "optimiser",
  norm: "normalisation",
  skip: "skips",
  "clip norm": "clip at",
  l1: "L1 penalty",
  l2: "L2 penalty",
  samples: "points",
  "test fraction": "test share",
  "validation fraction": "validation share",
  "start scheme": "starting weights",
  "start scale": "starting scale",
  "start bias": "starting bias",
  "start seed": "starting seed",
};
/** @type {Record<string, string>} The setting whose menu has the words for each one's values. */
const MENUS = {
  activation: "activation",
  optimizer: "training.optimizer",
  schedule: "training.schedule",
  loss: "output.loss",
  "start scheme": "init.scheme",
};
const SETTING = new RegExp(
  `(^|[,;] )(${Object.keys({ ...NAMES, ...MENUS }).join("|")}) ([\\w./+-]+(?: → [\\w./+-]+)?)(?=$|[,;] )`,
  "g",
);

/** @param {string} text */
export function inMenuWords(text) {
  return text.replace(SETTING, (_, before, name, /** @type {string} */ values) => {
    const menu = `:is([data-values-of="${MENUS[name]}"], [data-setting="${MENUS[name]}"]) option`;
    const options = findAll(menu, HTMLOptionElement);
    const worded = values.replace(
      /\w+/g,
      (word) => options.find(({ value }) => value === word)?.text ?? word,
    );
    return `${before}${NAMES[name] ?? name} ${worded}`;
  });
}

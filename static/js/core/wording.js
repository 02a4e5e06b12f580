/** The application names a setting as a program does, `layers[0].units`. The page says it in the learner's words. */

const SETTINGS = new Map(
  Object.entries({
    "training.learning_rate": "the learning rate",
    "training.optimizer": "the optimiser",
    "training.clip_norm": "the length to clip at",
    "training.warmup_epochs": "the number of epochs to rise",
    "training.decay_epochs": "the number of epochs to fall",
    "training.decay_factor": "the share left",
    "training.l1": "the L1 penalty",
    "training.l2": "the L2 penalty",
    "data.name": "the data set",
    "data.samples": "the number of points",
    "data.test_fraction": "the test share",
    "data.validation_fraction": "the validation share",
    "data.classes": "the number of classes",
    "data.seed": "the data's seed",
    "data.inputs": "the inputs",
    "data.targets": "the targets",
    "output.activation": "the output's function",
    "init.scheme": "the kind of starting weights",
    "init.scale": "the scale of the starting weights",
    "init.bias": "the starting bias",
    "init.seed": "the starting seed",
    "stop.epoch": "the epoch to stop at",
    "stop.loss": "the loss to stop at",
    "rbf.grid": "the number of bumps a side",
  }),
);

/** @param {string} name */
const spaced = (name) => name.replaceAll("_", " ");
/** @param {string} index Programs count from 0, and the page from 1. */
const counted = (index) => Number(index) + 1;

/** @type {[RegExp, (...found: string[]) => string][]} A setting that no rule knows is called by its own last word. */
const RULES = [
  [
    /\b(?:config\.)?layers\[(\d+)\]\.(\w+)/g,
    (_, n, f) => `layer ${counted(n)}'s ${(f.endsWith("s") ? "number of " : "") + spaced(f)}`,
  ],
  [/\b(?:config\.)?features\[(\d+)\]/g, (_, n) => `feature ${counted(n)}`],
  [/\bdata\.(input|target)s\[(\d+)\](?:\[\d+\])?/g, (_, kind, n) => `${kind} ${counted(n)}`],
  [
    /(?<![\w./-])(?:config\.)?((?:training|data|output|init|stop|rbf)\.([a-z][a-z_\d]*))/g,
    (_, path, field) => SETTINGS.get(path) ?? `the ${spaced(field)}`,
  ],
  [/\bedit\.(?:\w+\.)?value\b/g, () => "the value"],
  [/^layers make\b/g, () => "the layers make"],
  [/^layers has ([\d,]+) items/g, (_, n) => `there are ${n} hidden layers`],
  [/^features gives\b/g, () => "the features give"],
  [/\bthe inputs (has|is)\b/g, (_, verb) => `the list of inputs ${verb}`],
  [/\bthe targets (has|is)\b/g, (_, verb) => `the list of targets ${verb}`],
  [/ is null\b/g, () => " is empty"],
];
const QUOTED = /("(?:[^"\\]|\\.)*"|“[^”]*”)/;
const FILE_NAME = /\S+\.(?:csv|tsv|txt|dat|xlsx?|ods|json|onnx|npz)\b/;

/** What the user wrote, such as a column's or a file's name, stays as it is. @param {string} message */
export function inPlainWords(message) {
  const pieces = message.split(new RegExp(`${QUOTED.source}|(${FILE_NAME.source})`)).map((piece, n) => {
    if (n % 3) return piece ?? "";
    const plain = RULES.reduce((text, [pattern, words]) => text.replace(pattern, words), piece);
    return plain.replace(n ? /\. [a-z]/g : /(^|\. )[a-z]/g, (start) =>
      plain === piece ? start : start.toUpperCase(),
    );
  });
  return pieces.join("");
}

/** What the learner has done in a lesson, kept in the browser. Every read and write goes to storage, which tabs share. */
import { forGood } from "../core/browser-storage.js";
import { token } from "../core/client.js";

/**
 * @typedef {object} Part
 * @property {number} [position] Where it last stood, by which it is found again if its title changes.
 * @property {number} [guess] The prediction that is chosen now.
 * @property {number | null} [predicted] The one that was chosen before the outcome was first seen.
 * @property {string} [answer] In the learner's own words.
 * @property {boolean} [helped] Do it for me was used.
 * @property {string} [session] Where the learner works on it.
 * @property {string} [stamp] Of the set-up that the session was given.
 * @property {Record<string, string>} [figures] A part with figures is done.
 * @property {string} [moment] Of the run that did it.
 * @property {string} [later] The moment that the learner left to look at that run.
 * @property {string[]} [did] The deeds that it was done with.
 * @property {import("../core/types.js").Example | null} [example] The point that was chosen then.
 * @property {import("../core/types.js").Reveal | null} [reveal]
 * @property {boolean} [again] It is being done again. What it earned before stands until then.
 */
/** @typedef {{version: number, id: string, writes: number, at: number, name: string, parts: Record<string, Part>}} Kept */

const VERSION = 2;
const LONGEST_RUN = 200_000; // characters; a larger run would crowd out progress, and stays in its session
// Two courses on one host lie in different folders.
const FOLDER = new URL("./", location.href).pathname;

/** Version 1 had no number, no folder in its name, and parts by position. @param {string} lesson @returns {Kept} */
function fromVersion1(lesson) {
  const { at = 0, steps = {} } = forGood.get(`progress.${lesson}`) ?? {};
  const parts = Object.entries(steps).map(([n, part]) => [
    `#${n}`,
    { ...part, position: Number(n), predicted: part.figures && (part.guess ?? null) },
  ]);
  return { version: VERSION, id: token(), writes: 0, at, name: "", parts: Object.fromEntries(parts) };
}

/** In a full storage, copies of runs make way for answers, the largest first. Those runs stay in their sessions. @param {string} name @param {Kept} kept */
function write(name, kept) {
  if (forGood.set(name, kept)) return;
  const copies = forGood
    .names()
    .map((key) => ({ key, run: forGood.get(key) }))
    .filter(({ key, run }) => key.startsWith("lesson.") && typeof run === "string");
  for (const { key } of copies.sort((a, b) => b.run.length - a.run.length)) {
    forGood.set(key, null);
    if (forGood.set(name, kept)) return;
  }
}

export class Progress {
  #name;
  #keys;
  /** What this tab last wrote, for a browser that refuses to keep it. */
  #own;
  /** @type {Map<number, string>} */
  #runs = new Map();

  /** @param {string} lesson @param {string[]} keys A lasting name for each part. */
  constructor(lesson, keys) {
    this.#name = `lesson.${FOLDER}${lesson}`;
    this.#keys = keys;
    this.#own = fromVersion1(lesson);
  }

  /** @returns {Kept} */
  get kept() {
    const stored = forGood.get(this.#name);
    return stored?.version === VERSION && stored.writes >= this.#own.writes ? stored : this.#own;
  }

  /** @param {number} step @returns {Part} */
  part(step) {
    const { parts } = this.kept;
    return parts[this.#keyOf(step, parts)] ?? {};
  }

  /** @param {number} step */
  isDone(step) {
    return Boolean(this.part(step).figures);
  }

  /** @param {Partial<Kept>} changes */
  set(changes) {
    const { kept } = this;
    this.#own = { ...kept, ...changes, writes: kept.writes + 1 };
    // What a newer release wrote is left as it is.
    if (!(forGood.get(this.#name)?.version > VERSION)) write(this.#name, this.#own);
  }

  /** @param {number} step @param {Part} changes */
  note(step, changes) {
    const { parts } = this.kept;
    const { [this.#keyOf(step, parts)]: part, ...others } = parts;
    this.set({ parts: { ...others, [this.#keys[step]]: { ...part, ...changes, position: step } } });
  }

  /** The run that did a part, as a link holds it. @param {number} step @returns {string | null} */
  run(step) {
    const { moment } = this.part(step);
    return (moment && (forGood.get(`${this.#name}.${moment}`) ?? this.#runs.get(step))) ?? null;
  }

  /** Call it before noting the new moment. @param {number} step @param {string} moment @param {string} run */
  keepRun(step, moment, run) {
    const before = this.part(step).moment;
    if (before) forGood.set(`${this.#name}.${before}`, null);
    if (run.length <= LONGEST_RUN) forGood.set(`${this.#name}.${moment}`, run);
    this.#runs.set(step, run);
  }

  /** @param {number} step @param {Record<string, Part>} parts */
  #keyOf(step, parts) {
    const key = this.#keys[step];
    if (Object.hasOwn(parts, key)) return key;
    const renamed = (/** @type {string} */ old) => !this.#keys.includes(old) && parts[old].position === step;
    return Object.keys(parts).find(renamed) ?? key;
  }
}

/** The shapes of what the server sends about a user's own data. /docs has the full schemas. */
/** @import { Scene } from "./types.js" */

/** @typedef {{name: string, low: number, high: number, at: number}} Input */
/** @typedef {Scene & {inputs: Input[], axes: number[] | null, paintable: boolean}} OwnScene */

export {};

/** Bringing your own data, and taking the model away. */
import { store } from "./main.js";
import { mountExports } from "./views/exports.js";
import { mountPaint } from "./views/paint.js";
import { mountSlice } from "./views/slice.js";
import { mountTable } from "./views/table.js";

for (const mount of [mountPaint, mountTable, mountSlice, mountExports]) mount(store);

/** Bringing your own data, and taking the model away. */
import { store } from "./main.js";
import { mountPaint } from "./views/paint.js";

for (const mount of [mountPaint]) mount(store);

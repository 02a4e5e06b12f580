/** The playground: one store, one connection, and a list of views. */
import { followAddress } from "./address.js";
import { Connection } from "./connection.js";
import { mountMathematics } from "./mathematics.js";
import { followTheme, Store } from "./store.js";
import { mountActivation } from "./views/activation.js";
import { mountBoundary } from "./views/boundary.js";
import { mountColumns } from "./views/columns.js";
import { mountComparison } from "./views/comparison.js";
import { mountData } from "./views/data.js";
import { mountDiagram } from "./views/diagram.js";
import { mountDialogs } from "./views/dialogs.js";
import { mountExports } from "./views/exports.js";
import { mountFeatures } from "./views/features.js";
import { mountHints } from "./views/hints.js";
import { mountLayerEditor } from "./views/layer-editor.js";
import { mountLoss } from "./views/loss.js";
import { mountMore } from "./views/more.js";
import { mountNotice } from "./views/notice.js";
import { mountPaint } from "./views/paint.js";
import { mountRuns } from "./views/runs.js";
import { mountSettings } from "./views/settings.js";
import { mountShare } from "./views/share.js";
import { mountSlice } from "./views/slice.js";
import { mountStatus } from "./views/status.js";
import { mountTable } from "./views/table.js";
import { mountTabs } from "./views/tabs.js";
import { mountTimeline } from "./views/timeline.js";
import { mountToolbar } from "./views/toolbar.js";
import { mountUnitEditor } from "./views/unit-editor.js";
import { mountWithheld } from "./views/withheld.js";

export const store = new Store();
followTheme(store);
followAddress(store);

// In an animation frame, views react in this order: the columns exist before the diagram measures them.
for (const mount of [
  mountStatus,
  mountNotice,
  mountHints,
  mountToolbar,
  mountSettings,
  mountMore,
  mountData,
  mountFeatures,
  mountColumns,
  mountWithheld,
  mountDiagram,
  mountLayerEditor,
  mountUnitEditor,
  mountBoundary,
  mountTabs,
  mountActivation,
  mountLoss,
  mountTimeline,
  mountDialogs,
  mountRuns,
  mountShare,
  mountPaint,
  mountTable,
  mountSlice,
  mountExports,
  mountMathematics,
]) {
  mount(store);
}
mountComparison(store, (...given) => new Connection(...given));

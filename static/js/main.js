/** The playground: one store, one connection, and a list of views. */
import { followAddress } from "./core/address.js";
import { Connection } from "./core/connection.js";
import { followGestures } from "./core/gestures.js";
import { isolated } from "./core/isolated.js";
import { mountMathematics } from "./pages/tab-loader.js";
import { followTheme, Store } from "./core/store.js";
import { mountActivation } from "./tabs/activation.js";
import { mountBoundary } from "./panels/boundary.js";
import { mountBranches } from "./panels/branches.js";
import { mountColumns } from "./panels/columns.js";
import { mountComparison } from "./panels/comparison.js";
import { mountData } from "./panels/data.js";
import { mountDiagram } from "./panels/diagram.js";
import { mountDialogs } from "./panels/dialogs.js";
import { mountEnlarge } from "./panels/enlarge.js";
import { mountExports } from "./panels/exports.js";
import { mountFeatures } from "./panels/features.js";
import { mountHints } from "./panels/hints.js";
import { mountInUse } from "./panels/in-use.js";
import { mountLayerEditor } from "./panels/layer-editor.js";
import { mountLectern } from "./panels/lectern.js";
import { mountLoss } from "./panels/loss.js";
import { mountMistakes } from "./panels/mistakes.js";
import { mountMore } from "./panels/more.js";
import { mountNotice } from "./panels/notice.js";
import { mountPad } from "./panels/pad.js";
import { mountPageTurners } from "./panels/page-turner.js";
import { mountPaint } from "./panels/paint.js";
import { mountRuns } from "./panels/runs.js";
import { mountScenes } from "./panels/scenes.js";
import { mountSettings } from "./panels/settings.js";
import { mountShare } from "./panels/share.js";
import { mountSlice } from "./panels/slice.js";
import { mountSnapshots } from "./panels/snapshots.js";
import { mountStatus } from "./panels/status.js";
import { mountTable } from "./panels/table.js";
import { mountTabs } from "./panels/tabs.js";
import { mountTimeline } from "./panels/timeline.js";
import { mountToolbar } from "./panels/toolbar.js";
import { mountUnitEditor } from "./panels/unit-editor.js";
import { mountHiddenControls } from "./panels/hidden-controls.js";

export const store = new Store();
followTheme(store);
followGestures(store);
followAddress(store);

// A comparison hides the board before any view lays it out.
mountComparison(store, (...given) => new Connection(...given));
// In an animation frame, views react in this order: the columns exist before the diagram measures them,
// and canvases are drawn before the epoch is written, since text on a canvas brings the layout up to date.
for (const mount of [
  mountStatus,
  mountNotice,
  mountHints,
  mountEnlarge,
  mountLectern,
  mountSettings,
  mountMore,
  mountData,
  mountFeatures,
  mountColumns,
  mountHiddenControls,
  mountPad,
  mountDiagram,
  mountLayerEditor,
  mountUnitEditor,
  mountBoundary,
  mountToolbar,
  mountMistakes,
  mountTabs,
  mountActivation,
  mountLoss,
  mountBranches,
  mountTimeline,
  mountDialogs,
  mountRuns,
  mountShare,
  mountSnapshots,
  mountPaint,
  mountTable,
  mountSlice,
  mountExports,
  mountMathematics,
  mountScenes,
  mountInUse,
  mountPageTurners,
]) {
  isolated(() => mount(store));
}

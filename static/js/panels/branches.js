/** The way back to what the timeline's slider cannot reach: branches, trials, and either side of a change. */
/** @import { Store } from "../core/store.js" */
/** @import { Branch, Mark } from "../core/types.js" */
import { call } from "../core/client.js";
import { tell } from "../core/commands.js";
import { find, findAll, make, say, stamp, whenChanged } from "../draw/dom.js";
import { capitalised, counted, whole } from "../draw/format.js";
import { inMenuWords } from "../draw/setting-words.js";
import { fill } from "../draw/lists.js";

/** @param {Branch} branch */
function described({ words, epoch, from_epoch: from, edit }) {
  const parting =
    from === null ? "from another start" : `leaves this run at epoch ${whole(Math.floor(from))}`;
  return {
    title: `Epoch ${whole(Math.floor(epoch))}: ${words}`,
    about: capitalised([parting, ...(edit ? [`last change: ${inMenuWords(edit)}`] : [])].join(" · ")),
  };
}

/** @param {Store} store */
export function mountBranches(store) {
  const [opener, dialog] = [find("#branches-button"), find("#branches", HTMLDialogElement)];
  const branches = () => store.state?.timeline.branches ?? [];

  /** @param {string} moment */
  const goingTo = (moment) => () => {
    dialog.close();
    tell(store, { type: "go", moment });
  };

  /** @param {Mark} mark */
  function changeItem({ epoch, edit, before, after }) {
    const row = stamp("change-item");
    say(find("b", HTMLElement, row), (row.title = inMenuWords(edit)));
    say(find(".aside", HTMLElement, row), `Epoch ${whole(Math.floor(epoch))}`);
    const [earlier, later] = findAll("button", HTMLElement, row);
    [earlier.onclick, later.onclick] = [before, after].map(goingTo);
    return row;
  }

  /** @param {Branch} branch */
  function item(branch) {
    const [row, { title, about }] = [stamp("branch-item"), described(branch)];
    say(find("b", HTMLElement, row), title);
    say(find(".aside", HTMLElement, row), about);
    find("button", HTMLElement, row).onclick = goingTo(branch.moment);
    return row;
  }

  /** @param {Branch[]} all */
  function list(all) {
    fill("#branch-list", all.filter(({ trial }) => !trial).map(item));
    fill("#trial-list", all.filter(({ trial }) => trial).map(item));
  }
  dialog.addEventListener("opening", () => {
    fill("#change-list", (store.state?.timeline.edits ?? []).toReversed().map(changeItem));
    call("GET", `sessions/${store.session}/branches`).then(list, store.complain);
  });

  const show = whenChanged(() => {
    say(opener, ["History", "1 branch"][branches().length] ?? "Branches");
    const forks = branches()
      .filter((branch) => branch.from_epoch !== null)
      .map((branch) => {
        const length = counted(Math.floor(branch.epoch), "epoch");
        const mark = make("span", { className: "fork", title: `A branch of ${length} was left here.` });
        mark.style.left = `calc(100% * ${branch.from_epoch} / var(--last, 1))`;
        return mark;
      });
    find("#forks").replaceChildren(...forks);
  });
  store.watch(["state"], () => {
    const span = store.state?.timeline;
    opener.hidden = !(span?.branches.length || span?.edits.length || span?.has_trials);
    show(branches());
  });
}

/** The list of scenes: adding, titling, ordering and opening them, and their lesson file. */
/** @import { Store } from "../core/store.js" */
/** @import { Scene } from "../scenes/file.js" */
/** @import { Kept } from "../scenes/list.js" */
import { forTheTab } from "../core/browser-storage.js";
import { saveFile, token } from "../core/client.js";
import { showScreen } from "../core/screen.js";
import { find, findAll, say, stamp } from "../draw/dom.js";
import { fileName, lessonFile, titleOf } from "../scenes/file.js";
import { SceneList } from "../scenes/list.js";
import { addLecture, bringBack, remove } from "../scenes/opening.js";
import { prepareScenes, sceneAt, sceneNow } from "../scenes/scene.js";

/** @param {Store} store */
export function mountScenes(store) {
  if (!document.querySelector("#scenes")) return; // a lesson or an embedded page
  const dialog = find("#scenes", HTMLDialogElement);
  const [title, chooser] = ["#lecture-title", "#scenes-file"].map((id) => find(id, HTMLInputElement));
  const rows = find("#scene-list");
  const list = new SceneList(show);
  /** @type {{scene: string, session: string} | null} The scene that was last asked for, and the session on show. */
  let open = forTheTab.get("scene");
  /** @param {(kept: Kept) => void} edit */
  const change = (edit) => list.change(edit).catch(store.complain);
  const onStage = () => open?.session === store.session;

  /** @param {Scene} scene */
  async function go(scene) {
    // The first scene gets a history entry of its own, so that Back returns to the teacher's run.
    const [replace, mine] = [onStage(), (open = { scene: scene.id, session: store.session })];
    showDeck();
    const { id, screen } = await sceneAt(scene.link);
    if (open !== mine) return;
    if (id === store.session) showScreen(store, screen);
    else store.open(id, { ...screen, replace: replace && store.state?.purpose !== null });
    forTheTab.set("scene", (open = { scene: scene.id, session: id }));
  }

  async function add() {
    const scene = { id: token(), title: "", link: await sceneNow(store) };
    await list.change(({ scenes }) => scenes.push(scene));
    if (dialog.open) find("li:last-child input", HTMLElement, rows).focus();
    else store.set({ notice: `Added as scene ${list.kept.scenes.length}.` });
  }

  function present() {
    dialog.close();
    store.set({ presenting: true });
    store.deck?.go(0);
  }

  /** @param {string} id */
  function rowFor(id) {
    const row = stamp("scene-row");
    const field = find("input", HTMLInputElement, row);
    /** Another tab may have removed it. @param {(kept: Kept, at: number) => void} edit */
    const changeIt = (edit) =>
      change((kept) => {
        const at = kept.scenes.findIndex((scene) => scene.id === id);
        if (at >= 0) edit(kept, at);
      });
    row.dataset.id = id;
    field.oninput = () => changeIt(({ scenes }, at) => (scenes[at].title = field.value));
    for (const button of findAll("[data-move]", HTMLElement, row)) {
      button.onclick = async () => {
        const move = Number(button.dataset.move);
        await changeIt(({ scenes }, at) => scenes.splice(Math.max(at + move, 0), 0, ...scenes.splice(at, 1)));
        button.focus();
      };
    }
    // A double click must not remove the row that moves up into this one's place.
    find(".remove", HTMLElement, row).onclick = ({ detail }) =>
      detail > 1 || changeIt((kept, at) => remove(kept, at, 1));
    find(".show", HTMLElement, row).onclick = () => {
      dialog.close();
      store.deck?.go([...rows.children].indexOf(row));
    };
    return row;
  }

  function show() {
    const { scenes, removed } = list.kept;
    const old = findAll("li", HTMLElement, rows);
    const wanted = scenes.map(({ id }) => old.find((row) => row.dataset.id === id) ?? rowFor(id));
    if (wanted.length !== old.length || wanted.some((row, n) => row !== old[n]))
      rows.replaceChildren(...wanted);
    for (const [n, row] of wanted.entries()) {
      const field = find("input", HTMLInputElement, row);
      [field.placeholder, field.ariaLabel] = [`Scene ${n + 1}`, `Title of scene ${n + 1}`];
      fillIn(field, scenes[n].title);
      say(find(".number", HTMLElement, row), String(n + 1));
    }
    fillIn(title, list.kept.title);
    for (const button of findAll("#play-scenes, #save-scenes, #clear-scenes", HTMLButtonElement))
      button.disabled = !scenes.length;
    find("#restore-scenes").hidden = !removed.length;
    showDeck();
  }

  function showDeck() {
    const { scenes } = list.kept;
    const at = scenes.findIndex(({ id }) => id === open?.scene);
    const deck = {
      titles: scenes.map(titleOf),
      at,
      onStage: at >= 0 && onStage(),
      go: (/** @type {number} */ n) => go(scenes[n]).catch(store.complain),
    };
    store.set({ deck: scenes.length ? deck : null });
  }

  for (const button of findAll("[data-adds-scene]")) button.onclick = () => add().catch(store.complain);
  title.oninput = () => change((kept) => (kept.title = title.value));
  find("#clear-scenes").onclick = () => change((kept) => remove(kept, 0, kept.scenes.length));
  find("#restore-scenes").onclick = () => change(bringBack);
  find("#play-scenes").onclick = present;
  find("#save-scenes").onclick = () =>
    saveFile(new Blob([lessonFile(list.kept)], { type: "text/markdown" }), fileName(list.kept));
  chooser.onchange = () => {
    if (chooser.files?.[0]) addLecture(list, chooser.files[0], false).catch(store.complain);
    chooser.value = "";
  };
  store.openLecture = (file) => addLecture(list, file, true).then(present);
  // The list of lessons has sent the teacher here to give the lecture.
  let awaited = forTheTab.get("lecture");
  store.watch(["session", "deck"], () => {
    if (!awaited || !store.session || !store.deck) return;
    forTheTab.set("lecture", (awaited = null));
    present();
  });

  store.watch(["session"], showDeck);
  store.watch(["deck", "presenting"], () => {
    const { deck, presenting } = store;
    const neighbours = deck && (presenting || deck.onStage) ? [deck.at + 1, deck.at - 1] : [];
    prepareScenes(
      store,
      neighbours.map((n) => list.kept.scenes[n]?.link),
    );
  });
  list.load();
}

/** What is being typed is newer than what is stored. @param {HTMLInputElement} field @param {string} text */
function fillIn(field, text) {
  if (!(field === document.activeElement && document.hasFocus())) field.value = text;
}

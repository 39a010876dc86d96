// Opens dropped or picked files as the page's project.
import { closeDialogs } from "../../ui/dialog.js";
import { createButton, h } from "../../ui/dom.js";
import { LOCAL_PROJECT_PREFIX, setLocalProject } from "../../state/address.js";
import { createDraftId } from "../../state/drafts.js";
import { store } from "../../state/store.js";

/**
 * @typedef {object} Selection
 * @property {string} id The value of the `project` key.
 * @property {(File | FileSystemEntry)[]} items
 * @property {string} airflow The release to import with, or "" to detect it.
 * @property {import("../../client/protocol.d.ts").Pair[]} previousPairs The page's state before the files were opened.
 */

/** @type {Selection | undefined} The files that were opened last. */
export let selection;

/**
 * @param {(File | FileSystemEntry)[]} items
 * @param {string} [airflow]
 */
export function openFiles(items, airflow = "") {
  const previousPairs = selection && store.get("project") === selection.id ? selection.previousPairs : store.pairs;
  selection = { id: LOCAL_PROJECT_PREFIX + createDraftId(), items, airflow, previousPairs };
  closeDialogs();
  store.load([{ key: "project", value: selection.id }]);
  setLocalProject(selection.id);
}

/**
 * @param {string} label
 * @param {string} [kind] as for `createButton`
 */
export function createDirectoryPicker(label, kind) {
  const input = h("input", { type: "file", webkitdirectory: true, hidden: true });
  input.addEventListener("change", () => {
    if (input.files?.length) openFiles([...input.files]);
    input.value = ""; // So that the same directory can be chosen again, once it is changed.
  });
  return [createButton(label, () => input.click(), kind), input];
}

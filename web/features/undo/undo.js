// Undo and redo, as header buttons and as keys. In a text input the keys are the browser's own while the latest
// edit is a typed one.
import { createIconButton } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { store } from "../../state/store.js";

/**
 * @param {EventTarget | null} target
 * @returns {target is HTMLInputElement | HTMLTextAreaElement}
 */
function isTextInput(target) {
  return target instanceof Element && target.matches("textarea, input:not([type=radio], [type=checkbox])");
}

/** @param {HTMLElement} element */
export function mount(element) {
  const undo = createIconButton("undo", t("page.undo"), () => store.undo());
  const redo = createIconButton("redo", t("page.redo"), () => store.redo());
  const updateButtons = () => {
    undo.setAttribute("aria-disabled", String(!store.canUndo));
    redo.setAttribute("aria-disabled", String(!store.canRedo));
  };
  element.append(undo, redo);
  store.subscribe(updateButtons);
  updateButtons();
  // An edit that was not typed, such as a fix, is not in the browser's undo stack.
  let [isLatestEditTyped, scenario] = [true, store.scenario];
  store.subscribe(() => {
    if (scenario !== store.scenario) [isLatestEditTyped, scenario] = [false, store.scenario];
  });
  // On the window, this runs after the listener that updates the store.
  addEventListener("input", ({ target }) => void (isLatestEditTyped = isTextInput(target)));
  addEventListener("keydown", (event) => {
    const key = event.key?.toLowerCase();
    const { target } = event;
    const isNative = isTextInput(target) && (isLatestEditTyped || !target.closest("#form"));
    if (isNative || !(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    if (key === "y" || event.shiftKey) store.redo();
    else store.undo();
  });
}

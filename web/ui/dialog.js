// Modal dialogs. The browser traps the focus, closes on Escape and restores the focus.
import { h, createIconButton, createId } from "./dom.js";
import { t } from "./labels.js";

/**
 * Shows a dialog, which is removed from the document when it closes.
 * @param {string} title
 * @param {string} kind a class for its own styles
 * @param {...import("./dom.js").Child} content
 */
export function openDialog(title, kind, ...content) {
  const heading = h("h2", { id: createId() }, title);
  const titleBar = h(
    "div",
    { class: "dialog-title" },
    heading,
    createIconButton("close", t("dialog.close"), () => dialog.close()),
  );
  const dialog = h("dialog", { class: `dialog ${kind}`, "aria-labelledby": heading.id }, titleBar, ...content);
  // Its content fills it, so only the backdrop makes it the target.
  dialog.addEventListener("mousedown", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @param {string} title
 * @param {import("./dom.js").Child[]} content
 */
export const openErrorDialog = (title, content) =>
  openDialog(title, "error-dialog", h("p", { class: "error", role: "alert" }, content));

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

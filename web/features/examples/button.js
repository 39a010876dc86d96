// The header's Examples button. The gallery loads when it is first opened.
import { createButton } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";

/** @param {HTMLElement} element */
export function mount(element) {
  const openButton = createButton(t("examples.button"), async () => (await import("./gallery.js")).openGallery());
  openButton.ariaHasPopup = "dialog";
  element.append(openButton);
}

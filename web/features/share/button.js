// The header's Share button. The dialog loads when it is first opened.
import { createButton } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { store } from "../../state/store.js";

/** @param {HTMLElement} element */
export function mount(element) {
  const loadDialog = () => (store.isOverviewOpen ? import("../project/share.js") : import("./dialog.js"));
  const openButton = createButton(t("share.button"), async () => (await loadDialog()).openShare(), "primary");
  openButton.ariaHasPopup = "dialog";
  element.append(openButton);
}

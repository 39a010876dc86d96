import { announce, setChildren, createIcon, createIconButton } from "./dom.js";
import { t } from "./labels.js";

const CONFIRM_MS = 1200;

/**
 * A button that copies an element's text. Where the clipboard is blocked, as in a sandboxed frame, it selects the text.
 * @param {string} name of what is copied
 * @param {Element} source
 * @param {() => string} [getText] for an element that is filled progressively
 */
export function createCopyButton(name, source, getText = () => source.textContent) {
  const button = createIconButton("copy", t("page.copy", { name }), async () => {
    try {
      await navigator.clipboard.writeText(getText());
    } catch {
      getSelection()?.selectAllChildren(source);
      return announce(t("page.selected"));
    }
    announce(t("page.copied", { name }));
    setChildren(button, createIcon("check"));
    setTimeout(() => setChildren(button, createIcon("copy")), CONFIRM_MS);
  });
  return button;
}

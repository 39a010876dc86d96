// The values of the user's templates before and after a fix.
import { h } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";

/** @import { PagePreviews, TableCell } from "../../client/protocol.d.ts" */

const WIDE_SCREEN = "(width >= 860px)";

/**
 * @param {string} label
 * @param {TableCell} cell
 */
const renderValue = (label, { text, code }) => [h("dt", {}, label), h("dd", {}, h(code ? "samp" : "em", {}, text))];

/** @param {PagePreviews} previews */
export function renderPreviews({ caption, rows }) {
  const lists = rows.map(({ task, before, after, changed }) => {
    const values = changed
      ? [...renderValue(t("findings.preview.before"), before), ...renderValue(t("findings.preview.after"), after)]
      : renderValue(t("findings.preview.unchanged"), after);
    return h("div", { class: "fix-preview" }, task && h("b", {}, task), h("dl", {}, values));
  });
  const isChanged = rows.some(({ changed }) => changed);
  const summary = h("summary", {}, isChanged ? caption : t("findings.preview.all_unchanged"));
  // Collapsed, it does not push the timeline off the first screen.
  return h("details", { class: "fix-previews", open: isChanged && matchMedia(WIDE_SCREEN).matches }, summary, lists);
}

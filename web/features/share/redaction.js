// Describes what a link omits by default, and shows that text when the user chooses to include it.
import { createNotice, h } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";

/** @import { Pair } from "../../client/protocol.d.ts" */

/** @returns {Pair[]} the whole text of each key that a link has only in part */
export const listRedacted = () => session.call("listRedacted", { pairs: store.pairs }).pairs;

/** @param {boolean} isIncluded */
export function describeRedaction(isIncluded) {
  const pairs = listRedacted();
  if (pairs.length === 0) return undefined;
  if (!isIncluded) return h("p", { class: "hint" }, t("share.redacted"));
  const text = pairs.map(({ key, value }) => `# ${key}\n${value}`).join("\n\n");
  const box = h("textarea", { class: "share-included", readonly: true, "aria-label": t("share.included_text") }, text);
  return createNotice(t("share.included"), "", box);
}

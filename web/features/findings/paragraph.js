import { h, renderMessage } from "../../ui/dom.js";
import { getSentenceSeparator } from "../../ui/labels.js";

/** @import { LocalizedMessage } from "../../client/protocol.d.ts" */

/** Code up to this long, such as a date or a run id, fits a line of a phone and is not broken. */
const MAX_UNBROKEN_LENGTH = 36;

/**
 * A statement in bold, and the sentences that follow it.
 * @param {LocalizedMessage} title
 * @param {LocalizedMessage[]} details
 */
export function renderParagraph(title, details) {
  const text = h(
    "p",
    {},
    h("strong", {}, renderMessage(title)),
    details.flatMap((message) => [getSentenceSeparator(), ...renderMessage(message)]),
  );
  for (const code of text.querySelectorAll("code"))
    code.classList.toggle("unbroken", (code.textContent ?? "").length <= MAX_UNBROKEN_LENGTH);
  return text;
}

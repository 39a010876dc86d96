// Offers a template's variables, methods and filters at the cursor, each with its value for the selected run.
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { attachCombobox } from "./combobox.js";

/** @import { CompletionItem } from "../../client/protocol.d.ts" */

/**
 * @param {HTMLTextAreaElement} input
 * @param {string} [taskId] The task whose template it holds.
 */
export function attachCompletions(input, taskId = "") {
  let isInserting = false;

  /** @param {boolean} isExplicit */
  function suggest(isExplicit) {
    const cursor = input.selectionStart;
    // After a space, the list opens only if the syntax requires an operand.
    if (
      isInserting ||
      !(isExplicit || /([\w.]|(\{\{|\||\bis) ?)$/.test(input.value.slice(Math.max(0, cursor - 4), cursor)))
    )
      return [];
    /** @type {{ start: number, end: number, items?: CompletionItem[] }} */
    const {
      start,
      end,
      items = [],
    } = session.call("complete", { run: session.selected, text: input.value, cursor, taskId });
    if (items.length === 1 && items[0].name === input.value.slice(start, end)) return [];
    return items.map(({ name, kind, parameters, value, deprecated }) => ({
      name: kind === "method" ? `${name}(${parameters?.join(", ") ?? ""})` : name,
      detail: deprecated ? t("templates.deprecated", { value }) : value,
      text: kind === "method" ? `${name}()` : name,
      back: kind === "method" && parameters?.length ? 1 : 0,
      start,
      end,
    }));
  }

  attachCombobox(input, {
    label: t("templates.completions"),
    suggest,
    choose({ text, back, start, end }) {
      const hasParentheses = input.value[end] === "(" && text.endsWith("()");
      input.setRangeText(hasParentheses ? text.slice(0, -2) : text, start, end, "end");
      if (!hasParentheses) input.selectionEnd = input.selectionStart -= back;
      isInserting = true;
      input.dispatchEvent(new Event("input", { bubbles: true }));
      isInserting = false;
    },
  });
}

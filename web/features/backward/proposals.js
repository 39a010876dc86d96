// The engine's proposals as cards: the code to copy, what simulating it showed, and a button that applies it.
import { createCopyButton } from "../../ui/clipboard.js";
import { announce, createButton, h, createIcon, renderMessage } from "../../ui/dom.js";
import { renderPreviews } from "../findings/previews.js";
import { t } from "../../ui/labels.js";
import { store } from "../../state/store.js";

/** @import { LocalizedMessage, LocalizedProposal, TableCell } from "../../client/protocol.d.ts" */

const MAX_VISIBLE_EXCEPTIONS = 5;

/** @param {LocalizedMessage[]} exceptions */
function renderExceptions(exceptions) {
  const renderList = (/** @type {LocalizedMessage[]} */ lines) =>
    h(
      "ul",
      { class: "exceptions" },
      lines.map((message) => h("li", {}, renderMessage(message))),
    );
  if (exceptions.length <= MAX_VISIBLE_EXCEPTIONS + 1) return renderList(exceptions);
  const collapsedExceptions = exceptions.slice(MAX_VISIBLE_EXCEPTIONS);
  return h(
    "div",
    {},
    renderList(exceptions.slice(0, MAX_VISIBLE_EXCEPTIONS)),
    h(
      "details",
      {},
      h("summary", {}, t("backward.more", { count: collapsedExceptions.length })),
      renderList(collapsedExceptions),
    ),
  );
}

/**
 * @param {TableCell[][]} rows
 * @param {string} name
 */
function renderSampleTable([head, ...body], name) {
  const table = h(
    "table",
    {},
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        head.map(({ text }) => h("th", { scope: "col" }, text)),
      ),
    ),
    h(
      "tbody",
      {},
      body.map((cells) =>
        h(
          "tr",
          {},
          cells.map(({ text, code }) => h("td", { class: code && "code" }, text)),
        ),
      ),
    ),
  );
  return h("div", { class: "times", tabindex: 0, role: "group", "aria-label": name }, table);
}

/** @param {string} code */
function renderCodeBlock(code) {
  // Lines wrap at spaces, brackets and dots, so that no flag or date is cut at its hyphens.
  const tokens = code.match(/\s+|\.?[^\s(.]*\(?/g) ?? [];
  const pre = h(
    "pre",
    {},
    tokens.map((token) => (token.trim() ? h("span", {}, token) : token)),
  );
  return h("div", { class: "to-copy" }, pre, createCopyButton(t("backward.code"), pre));
}

/** @param {Record<string, string[]>} changes */
function createApplyButton(changes) {
  if (Object.keys(changes).length === 0) return h("span", { class: "hint" }, t("backward.in_form"));
  const applyChanges = (/** @type {MouseEvent} */ { target }) => {
    const list = /** @type {Element} */ (target).closest(".proposals");
    if (list instanceof HTMLElement) list.focus({ preventScroll: true });
    store.set(changes);
    announce(t("backward.applied"));
  };
  return createButton(t("backward.apply"), applyChanges, "small chrome");
}

/** @param {LocalizedProposal} proposal */
export function renderProposal({ title, verdict, code, notes, exceptions, table, previews, checked, changes }) {
  return h(
    "article",
    { class: "proposal", "data-verdict": verdict },
    h(
      "header",
      {},
      h("h3", {}, renderMessage(title)),
      verdict !== "remark" && h("span", { class: "verdict" }, t(`backward.verdict.${verdict}`)),
    ),
    code && renderCodeBlock(code),
    notes.map((message) => h("p", {}, renderMessage(message))),
    exceptions.length > 0 && renderExceptions(exceptions),
    table && renderSampleTable(table, title.message),
    previews && renderPreviews(previews),
    (checked || changes) &&
      h(
        "footer",
        {},
        checked && h("p", { class: "hint" }, createIcon("check"), checked.message),
        changes && createApplyButton(changes),
      ),
  );
}

/** Returns the cards' container, which receives the focus when a focused button is redrawn. */
export const createProposalList = () => h("div", { class: "proposals", tabindex: -1 });

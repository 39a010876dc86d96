// A finding's fix inside the card of a template that it repairs, so that both offer the same verified edit.
import { createButton, setChildren, h, renderMessage } from "../../ui/dom.js";
import { renderPreviews } from "./previews.js";

/** @import { LocalizedFinding } from "../../client/protocol.d.ts" */

/** @type {{ findings: LocalizedFinding[], onFix: (finding: LocalizedFinding) => void }} */
let current = { findings: [], onFix() {} };

/** @param {HTMLElement} element */
function fillTemplateFix(element) {
  const { findings, onFix } = current;
  const finding = findings.find(({ sources }) => sources?.includes(element.dataset.source ?? ""));
  if (!finding?.fix) return setChildren(element);
  const action = createButton(renderMessage(finding.fix), () => onFix(finding), "small fix");
  return setChildren(element, finding.previews && renderPreviews(finding.previews), action);
}

/**
 * Returns an element that holds the fix for a template, whenever a finding has one.
 * @param {string} source
 */
export function createTemplateFix(source) {
  const element = h("div", { class: "template-fix", "data-source": source });
  fillTemplateFix(element);
  return element;
}

/**
 * @param {LocalizedFinding[]} findings
 * @param {(finding: LocalizedFinding) => void} onFix
 */
export function updateTemplateFixes(findings, onFix) {
  current = { findings, onFix };
  for (const element of document.querySelectorAll(".template-fix")) {
    fillTemplateFix(/** @type {HTMLElement} */ (element));
  }
}

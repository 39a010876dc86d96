// Shows a template's outcome. It is one of: the text, an Airflow error, or a partly unknown text.
import { createCopyButton } from "../../ui/clipboard.js";
import { h, renderMessage } from "../../ui/dom.js";
import { getSentenceSeparator, t } from "../../ui/labels.js";
import { appendLongText } from "../../ui/progressive.js";
import { session } from "../../state/session.js";

/** @import { RenderFailure, Rendering, TextSegment } from "../../client/protocol.d.ts" */

/** @typedef {TextSegment & { isFailing?: boolean }} Segment */

/** More than fit in the single line of a preview. */
const MAX_LINE_PIECES = 60;
const MAX_LINE_LENGTH = 300;

/** @type {{ view: string, renderings: Rendering[] }} */
let cached = { view: "", renderings: [] };

let cancelRendering = () => {};
/** @type {Set<() => void>} */
const listeners = new Set();

/** Each template in full, for the selected run. */
export function getSelectedRenderings() {
  if (cached.view === session.view) return cached.renderings;
  cached = { view: session.view, renderings: [] };
  cancelRendering();
  if (!session.overview?.templates.length) return cached.renderings;
  cancelRendering = session.startRendering("renderings", { run: session.selected }, (response) => {
    const wasPending = cached.renderings.length > 0;
    cached.renderings = response.error ? [] : response;
    if (wasPending) for (const listener of listeners) listener();
    return cached.renderings.some((rendering) => rendering.pending);
  });
  return cached.renderings;
}

/** @param {() => void} listener called when the pending results of `getSelectedRenderings` have been rendered */
export function onRenderingsCompleted(listener) {
  listeners.add(listener);
}

/** @param {Segment[]} pieces */
export function renderSegments(pieces) {
  return pieces.map(({ text, unknown, dateTag, isFailing }) => {
    if (isFailing) return h("mark", { class: "failing" }, text);
    if (unknown) return h("mark", { class: "unknown", title: unknown }, text);
    return dateTag ? h("span", { class: "date-tag", title: dateTag }, text) : text;
  });
}

/**
 * Returns a scrollable block of text with a copy button.
 * @param {string} name The block's accessible name.
 * @param {Segment[]} pieces
 */
export function showFullText(name, pieces) {
  const element = h("pre", { tabindex: 0, role: "group", "aria-label": name });
  appendLongText(element, pieces, renderSegments);
  const getText = () => pieces.map((piece) => piece.text).join("");
  return h("div", { class: "rendered" }, element, createCopyButton(name, element, getText));
}

/** @param {RenderFailure} failure */
const getFailureLabel = ({ limit }) => t(limit ? "rendering.limit" : "rendering.fails");

/**
 * Returns a rendering as a single line.
 * @param {Rendering} rendering
 */
export function renderOneLine({ pieces, failure, skipped, pending }) {
  if (pending) return h("span", { class: "hint" }, "…");
  if (failure) return h("span", { class: "fails", title: failure.message }, getFailureLabel(failure));
  if (skipped) return h("span", { class: "hint" }, t("rendering.select"));
  return (
    pieces &&
    renderSegments(
      pieces.slice(0, MAX_LINE_PIECES).map((piece) => ({ ...piece, text: piece.text.slice(0, MAX_LINE_LENGTH) })),
    )
  );
}

/**
 * Returns the rendering's error and the reasons for its unknown parts.
 * @param {Rendering} rendering
 */
export function renderRemarks({ pieces = [], failure, skipped, isLiteral }) {
  if (failure)
    return [
      h(
        "p",
        { class: "error" },
        h("strong", {}, t("rendering.verdict", { verdict: getFailureLabel(failure) })),
        getSentenceSeparator(),
        renderMessage(failure),
      ),
    ];
  if (skipped) return [h("p", { class: "note" }, t("rendering.skipped"))];
  if (isLiteral) return [h("p", { class: "hint" }, t("task_templates.literal"))];
  const reasons = [...new Set(pieces.map(({ unknown }) => unknown).filter(Boolean))];
  if (reasons.length === 0) return [];
  return [
    h(
      "p",
      { class: "hint" },
      h("mark", { class: "unknown" }, t("rendering.unknown")),
      " ",
      reasons.slice(0, 3).join(getSentenceSeparator()),
    ),
  ];
}

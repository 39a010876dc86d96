// Shows, above the answer, the errors that make it stale or missing. An error with an input is also shown at that input.
import { getFirstVisitPairs } from "../../state/address.js";
import { createButton, h, redraw, renderFieldError, renderMessage } from "../../ui/dom.js";
import { findField, createFixButtons, onFieldsRefreshed, revealField } from "../form/fields.js";
import { getSentenceSeparator, t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";

/** @import { LocalizedError } from "../../client/protocol.d.ts" */

/** @param {LocalizedError} fieldError */
function renderBrokenLink(fieldError) {
  return h(
    "div",
    { class: "notice danger" },
    h("p", {}, h("strong", {}, t("problems.broken_link")), getSentenceSeparator(), renderMessage(fieldError)),
    store.pairs.length > 0 && createButton(t("problems.use_rest"), () => store.replace(store.pairs)),
    createButton(t("problems.start_afresh"), () => store.load(getFirstVisitPairs())),
  );
}

/** @param {LocalizedError} fieldError */
function renderErrorNotice(fieldError) {
  const key = fieldError.field;
  const isRemovable = store.get(key) && !fieldError.fixes?.includes("");
  return h(
    "div",
    { class: "notice danger" },
    h("p", {}, renderFieldError(fieldError)),
    findField(key)
      ? createButton(t("problems.go_to", { key }), () => revealField(key))
      : [
          ...createFixButtons(fieldError),
          isRemovable && createButton(t("problems.remove", { key }), () => store.set({ [key]: "" })),
        ],
  );
}

/**
 * Overlays the last valid answer, so that the layout does not shift during typing.
 * @param {LocalizedError} problem
 */
function renderStaleNotice({ field: key }) {
  return h(
    "p",
    { class: "outdated" },
    t("problems.outdated"),
    createButton(t("problems.go_to", { key }), () => revealField(key), "small"),
  );
}

/** @param {HTMLElement} element */
export function mountProblems(element) {
  onFieldsRefreshed(() => {
    const { problems } = session.parseResult;
    const inlineErrors =
      session.overview && (!store.embedded || store.isOn("inputs"))
        ? problems.filter(({ field }) => findField(field))
        : [];
    document.body.classList.toggle("stale", problems.length > 0);
    for (const result of document.querySelectorAll(".result")) result.toggleAttribute("inert", problems.length > 0);
    redraw(element, [problems, inlineErrors.length, problems.map(({ field }) => !findField(field))], () => {
      if (session.brokenLink) return renderBrokenLink(session.brokenLink);
      return [
        ...problems.filter((fieldError) => !inlineErrors.includes(fieldError)).map(renderErrorNotice),
        inlineErrors[0] && renderStaleNotice(inlineErrors[0]),
      ];
    });
  });
}

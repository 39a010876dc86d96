// "Why no run?": explains an instant that is typed or clicked on the timeline. The query is a key, so links store it.
import { createButton, h, createIconButton, createId, redraw, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { STALE_TIMEOUT_MS } from "../../ui/visibility.js";
import { getCurrentSeconds, session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { renderParagraph } from "./paragraph.js";

/** @import { ResponseOf } from "../../client/core.js" */

const KEY = "view.why";
/** The answer to a click may be below the fold. */
let isFromPointer = false;
let cancelPointJob = () => {};

/**
 * Requests the explanation for an instant on the timeline.
 * @param {number} at in seconds since 1970
 * @param {number} toleranceSeconds the pointer's tolerance around `at`
 */
export function explainInstant(at, toleranceSeconds) {
  cancelPointJob();
  cancelPointJob = session.startJob("whyNoRun", { at, reach: toleranceSeconds }, ({ text = "" }) => {
    isFromPointer = true;
    store.set({ [KEY]: text });
  });
}

/**
 * @param {HTMLElement} element
 * @param {(runIndex: number) => void} revealRun brings a run into the timeline's view
 */
export function mountNoRunExplanation(element, revealRun) {
  const [id, hintId] = [createId(), createId()];
  const input = h("input", {
    id,
    autocomplete: "off",
    spellcheck: "false",
    "aria-describedby": hintId,
    oninput: () => store.set({ [KEY]: input.value }),
  });
  const [hint, result] = [h("span", { class: "hint", id: hintId }), h("div", { role: "status" })];
  element.append(h("div", { class: "why-question" }, h("label", { for: id }, t("why.label")), input, hint), result);
  let lastQueryKey = "";
  let cancelJob = () => {};
  let staleTimer = 0;

  /** @param {ResponseOf<"whyNoRun">} answer */
  function renderResponse({ error, time, reason, details, run }) {
    if (error) {
      const fixes = (error.fixes ?? []).map((fix) =>
        createButton(t("form.use_fix", { fix }), () => store.set({ [KEY]: fix }), "small fix"),
      );
      return h("div", { class: "why-problem" }, h("p", { class: "error" }, renderMessage(error)), fixes);
    }
    const showRun = () => {
      session.select(run);
      revealRun(run);
    };
    const close = () => {
      store.set({ [KEY]: "" });
      input.focus();
    };
    const text = renderParagraph(reason, details);
    text.prepend(h("span", { class: "why-time" }, renderMessage(time)), " ");
    return h(
      "div",
      { class: "notice info why-answer" },
      text,
      run >= 0 && createButton(t("why.show_run"), showRun, "small"),
      createIconButton("close", t("why.close"), close),
    );
  }

  /**
   * @param {string} queryKey
   * @param {ResponseOf<"whyNoRun">} [response]
   */
  function showResponse(queryKey, response) {
    clearTimeout(staleTimer);
    staleTimer = 0;
    lastQueryKey = queryKey;
    input.setAttribute("aria-invalid", String(Boolean(response?.error)));
    redraw(result, response, () => response && renderResponse(response));
    if (!queryKey) return;
    if (isFromPointer) result.scrollIntoView({ block: "nearest" });
    isFromPointer = false;
  }

  function update() {
    const text = store.get(KEY);
    if (input.value !== text) input.value = text;
    input.placeholder = session.parseResult.defaults.from?.slice(0, "0000-00-00 00:00".length) ?? "";
    hint.textContent = t("why.hint", { zone: session.overview?.zone ?? "" });
    const queryKey = JSON.stringify([text, session.serial, session.overview?.dag]);
    if (queryKey === lastQueryKey) return;
    cancelJob();
    if (!text.trim()) return showResponse(queryKey);
    lastQueryKey = "";
    staleTimer ||= window.setTimeout(showResponse, STALE_TIMEOUT_MS, "");
    cancelJob = session.startJob("whyNoRun", { text, now: getCurrentSeconds() }, (response) =>
      showResponse(queryKey, response),
    );
  }

  return { update };
}

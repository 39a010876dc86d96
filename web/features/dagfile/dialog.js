// The dialog in which a DAG file is reviewed before it fills the form. Its text stays here, and is never stored.
import { openDialog } from "../../ui/dialog.js";
import { announce, createAlert, createButton, setChildren, h, createId, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { getCurrentSeconds, session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { isZip } from "../project/entry.js";
import { createDirectoryPicker, openFiles } from "../project/open.js";
import { decodeSource } from "./decode.js";
import { drawReview, listSettings, showAnswerErrors } from "./review.js";

/**
 * @import { ReviewResponse } from "../../client/protocol.d.ts"
 * @import { Choices } from "./review.js"
 */

/** @returns {Choices} */
const createChoices = () => ({ fileName: "", airflow: "", chosen: null, answers: {} });

/** The text and the choices are kept while the page is open, so that closing the dialog loses nothing. */
let draft = "";
const choices = createChoices();
/** @type {((fileOrText: string | File) => void) | undefined} Set while the dialog is open. */
let loadIntoDialog;

/** @param {string | File} [fileOrText] */
export function openDagFile(fileOrText) {
  loadIntoDialog ??= createDialog();
  loadIntoDialog(fileOrText ?? draft);
}

function createDialog() {
  /** @type {ReviewResponse | undefined} */
  let review;
  const source = h("textarea", {
    id: createId(),
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
    autofocus: true,
    placeholder: t("dagfile.placeholder"),
    oninput: () => handleSourceChange(),
    onscroll: drawLineNumbers,
    onbeforeinput() {
      const replacesAll = source.selectionEnd - source.selectionStart >= source.value.trim().length;
      if (replacesAll) Object.assign(choices, createChoices());
    },
  });
  const gutter = h("pre", { "aria-hidden": "true" });
  const fileInput = h("input", {
    type: "file",
    accept: ".py,.txt,.zip,text/x-python",
    hidden: true,
    onchange: () => loadSource(fileInput.files?.[0] ?? draft),
  });
  const panel = h("div", { class: "dagfile-review", role: "region", "aria-label": t("dagfile.review"), tabindex: 0 });
  const status = h("p", { class: "hint", role: "status" });
  const confirmButton = createButton(t("dagfile.fill"), fillForm, "primary");
  const overviewButton = createButton(t("dagfile.overview"), openOverview);
  overviewButton.hidden = true;
  const pane = h(
    "div",
    { class: "dagfile-source" },
    h(
      "div",
      { class: "dagfile-bar" },
      h("label", { for: source.id }, t("dagfile.source")),
      createButton(t("dagfile.open"), () => fileInput.click(), "small"),
      fileInput,
      createDirectoryPicker(t("dagfile.open_directory"), "small"),
    ),
    h("div", { class: "dagfile-editor" }, gutter, source),
    h("p", { class: "hint" }, t("dagfile.private")),
  );
  const dialog = openDialog(
    t("dagfile.button"),
    "dagfile",
    h("div", { class: "dagfile-body" }, pane, panel),
    h("div", { class: "dagfile-foot" }, status, overviewButton, confirmButton),
  );
  dialog.addEventListener("close", () => {
    loadIntoDialog = undefined;
    cancelReview();
  });

  const listUnansweredSettings = () =>
    (review ? listSettings(review) : []).filter(
      ({ id, required, problem }) => problem || (required && !choices.answers[id]?.trim()),
    );

  let cancelJob = () => {};
  let isPanelStale = false;
  /** Set by a submit while the review is pending. */
  let isSubmitDeferred = false;

  /** Sends the source and the choices to the worker, in place of any pending review. */
  function requestReview() {
    const request = {
      ...choices,
      source: draft,
      fallback: session.overview?.airflow,
      current: store.pairs,
      now: getCurrentSeconds(),
    };
    cancelReview();
    panel.ariaBusy = "true";
    cancelJob = session.worker.startJob("reviewDagFile", request, showReview);
  }

  function cancelReview() {
    cancelJob();
    isSubmitDeferred = false;
    panel.ariaBusy = "false";
  }

  /** @param {import("../../client/core.js").ResponseOf<"reviewDagFile">} response */
  function showReview(response) {
    panel.ariaBusy = "false";
    review = response.error ? undefined : response;
    overviewButton.hidden = (review?.ids.length ?? 0) < 2;
    const count = listUnansweredSettings().length;
    confirmButton.ariaDisabled = String(!review?.dags.length || count > 0);
    status.textContent = count ? t("dagfile.to_answer", { count }) : review?.dags.length ? t("dagfile.undoable") : "";
    if (isPanelStale || !review) drawPanel(response);
    isPanelStale = !review;
    if (review) showAnswerErrors(panel, review);
    if (isSubmitDeferred) fillForm();
  }

  /** @param {Parameters<typeof showReview>[0]} response */
  function drawPanel(response) {
    const focusedId = panel.contains(document.activeElement) && document.activeElement?.id;
    if (response.error) {
      setChildren(panel, createAlert(renderMessage(response.error)));
    } else if (!draft.trim()) {
      const explanation = h("p", {}, t("dagfile.empty.about"));
      const projectHint = h("p", {}, t("dagfile.empty.project"));
      setChildren(
        panel,
        h("div", { class: "dagfile-empty" }, h("h3", {}, t("dagfile.empty")), explanation, projectHint),
      );
    } else {
      const actions = { reimport: handleSourceChange, applyAnswers: requestReview, showLine, submit: fillForm };
      setChildren(panel, drawReview(response, choices, actions));
    }
    if (focusedId) document.getElementById(focusedId)?.focus();
  }

  /** Numbers only the visible lines. */
  function drawLineNumbers() {
    const height = parseFloat(getComputedStyle(source).lineHeight);
    const first = Math.floor(source.scrollTop / height);
    const count = Math.min(source.value.split("\n").length - first, Math.ceil(source.clientHeight / height) + 1);
    gutter.textContent = Array.from({ length: count }, (_, i) => first + i + 1).join("\n") + "\n".repeat(2);
    gutter.scrollTop = source.scrollTop - first * height;
  }

  function handleSourceChange() {
    draft = source.value;
    drawLineNumbers();
    isPanelStale = true;
    requestReview();
  }

  /** @param {number} line */
  function showLine(line) {
    const lines = source.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    source.focus();
    source.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    source.scrollTo(0, ((line - 1) / lines.length) * source.scrollHeight - source.clientHeight / 3);
  }

  function fillForm() {
    isSubmitDeferred = panel.ariaBusy === "true";
    if (isSubmitDeferred) return;
    const [unansweredSetting] = listUnansweredSettings();
    if (unansweredSetting)
      return [...panel.querySelectorAll("input")]
        .find(({ dataset }) => dataset.setting === unansweredSetting.id)
        ?.focus();
    if (!review?.dags.length) return source.focus();
    dialog.close();
    store.load(review.pairs ?? []);
    announce(t("dagfile.filled"));
  }

  function openOverview() {
    openFiles([new File([draft], choices.fileName || "dags.py")], choices.airflow || review?.airflow);
  }

  /** @param {string} message */
  function showFileError(message) {
    cancelReview();
    source.value = draft;
    drawLineNumbers();
    review = undefined;
    confirmButton.ariaDisabled = "true";
    overviewButton.hidden = true;
    status.textContent = "";
    setChildren(panel, createAlert(message));
  }

  /** @param {string | File} fileOrText */
  async function loadSource(fileOrText) {
    if (typeof fileOrText !== "string" && isZip(fileOrText)) return openFiles([fileOrText]);
    const decoded = typeof fileOrText === "string" ? { text: fileOrText } : await decodeSource(fileOrText);
    fileInput.value = ""; // So that the same file can be chosen again, once it is changed.
    if (decoded.error !== undefined) return showFileError(decoded.error);
    source.value = decoded.text;
    source.setSelectionRange(0, 0);
    if (source.value !== draft) Object.assign(choices, createChoices());
    if (typeof fileOrText !== "string") choices.fileName = fileOrText.name;
    handleSourceChange();
  }
  return loadSource;
}

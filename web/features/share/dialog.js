// The Share dialog: the formats, each with the hosts that it suits, and the chosen one's options and preview.
import { openDialog } from "../../ui/dialog.js";
import { byId, createNotice, setChildren, h, hasChanged, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { createTabList } from "../../ui/tab-list.js";
import { getCurrentSeconds, session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { createOpenFileButton } from "./file.js";
import { FORMATS, renderLinkPreview } from "./formats.js";
import { createOptionField, options } from "./options.js";
import { describeRedaction, listRedacted } from "./redaction.js";

/** @import { Format } from "./formats.js" */

/**
 * @typedef {object} Subject What the dialog shares.
 * @property {Format[]} formats
 * @property {(format: Format) => string} describeFormat
 * @property {(option: string) => boolean} hasOption
 * @property {(element: HTMLElement, format: Format) => (() => void) | undefined} showPreview returns its cancellation
 */

let selectedId = FORMATS[0].id;

export const getPageUrl = () => location.origin + location.pathname;

/** Returns the link of an invalid scenario, which can still be shared for debugging. */
function renderRawLink() {
  const { fragment } = session.call("joinLink", { pairs: store.pairs });
  return [
    createNotice(t("share.has_problems")),
    fragment && !session.brokenLink && renderLinkPreview({ text: `${getPageUrl()}#${fragment}` }),
  ].flat();
}

export const renderLoadingStatus = () => h("p", { class: "hint", role: "status" }, t("page.loading"));

/** @param {Format} format */
export const getOptionValues = (format) =>
  Object.fromEntries(format.options.map((name) => [options[name].key, options[name].value]));

/**
 * Fills `element` with the preview of `format`.
 * @param {HTMLElement} element
 * @param {Format} format
 * @returns {(() => void) | undefined} cancels the job, if the preview is made in the worker
 */
function showPreview(element, format) {
  if (session.parseResult.problems.length) return void setChildren(element, renderRawLink());
  if (session.progress < 1) return void setChildren(element, renderLoadingStatus());
  const request = {
    ...getOptionValues(format),
    pairs: store.pairs,
    now: getCurrentSeconds(),
    base: getPageUrl(),
    format: format.export ?? format.id,
  };
  /** @type {import("./formats.js").Exporter} */
  const exporter = {
    name: session.overview?.dag ?? "",
    exportAs: (kind, overrides = {}) => session.call("export", { ...request, ...overrides, format: kind }),
    exportInWorker: () => new Promise((resolve) => session.startJob("export", request, resolve)),
  };
  /** @param {import("../../client/core.js").ResponseOf<"export">} result */
  function showResult(result) {
    if (result.error) return void setChildren(element, createNotice(renderMessage(result.error), "danger"));
    const notes = result.notes ?? [];
    const redaction = format.options.includes("templates") && describeRedaction(Boolean(options.templates.value));
    setChildren(
      element,
      redaction,
      notes.map((note) => createNotice(renderMessage(note))),
      format.show(result, exporter),
    );
  }
  if (!format.isLarge && !session.isLarge) return void showResult(exporter.exportAs(request.format));
  setChildren(element, renderLoadingStatus());
  return session.startJob("export", { ...request, preview: Boolean(format.isLarge) }, showResult);
}

export function openShare() {
  openShareDialog({
    formats: FORMATS,
    describeFormat: ({ id }) => t(`share.${id}.about`),
    hasOption: (name) => name !== "templates" || listRedacted().length > 0,
    showPreview,
  });
}

/** @param {Subject} subject */
export function openShareDialog({ formats, describeFormat, hasOption, showPreview }) {
  if (document.querySelector(".share")) return;
  // These choices apply only to the text that was shown with them.
  options.templates.value = options.answers.value = false;
  let selectedFormat = formats.find(({ id }) => id === selectedId) ?? formats[0];
  const [description, fields, result] = [
    h("p"),
    h("div", { class: "share-options" }),
    h("div", { class: "share-result" }),
  ];
  const panel = h("div", { class: "share-panel", id: "share-panel", role: "tabpanel" }, description, fields, result);
  const tabs = formats.map(({ id }) => ({
    id: `share-${id}`,
    title: [h("strong", {}, t(`share.${id}`)), h("span", {}, t(`share.${id}.hosts`))],
    panelId: panel.id,
  }));
  const tabList = createTabList(tabs, (index) => selectFormat(formats[index]), {
    className: "share-formats",
    isVertical: true,
  });
  tabList.element.ariaLabel = t("share.formats");
  /** @type {(() => void) | undefined} */
  let cancelPreview;

  function refresh() {
    const state = [
      selectedFormat.id,
      options,
      store.pairs,
      session.serial,
      session.progress < 1,
      session.parseResult.problems,
    ];
    if (!hasChanged(result, state)) return;
    cancelPreview?.();
    cancelPreview = showPreview(result, selectedFormat);
  }

  /** @param {Format} format */
  function selectFormat(format) {
    [selectedFormat, selectedId] = [format, format.id];
    tabList.select(formats.indexOf(format));
    panel.setAttribute("aria-labelledby", `share-${format.id}`);
    description.textContent = describeFormat(format);
    const names = format.options.filter(hasOption);
    setChildren(
      fields,
      names.map((name) => createOptionField(name, refresh)),
      format.id === "scenario" && createOpenFileButton(),
    );
    refresh();
  }

  const dialog = openDialog(t("share.button"), "share", h("div", { class: "share-body" }, tabList.element, panel));
  dialog.addEventListener("close", session.on("progress", refresh));
  dialog.addEventListener("close", () => cancelPreview?.());
  selectFormat(selectedFormat);
  byId(`share-${selectedFormat.id}`).focus();
}

// The Share dialog of the overview. The project's worker makes every export.
import { store } from "../../state/store.js";
import { createNotice, h, renderMessage, setChildren } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { getOptionValues, getPageUrl, openShareDialog, renderLoadingStatus } from "../share/dialog.js";
import { createTextFilePreview, FORMATS, renderLinkPreview } from "../share/formats.js";
import { options } from "../share/options.js";
import { isFormScenario } from "./navigation.js";
import { getActiveTab, getViewRequest } from "./project.js";
import { getSelectedProject } from "./sources.js";

/**
 * @import { ResponseOf } from "../../client/core.js"
 * @import { Format } from "../share/formats.js"
 */

/** The browser lays out and paints an image in one long task, so a taller one is previewed with fewer rows. */
const MAX_PREVIEW_HEIGHT = 1200;
const PREVIEW_ROW_COUNT = 20;
const TABS_WITH_RUNS = ["dags", "load", "calendar"];
const EMBED_OPTIONS = ["time", "frame_theme", "language"];

/** @type {Record<string, Partial<Format>>} The differences from the formats of a single DAG. */
const OVERRIDES = {
  link: { options: ["time", "answers"], show: renderLinkPreview },
  iframe: { options: [...EMBED_OPTIONS, "height", "answers"] },
  embed: { options: [...EMBED_OPTIONS, "answers"] },
  markdown: { options: ["rows"] },
  svg: {},
  png: {},
  csv: {},
};

/** @returns {Format[]} */
function listFormats() {
  const formats = FORMATS.filter(({ id }) => id in OVERRIDES).map((format) => ({ ...format, ...OVERRIDES[format.id] }));
  const calendar = { id: "ical", options: [], show: createTextFilePreview("ical", "ics", "text/calendar") };
  return TABS_WITH_RUNS.includes(getActiveTab()) ? [...formats, calendar] : formats;
}

/** @param {Format} format */
function describeFormat({ id }) {
  const isAsForOneDag = ["embed", "svg", "png"].includes(id) || (id === "link" && isFormScenario());
  return t(isAsForOneDag ? `share.${id}.about` : `share.project.${id}`);
}

/**
 * @param {HTMLElement} element
 * @param {Format} format
 */
function showPreview(element, format) {
  const project = getSelectedProject();
  if (!project?.isOpen) return void setChildren(element, createNotice(t("share.project.not_open")));
  const exportOptions = { ...getOptionValues(format), base: getPageUrl(), format: format.export ?? format.id };
  const viewPairs = store.pairs.filter(({ key }) => key === "compare" || key.startsWith("view."));
  const request = {
    ...getViewRequest(),
    options: /** @type {any} */ ({ ...exportOptions, pairs: viewPairs }),
    includesAnswers: Boolean(options.answers.value),
  };
  setChildren(element, renderLoadingStatus());

  /**
   * @param {ResponseOf<"exportProject">} result
   * @param {ResponseOf<"exportProject">} preview
   */
  function showResult(result, preview) {
    if (result.error) return void setChildren(element, createNotice(renderMessage(result.error), "danger"));
    const { notes = [], omissions = [], frameUrl = "" } = result;
    setChildren(
      element,
      request.includesAnswers && format.options.includes("answers") && createNotice(t("share.project.answers")),
      notes.map((note) => createNotice(renderMessage(note))),
      omissions.map((omission) => h("p", { class: "hint" }, renderMessage(omission))),
      format.show(result, {
        name: getActiveTab(),
        previewImage: preview.error ? undefined : preview,
        exportAs: () => ({ ...result, text: frameUrl }),
        exportInWorker: async () => result,
      }),
    );
  }

  let cancelJob = project.startJob("exportProject", request, (result) => {
    const isTallImage = exportOptions.format === "svg" && Number(result.height) > MAX_PREVIEW_HEIGHT;
    if (!isTallImage) return showResult(result, result);
    const previewRequest = { ...request, options: { ...request.options, rows: PREVIEW_ROW_COUNT } };
    cancelJob = project.startJob("exportProject", previewRequest, (preview) => showResult(result, preview));
  });
  return () => cancelJob();
}

export function openShare() {
  const hasAnswers = Object.keys(getSelectedProject()?.settings.answers ?? {}).length > 0;
  openShareDialog({
    formats: listFormats(),
    describeFormat,
    hasOption: (name) => name !== "answers" || hasAnswers,
    showPreview,
  });
}

// Previews, copies and saves each export. The engine writes all of them but the PNG, which is rasterized here.
import { PREVIEW_FRAME_NAME } from "../../client/modules.js";
import { createButton, h, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { downloadFile } from "./file.js";
import { options } from "./options.js";

/** @import { ExportResponse, LocalizedError } from "../../client/protocol.d.ts" */

/**
 * @typedef {object} Exporter Exports with the options of the chosen format.
 * @property {string} name of saved files, without an extension
 * @property {ExportResponse} [previewImage] The first rows of an image, to show in its place.
 * @property {(format: string, options?: object) => ExportResponse} exportAs
 * @property {() => Promise<ExportResponse & { error?: LocalizedError }>} exportInWorker
 * @typedef {object} Format
 * @property {string} id
 * @property {string} [export] The engine's format, if it is not the id.
 * @property {string[]} options
 * @property {boolean} [isLarge] Its size grows with the scenario, so the worker exports it.
 * @property {(result: ExportResponse, exporter: Exporter) => HTMLElement[]} show
 */

const CONFIRM_MS = 1600;
/** The layout of a longer text is a long task. */
const PREVIEW_CHARACTERS = 10_000;
const PNG_SCALE = 2;

/**
 * @param {string} label
 * @param {() => Promise<void>} write to the clipboard
 * @param {() => string | Promise<string>} fallback runs if the clipboard is blocked, and returns the status text
 * @param {string} [kind]
 */
function createClipboardButton(label, write, fallback, kind) {
  const status = h("span", { class: "share-status", role: "status" });
  const copy = async () => {
    try {
      await write();
      status.textContent = t("share.copied");
      setTimeout(() => (status.textContent = ""), CONFIRM_MS);
    } catch {
      status.textContent = await fallback();
    }
  };
  return [createButton(label, copy, kind), status];
}

/**
 * @param {string} name
 * @param {string} text
 * @param {{ wrap?: boolean }} [options]
 */
function createTextBox(name, text, { wrap = false } = {}) {
  const isTruncated = text.length > PREVIEW_CHARACTERS;
  /** @param {ClipboardEvent} event */
  function copyWholeLine(event) {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  }
  const attributes = {
    class: wrap ? "share-line" : "share-text",
    readonly: true,
    wrap: wrap ? "soft" : "off",
    "aria-label": name,
  };
  const box = h("textarea", attributes, isTruncated ? `${text.slice(0, PREVIEW_CHARACTERS)}\n…` : text);
  // A part of a link is of no use.
  if (wrap && isTruncated) box.addEventListener("copy", copyWholeLine);
  return box;
}

/**
 * @param {string} label
 * @param {string | Promise<string>} text
 * @param {HTMLTextAreaElement} box
 * @param {string} [kind]
 */
function createCopyTextButton(label, text, box, kind) {
  const select = async () => {
    box.value = await text;
    box.focus();
    box.select();
    return t("page.selected");
  };
  return createClipboardButton(label, async () => navigator.clipboard.writeText(await text), select, kind);
}

/**
 * @param {string} name
 * @param {() => Blob | Promise<Blob>} content
 * @param {string} [kind]
 */
function createSaveButton(name, content, kind) {
  return createButton(t("share.save", { name }), async () => downloadFile(name, await content()), kind);
}

/** @param {...(HTMLElement | HTMLElement[])} children */
const renderActions = (...children) => h("div", { class: "buttons" }, ...children);

/**
 * @param {string} id of the labels
 * @param {string} text
 */
function renderOneLinePreview(id, text) {
  const box = createTextBox(t(`share.${id}.name`), text, { wrap: true });
  return [box, renderActions(createCopyTextButton(t(`share.${id}.copy`), text, box, "primary"))];
}

/** @param {ExportResponse} result */
export const renderLinkPreview = ({ text }) => renderOneLinePreview("link", text);

/**
 * @param {string} id
 * @param {string} extension
 * @param {string} type
 * @param {string} [filePrefix] what the saved file starts with
 * @returns {Format["show"]}
 */
export const createTextFilePreview =
  (id, extension, type, filePrefix = "") =>
  (preview, { name, exportInWorker }) => {
    const box = createTextBox(t(`share.${id}`), preview.text);
    /** @type {Promise<string>} It starts before any click, because Safari allows no wait before a clipboard write. */
    const text = new Promise((resolve) => {
      if (id !== "csv") return resolve(preview.text); // Only the preview of a CSV is truncated.
      exportInWorker().then(({ text, error }) => {
        if (error) buttons.replaceChildren(h("p", { class: "error", role: "alert" }, renderMessage(error)));
        else resolve(text);
      });
    });
    const prefersCopy = id === "markdown";
    const save = createSaveButton(
      `${name}.${extension}`,
      async () => new Blob([filePrefix, await text], { type }),
      prefersCopy ? "" : "primary",
    );
    const [copy, status] = createCopyTextButton(t("share.copy"), text, box, prefersCopy ? "primary" : "");
    const buttons = renderActions(prefersCopy ? [copy, save] : [save, copy], status);
    return [buttons, box];
  };

/** @param {ExportResponse} svg */
function createImage({ text, width, height }) {
  return h("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}`, width, height, alt: t("share.picture") });
}

/**
 * @param {ExportResponse} svg
 * @returns {Promise<Blob>}
 */
async function rasterizeSvg(svg) {
  const image = createImage(svg);
  await image.decode();
  const canvas = h("canvas", { width: PNG_SCALE * Number(svg.width), height: PNG_SCALE * Number(svg.height) });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) =>
    canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error("toBlob")))),
  );
}

/**
 * @param {ExportResponse} svg
 * @param {ExportResponse} [preview]
 */
const renderImagePreview = (svg, preview = svg) => [
  ...(preview.text === svg.text ? [] : [h("p", { class: "hint" }, t("share.partial_preview"))]),
  h("div", { class: "share-picture" }, createImage(preview)),
];

/** @param {ExportResponse} embed */
const createPreviewFrame = ({ text, height }) =>
  h("iframe", { name: PREVIEW_FRAME_NAME, src: text, height, title: t("share.frame") });

const getPageImageOptions = () => ({
  theme: getComputedStyle(document.documentElement).colorScheme === "dark" ? "dark" : "light",
  width: Math.max(320, Math.min(innerWidth - 34, 746)),
});

/** @type {Format[]} */
export const FORMATS = [
  {
    id: "link",
    options: ["time", "templates"],
    show: (result, { exportAs }) => [
      ...renderLinkPreview(result),
      ...(options.time.value
        ? [createPreviewFrame(exportAs("embed"))]
        : renderImagePreview(exportAs("svg", getPageImageOptions()))),
    ],
  },
  {
    id: "iframe",
    options: ["time", "inputs", "frame_theme", "language", "height", "templates"],
    show: ({ text }, { exportAs }) => [...renderOneLinePreview("iframe", text), createPreviewFrame(exportAs("embed"))],
  },
  {
    id: "embed",
    options: ["time", "inputs", "frame_theme", "language", "templates"],
    show: (result) => [...renderOneLinePreview("embed", result.text), createPreviewFrame(result)],
  },
  {
    id: "markdown",
    options: ["rows", "templates"],
    isLarge: true,
    show: createTextFilePreview("markdown", "md", "text/markdown"),
  },
  {
    id: "svg",
    options: ["theme", "width"],
    show: (svg, { name, previewImage }) => [
      renderActions(createSaveButton(`${name}.svg`, () => new Blob([svg.text], { type: "image/svg+xml" }), "primary")),
      ...renderImagePreview(svg, previewImage),
    ],
  },
  {
    id: "png",
    export: "svg",
    options: ["theme", "width"],
    show(svg, { name, previewImage }) {
      // Safari accepts an image only from a synchronous call, so the blob is passed as a promise.
      const write = () => navigator.clipboard.write([new ClipboardItem({ "image/png": rasterizeSvg(svg) })]);
      return [
        renderActions(
          createSaveButton(`${name}.png`, () => rasterizeSvg(svg), "primary"),
          createClipboardButton(t("share.png.copy"), write, () => t("share.blocked")),
        ),
        ...renderImagePreview(svg, previewImage),
      ];
    },
  },
  // Without the byte order mark, Excel reads UTF-8 as the system's code page.
  { id: "csv", options: [], isLarge: true, show: createTextFilePreview("csv", "csv", "text/csv", "\uFEFF") },
  { id: "scenario", options: [], isLarge: true, show: createTextFilePreview("scenario", "json", "application/json") },
];

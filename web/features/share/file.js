// Downloads and opens files.
import { closeDialogs, openErrorDialog } from "../../ui/dialog.js";
import { createButton, setChildren, h, renderFieldError } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";

const REVOKE_MS = 60_000;
/** Decoding removes a byte order mark and an incomplete last character. */
const TRUNCATION_MARGIN_BYTES = 8;
const JSON_START = /^\s*\{\s*"/;
const SNIFFED_BYTES = 4096;

let cancelLoad = () => {};

/**
 * @param {string} name
 * @param {Blob} content
 */
export function downloadFile(name, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_MS);
}

/**
 * Returns the start of a file. It exceeds `maxBytes` if the file does, so that the engine rejects a huge file that the
 * page has not read.
 * @param {Blob} file
 * @param {number} maxBytes
 */
export const truncateFile = (file, maxBytes) => file.slice(0, maxBytes + TRUNCATION_MARGIN_BYTES);

/** @param {unknown} cause */
export const describeReadError = (cause) => t("page.read_failed", { cause: String(cause) });

/**
 * Loads a scenario into the store. An invalid one changes nothing, and a valid one can be undone.
 * @param {File | string} source
 * @returns {Promise<import("../../ui/dom.js").Child[] | undefined>} the error, as content
 */
async function loadScenario(source) {
  const isText = typeof source === "string";
  const title = h("strong", {}, t("share.bad_file", { name: isText ? "JSON" : source.name }));
  const { maxScenarioBytes } = session.core.call("inputLimits");
  let text;
  try {
    text = isText ? source : await truncateFile(source, maxScenarioBytes).text();
  } catch (cause) {
    return [title, " ", describeReadError(cause)];
  }
  cancelLoad();
  const { pairs, error } = await new Promise((resolve) => {
    cancelLoad = session.worker.startJob("readScenarioFile", text, resolve);
  });
  if (error) return [title, " ", ...renderFieldError(error)];
  closeDialogs();
  store.load(pairs);
}

/** @param {File | string} source */
async function isScenario(source) {
  if (typeof source === "string") return JSON_START.test(source);
  const start = await source
    .slice(0, SNIFFED_BYTES)
    .text()
    .catch(() => "");
  return /\.json$/i.test(source.name) || JSON_START.test(start);
}

/**
 * Opens a dropped or pasted scenario, or shows its error. Resolves to false for text that is not a JSON object.
 * @param {File | string} source
 */
export async function tryOpenScenario(source) {
  if (!(await isScenario(source))) return false;
  const error = await loadScenario(source);
  if (error) openErrorDialog(t("share.scenario"), error);
  return true;
}

export function createOpenFileButton() {
  const input = h("input", { type: "file", accept: ".json,application/json", hidden: true });
  const errorElement = h("p", { class: "error", role: "alert" });
  input.addEventListener("change", async () => {
    const file = input.files?.[0];
    if (!file) return;
    const error = await loadScenario(file);
    input.value = ""; // So that the same file can be chosen again, once it is fixed.
    if (error) setChildren(errorElement, error);
  });
  return h(
    "div",
    { class: "share-open" },
    createButton(t("share.open_file"), () => input.click()),
    input,
    errorElement,
  );
}

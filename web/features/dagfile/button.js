// Opens a DAG file or a scenario file from the header's button, a drop anywhere, and a paste outside any input.
import { h } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { isZip } from "../project/entry.js";
import { lookUpRun } from "../runs/lookup.js";

/** @param {string | File} [source] */
async function openSource(source) {
  const [{ tryOpenScenario }, { openDagFile }] = await Promise.all([import("../share/file.js"), import("./dialog.js")]);
  const isScenario = source !== undefined && (await tryOpenScenario(source));
  if (!isScenario) openDagFile(source);
}

/**
 * Opens one file as a DAG file or a scenario. A directory, a zip or several files are a project.
 * @param {DataTransfer} transfer
 */
async function openDropped({ items, files }) {
  // The items are only readable during the event.
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  const droppedFiles = [...files];
  const hasDirectory = entries.some(({ isDirectory }) => isDirectory);
  if (!hasDirectory && droppedFiles.length < 2 && !isZip(droppedFiles[0])) return openSource(droppedFiles[0]);
  (await import("../project/open.js")).openFiles(hasDirectory ? entries : droppedFiles);
}

/** @param {DragEvent} event */
const hasFiles = (event) => event.dataTransfer?.types.includes("Files");

/** @param {HTMLElement} element */
export function mount(element) {
  const attributes = {
    type: "button",
    class: "button dagfile-open",
    "aria-haspopup": "dialog",
    "aria-label": t("dagfile.button"),
    onclick: () => openSource(),
  };
  element.append(
    h("button", attributes, h("span", {}, t("dagfile.button")), h("span", { class: "brief" }, t("dagfile.code"))),
  );

  const { dataset } = document.documentElement;
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    dataset.drop = t("dagfile.drop");
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || delete dataset.drop);
  addEventListener("drop", (event) => {
    delete dataset.drop;
    if (!event.dataTransfer || !hasFiles(event)) return;
    event.preventDefault();
    openDropped(event.dataTransfer);
  });
  addEventListener("paste", async ({ target, clipboardData }) => {
    const source = clipboardData?.files[0] ?? clipboardData?.getData("text/plain").trimEnd();
    if (!source || (target instanceof Element && target.closest("input, textarea, dialog"))) return;
    const isRun = typeof source === "string" && (await lookUpRun(source));
    if (!isRun) openSource(source);
  });
}

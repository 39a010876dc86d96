// The progress of reading and importing a project, and the error that ends it.
import { createNotice, h, redraw, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { leaveProject } from "./navigation.js";

/**
 * @import { ResponseOf } from "../../client/core.js"
 * @import { ProjectProgress, ProjectSettings } from "../../client/protocol.d.ts"
 * @import { Project } from "./project.js"
 */

/** Returns a labelled progress bar. It is indeterminate while the total is unknown. */
export function createProgressBar() {
  const [text, bar] = [h("span"), h("progress")];
  return {
    element: h("label", { class: "project-progress" }, text, bar),
    /** @param {ProjectProgress} [progress] */
    update({ phase, doneCount, totalCount } = { phase: "", doneCount: 0, totalCount: 0 }) {
      const count = totalCount ? t("project.progress.count", { done: doneCount, total: totalCount }) : "";
      text.textContent = `${t(`project.progress.${phase || "starting"}`, { done: doneCount })} ${count}`;
      if (totalCount) bar.value = doneCount / totalCount;
      else bar.removeAttribute("value");
    },
  };
}

export function createStatus() {
  const [progressBar, errorNotice] = [createProgressBar(), h("div", { role: "alert" })];
  const [cancelButton, closeButton] = ["project.cancel", "project.close"].map((label) =>
    h("button", { type: "button", class: "button chrome" }, t(label)),
  );
  const loading = h("div", { class: "project-loading" }, progressBar.element, cancelButton);
  /** @type {WeakMap<Project, ProjectSettings>} The settings of each project's last successful import. */
  const loadedSettings = new WeakMap();

  /** @param {Project} project */
  function cancelImport(project) {
    const settings = loadedSettings.get(project);
    if (settings) project.change({ settings });
    else leaveProject(project);
  }

  return {
    element: h("div", { class: "project-status" }, errorNotice, loading),
    /**
     * @param {Project} project
     * @param {ResponseOf<"projectSummary">} [summary]
     */
    update(project, summary) {
      const error = project.error ?? summary?.error;
      if (summary?.done) loadedSettings.set(project, project.settings);
      const isImporting = Boolean(summary?.progress) || loadedSettings.get(project) !== project.settings;
      loading.hidden = Boolean(error) || !isImporting;
      progressBar.update(project.isOpen ? summary?.progress : project.progress);
      cancelButton.onclick = () => cancelImport(project);
      closeButton.onclick = () => leaveProject(project);
      redraw(errorNotice, error, () => error && createNotice(renderMessage(error), "danger", closeButton));
    },
  };
}

// The top of the overview: the project's name, its DAGs and findings in a sentence, and what limits the answer.
import { store } from "../../state/store.js";
import { createLinkButton, h, redraw, renderMessage, setChildren } from "../../ui/dom.js";
import { getSentenceSeparator, t } from "../../ui/labels.js";
import { createBackButton, isFormScenario, leaveProject } from "./navigation.js";

/**
 * @import { ResponseOf } from "../../client/core.js"
 * @import { ProjectSummary, SeverityCounts } from "../../client/protocol.d.ts"
 * @import { Project } from "./project.js"
 */

/** @type {(keyof SeverityCounts)[]} */
export const SEVERITIES = ["error", "warning", "note"];

/** @param {ProjectSummary} summary */
function renderHeadline({ dagCount, statuses = [] }) {
  if (!dagCount) return t("project.no_dags");
  // A count stays on the line of its status.
  const parts = statuses.map(({ status, count }) =>
    t(`project.status.${status}`, { count }).replace(/(?<=\d) | (?=\d)/, "\u00a0"),
  );
  return [
    h("strong", {}, t("project.dag_count", { count: dagCount })),
    t("project.statuses", { list: parts.join(t("page.separator")) }),
  ];
}

/** @param {ProjectSummary} summary */
function renderReasons({ reasons = [], followsClock }) {
  const onclick = () => store.set({ from: "" }, { navigate: true });
  return [
    ...reasons.flatMap((message) => [...renderMessage(message), getSentenceSeparator()]),
    !followsClock && !isFormScenario() && createLinkButton(t("project.from_now"), onclick, "inline chrome"),
  ];
}

/** @param {ResponseOf<"projectFindings">} findings */
function renderFindingCounts({ done, counts, uncheckedCount, progress, error }) {
  if (error) return h("span", { class: "error" }, renderMessage(error));
  if (!done) {
    const { doneCount = 0, totalCount = 0 } = progress ?? {};
    const bar = h("progress", { value: totalCount > 0 && doneCount / totalCount });
    return h("label", { class: "project-checking" }, t("project.checking"), bar);
  }
  const onclick = () => store.set({ tab: "findings", "view.search": "", "view.dag": "" }, { navigate: true });
  const buttons = SEVERITIES.filter((severity) => counts[severity] > 0).map((severity) =>
    h(
      "button",
      { type: "button", class: `project-pill ${severity}-pill`, onclick },
      t(`project.count.${severity}`, { count: counts[severity] }),
    ),
  );
  return [
    ...(buttons.length ? buttons : [h("span", { class: "project-pill" }, t("project.no_findings"))]),
    uncheckedCount > 0 &&
      h(
        "button",
        { type: "button", class: "project-pill", onclick },
        t("project.unchecked", { count: uncheckedCount }),
      ),
  ];
}

export function createSummary() {
  const [heading, headline] = [h("div", { class: "answer-heading" }), h("p", { class: "headline" })];
  const [reasons, counts] = [h("p", { class: "reasons" }), h("div", { class: "project-counts" })];
  const [limits, filesSlot] = [h("ul", { class: "caveats" }), h("div", { class: "project-files" })];
  const text = h("div", { class: "project-answer" }, h("div", { role: "status" }, headline, reasons), counts);
  /** @type {Project | undefined} */
  let shownProject;
  /** @type {ProjectSummary | undefined} It stays while a new one is computed. */
  let summary;
  /** @type {Promise<ReturnType<typeof import("./file-panels.js").createFilePanels>> | undefined} */
  let filePanels;

  /** @param {Project} project */
  function renderHeading(project) {
    return [
      isFormScenario() && createBackButton(t("project.back_to_dag"), () => leaveProject(project)),
      h(
        store.embedded ? "h1" : "h2",
        { class: project.name ? "dag-title" : "project-title" },
        project.name || t("project.title"),
      ),
      summary && h("span", { class: "release" }, t("answer.release", { version: summary.airflow ?? "" })),
    ];
  }

  /** @param {Project} project */
  async function updateFilePanels(project) {
    filePanels ??= import("./file-panels.js").then(({ createFilePanels }) => createFilePanels(project));
    const panels = await filePanels;
    if (project !== shownProject || !summary?.files) return;
    if (panels.element.parentNode !== filesSlot) setChildren(filesSlot, panels.element);
    panels.update(summary.files, summary);
  }

  return {
    element: h(
      "section",
      { class: "project-summary", "aria-label": t("answer.title") },
      heading,
      text,
      limits,
      filesSlot,
    ),
    /**
     * @param {Project} project
     * @param {ResponseOf<"projectSummary">} [response]
     * @param {ResponseOf<"projectFindings">} [findings]
     */
    update(project, response, findings) {
      if (project !== shownProject) {
        [shownProject, summary, filePanels] = [project, undefined, undefined];
        setChildren(filesSlot);
      }
      if (response?.done) summary = response;
      // The summary assumes running DAGs, but this calendar applies the form's deployment and events.
      const isFormCalendar = isFormScenario() && store.get("tab") === "calendar" && store.get("view.dag") !== "";
      text.hidden = !summary || Boolean(response?.error) || isFormCalendar;
      redraw(heading, [project.id.length, project.name, summary?.airflow, isFormScenario()], () =>
        renderHeading(project),
      );
      redraw(headline, summary && [summary.dagCount, summary.statuses], () => summary && renderHeadline(summary));
      redraw(reasons, summary?.reasons, () => summary && renderReasons(summary));
      redraw(limits, summary?.limits, () => summary?.limits?.map((message) => h("li", {}, renderMessage(message))));
      redraw(
        counts,
        findings,
        () =>
          findings &&
          [
            renderFindingCounts(findings),
            findings.done && summary?.hasPartialFindings && h("span", { class: "hint" }, t("project.partial_findings")),
          ].flat(),
      );
      if (response?.files) updateFilePanels(project);
    },
  };
}

// The overview's tabs, the controls that they share, and the request that each of them draws.
import { OVERVIEW_TABS, store } from "../../state/store.js";
import { createIconButton, createNotice, h, hasChanged, redraw, renderMessage } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { createTabList } from "../../ui/tab-list.js";
import { createPager, createSearchInput, createZoneInput } from "./controls.js";
import { createDrawing } from "./drawing.js";
import { getActiveTab, getViewRequest } from "./project.js";
import { createReport } from "./report.js";
import { createProgressBar } from "./status.js";
import { createTable } from "./table.js";

/**
 * @import { ProjectSummary } from "../../client/protocol.d.ts"
 * @import { Project } from "./project.js"
 *
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {HTMLElement} [controls] Its part of the toolbar.
 * @property {"projectView" | "projectReport"} method
 * @property {() => object} [getRequest] Its additions to the request.
 * @property {(project: Project, response: any) => void} draw
 */

/** @param {number} index */
function openTab(index) {
  const tab = OVERVIEW_TABS[index];
  store.set({ tab, "view.dag": tab === "dags" ? "" : store.get("view.dag") }, { navigate: true });
}

/** @param {() => void} onChange requests another call of `update` */
export function createViews(onChange) {
  /** @type {Record<string, View>} */
  const views = {};
  /** @type {Record<string, () => View>} */
  const constructors = {
    dags: () => createTable(),
    load: () => createDrawing("load", ["day", "week"]),
    calendar: () => createDrawing("calendar", ["month", "year"]),
    dependencies: () => createDrawing("dependencies", []),
    findings: () => createReport("findings", onChange),
    upgrade: () => createReport("upgrade", onChange),
  };
  const tabList = createTabList(
    OVERVIEW_TABS.map((id) => ({ id: `project-tab-${id}`, title: t(`project.tab.${id}`), panelId: "project-panel" })),
    openTab,
  );
  tabList.element.ariaLabel = t("project.title");
  const [search, zone, pager, progressBar] = [
    createSearchInput(),
    createZoneInput(),
    createPager(onChange),
    createProgressBar(),
  ];
  const [dagChip, controls] = [h("span", { class: "slot" }), h("div", { class: "project-controls" })];
  const [errorNotice, content] = [h("div", { role: "alert" }), h("div", { class: "project-view" })];
  const toolbar = h("div", { class: "project-toolbar" }, controls, dagChip, search.element, zone.element);
  const panel = h(
    "div",
    { id: "project-panel", role: store.embedded ? undefined : "tabpanel" },
    toolbar,
    errorNotice,
    progressBar.element,
    content,
    pager.element,
  );
  const element = h("section", { "aria-label": t("project.title"), hidden: true }, tabList.element, panel);
  /** @type {Project | undefined} */
  let drawnProject;
  /** @type {object | undefined} */
  let drawnResponse;
  let width = 0;
  new ResizeObserver(() => content.clientWidth && content.clientWidth !== width && onChange()).observe(content);

  /** @param {string} dag */
  function renderDagChip(dag) {
    const remove = () => {
      store.set({ "view.dag": "" });
      search.element.focus();
    };
    const button = createIconButton("close", t("project.all_dags"), remove);
    return dag && h("span", { class: "chip project-dag chrome" }, h("span", {}, dag), button);
  }

  return {
    element,
    /** @param {Project} project */
    hasDrawn: (project) => project === drawnProject,
    needsFindings: () => getActiveTab() === "findings",
    /**
     * @param {Project} project
     * @param {ProjectSummary} summary
     * @param {boolean} hasFindings
     */
    update(project, summary, hasFindings) {
      const [tab, request] = [getActiveTab(), getViewRequest()];
      const view = (views[tab] ??= constructors[tab]());
      tabList.select(OVERVIEW_TABS.indexOf(tab));
      if (!store.embedded) panel.setAttribute("aria-labelledby", `project-tab-${tab}`);
      if (hasChanged(panel, [project.id.length, project.name, request])) pager.reset();
      if (element.dataset.tab !== tab || (drawnProject && drawnProject !== project)) {
        element.dataset.tab = tab;
        [drawnResponse, drawnProject] = [undefined, drawnProject === project ? project : undefined];
        content.replaceChildren();
        controls.replaceChildren();
      }
      search.update();
      zone.update(summary);
      redraw(dagChip, request.dag, () => renderDagChip(request.dag));

      width = content.clientWidth;
      const fullRequest = {
        ...request,
        page: pager.getIndex(),
        brokenSensors: store.get("view.broken"),
        width,
        ...view.getRequest?.(),
      };
      const response = project.query(view.method, fullRequest, hasFindings);
      content.ariaBusy = String(!response?.done && !response?.error);
      progressBar.element.hidden = Boolean(
        response?.done || response?.error || (drawnResponse && view.method === "projectView"),
      );
      progressBar.update(response?.progress);
      const { error } = response ?? {};
      redraw(errorNotice, error, () => error && createNotice(renderMessage(error), "danger"));
      view.element.hidden = Boolean(error);
      if (error) drawnProject = project;
      if (response?.done || error || !drawnResponse)
        pager.update((response && "pageCount" in response && response.pageCount) || 0);
      if (!response?.done || response === drawnResponse) return;
      if (!drawnResponse) {
        content.replaceChildren(view.element);
        controls.replaceChildren(view.controls ?? "");
      }
      view.draw(project, response);
      if (drawnProject !== project) onChange();
      [drawnProject, drawnResponse] = [project, response];
    },
  };
}

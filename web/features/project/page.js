// The overview. While it is open it replaces the form and the views of a single DAG.
import { LOCAL_PROJECT_PREFIX, setLocalProject } from "../../state/address.js";
import { session } from "../../state/session.js";
import { store } from "../../state/store.js";
import { byId, h, hasChanged } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";
import { createEmbedFooter } from "./embed.js";
import { mountBreadcrumb } from "./navigation.js";
import { getZoneRequest } from "./project.js";
import { selectProject } from "./sources.js";
import { createStatus } from "./status.js";
import { createSummary } from "./summary.js";
import { createViews } from "./views.js";

/** @import { Project } from "./project.js" */

/**
 * Keeps a link to the project in the address, so that a reload or a copied address shows the same DAGs.
 * @param {Project} project
 * @param {Element} root
 */
function updateAddress(project, root) {
  if (!project.id.startsWith(LOCAL_PROJECT_PREFIX)) return;
  const pairs = project.query("projectLink")?.pairs;
  if (pairs && hasChanged(root, [project.id, project.settings])) setLocalProject(project.id, pairs);
}

export function mount() {
  const layout = /** @type {HTMLElement} */ (byId("answer").parentElement);
  const [status, summary, views] = [createStatus(), createSummary(), createViews(scheduleUpdate)];
  const root = h(
    "main",
    { class: "project", tabindex: -1, hidden: true },
    summary.element,
    status.element,
    views.element,
  );
  layout.before(root);
  const footer = store.embedded ? createEmbedFooter() : undefined;
  if (footer) root.append(footer.element);
  else mountBreadcrumb();
  /** @type {Project | undefined} */
  let shownProject;
  let [scrollTop, isUpdateScheduled] = [0, false];

  function scheduleUpdate() {
    if (isUpdateScheduled) return;
    isUpdateScheduled = true;
    requestAnimationFrame(update);
  }

  /** @param {Project | undefined} project undefined shows the form */
  function showProject(project) {
    if (!root.hidden) scrollTop = scrollY;
    const [isSameProject, hadFocus] = [project === shownProject, document.hasFocus() && !store.embedded];
    root.hidden = !project;
    layout.hidden = Boolean(project);
    scrollTo(0, project && isSameProject ? scrollTop : 0);
    if (project && hadFocus) root.focus({ preventScroll: true });
    shownProject = project ?? shownProject;
  }

  function update() {
    isUpdateScheduled = false;
    const project = store.isOverviewOpen && !session.brokenLink ? selectProject(scheduleUpdate) : undefined;
    if (root.hidden === Boolean(project) || (project && project !== shownProject)) showProject(project);
    if (!project) return;
    document.title = t("project.document_title", { name: project.name || t("project.title") });
    const response = project.query("projectSummary", getZoneRequest());
    const hasDags = Boolean(response?.done && response.dagCount);
    // The first view has the worker to itself. Findings and the link follow.
    const canAnalyze = views.hasDrawn(project) && (!store.embedded || views.needsFindings());
    const findings = canAnalyze ? project.query("projectFindings") : undefined;
    status.update(project, response);
    summary.update(project, response, findings);
    if (hasDags || response?.done || response?.error || !views.hasDrawn(project)) views.element.hidden = !hasDags;
    if (hasDags && response) views.update(project, response, Boolean(findings?.done));
    if (canAnalyze) updateAddress(project, root);
    footer?.update(project, response);
  }

  store.subscribe(scheduleUpdate);
  update();
}

// The findings and the upgrade report: diagnostics grouped by kind, worst first.
import { RELEASE_NAMES } from "../../client/releases.js";
import { store } from "../../state/store.js";
import { createCopyButton } from "../../ui/clipboard.js";
import { createButton, createLinkButton, h, redraw, renderMessage, setChildren } from "../../ui/dom.js";
import { formatNumber, t } from "../../ui/labels.js";
import { openDag } from "./navigation.js";
import { renderBreakable } from "./table.js";

/**
 * @import { Part, ProjectDiagnostic, ProjectGroup, ProjectReportResponse } from "../../client/protocol.d.ts"
 * @import { Project } from "./project.js"
 */

/** The number of diagnostics that "Show more" adds to a group. */
const ROWS_PER_STEP = 25;

/** @param {Part[]} parts */
const renderParts = (parts) => renderMessage({ parts });

/** @param {string} code */
function renderCode(code) {
  const text = h("pre", {}, code);
  return h("div", { class: "rendered" }, text, createCopyButton(t("project.code"), text));
}

/**
 * @param {Part[] | undefined} fix
 * @param {string} code
 */
function renderFix(fix, code) {
  if (!fix) return code && renderCode(code);
  const label = h("span", {}, h("strong", {}, t("project.fix")), " ", renderParts(fix));
  if (!code) return h("p", { class: "project-fix" }, label);
  return h("details", { class: "project-fix" }, h("summary", {}, label), renderCode(code));
}

/**
 * @param {Project} project
 * @param {ProjectDiagnostic} diagnostic
 * @param {boolean} isAllPrevented whether airflow.cfg prevents the whole group, whose note then states that
 */
function renderDiagnostic(
  project,
  { dag, canOpen, task, location, title, details, fix, code, isPrevented },
  isAllPrevented,
) {
  const name = renderBreakable(dag);
  const open = () => openDag(project, dag);
  const subject = h(
    "div",
    { class: "project-subject" },
    dag && (canOpen && !store.embedded ? createLinkButton(name, open, "project-open") : h("strong", {}, name)),
    task && h("code", {}, renderBreakable(task)),
    location && h("small", {}, renderBreakable(location)),
  );
  const text = h(
    "div",
    {},
    h("p", {}, renderParts(title)),
    details && h("p", { class: "project-details" }, renderParts(details)),
    isPrevented && !isAllPrevented && h("p", { class: "project-details" }, t("project.upgrade.prevented")),
    renderFix(fix, code),
  );
  return h("li", {}, subject, text);
}

/**
 * @param {string} key
 * @param {string} label
 */
function createReleaseSelect(key, label) {
  const select = h("select", { onchange: () => store.set({ [key]: select.value }) });
  return {
    element: h("label", { class: "dag-switcher" }, label, select),
    /** @param {string} release may be a patch release */
    update(release) {
      const names = [...new Set([...RELEASE_NAMES, release])];
      redraw(select, names, () => names.map((name) => h("option", {}, name)));
      select.value = release;
    },
  };
}

/**
 * @param {"findings" | "upgrade"} tab
 * @param {() => void} onChange
 * @returns {import("./views.js").View}
 */
export function createReport(tab, onChange) {
  /** @type {Record<string, number>} The number of diagnostics to show of each group that the user has extended. */
  const rowCounts = {};
  /** @type {Map<string, boolean>} Whether each group that the user has toggled is open. */
  const openStates = new Map();
  const [intro, groupList] = [h("div", { class: "project-intro" }), h("div", { class: "project-groups" })];
  const older = createReleaseSelect("view.release", t("project.upgrade.from"));
  const newer = createReleaseSelect("compare", t("project.upgrade.to"));

  /**
   * @param {Project} project
   * @param {ProjectGroup} group
   */
  function renderGroup(project, { id, severity, title, note, count, diagnostics }) {
    const key = `${id} ${severity}`;
    function showMore() {
      rowCounts[id] = diagnostics.length + ROWS_PER_STEP;
      onChange();
    }
    const remainingCount = count - diagnostics.length;
    const isAllPrevented = diagnostics.every(({ isPrevented }) => isPrevented);
    const summary = h(
      "summary",
      { onclick: () => openStates.set(key, !details.open) },
      h("span", { class: "unseen" }, t(`project.count.${severity}`, { count })),
      h("span", { class: `project-pill ${severity}-pill`, "aria-hidden": "true" }, formatNumber(count)),
      h("strong", {}, renderParts(title)),
      h("code", {}, id),
    );
    const details = h(
      "details",
      { class: "project-group", "data-key": key, open: openStates.get(key) ?? severity !== "note" },
      summary,
      note && h("p", { class: "project-details" }, renderParts(note)),
      h(
        "ul",
        {},
        diagnostics.map((diagnostic) => renderDiagnostic(project, diagnostic, isAllPrevented)),
      ),
      remainingCount > 0 && createButton(t("project.show_more", { count: remainingCount }), showMore, "small"),
    );
    return details;
  }

  /** @param {ProjectReportResponse} response */
  const renderIntro = ({ summary, config, groups = [], limits = [] }) => [
    summary && h("p", { class: "project-lead" }, renderParts(summary)),
    limits.length > 0 &&
      h(
        "ul",
        { class: "caveats" },
        limits.map((message) => h("li", {}, renderMessage(message))),
      ),
    config && h("div", {}, h("p", { class: "hint" }, t("project.upgrade.config")), renderCode(config)),
    groups.length === 0 && h("p", { class: "project-empty" }, t(`project.${tab}.empty`)),
  ];

  return {
    element: h("div", {}, intro, groupList),
    controls: tab === "upgrade" ? h("div", { class: "slot" }, older.element, newer.element) : undefined,
    method: "projectReport",
    getRequest: () => ({ width: 0, rowCounts }),
    /** @param {Project} project @param {ProjectReportResponse} response */
    draw(project, response) {
      older.update(response.olderRelease ?? "");
      newer.update(response.newerRelease ?? "");
      setChildren(intro, renderIntro(response));
      const focusedIndex = [...groupList.children].findIndex((group) => group.contains(document.activeElement));
      setChildren(
        groupList,
        response.groups?.map((group) => renderGroup(project, group)),
      );
      const focusedGroup = groupList.children[focusedIndex];
      /** @type {HTMLElement | null | undefined} */ (
        focusedGroup?.querySelector(":scope > button") ?? focusedGroup?.querySelector("summary")
      )?.focus({ preventScroll: true });
    },
  };
}

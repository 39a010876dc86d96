// The panels of a project that was read from files: its broken files, its variables and how it was imported.
import { RELEASE_NAMES } from "../../client/releases.js";
import { createButton, createId, h, hasChanged, redraw, setChildren } from "../../ui/dom.js";
import { t } from "../../ui/labels.js";

/**
 * @import { FileNote, FileNoteList, ProjectFiles, ProjectSummary, ProjectVariable } from "../../client/protocol.d.ts"
 * @import { Project } from "./project.js"
 */

/**
 * @param {string} kind
 * @param {...import("../../ui/dom.js").Child} content
 */
function createPanel(kind, ...content) {
  const [title, detail] = [h("strong"), h("span")];
  const element = h(
    "details",
    { class: `project-panel ${kind}` },
    h("summary", {}, title, detail),
    h("div", { class: "project-panel-body" }, ...content),
  );
  return { element, title, detail };
}

/** @param {string} kind "errors" or "warnings" */
function createNotePanel(kind) {
  const list = h("ul", { class: "project-notes" });
  const { element, title, detail } = createPanel(kind, h("p", { class: "hint" }, t(`project.${kind}.about`)), list);
  /** @param {FileNote} note */
  const renderNote = ({ location, message, dags }) =>
    h(
      "li",
      {},
      h("code", {}, location),
      h("p", {}, message),
      dags && h("p", { class: "hint" }, t("project.errors.dags", { dags })),
    );
  return {
    element,
    /** @param {FileNoteList} noteList */
    update({ notes = [], count }) {
      element.hidden = count === 0;
      title.textContent = t(`project.${kind}`, { count });
      detail.textContent = notes
        .map(({ location }) => location)
        .slice(0, 5)
        .join(", ");
      redraw(list, [notes, count], () => [
        ...notes.map(renderNote),
        count > notes.length && h("li", { class: "hint" }, t("project.more", { count: count - notes.length })),
      ]);
    },
  };
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {...import("../../ui/dom.js").Child} hints
 */
function createField(label, control, ...hints) {
  const remarks = h("div", { class: "remarks", id: createId() }, ...hints);
  control.id = createId();
  control.setAttribute("aria-describedby", remarks.id);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, remarks);
}

/**
 * @param {() => void} onsubmit
 * @param {HTMLElement} fields
 * @param {HTMLElement} [secondaryButton]
 */
function createForm(onsubmit, fields, secondaryButton) {
  const submitButton = h("button", { class: "button primary" }, t("project.apply"));
  const attributes = { onsubmit, autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return h("form", attributes, fields, h("div", { class: "buttons" }, submitButton, secondaryButton));
}

function createVariableControls() {
  const input = h("input", { oninput: () => (unsetBox.checked = false) });
  const unsetBox = h("input", { type: "checkbox" });
  return { input, unsetBox };
}

/** @param {Project} project */
function createVariablePanel(project) {
  /** @type {Map<string, ReturnType<typeof createVariableControls>>} They outlive each import. */
  const controlsByKey = new Map();
  const fields = h("div", { class: "project-fields" });

  function submit() {
    const { true: unset = [], false: others = [] } = Object.groupBy(
      controlsByKey,
      ([, { unsetBox }]) => `${unsetBox.checked}`,
    );
    const answers = Object.fromEntries(
      others.map(([key, { input }]) => [key, input.value.trim()]).filter(([, value]) => value),
    );
    project.change({ settings: { ...project.settings, answers, unset: unset.map(([key]) => key) } });
  }

  function unsetRemaining() {
    for (const { input, unsetBox } of controlsByKey.values()) unsetBox.checked ||= !input.value.trim();
    submit();
  }

  /** @param {ProjectVariable} variable */
  function renderField({ key, name, isAirflowVariable, defaults = [], location, dagCount }) {
    const { input, unsetBox } = controlsByKey.get(key) ?? createVariableControls();
    controlsByKey.set(key, { input, unsetBox });
    input.placeholder = defaults.length ? defaults.join(" | ") : t("project.variables.no_default");
    unsetBox.ariaLabel = `${name}: ${t("project.variables.unset")}`;
    const kind = t(isAirflowVariable ? "project.variables.airflow" : "project.variables.environment");
    const hint = [kind, dagCount > 0 && t("project.dag_count", { count: dagCount }), location].filter(Boolean);
    const field = createField(name, input, h("p", { class: "hint" }, hint.join(" · ")));
    field.append(h("label", { class: "check" }, unsetBox, t("project.variables.unset")));
    return field;
  }

  const form = createForm(submit, fields, createButton(t("project.variables.unset_rest"), unsetRemaining));
  const about = h("p", { class: "hint" }, t("project.variables.about"));
  const { element, title, detail } = createPanel("variables", about, form);
  return {
    element,
    /** @param {ProjectVariable[]} variables */
    update(variables) {
      const { answers, unset } = project.settings;
      const unansweredCount = variables.filter(({ key }) => !answers[key] && !unset.includes(key)).length;
      element.hidden = variables.length === 0;
      element.classList.toggle("unanswered", unansweredCount > 0);
      title.textContent = t("project.variables", { count: variables.length });
      detail.textContent = unansweredCount
        ? t("project.variables.unanswered", { count: unansweredCount })
        : t("project.variables.answered");
      if (!hasChanged(fields, variables)) return;
      const focused = [...fields.querySelectorAll("input")].find((input) => input === document.activeElement);
      setChildren(fields, variables.map(renderField));
      focused?.focus();
    },
  };
}

/** @param {Project} project */
function createImportPanel(project) {
  const [directories, roots, releaseSource] = [h("input"), h("input"), h("p", { class: "hint" })];
  const detectedOption = h("option", { value: "" }, t("project.settings.detect"));
  const release = h(
    "select",
    {},
    detectedOption,
    [...new Set([...RELEASE_NAMES, project.settings.airflow])].map(
      (name) => name && h("option", { selected: name === project.settings.airflow }, name),
    ),
  );
  function submit() {
    /** @type {(input: HTMLInputElement, previous: string) => string} An unedited value stays detected. */
    const readInput = (input, previous) => (input.value === input.defaultValue ? previous : input.value);
    const { settings } = project;
    const changes = {
      directories: readInput(directories, appliedSettings.directories),
      roots: readInput(roots, appliedSettings.roots),
      airflow: release.value,
    };
    project.change({ settings: { ...settings, ...changes } });
  }
  let appliedSettings = project.settings;
  const createHint = (/** @type {string} */ label) => h("p", { class: "hint" }, t(label));
  const fields = h(
    "div",
    { class: "project-fields" },
    createField(t("project.settings.directories"), directories, createHint("project.settings.directories.about")),
    createField(t("project.settings.roots"), roots, createHint("project.settings.roots.about")),
    createField("Airflow", release, releaseSource),
  );
  const { element, title, detail } = createPanel("import", createForm(submit, fields));
  title.textContent = t("project.settings");
  return {
    element,
    /**
     * @param {ProjectFiles} files
     * @param {ProjectSummary} summary
     */
    update(files, { dagCount }) {
      if (!hasChanged(element, [files, project.settings])) return;
      appliedSettings = project.settings;
      if (!dagCount) element.open = true;
      // The detected values are filled in, so that they can be edited. Clearing an input detects its value again.
      directories.value = directories.defaultValue = files.directories;
      roots.value = roots.defaultValue = files.roots;
      detail.textContent = t("project.settings.summary", { count: files.dagFileCount });
      releaseSource.textContent = files.releaseReason;
    },
  };
}

/** @param {Project} project */
export function createFilePanels(project) {
  const [errors, warnings] = [createNotePanel("errors"), createNotePanel("warnings")];
  const [variables, settings] = [createVariablePanel(project), createImportPanel(project)];
  return {
    element: h(
      "div",
      { class: "project-panels" },
      errors.element,
      warnings.element,
      variables.element,
      settings.element,
    ),
    /**
     * @param {ProjectFiles} files
     * @param {ProjectSummary} summary
     */
    update(files, summary) {
      errors.update(files.importErrors);
      warnings.update(files.warnings);
      variables.update(files.variables);
      settings.update(files, summary);
    },
  };
}

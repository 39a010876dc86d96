// Maps the store's state to a Project. The latest files stay open, so that Back does not read them again.
import { LOCAL_PROJECT_PREFIX } from "../../state/address.js";
import { store } from "../../state/store.js";
import { t } from "../../ui/labels.js";
import { Project } from "./project.js";

/** The `project` value of the gallery's sample. */
const SAMPLE_ID = "sample";

/** @type {Record<string, Project | undefined>} The latest project of each kind. */
const projects = {};
let selectedKind = "";

/**
 * @param {Project} project
 * @returns {Promise<(File | FileSystemEntry)[] | undefined>} undefined if the files are no longer in memory
 */
async function findItems(project) {
  if (project.id === SAMPLE_ID) return (await import("./sample.js")).SAMPLE_FILES;
  const { selection } = await import("./open.js");
  if (selection?.id !== project.id) return undefined;
  project.settings.airflow = selection.airflow;
  return selection.items;
}

/** @param {Project} project */
async function readFiles(project) {
  try {
    const [items, { readItems }] = await Promise.all([findItems(project), import("./files.js")]);
    if (!items) {
      project.error = { parts: [{ text: t("project.files_closed") }] };
      return;
    }
    const { request, attachment, name, error } = await readItems(items, (progress) => {
      if (project.isClosed) throw new Error("the project is closed");
      project.progress = progress;
      project.scheduleProgress();
    });
    project.name = project.id === SAMPLE_ID ? t("project.sample") : name;
    project.error = error;
    if (!error && !project.isClosed) project.openFiles(request, attachment);
  } catch (cause) {
    project.error = { parts: [{ text: t("page.read_failed", { cause: String(cause) }) }] };
  } finally {
    project.onChange();
  }
}

/**
 * Returns the project that the store selects, and opens it if necessary.
 * @param {() => void} onChange
 */
export function selectProject(onChange) {
  const value = store.get("project");
  const kind = value === SAMPLE_ID ? "sample" : value.startsWith(LOCAL_PROJECT_PREFIX) ? "files" : "pairs";
  const id = kind === "pairs" ? store.scenario : value;
  const previous = projects[kind];
  selectedKind = kind;
  if (previous?.id === id && !previous.isClosed) return previous;
  previous?.close();
  const project = new Project(id, onChange);
  projects[kind] = project;
  project.hasFiles = kind !== "pairs";
  if (project.hasFiles) readFiles(project);
  else project.openPairs(store.pairs);
  return project;
}

/** Returns the project that `selectProject` returned last. */
export const getSelectedProject = () => projects[selectedKind];

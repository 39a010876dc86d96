// The JavaScript API, for browsers and Node. engine.d.ts describes it.
import { Core } from "./client/core.js";
import { preserveFloats } from "./client/floats.js";
import { simulateScenario } from "./client/result-pages.js";

/** @param {import("./client/core.js").ResponseOf<"exportLink">} response */
const unwrapText = ({ error, text }) => (error ? { error } : text);

/** @type {typeof import("./engine.d.ts").load} */
export async function load({ language = "en" } = {}) {
  const core = await Core.load(language);
  /** @param {string} format */
  const createExporter =
    (format) =>
    (/** @type {string | URL} */ link, /** @type {object} */ options = {}) => {
      const now = Math.floor(Date.now() / 1000);
      return unwrapText(core.call("exportLink", { format, link, options: /** @type {{}} */ (options), now }));
    };
  return {
    simulate: (scenario) => simulateScenario(core, scenario ?? null),
    svg: createExporter("svg"),
    markdown: createExporter("markdown"),
    csv: createExporter("csv"),
    scenario(link, options) {
      const text = createExporter("scenario")(link, options);
      return typeof text === "string" ? JSON.parse(text, preserveFloats) : text;
    },
    link(scenario, options) {
      const request = { scenario: scenario ?? null, options: /** @type {{}} */ (options) };
      return unwrapText(core.call("linkScenario", request));
    },
    importDags: (source, options) =>
      core.call("importDags", { airflow: options?.airflow, file: options?.file, source }, preserveFloats),
    importProject: (files, { airflow, dagDirectories, importRoots, answers } = {}) =>
      core.call("importProject", { files, airflow, dagDirectories, importRoots, answers }, preserveFloats),
    advise: (scenario) => /** @type {any} engine.d.ts has narrower types. */ (core.call("advise", scenario ?? null)),
  };
}

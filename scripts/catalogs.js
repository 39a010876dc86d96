import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { EMBED_DIRECTORY } from "../web/client/modules.js";
import { listFiles } from "./files.js";

/** The topics that only the command line shows. */
const COMMAND_ONLY_TOPICS = ["cli"];

/** The topics of features that an embed does not have. */
const PAGE_ONLY_TOPICS = [
  "dagfile_imports",
  ...["backward", "command", "compare", "compensation", "dagfile", "dagwrite", "examples", "findings"],
  ...["impact", "operator_findings", "project_findings", "project_files", "project_import", "proposal", "share", "why"],
];

/**
 * Returns an embed's catalogs. They have a message of PAGE_ONLY_TOPICS only if its id is in the embed's module.
 * @param {string} labelDirectory
 * @param {string} messageDirectory
 * @param {Buffer} module
 */
export function mergeEmbedCatalogs(labelDirectory, messageDirectory, module) {
  const isEmbedTopic = (/** @type {string} */ topic) => !PAGE_ONLY_TOPICS.includes(topic);
  const strings = (module.toString("latin1").match(/[\w.-]{6,}/g) ?? []).join(" ");
  return {
    ...mergeCatalogs(labelDirectory, `${EMBED_DIRECTORY}labels`, isEmbedTopic),
    ...mergeCatalogs(
      messageDirectory,
      `${EMBED_DIRECTORY}messages`,
      (topic, id) => isEmbedTopic(topic) || strings.includes(id.replace(/\.one$/, "")),
    ),
  };
}

/**
 * Merges each language's topic files, LANGUAGE/TOPIC.json, into outputDirectory/LANGUAGE.json.
 * @param {string} directory
 * @param {string} outputDirectory
 * @param {(topic: string, id: string) => boolean} [isIncluded]
 * @returns {import("./files.js").Files}
 */
export function mergeCatalogs(directory, outputDirectory, isIncluded = () => true) {
  /** @type {Record<string, Record<string, unknown>>} */
  const languages = {};
  for (const name of listFiles(directory).filter((name) => name.endsWith(".json"))) {
    const topic = basename(name, ".json");
    if (COMMAND_ONLY_TOPICS.includes(topic)) continue;
    const path = join(directory, name);
    const merged = (languages[dirname(name)] ??= {});
    try {
      for (const [id, text] of Object.entries(JSON.parse(readFileSync(path, "utf8")))) {
        if (Object.hasOwn(merged, id)) throw new Error(`duplicate id "${id}"`);
        if (isIncluded(topic, id)) merged[id] = text;
      }
    } catch (cause) {
      throw new Error(`${path}: ${cause}`, { cause });
    }
  }
  return Object.fromEntries(
    Object.entries(languages).map(([language, merged]) => [
      `${outputDirectory}/${language}.json`,
      JSON.stringify(merged),
    ]),
  );
}

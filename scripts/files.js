import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** @typedef {Record<string, string | Uint8Array>} Files Contents by relative path. */

/**
 * Lists the non-hidden files under `directory` recursively, as relative paths.
 * @param {string} directory
 */
export function listFiles(directory) {
  return readdirSync(directory, { recursive: true, encoding: "utf8" })
    .filter((name) => !/(^|\/)\./.test(name) && statSync(join(directory, name)).isFile())
    .sort();
}

/**
 * @param {string} directory
 * @param {string[]} names
 * @returns {Files}
 */
export function readFiles(directory, names) {
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(directory, name))]));
}

/**
 * Replaces the contents of `directory` with `files`.
 * @param {string} directory
 * @param {Files} files
 */
export function replaceDirectory(directory, files) {
  rmSync(directory, { recursive: true, force: true });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
}

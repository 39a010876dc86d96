import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { DIST } from "./server.js";

/**
 * Writes the contents of dist/ to the archive `path`, without a top-level directory.
 * @param {string} path
 */
export function writeArchive(path) {
  execFileSync("tar", ["-czf", path, "-C", DIST, ...readdirSync(DIST)]);
}

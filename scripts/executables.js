import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/**
 * Returns the path of the first of `commands` that is on PATH, or undefined.
 * @param {string[]} commands
 */
export function findExecutable(commands) {
  const directories = (process.env.PATH ?? "").split(delimiter);
  return commands.flatMap((command) => directories.map((directory) => join(directory, command))).find(existsSync);
}

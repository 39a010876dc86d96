import { existsSync } from "node:fs";
import { chromium } from "playwright-core";
import { findExecutable } from "./executables.js";

const COMMANDS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const SHELL_COMMANDS = ["chromium-headless-shell", "chrome-headless-shell"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

/**
 * Returns the path of the browser in $CHROMIUM, else of one on PATH, else of Playwright's download.
 * @param {{ prefersShell?: boolean }} [options] The headless shell has no browser UI, which takes 40% of the CPU time
 *   of a page load in a new profile.
 */
export function findChromium({ prefersShell = false } = {}) {
  const configured = process.env.CHROMIUM;
  const commands = prefersShell ? [...SHELL_COMMANDS, ...COMMANDS] : [...COMMANDS, ...SHELL_COMMANDS];
  if (!configured) return findExecutable(commands) ?? [MAC_CHROME, chromium.executablePath()].find(existsSync);
  const executable = existsSync(configured) ? configured : findExecutable([configured]);
  if (!executable) throw new Error(`CHROMIUM is ${configured}, which does not exist.`);
  return executable;
}

import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * Returns a new directory outside the checkout, which is removed when the test ends.
 * @param {import("node:test").TestContext} t
 */
export function createTemporaryDirectory(t) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "dagtime-")));
  t.after(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

// Needs python3 with venv on PATH.
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { getHostPlatform, writeWheel } from "../../scripts/wheel.js";
import { createTemporaryDirectory } from "../temporary-directory.js";
import { assertCommandWorks, CHECKOUT, runCommand } from "./install.js";

test("pip installs the wheel, whose command lists a project", async (t) => {
  const directory = createTemporaryDirectory(t);
  const wheelPath = writeWheel(getHostPlatform(), directory);
  await runCommand(directory, "python3", ["-m", "venv", "venv"]);
  await runCommand(directory, "venv/bin/pip", ["install", "--no-index", wheelPath]);
  await assertCommandWorks(join(directory, "venv/bin/dagtime"), directory);
  const [noticesPath] = globSync(join(directory, "venv/**/dagtime-*.dist-info/licenses/*"));
  const notices = readFileSync(noticesPath, "utf8");
  for (const expected of ["The Go Authors", "github.com/robfig/cron/v3", "Rob Figueiredo"]) {
    assert.ok(notices.includes(expected), expected);
  }
});

test("go install builds the command, which lists a project", async (t) => {
  const directory = createTemporaryDirectory(t);
  await runCommand(CHECKOUT, "go", ["install", "./cmd/dagtime"], { GOBIN: directory });
  await assertCommandWorks(join(directory, "dagtime"), directory);
});

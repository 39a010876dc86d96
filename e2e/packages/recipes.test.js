// Runs the recipes of docs/guide/automation.md. Needs mkdocs with mkdocs-material, sphinx-build with myst-parser,
// pre-commit and git on PATH.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { newPage, startServer } from "../harness.js";
import { createTemporaryDirectory } from "../temporary-directory.js";
import { CHECKOUT, runCommand } from "./install.js";

const GUIDE = readFileSync(join(CHECKOUT, "docs/guide/automation.md"), "utf8");
const MARKUP = "<script>alert(1)</script> *a* [b](c) {ref}`d` {{ e }} | $f$ :::";
const GIT_VARIABLES = {
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

/** @param {string} dagId @param {string} schedule @param {string} task */
const formatDag = (dagId, schedule, task) => `import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.sensors.external_task import ExternalTaskSensor

with DAG("${dagId}", schedule="${schedule}", start_date=pendulum.datetime(2026, 1, 1), tags=["${MARKUP}"], catchup=False):
    ${task}
`;
/** @param {string} schedule */
const formatSales = (schedule) =>
  formatDag("sales", schedule, `BashOperator(task_id="load", bash_command="load {{ data_interval_end | ds }}")`);

/**
 * Returns the code blocks in `language` of the guide's section `heading`.
 * @param {string} heading
 * @param {string} language
 */
function readBlock(heading, language) {
  const section = GUIDE.split(/^#+ /m).find((text) => text.startsWith(`${heading}\n`)) ?? "";
  return section.split(`\`\`\`${language}\n`)[1].split("```")[0];
}

/** @param {string} directory @param {Record<string, string>} files */
function writeFiles(directory, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text, { mode: 0o755 });
  }
}

/**
 * Creates a project with `files`, and returns a function that runs a shell script there with the command on PATH.
 * @param {import("node:test").TestContext} t
 * @param {Record<string, string>} files
 */
async function createProject(t, files) {
  const [directory, tools] = [createTemporaryDirectory(t), createTemporaryDirectory(t)];
  await runCommand(CHECKOUT, "go", ["install", "./cmd/dagtime"], { GOBIN: tools });
  writeFiles(tools, { gh: `#!/bin/sh\necho "$@" > gh-arguments` });
  writeFiles(directory, {
    "pyproject.toml": readBlock("Automation", "toml"),
    "dags/sales.py": formatSales("0 2 * * *"),
    "dags/report.py": formatDag("_Report_.v2", "0 2 * * *", `ExternalTaskSensor(task_id="a", external_dag_id="sales")`),
    ...files,
  });
  const PATH = tools + delimiter + process.env.PATH;
  /** @param {string} script @param {Record<string, string>} [variables] */
  const runScript = (script, variables) =>
    runCommand(directory, "bash", ["-ec", script], { ...GIT_VARIABLES, PATH, ...variables });
  return { directory, runScript };
}

/**
 * Follows a link from the index at `indexPath` to a DAG's page, and checks its text, table and image.
 * @param {import("node:test").TestContext} t
 * @param {string} root
 * @param {string} indexPath
 * @param {"light" | "dark"} colorScheme
 */
async function assertSiteWorks(t, root, indexPath, colorScheme) {
  const site = await startServer(t, { root, headers: [] });
  const page = await newPage(t, { colorScheme });
  await page.goto(site.url + indexPath);
  await page.locator("table").getByRole("link", { name: "_Report_.v2" }).click();
  await page.getByRole("heading", { name: "_Report_.v2" }).waitFor();
  await page.locator("code", { hasText: MARKUP }).waitFor();
  await page.locator("tbody tr").nth(9).waitFor();
  // An image's colour scheme depends on its element, so the pixel comes from a screenshot.
  const screenshot = await page.getByAltText("The next run").screenshot();
  const brightness = await page.evaluate(
    async (bytes) => {
      const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(8, 8).getContext("2d"));
      context.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      return context.getImageData(4, 4, 1, 1).data[0];
    },
    [...screenshot],
  );
  assert.equal(brightness > 128 ? "light" : "dark", colorScheme);
}

test("MkDocs builds the pages strictly, and their images follow the colour scheme", async (t) => {
  const files = { "mkdocs.yml": readBlock("MkDocs", "yaml"), "docs/index.md": "# Data team\n" };
  const { directory, runScript } = await createProject(t, files);
  await runScript(readBlock("MkDocs", "sh"));
  await assertSiteWorks(t, join(directory, "site"), "schedules/", "light");
  await assertSiteWorks(t, join(directory, "site"), "schedules/", "dark");
});

test("Sphinx builds the pages without a warning", async (t) => {
  const files = { "docs/conf.py": readBlock("Sphinx", "python"), "docs/index.rst": readBlock("Sphinx", "rst") };
  const { directory, runScript } = await createProject(t, files);
  await runScript(readBlock("Sphinx", "sh"));
  await assertSiteWorks(t, join(directory, "build/html"), "schedules/index.html", "light");
});

test("the workflow annotates and comments on a pull request that breaks a sensor", async (t) => {
  const { directory, runScript } = await createProject(t, {});
  await runScript("git init -b main && git add . && git commit -m base && git switch -c change");
  writeFiles(directory, { "dags/sales.py": formatSales("0 3 * * *") });
  await runScript("git commit -am change && git switch main && git merge --no-ff -m merge change");
  await runScript(`git clone --depth 2 "file://$PWD" runner`);
  const steps = readBlock("Pull requests", "yaml").matchAll(/run: \|\n((?: {10}.*\n)+)/g);
  const [checkStep, diffStep] = [...steps].map(([, script]) => `cd runner\n${script}`);

  await assert.rejects(runScript(checkStep), {
    code: 1,
    stdout: /^::error title=dagtime sensor-misses,file=dags\/report.py,line=7::/,
  });
  await assert.rejects(runScript(diffStep, { NUMBER: "7", GITHUB_STEP_SUMMARY: "summary.md" }), { code: 1 });
  assert.match(readFileSync(join(directory, "runner/summary.md"), "utf8"), /`_Report_.v2` is unchanged, but affected/);
  assert.match(readFileSync(join(directory, "runner/gh-arguments"), "utf8"), /^pr comment 7 --body-file comment.md/);
});

for (const hookId of ["dagtime-check", "dagtime-check-installed"]) {
  test(`the pre-commit hook ${hookId} rejects a commit that breaks a sensor in an unstaged file`, async (t) => {
    const readOutput = async (/** @type {string} */ command, /** @type {string[]} */ ...args) =>
      (await runCommand(CHECKOUT, command, args)).trim();
    const configuration = readBlock("pre-commit", "yaml")
      .replace(/https:\S+/, CHECKOUT)
      .replace("COMMIT", await readOutput("git", "rev-parse", "HEAD"))
      .replace("dagtime-check", hookId);
    const { directory, runScript } = await createProject(t, {
      ".pre-commit-config.yaml": configuration,
      "tests/test_invalid_schedule.py": formatSales("0 25 * * *"),
    });
    const variables = {
      PRE_COMMIT_HOME: createTemporaryDirectory(t),
      GOMODCACHE: await readOutput("go", "env", "GOMODCACHE"),
    };
    await runScript("git init && pre-commit install && git add . && git commit -m valid", variables);
    writeFiles(directory, { "dags/sales.py": formatSales("0 3 * * *") });
    await assert.rejects(runScript("git commit -am invalid", variables), {
      stderr: /dags\/report.py:7: error\[sensor-misses\]/,
    });
  });
}

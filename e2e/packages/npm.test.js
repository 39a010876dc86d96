// The package is built from a clone, so uncommitted changes are not tested.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, createServer, preview } from "vite";
import { newPage } from "../harness.js";
import { SEOUL, waitForHeadline, waitForText } from "../page-helpers.js";
import { createTemporaryDirectory } from "../temporary-directory.js";
import { CHECKOUT, DAG_SOURCE, runCommand } from "./install.js";

const PROGRAM = `import { load } from "dagtime";

const engine = await load({ language: "ko" });
const imported = engine.importProject({ "dags/orders.py": ${JSON.stringify(DAG_SOURCE)} }, { airflow: "2.10" });
if ("error" in imported) throw new Error(JSON.stringify(imported.error));
const range = { from: "2023-08-04T01:00:00Z", until: "2023-08-04T02:00:00Z" };
const result = engine.simulate({ airflow: "2.10", ...range, dags: imported.dags, templates: ["{{ ds }}"] });
if ("error" in result) throw new Error(JSON.stringify(result.error));
export const ds = result.runs[0].rendered?.[0];
`;
const EXPECTED_DS = "2023-08-02";

/** Returns a new project that depends on `specifier`, and has PROGRAM as program.js. */
async function installPackage(t, specifier) {
  const directory = createTemporaryDirectory(t);
  writeFileSync(join(directory, "package.json"), '{ "type": "module" }');
  writeFileSync(join(directory, "program.js"), PROGRAM);
  await runCommand(directory, "npm", ["install", "--no-audit", "--no-fund", specifier]);
  return directory;
}

async function assertProgramRuns(directory) {
  const script = 'import { ds } from "./program.js"; console.log(ds);';
  assert.equal(await runCommand(directory, "node", ["--input-type=module", "--eval", script]), `${EXPECTED_DS}\n`);
}

test("the package installs from a git URL, and works in Node", async (t) => {
  await assertProgramRuns(await installPackage(t, `git+file://${CHECKOUT}`));
});

test("the package installs from its tarball", async (t) => {
  const cloneDirectory = createTemporaryDirectory(t);
  await runCommand(cloneDirectory, "git", ["clone", "--quiet", CHECKOUT, "."]);
  const [, tarballName] = (await runCommand(cloneDirectory, "./build.sh", ["package"])).match(/Wrote (\S+\.tgz)/);
  const root = await installPackage(t, join(cloneDirectory, tarballName));

  await t.test("it works in Node", () => assertProgramRuns(root));

  await t.test("its types check the program, and reject a wrong call", async () => {
    const compilerPath = join(CHECKOUT, "node_modules/.bin/tsc");
    const flags = ["--noEmit", "--strict", "--checkJs", "--module", "nodenext"];
    await runCommand(root, compilerPath, [...flags, "program.js"]);
    writeFileSync(join(root, "wrong.js"), `${PROGRAM}engine.importProject(1);`);
    await assert.rejects(runCommand(root, compilerPath, [...flags, "wrong.js"]), { stdout: /TS2345/ });
  });

  await t.test("it has notices for Go modules and bundled npm packages", () => {
    const notices = readFileSync(join(root, "node_modules/dagtime/dist/THIRD_PARTY_NOTICES.txt"), "utf8");
    for (const name of ["honnef.co/go/js/dom/v2", "morphdom"]) assert.ok(notices.includes(name), name);
  });

  await t.test("dagtime-serve hosts the page on loopback", async (t) => {
    const page = await newPage(t, { serviceWorkers: "block" });
    const server = spawn(join(root, "node_modules/.bin/dagtime-serve"), ["--port", "0"]);
    t.after(() => server.kill());
    const [url] = String(await once(server.stdout, "data")).match(/http:\/\/127\.0\.0\.1:\d+\//);
    await page.goto(`${url}${SEOUL}`);
    await waitForHeadline(page, "3 runs");
  });

  const html = `<!doctype html><link rel="icon" href="data:,"><output></output><script type="module">
    import { ds } from "./program.js";
    document.querySelector("output").textContent = ds;
  </script>`;
  writeFileSync(join(root, "index.html"), html);
  const address = { host: "127.0.0.1", port: 0 };
  const config = { root, logLevel: "error", server: address, preview: address };
  const servers = {
    "development server": async () => (await createServer(config)).listen(),
    build: () => build(config).then(() => preview(config)),
  };
  for (const [name, startViteServer] of Object.entries(servers)) {
    await t.test(`it works in Vite's ${name}`, async (t) => {
      const page = await newPage(t);
      const server = await startViteServer();
      t.after(() => server.close());
      await page.goto(server.resolvedUrls.local[0]);
      await waitForText(page, "output", EXPECTED_DS);
    });
  }
});

// The overview of a project: opening files, moving between its views and a DAG, links, embeds and worker crashes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { assertAccessible, assertFitsViewport } from "./accessible.js";
import { newPage, openPage } from "./harness.js";
import { serveHostPage } from "./host-page.js";
import { openMountedPage, openShareDialog, readExport, SEOUL, waitForText, waitForValue } from "./page-helpers.js";

const NOW = "2025-03-03T09:00:00Z";
const SAMPLE_DIRECTORY = fileURLToPath(new URL("../web/features/project/sample", import.meta.url));

const locateRow = (page, dag) => page.locator(".project-table tbody tr", { hasText: dag });
const waitForFindingCounts = (page) => page.locator(".project-counts .error-pill").waitFor();

/** Drops files or directories on the page, as the operating system does. */
async function dropPaths(page, files) {
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await devtools.send("Input.dispatchDragEvent", { type, x: 600, y: 400, data });
}

test("a dropped directory replaces the form, and Back returns to it from a DAG without reading it again", async (t) => {
  const page = await openMountedPage(t, SEOUL, { now: NOW });
  await dropPaths(page, [SAMPLE_DIRECTORY]);
  await locateRow(page, "revenue_report").getByRole("button", { name: "1 error" }).waitFor();
  await page.locator("#schedule").waitFor({ state: "hidden" });
  await page.evaluate(() => (File.prototype.arrayBuffer = () => Promise.reject(new Error("a file was read again"))));

  await page.getByRole("button", { name: "Calendar of store_sydney" }).click();
  await waitForText(page, ".project-view-notes", "store_sydney");
  await page.goBack();

  await page.getByRole("searchbox").fill("finance.py");
  await page.getByRole("button", { name: "Next run" }).click();
  await page.locator(".project-table tbody tr:first-child", { hasText: "revenue_report" }).waitFor();
  await page.getByRole("button", { name: "revenue_report", exact: true }).press("Enter");
  await page.locator('[data-finding="sensor-misses"]').waitFor();
  await page.waitForURL(/&dag_id=revenue_report&.*&dag2\.dag_id=orders_daily&/);

  await page.goBack();
  await locateRow(page, "ledger_audit").getByText("dags/finance.py").waitFor();
  await page.goForward();
  await page.getByRole("button", { name: "Overview of sample" }).click();
  await page.getByText("Import settings").waitFor();
  await waitForValue(() => page.getByRole("searchbox").inputValue(), "finance.py");
});

test("an answer applies to the page, survives a crash of the worker, and stays out of the address", async (t) => {
  const page = await openMountedPage(t, SEOUL, { now: NOW });
  await page.getByRole("button", { name: "Paste a DAG file" }).click();
  await page.locator("input[webkitdirectory]").setInputFiles(SAMPLE_DIRECTORY);
  await page.getByText("1 schedule variable").click();
  await page.getByRole("textbox", { name: "crm_schedule" }).fill("47 5 * * *");
  await page.keyboard.press("Enter");
  await locateRow(page, "customers_sync").getByText("Tue 4 Mar, 05:47").waitFor();
  await page.waitForURL(/project\.omits=answers/);
  await waitForFindingCounts(page);

  // Go's runtime decodes each response with TextDecoder, from inside the WASM.
  const replacement = page.waitForEvent("worker");
  for (const worker of page.workers())
    await worker.evaluate(() => (TextDecoder.prototype.decode = () => globalThis.missingFunction()));
  await page.getByRole("tab", { name: "What runs when" }).click();
  await replacement;
  await waitForText(page, '.project-drawing [data-dag="customers_sync"]', "05:47");

  await page.getByRole("tab", { name: "DAGs" }).click();
  await page.reload();
  await waitForText(page, ".project .caveats", "omits the answered variables");
  await locateRow(page, "customers_sync").getByText("is unknown").waitFor();
});

test("an invalid zip and a directory without DAGs each name the cause", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await page.getByRole("button", { name: "Paste a DAG file" }).click();
  const file = { name: "dags.zip", mimeType: "application/zip", buffer: Buffer.from("not an archive") };
  await page.locator("dialog input[accept]").setInputFiles(file);
  await page.getByRole("alert").getByText("not a valid zip archive").waitFor();
  await page.getByRole("button", { name: "Close the project" }).click();
  await page.locator("#headline", { hasText: "3 runs" }).waitFor();

  await dropPaths(page, [`${SAMPLE_DIRECTORY}/dags/config`]);
  await waitForText(page, ".project .headline", "No DAG was found.");
});

test("every view of the sample is accessible and fits a phone", async (t) => {
  const page = await openMountedPage(t, "", { now: NOW, colorScheme: "dark", viewport: { width: 390, height: 800 } });
  await page.getByRole("button", { name: "Examples" }).click();
  await page.getByRole("link", { name: /^A sample project/ }).click();
  await waitForFindingCounts(page);
  for (const summary of await page.locator(".project-panel:visible > summary").all()) await summary.click();
  await page.getByRole("tab", { name: "DAGs" }).focus();
  for (const text of ["store_seoul", "Busiest hour", "March 2025", "broken", "never has", "Going from Airflow 2.11"]) {
    await waitForText(page, '.project-view[aria-busy="false"]', text);
    await assertAccessible(page);
    await assertFitsViewport(page);
    await page.keyboard.press("ArrowRight");
  }
});

test("a shared view is exported, and embedded with the small module in a frame without a worker", async (t) => {
  const page = await openPage(t, "#project=sample&tab=dependencies", { now: NOW });
  await waitForFindingCounts(page);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    (await openShareDialog(page, "svg")).getByRole("button", { name: "Save dependencies.svg" }).click(),
  ]);
  assert.match(readFileSync(await download.path(), "utf8"), /^<svg.*revenue_report/s);

  const snippet = await readExport(page, "iframe");
  const host = await newPage(t, { serviceWorkers: "block" });
  const modules = [];
  host.on("request", (request) => modules.push(...(request.url().match(/(embed|engine)\.wasm/g) ?? [])));
  await host.goto(await serveHostPage(t, snippet.replace("<iframe", '<iframe sandbox="allow-scripts"')));
  await waitForText(host.frameLocator("iframe"), ".project-drawing", "wait_for_orders misses");
  assert.deepEqual([...new Set(modules)], ["embed.wasm"]);
});

test("the form's scenario opens as a calendar and as an overview", async (t) => {
  const page = await openMountedPage(t, "#schedule=@daily&start_date=yesterday&dag2.schedule=None", { now: NOW });
  await page.getByRole("button", { name: "Calendar" }).click();
  await waitForText(page, ".project-drawing", "2025-03-02");
  await page.getByRole("button", { name: "Back to the DAG" }).click();
  await page.getByRole("button", { name: "Overview of all DAGs" }).click();
  await page.getByRole("button", { name: "dag2", exact: true }).click();
  await page.waitForURL(/&dag=dag2&/);
  await page.locator(".timeline-drawing").waitFor();
});

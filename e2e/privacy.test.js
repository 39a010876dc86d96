import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "../dist/engine.js";
import { assertAccessible } from "./accessible.js";
import { newPage } from "./harness.js";
import {
  loadAnew,
  openMountedPage,
  openShareDialog,
  readExport,
  SEOUL,
  waitForMatch,
  waitForText,
} from "./page-helpers.js";

const COMMAND = "curl -u admin:SECRET1 https://api.example/{{ params.table }}/{{ ds }}";
const SCENARIO = {
  airflow: "2.10",
  from: "2023-08-04T00:00:00Z",
  until: "2023-08-09T00:00:00Z",
  dags: [
    {
      dag_id: "private_etl",
      line: 3,
      schedule: "@daily",
      start_date: "2023-08-01T00:00:00",
      params: { table: "sales", password: "SECRET2" },
      tasks: [{ task_id: "fetch", templates: [COMMAND] }],
    },
  ],
};

async function openPrivateScenario(t) {
  const page = await openMountedPage(t, SEOUL);
  const dialog = await openShareDialog(page, "scenario");
  const buffer = Buffer.from(JSON.stringify(SCENARIO));
  await dialog.locator("input[type=file]").setInputFiles({ name: "etl.json", mimeType: "application/json", buffer });
  await page.waitForURL(/private_etl/);
  return page;
}

async function assertWholeInStore(page) {
  const [dag] = JSON.parse(await readExport(page, "scenario")).dags;
  assert.deepEqual([dag.tasks[0].templates, dag.params], [[COMMAND], SCENARIO.dags[0].params]);
  assert.doesNotMatch(page.url(), /SECRET/);
}

test("whole templates survive reload, Back and Forward, but links have only expressions and used params", async (t) => {
  const page = await openPrivateScenario(t);
  await page.reload();
  await assertWholeInStore(page);
  await page.goBack();
  await waitForText(page, ".headline", "Seoul");
  await page.goForward();
  await assertWholeInStore(page);

  await page.locator("#tab-compare").click();
  await page.locator(".compare-with select").selectOption("before");
  await page.locator(".compare-with .button.primary").click();
  await page.waitForURL(/view\.before/);
  const texts = [page.url()];
  for (const format of ["link", "iframe", "embed", "markdown"]) texts.push(await readExport(page, format));
  await page.fill("#schedule", "0 25 *");
  await page.waitForURL(/0\+25/);
  texts.push(page.url(), await readExport(page, "link"));
  for (const text of texts) {
    assert.doesNotMatch(text, /SECRET|curl/);
    assert.match(text, /params\.table.*sales|sales.*params\.table/s);
  }
});

test("Share shows the whole text before it enters a link, and that link opens whole", async (t) => {
  const page = await openPrivateScenario(t);
  const dialog = await openShareDialog(page, "link");
  await dialog.getByLabel("Whole text").check();
  await waitForMatch(() => dialog.getByLabel("Text included in the link").inputValue(), /SECRET2.*SECRET1/s);
  await assertAccessible(page);
  const link = await readExport(page, "link");
  assert.doesNotMatch(await readExport(page, "link"), /SECRET/);

  const reader = await newPage(t, { serviceWorkers: "block" });
  await reader.goto(link);
  await assertWholeInStore(reader);
  await loadAnew(reader, link.replace("#v1&", "#v1&embed=1&"));
  assert.doesNotMatch(await reader.getByRole("link", { name: "Open in dagtime" }).getAttribute("href"), /SECRET/);
  await reader.close();
});

test("engine.link redacts unless wholeTemplates is set", async () => {
  const engine = await load();
  assert.doesNotMatch(engine.link(SCENARIO), /SECRET/);
  const [dag] = engine.scenario(engine.link(SCENARIO, { wholeTemplates: true })).dags;
  assert.deepEqual(dag.tasks[0].templates, [COMMAND]);
  assert.equal(engine.link(SCENARIO, { wholeTemplate: true }).error.field, "wholeTemplate");
});

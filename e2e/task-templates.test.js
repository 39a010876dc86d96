// The tasks' rendered templates, and their editor.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./accessible.js";
import { expandSection, openMountedPage, retryAssertion, SEOUL, waitForText, waitForValue } from "./page-helpers.js";

const SQL = `SELECT ${"amount, ".repeat(20)}\nFROM {{ var.value.table }}\nWHERE day = '{{ ds }}' -- <b>`;

/** @param {Record<string, string>} templates By task id. */
function createLink(templates) {
  const pairs = Object.entries(templates).map(([id, source]) => [`task.${id}.templates`, source]);
  return `${SEOUL}&${new URLSearchParams([["tasks", Object.keys(templates).join("\n")], ...pairs])}`;
}

async function readSummaries(page) {
  await page.locator(".task-templates").scrollIntoViewIfNeeded();
  return page.locator(".task-template > summary").allTextContents();
}

test("errors and dates come first, identical outcomes share a row, and a row opens to the whole text", async (t) => {
  const shared = "{{ next_ds }}";
  const templates = { plain: "id {{ task.task_id }}", query: SQL, a: shared, b: shared, bad: "{{ dss }}" };
  const page = await openMountedPage(t, `${createLink(templates)}&run=1`);
  await retryAssertion(async () => {
    const summaries = await readSummaries(page);
    assert.match(summaries[0], /^badAirflow would fail · Line 1, column 4/);
    assert.match(summaries[1], /^query….*WHERE day = '2023-07-31'/);
    assert.deepEqual(summaries.slice(2), ["a+1{{ next_ds }} → 2023-08-01", "plainid plain"]);
  });
  await waitForValue(() => page.locator(".date-values dd").allTextContents(), ["2023-08-01", "2023-07-31"]);

  await page.locator(".task-template > summary").nth(1).click();
  await waitForValue(() => page.locator(".task-template pre").textContent(), SQL.replace("{{ ds }}", "2023-07-31"));
  await assertAccessible(page);
  await page.locator(".runs [data-run='1']").click();
  await waitForText(page, ".task-template pre", "2023-08-01");
});

test("a long list is collapsed, and can be filtered", async (t) => {
  const entries = Array.from({ length: 30 }, (_, index) => [`load_${index}`, `load ${index} {{ ds }}`]);
  const page = await openMountedPage(t, `${createLink(Object.fromEntries(entries))}&run=1`);
  await waitForValue(async () => (await readSummaries(page)).length, 5);
  await page.getByRole("button", { name: "Show all 30" }).click();
  await page.getByLabel("Filter by task id").fill("LOAD_29");
  await waitForValue(() => readSummaries(page), ["load_29load 29 2023-07-31"]);
});

test("a task's template can be edited, emptied and restored", async (t) => {
  const page = await openMountedPage(t, `${createLink({ load: "load {{ ds }}" })}&run=1`);
  await expandSection(page, "templates");
  await page.getByLabel("Templates of a task").selectOption("load");
  const input = page.getByRole("textbox", { name: "load: Template 1" });
  await input.fill("");
  await page.locator(".task-templates").waitFor({ state: "hidden" });
  await input.fill('["{{ ds_nodash }}"]');
  await waitForText(page, ".task-template", '["20230731"]');
  await page.getByRole("button", { name: "Undo" }).click();
  await page.locator(".task-template", { hasText: "20230731" }).waitFor({ state: "hidden" });
});

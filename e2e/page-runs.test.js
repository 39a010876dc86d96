// The run table, the selected run and templates.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  expandSection,
  getCenter,
  openMountedPage,
  readRows,
  retryAssertion,
  SEOUL,
  TEN_YEARS,
  waitForFindings,
  waitForRows,
  waitForText,
  waitForValue,
} from "./page-helpers.js";

const locateMacro = (page, name) =>
  page.locator(".macro").filter({ has: page.locator("dt").getByText(name, { exact: true }) });

test("ten years of minutely runs are counted, and any of them can be reached", async (t) => {
  const page = await openMountedPage(t, TEN_YEARS);
  await waitForText(page, ".headline", "5,259,480 runs start at once");
  const scrollTo = (fraction) =>
    page.locator(".scroller").evaluate((box, fraction) => void (box.scrollTop = box.scrollHeight * fraction), fraction);
  const readFirstRowNumber = async () => Number((await readRows(page))[0][0].replaceAll(",", ""));

  await waitForText(page, ".runs tbody tr", /\d/);
  await scrollTo(0);
  await waitForValue(readFirstRowNumber, 1);
  await scrollTo(0.5);
  const middle = await retryAssertion(async () => {
    const rowNumber = await readFirstRowNumber();
    assert.ok(Math.abs(rowNumber - 2_629_740) < 1000, String(rowNumber));
    return rowNumber;
  });
  await page.locator(".scroller").hover();
  await page.mouse.wheel(0, 102);
  await waitForText(page, ".runs tbody tr:first-child", (middle + 3).toLocaleString("en"));
  await scrollTo(1);
  await waitForRows(page, (rows) => rows.at(-1)[0], "5,259,490");

  for (const [text, expected] of [
    ["2018-03-01 12:00", "2018-03-01 11:59 → 12:00"],
    ["1234567", "1,234,567"],
  ]) {
    await page.getByLabel("Go to a date or run number").fill(text);
    await page.keyboard.press("Enter");
    await waitForText(page, ".runs [aria-selected=true]", expected);
  }
  await page.getByRole("grid").press("PageDown");
  await waitForText(page, ".runs [aria-selected=true]", "1,234,577");
  await page.keyboard.press("Home");
  await waitForText(page, ".runs [aria-selected=true]", "2013-08-04 00:00 →");
});

test("the table and the timeline select for each other, and skipped intervals have a row", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await waitForFindings(page);
  await page.mouse.click(...(await getCenter(page.locator(".timeline").getByText("ds 2023-08-01", { exact: true }))));
  await waitForText(page, ".runs [aria-selected=true]", "2023-08-02 05:00 →");
  await page.waitForURL(/run=2/);
  await page.getByRole("grid").press("End");
  await waitForText(page, ".timeline", "ds 2023-08-12");

  await page.goto(SEOUL.replace("true", "false"));
  await waitForRows(page, (rows) => rows[0], ["", "2 skipped: catchup is off", "2023-08-01 05:00 → 2023-08-03 05:00"]);
});

test("macros can be copied, and those that a version lacks are marked", async (t) => {
  const page = await openMountedPage(t, SEOUL, { permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByText("Every date macro for this run").click();
  await locateMacro(page, "next_ds").getByRole("button").click();
  await waitForValue(() => page.evaluate(() => navigator.clipboard.readText()), "2023-08-04");
  await page.locator("#airflow").fill("3.1");
  await waitForText(page, ".run-details h4", "Not in Airflow 3.1");
  await waitForValue(() => locateMacro(page, "execution_date").locator("s").count(), 1);
  await waitForValue(() => locateMacro(page, "execution_date").locator("dd").textContent(), "logical_date");
});

test("a template is a column, labels the bars, and stays text", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await expandSection(page, "templates");
  await page.getByRole("textbox", { name: "Template 1" }).fill("<b>{{ ds_nodash }}</b>");
  await waitForRows(page, (rows) => rows[0][4], "<b>20230731</b>");
  await page.getByLabel("Label the timeline's bars").check();
  await waitForText(page, ".timeline", "<b>20230803</b>");
  await page.getByRole("button", { name: "Remove this template" }).click();
  await waitForText(page, ".timeline", "ds 2023-08-03");
});

test("a template's three outcomes are told apart", async (t) => {
  const sql = "SELECT *\nFROM {{ var.value.t }}\nWHERE day = '{{ ds }}'";
  const page = await openMountedPage(
    t,
    `${SEOUL}&airflow=3.1&template=${encodeURIComponent(sql)}&template=x_{{+execution_date.day+}}`,
  );
  await waitForValue(() => page.locator(".rendered pre").textContent(), sql.replace("{{ ds }}", "2023-08-04"));
  await waitForValue(() => page.locator(".rendered mark").textContent(), "{{ var.value.t }}");
  await waitForRows(page, (rows) => rows[0][5], "Airflow would fail");
  await expandSection(page, "templates");
  await waitForText(page, ".template .error", "Line 1, column 6");
  await page.locator(".template-fix button").click();
  await waitForRows(page, (rows) => rows[0][5], "x_31");
});

test("completion offers names with their current values", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await expandSection(page, "templates");
  const input = page.getByRole("textbox", { name: "Template 1" });
  await input.pressSequentially("{{ data_interval_e");
  await waitForText(page, "[role=option]", "data_interval_end2023-08-04 20:00:00+00:00");
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.keyboard.type(" | ds_n");
  await page.getByRole("option", { name: "ds_nodash" }).first().click();
  await page.keyboard.type(" }}");
  await waitForValue(() => input.inputValue(), "{{ data_interval_end | ds_nodash }}");
  await waitForText(page, ".preview", "20230804");
});

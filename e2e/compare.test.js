import { test } from "node:test";
import { assertAccessible, checkBothAppearances } from "./accessible.js";
import { openMountedPage, SEOUL, TEN_YEARS, waitForText } from "./page-helpers.js";

const SUMMARY = ".compare-summary";
const CARD = "#panel-compare .proposal";

test("the headline leads to the other version, and the line that keeps the dates makes both alike", async (t) => {
  const page = await openMountedPage(t, `${SEOUL}&template={{+execution_date+}}`);
  await page.locator(".contrast button").click();
  await waitForText(page, SUMMARY, "one day later");
  await waitForText(page, ".compare-chart", "Airflow 3.1");
  await waitForText(page, ".compared mark.failure", "fails");
  await page.getByLabel("Upgrade at").fill("2023-09-10 12:00");
  await waitForText(page, CARD, "No run ever gets the logical date 2023-09-09T20:00:00Z");
  for (const title of ["Keep the old dates", "Write this instead"]) {
    await page.locator(CARD).filter({ hasText: title }).getByRole("button", { name: "Apply to the form" }).click();
    await page.locator(CARD).filter({ hasText: title }).waitFor({ state: "detached" });
  }
  await waitForText(page, SUMMARY, "Nothing differs");
  await waitForText(page, CARD, "No run is lost or repeated");
});

test("a kept scenario is compared with later edits, travels in the link and can be restored", async (t) => {
  const page = await openMountedPage(t, `${SEOUL}&template={{+ds+}}%26%3Cb%3E&tab=compare`);
  await page.getByLabel("Compare with").selectOption("Before a change");
  await page.getByRole("button", { name: "Keep this as “before”" }).click();
  await waitForText(page, SUMMARY, "Nothing differs");
  await page.locator("input[name=schedule]").fill("0 5,17 * * *");
  await waitForText(page, ".changes", "schedule 0 5 * * * → 0 5,17 * * *");
  await page.waitForURL(/5(,|%2C)17/);
  await page.reload();
  await waitForText(page, ".compared", "After only");
  await waitForText(page, ".compared", "&<b>");
  await page.getByRole("button", { name: "Go back to “before”" }).click();
  await waitForText(page, SUMMARY, "Nothing differs");
});

test("millions of runs on one side make one row, and pages turn", async (t) => {
  const page = await openMountedPage(t, `${TEN_YEARS.replace("&catchup=true", "")}&tab=compare`);
  await waitForText(page, ".compared", /5,25\d,\d{3} runs in a row/);
  await page.getByRole("button", { name: "Later" }).click();
  await waitForText(page, ".pager", "Rows 5 to 12 of 12");
});

test("both tabs fit a phone and pass axe, in both themes", async (t) => {
  const link = `${SEOUL}&template={{+execution_date+}}&view.ask=wait&view.wait.timezone=Europe/Berlin`;
  const page = await openMountedPage(t, link);
  for (const tab of ["backward", "compare"]) {
    await page.locator(`#tab-${tab}`).click();
    await page.locator(`#panel-${tab} [aria-busy=false] .proposal`).first().waitFor();
    await checkBothAppearances(page, () => assertAccessible(page, "#views"));
  }
});

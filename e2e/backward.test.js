import assert from "node:assert/strict";
import { test } from "node:test";
import { locateField, openMountedPage, SEOUL, TEN_YEARS, waitForText, waitForValue } from "./page-helpers.js";

const UTC_SERVER = "#schedule=@daily&start_date=2022-01-01&catchup=false&from=2022-09-20";
const CARD = "#panel-backward .proposal";

test("a first run in Tokyo on a UTC server returns the cron and start_date, which apply and undo", async (t) => {
  const page = await openMountedPage(t, `${UTC_SERVER}&tab=backward`);
  await waitForText(page, CARD, '"0 0 * * *"');
  await waitForValue(() => page.getByLabel("First run at", { exact: true }).getAttribute("placeholder"), "2022-09-21");
  await page.getByLabel("First run at", { exact: true }).fill("Oct 2 2022 10:00");
  await page.getByLabel("Your time zone").fill("tokyo");
  await waitForText(page, CARD, '"0 1 * * *"');
  await waitForText(page, CARD, 'start_date=pendulum.datetime(2022, 10, 1, tz="UTC")');
  await page.getByRole("button", { name: "Apply to the form" }).click();
  await waitForText(page, ".headline", "Sun 2 Oct, 01:00 UTC");
  await waitForText(page, CARD, "The form has this already.");
  await page.getByRole("button", { name: "Undo" }).click();
  await page.getByRole("button", { name: "Apply to the form" }).waitFor();
  await waitForValue(() => page.locator("input[name=schedule]").inputValue(), "@daily");
});

test("the inputs travel in the link, and days that are off are listed", async (t) => {
  const page = await openMountedPage(
    t,
    `${UTC_SERVER}&tab=backward&view.first.at=2022-10-02T10:00&view.zone=America/New_York`,
  );
  await waitForText(page, `${CARD}[data-verdict=partly]`, "Sun 6 Nov 2022 to Sat 11 Mar 2023: starts at 09:00");
  await waitForText(page, `${CARD}[data-verdict=holds]`, "Put the DAG in America/New_York instead");
  await page.getByLabel("And then").selectOption("weekdays");
  await waitForText(page, locateField("view.first.at"), "is not a weekday");
  await page.locator(`${locateField("view.first.at")} .fix`).click();
  await waitForText(page, CARD, '"0 14 * * 1-5"');
  await page.waitForURL(/view\.first\.every=weekdays/);
});

test("a template and a backfill can be added to the scenario", async (t) => {
  const page = await openMountedPage(t, `${SEOUL}&tab=backward&view.ask=date`);
  await waitForText(page, CARD, "{{ data_interval_end.in_timezone('Asia/Seoul') | ds }}");
  await page.getByRole("button", { name: "Apply to the form" }).first().click();
  await page.waitForURL(/template=/);
  await page.getByLabel("Redo some days").check();
  await page.getByLabel("First day").fill("2023-08-02");
  await page.getByLabel("A run works on").selectOption("day_before");
  await waitForText(
    page,
    CARD,
    "airflow tasks clear --start-date 2023-08-01T20:00:00+00:00 --end-date 2023-08-01T20:00:00+00:00 my_dag",
  );
  await page.getByRole("button", { name: "Apply to the form" }).first().click();
  await page.waitForURL(/event1\.do=backfill/);
});

test("a sensor's misses are listed, and the next question stays chosen while it is computed", async (t) => {
  const page = await openMountedPage(t, `${TEN_YEARS}&tab=backward&view.ask=wait&view.wait.schedule=*+*+*+*+*`);
  await waitForText(page, `${CARD}[data-verdict=holds]`, "execution_delta=timedelta(0)");
  await page.locator("input[name=schedule]").fill("0 5 * * *");
  await page.getByLabel("The other DAG's schedule").fill("0 0 * * *");
  await waitForText(page, CARD, "It misses on 2 days");
  await waitForText(page, `${CARD}[data-verdict=holds]`, "execution_date_fn=lambda");

  const checkedAtPaint = await page.getByLabel("Redo some days").evaluate((radio) => {
    radio.click();
    return new Promise((resolve) => requestAnimationFrame(() => resolve(radio.checked)));
  });
  assert.ok(checkedAtPaint);
});

import { test } from "node:test";
import { assertAccessible, assertFitsViewport } from "./accessible.js";
import { loadAnew, locateField, openMountedPage, SEOUL, waitForText, waitForValue } from "./page-helpers.js";

const RELEASE_BADGE = ".answer-heading .release";

test("the picker lists every series, and a later visit uses the release that was chosen", async (t) => {
  const page = await openMountedPage(t, "", { viewport: { width: 320, height: 800 } });
  const siteUrl = page.url();
  await waitForText(page, RELEASE_BADGE, "Airflow 2.11");
  await page.locator("#airflow").click();
  const options = page.getByRole("listbox", { name: "Airflow releases" }).getByRole("option");
  await waitForValue(
    () => options.locator("span").allTextContents(),
    ["2.10", "2.11", "3.0", "3.1", "3.2", "3.3", "3.4"],
  );
  await assertAccessible(page);
  await assertFitsViewport(page);
  await options.filter({ hasText: "3.2" }).click();
  await waitForText(page, RELEASE_BADGE, "Airflow 3.2");

  for (const [link, expected] of [
    [SEOUL, "Airflow 2.10"],
    [`${SEOUL}&airflow=3`, "Airflow 3.1"],
    ["", "Airflow 3.2"],
  ]) {
    await loadAnew(page, siteUrl + link);
    await waitForText(page, RELEASE_BADGE, expected);
  }
});

test("the picker accepts a pasted version or offers the nearest release, and Compare takes any two", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await page.locator("#airflow").fill("composer-3-airflow-2.11.1");
  await waitForText(page, locateField("airflow"), "Read as 2.11");
  await page.locator("#airflow").fill("v3.3.1");
  await waitForText(page, locateField("airflow"), "3.3.1 differs from later patches");
  await page.locator("#airflow").fill("2.9.3");
  await page.locator(locateField("airflow")).getByRole("button", { name: "2.10" }).click();
  await waitForText(page, RELEASE_BADGE, "Airflow 2.10");

  await page.goto(`${SEOUL}&airflow=3.3&tab=compare`);
  await waitForText(page, ".upgrade h3", "Upgrading from Airflow 2.11 to Airflow 3.3");
  await page.getByLabel("Compare with").selectOption("3.4");
  await waitForText(page, ".upgrade h3", "Upgrading from Airflow 3.3 to Airflow 3.4");
});

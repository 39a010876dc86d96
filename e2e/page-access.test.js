// The page for screen readers, in both themes, and on a phone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, assertFitsViewport, checkBothAppearances } from "./accessible.js";
import { expandAll, openMountedPage, SEOUL, waitForFindings, waitForText } from "./page-helpers.js";

const BUSY =
  `${SEOUL.replace("true", "false")}&airflow=3.4&zones=UTC,America/Argentina/Buenos_Aires&template={{+var.value.x+}}&template={{+next_ds+}}` +
  "&event1.do=trigger&event1.at=2023-08-05T12:00&event2.do=edit&event2.at=2023-08-07&event2.set.schedule=0+0+13+*+5&dag2.schedule=None";

test("axe finds nothing and nothing overflows, in both themes, with and without an error", async (t) => {
  const page = await openMountedPage(t, BUSY);
  await expandAll(page);
  await waitForFindings(page);
  await waitForText(page, ".runs tbody tr", "Airflow would fail");
  await checkBothAppearances(page, () => assertAccessible(page));
  await page.fill("#timezone", "IST");
  await page.locator(".stale").waitFor();
  await checkBothAppearances(page, () => assertAccessible(page));
});

test("nothing overflows on a touch screen, and the theme key overrides the system's", async (t) => {
  const options = { viewport: { width: 360, height: 740 }, hasTouch: true, colorScheme: "dark" };
  const page = await openMountedPage(t, `${BUSY}&theme=light`, options);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(255, 255, 255)");
  await expandAll(page);
  await waitForFindings(page);
  await assertFitsViewport(page);
  await page.fill("#schedule", "x".repeat(300));
  await page.locator(".stale").waitFor();
  await assertFitsViewport(page);
});

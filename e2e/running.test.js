import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./accessible.js";
import { openPage } from "./harness.js";
import { openMountedPage, waitForRows, waitForText, waitForValue } from "./page-helpers.js";

const NOW = "2027-01-10T07:00:00Z";
const WEEKLY = "#dag_id=report&line=3&schedule=0+1+*+*+MON&start_date=2020-04-06&timezone=UTC&already_running=true";

const pasteText = (locator, text) =>
  locator.evaluate((target, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    target.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);

test("a running DAG opens on its next run, one click from its deployment", async (t) => {
  const page = await openMountedPage(t, `${WEEKLY}&unknown=catchup&caveats=not_found,sensor:wait`, { now: NOW });
  await waitForText(page, ".headline", "The next run is Mon 11 Jan, 01:00 UTC, and its {{ ds }} is 2027-01-04.");
  await waitForValue(() => page.title(), "report · dagtime");
  await waitForValue(() => page.locator(".answer-heading").textContent(), "reportAirflow 2.10");
  await waitForText(page, "#headline .notice", "would not find this DAG");
  await waitForText(page, ".caveats", "catchup (True is assumed)");
  await waitForRows(page, (rows) => rows.slice(0, 3).map(([number]) => number), ["351", "352", "353"]);
  await assertAccessible(page);
  await page.getByRole("button", { name: "If deployed now: 352 runs at once" }).click();
  await waitForText(page, ".headline", "352 runs start at once");
});

test("a pasted run id or list-runs row selects that run and explains it", async (t) => {
  const page = await openMountedPage(t, `${WEEKLY}&tab=tasks`, { now: NOW });
  await pasteText(page.locator("body"), "scheduled__2020-04-13T01:00:00+00:00\n");
  await waitForText(page, ".run-lookup", "The run is due on Mon 20 Apr 2020, 01:00 UTC");
  await waitForText(page, ".runs [aria-selected=true]", "2020-04-20 01:00");
  await waitForText(page, ".timeline-drawing", "ds 2020-04-13");

  const searchBox = page.getByLabel("Go to a date or run number");
  const createRow = (dag) => `${dag} | scheduled__2020-05-04T01:00:00+00:00 | queued | 2020-05-04T01:00:00+00:00 | |`;
  await pasteText(searchBox, createRow("report"));
  await waitForText(page, ".run-lookup", "is run 5.");
  await searchBox.fill(createRow("billing"));
  await searchBox.press("Enter");
  await waitForText(page, ".run-lookup", "another DAG, billing");
  await page.getByRole("button", { name: "Close the explanation" }).click();
  await waitForValue(() => page.locator(".run-lookup").textContent(), "");
});

test("an embed that is left open follows the clock", async (t) => {
  const page = await openPage(t, `${WEEKLY}&embed=1&caveats=sensor:wait`, { now: NOW });
  await waitForText(page, ".headline", "Mon 11 Jan");
  await waitForText(page, ".caveats", "sensor waits");
  await page.clock.setFixedTime("2027-01-12T00:00:00Z");
  await page.clock.fastForward("01:00");
  await waitForText(page, ".headline", "The next run is Mon 18 Jan");
  await waitForText(page, ".runs [aria-selected=true]", "2027-01-18 01:00");
});

test("the choices of a 320 px embed stay within their group", async (t) => {
  const page = await openPage(t, `${WEEKLY}&embed=1&inputs=1`, { now: NOW, viewport: { width: 320, height: 860 } });
  await waitForText(page, ".headline", "Mon 11 Jan");
  const overflowing = await page
    .locator("#basics :is(.segments, .segments span)")
    .evaluateAll((all) => all.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.textContent));
  assert.deepEqual(overflowing, []);
});

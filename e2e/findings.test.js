import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "../dist/engine.js";
import { assertAccessible, checkBothAppearances } from "./accessible.js";
import { openPage } from "./harness.js";
import { getCenter, retryAssertion, waitForFindings, waitForValue } from "./page-helpers.js";

const SEOUL = "#schedule=0+5+*+*+*&start_date=Aug+1+2023&timezone=seoul&from=2023-08-04T10:00";
const locateFinding = (page, id) => page.locator(`[data-finding="${id}"]`);

test("a fix changes only its own key, and can be undone", async (t) => {
  const page = await openPage(t, `${SEOUL}&catchup=false`);
  await locateFinding(page, "ds-not-local-date").getByText("two days behind").waitFor();
  await page.getByText("1 more finding").click();
  await locateFinding(page, "run-on-switch-on")
    .getByRole("button", { name: "Set start_date to Fri 4 Aug, 05:00 Seoul" })
    .click();
  await locateFinding(page, "run-on-switch-on").waitFor({ state: "detached" });
  await waitForValue(() => page.inputValue("#start_date"), "2023-08-04T05:00");
  await waitForValue(() => page.inputValue("#timezone"), "seoul");
  await page.keyboard.press("Enter"); // The focus is on the fix's own Undo.
  await locateFinding(page, "run-on-switch-on").waitFor();
  await waitForValue(() => page.inputValue("#start_date"), "Aug 1 2023");
});

test("a zone that is shown counts for ds", async (t) => {
  const page = await openPage(t, "#schedule=0+20+*+*+*&start_date=2023-08-01&from=2023-08-04T10:00&zones=Asia/Tokyo");
  await page.getByRole("button", { name: "Use the Tokyo date" }).click();
  await locateFinding(page, "ds-not-local-date").waitFor({ state: "detached" });
  await page.waitForURL(/template=.*Asia.*Tokyo/);
});

test("the list keeps its height while someone types", async (t) => {
  const page = await openPage(t, SEOUL);
  await locateFinding(page, "ds-not-local-date").waitFor();
  const heights = await page.evaluate(async () => {
    const [list, input] = [document.querySelector(".findings-list"), document.querySelector('input[name="schedule"]')];
    const measureHeight = () =>
      Math.round(
        list.getBoundingClientRect().bottom - document.querySelector("#headline").getBoundingClientRect().bottom,
      );
    const before = measureHeight();
    while (list.querySelector(".finding")) {
      input.value = "0 15 * * *";
      input.dispatchEvent(new InputEvent("input", { bubbles: true }));
      await new Promise(requestAnimationFrame);
    }
    return [before, measureHeight()];
  });
  assert.equal(heights[1], heights[0]);
  await page.waitForFunction(() => document.querySelector(".findings-list").offsetHeight === 0);
});

test("a typed time, a day and a click each get their reason", async (t) => {
  const page = await openPage(t, `${SEOUL}&catchup=false`);
  const [question, answer] = [page.getByLabel("Why no run at"), page.locator(".why-answer")];
  await question.fill("Aug 1 2023");
  await answer.getByText("The interval is not over.").waitFor();
  await question.fill("2023-08-06 07:00");
  await answer.getByText("The nearest are Sun 6 Aug, 05:00 Seoul and Mon 7 Aug, 05:00 Seoul.").waitFor();
  await page.waitForURL(/view\.why=2023-08-06/);
  await question.fill("soon");
  await page.locator(".why-problem").waitFor();

  await waitForFindings(page);
  await page.locator(".timeline-stage").scrollIntoViewIfNeeded();
  const bar = page.locator(".timeline-drawing").getByText("ds 2023-08-01", { exact: true });
  await page.mouse.click(...(await getCenter(bar)));
  await answer.getByText("Skipped, because").waitFor();
  await waitForValue(() => question.inputValue(), "2023-08-03 05:00");
});

test("axe finds nothing in findings of each severity", async (t) => {
  const page = await openPage(t, `${SEOUL}&airflow=3.1&template={{ds}}{{next_ds}}&view.why=2023-08-02`);
  await page.getByText("2 more findings").click();
  await page.locator(".why-answer").waitFor();
  await checkBothAppearances(page, () => assertAccessible(page, ".findings-list, .why"));
});

const RANGE = "dt >= '{{ ds }}' AND dt < '{{ next_ds }}'";

test("a fix shows the template's values before and after, on the page and in advise", async (t) => {
  const link = `${SEOUL}&template=${encodeURIComponent(RANGE)}`;
  const expected = ["dt >= '2023-08-03' AND dt < '2023-08-04'", "dt >= '2023-08-04' AND dt < '2023-08-05'"];
  const engine = await load();
  const [{ before, after }] = engine.advise(engine.scenario(link)).findings[0].fix_preview;
  assert.deepEqual([before, after], expected);

  const page = await openPage(t, link);
  await waitForFindings(page);
  await waitForValue(() => locateFinding(page, "ds-not-local-date").locator("dd").allTextContents(), expected);
});

test("a template card replaces a removed variable and keeps the range", async (t) => {
  const page = await openPage(t, `${SEOUL}&airflow=3.1&template=${encodeURIComponent(RANGE)}`);
  await page.locator("summary", { hasText: /^Templates/ }).click();
  const card = page.locator(".card.template");
  await card.getByRole("button", { name: "Replace it, and keep the dates" }).click();
  await locateFinding(page, "removed-variable").waitFor({ state: "detached" });
  await retryAssertion(async () => {
    const [start, end] = (await card.locator(".preview").textContent()).match(/\d{4}-\d\d-\d\d/g).map(Date.parse);
    assert.equal(end - start, 24 * 3600 * 1000);
  });
});

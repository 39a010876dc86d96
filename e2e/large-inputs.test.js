// The page leaves out or defers the work that would block it on a large scenario.
import { test } from "node:test";
import { expandSection, locateField, openMountedPage, SEOUL, waitForText, waitForValue } from "./page-helpers.js";

test("a long event list shows a page of cards, and any card with an error", async (t) => {
  const formatEvent = (number) =>
    `&event${number}.do=pause&event${number}.at=${number === 90 ? "never" : "2023-08-05"}`;
  const page = await openMountedPage(t, SEOUL + Array.from({ length: 100 }, (_, i) => formatEvent(i + 1)).join(""));
  const countCards = () => page.locator("#section-events .card").count();
  await page.locator(`${locateField("event90.at")} .error`).waitFor();
  await waitForValue(countCards, 26);
  await page.getByRole("button", { name: "Show more (74 not shown)" }).click();
  await waitForValue(countCards, 51);
});

test("a template that is too slow for a frame is rendered in the table, the details and its card", async (t) => {
  const template = encodeURIComponent("{% for i in range(20000) %}{% set x = i + 1 %}{% endfor %}day {{ ds_nodash }}");
  const page = await openMountedPage(t, `${SEOUL}&template=${template}`);
  await waitForText(page, ".runs tbody .template", "20230731");
  await waitForText(page, ".run-details .rendered", "day 2023");
  await expandSection(page, "templates");
  await waitForText(page, ".card .preview", "day 2023");
});

test("a long form reaches the address, and its templates and their text are shown in full", async (t) => {
  const lines = Array.from({ length: 1500 }, (_, i) => `line ${i} of {{ ds }} 😀\n`).join("") + "😀".repeat(5000);
  const templates = [lines, ...Array.from({ length: 30 }, (_, i) => `short ${i} {{ ds }}`)];
  const keys = templates.map((template) => `&template=${encodeURIComponent(template)}`).join("");
  const page = await openMountedPage(t, `${SEOUL}&run=1${keys}`);
  await waitForValue(
    () => page.locator(".run-details pre").allTextContents(),
    templates.map((template) => template.replaceAll("{{ ds }}", "2023-07-31")),
  );
  await waitForText(page, ".runs .hint", "19 more templates are below");

  await expandSection(page, "templates");
  await page.locator("#section-templates textarea").nth(1).fill("edited");
  await page.waitForURL((url) => url.hash.includes("template=edited&") && url.hash.includes("template=short+29"));
  await page.getByRole("button", { name: "Show more (6 not shown)" }).click();
  await waitForValue(() => page.locator("#section-templates .card").count(), 31);
});

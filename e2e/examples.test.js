// engine/examples_test.go checks each example's claims against the engine and real Airflow.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertAccessible, checkBothAppearances } from "./accessible.js";
import { openPage } from "./harness.js";
import { SEOUL, waitForFrame, waitForHeadline, waitForValue } from "./page-helpers.js";

const readJSON = (path) => JSON.parse(readFileSync(new URL(`../web/${path}`, import.meta.url)));
const examples = Object.values(readJSON("features/examples/examples.json")).flatMap(Object.entries);
const labels = readJSON("labels/en/examples.json");

test("the gallery is accessible, and each of its links opens on its tab with its two sentences", async (t) => {
  const page = await openPage(t, SEOUL);
  await page.getByRole("button", { name: "Examples" }).click();
  await page.locator(".example").first().waitFor();
  await checkBothAppearances(page, async () => {
    await assertAccessible(page);
    assert.ok(await page.locator(".gallery-body").evaluate((body) => body.scrollWidth <= body.clientWidth));
  });
  const hrefs = await page.locator(".example").evaluateAll((all) => all.map((example) => example.href));
  await page.keyboard.press("Escape");
  await page.setViewportSize({ width: 1280, height: 900 });
  for (const [id, link] of examples) {
    const text = labels[`example.${id}.text`].replaceAll("`", "");
    assert.equal(text.match(/\.( |$)/g).length, 2, text);
    await page.evaluate(
      (href) => location.assign(href),
      hrefs.find((href) => href.endsWith(`=${id}`)),
    );
    await page.locator(".example-note", { hasText: text }).waitFor();
    await waitForFrame(page);
    await waitForValue(() => page.locator("#problems").innerText(), "", id);
    const keys = new URLSearchParams(link);
    await page.locator(`#panel-${keys.get("tab") ?? "timeline"}`).waitFor();
    if (keys.has("view.task"))
      await page
        .locator("#panel-tasks")
        .getByText(new RegExp(`${keys.get("view.task")} of ${keys.get("view.run").slice(16, 21)} waits`))
        .first()
        .waitFor();
  }
});

test("an example's explanation travels in its link, and goes once it is edited", async (t) => {
  const page = await openPage(t, `#${examples[0][1]}&view.example=${examples[0][0]}&theme=dark`);
  await page.locator(".example-note").waitFor();
  await page.locator("#start_date").fill("2025-03-01");
  await page.locator(".example-note").waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Examples" }).click();
  await page.locator(".example").first().waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await waitForHeadline(page, "Tue 4 Mar, 02:00");
  await page.waitForURL(/theme=dark/);
});

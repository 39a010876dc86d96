import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { newPage, openPage, startServer } from "./harness.js";
import { loadAnew, openShareDialog, SEOUL_KEYS, waitForHeadline, waitForValue } from "./page-helpers.js";

const frozen = JSON.parse(readFileSync(new URL("frozen/links.json", import.meta.url)));
const readSharedLink = async (page) =>
  (await openShareDialog(page, "link")).getByRole("textbox", { name: "Link" }).inputValue();

test("every frozen link shows what it always has", async (t) => {
  const site = await startServer(t);
  const page = await newPage(t, { now: frozen.now, timezoneId: "America/Lima", serviceWorkers: "block" });
  for (const { name, link, shows } of frozen.links) {
    await t.test(name, async () => {
      await loadAnew(page, site.url + link);
      for (const text of shows.answer) await waitForHeadline(page, text);
      for (const text of shows.timeline ?? [])
        await page.locator(".timeline-drawing", { hasText: text }).first().waitFor();
      for (const text of shows.page ?? []) await page.getByText(text).filter({ visible: true }).first().waitFor();
      if (shows.selected) await page.locator(".runs tr[aria-selected=true]", { hasText: shows.selected }).waitFor();
      if (shows.tab) await page.locator(`#tab-${shows.tab}[aria-selected=true]`).waitFor();
      for (const [key, value] of Object.entries(shows.fields ?? {})) {
        const control = page.locator(`[name="${key}"]:not([type=radio]:not(:checked))`);
        await waitForValue(() => control.inputValue(), value, key);
        assert.notEqual(await control.getAttribute("aria-invalid"), "true", key);
      }
      await waitForValue(() => page.locator("#problems").innerText(), "");
      await waitForValue(() => page.getByRole("banner").isVisible(), !shows.embed);
      const hasForm = !shows.overview && (!shows.embed || Boolean(shows.inputs));
      await waitForValue(() => page.locator("#schedule").isVisible(), hasForm);
      assert.equal(
        await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme),
        shows.theme ?? "light",
      );
    });
  }
});

test("Share pins the version and the time, unless the link is to be always from now", async (t) => {
  const page = await openPage(t, "#schedule=0+5+*+*+*&start_date=yesterday&timezone=seoul&from=now", {
    now: "2023-08-04T01:00:00Z",
  });
  const pinned = await readSharedLink(page);
  assert.equal(
    new URL(pinned).hash,
    "#v1&airflow=2.10&schedule=0+5+%2A+%2A+%2A&start_date=2023-08-03&timezone=Asia/Seoul&from=2023-08-04T10:00&v=1",
  );
  await page.getByLabel("Always from now").check();
  const floating = await readSharedLink(page);

  const nextYear = await newPage(t, {
    now: "2024-08-09T01:00:00Z",
    timezoneId: "America/Lima",
    serviceWorkers: "block",
  });
  await nextYear.goto(pinned);
  await waitForHeadline(nextYear, "2023-08-03");
  await nextYear.goto(floating);
  await waitForHeadline(nextYear, "2024-08-08");
});

test("a first visit's link is short, and the view travels in it", async (t) => {
  const page = await openPage(t, "", { now: "2023-08-04T01:00:07Z", timezoneId: "America/Los_Angeles" });
  await page.locator("html[data-mounted]").waitFor();
  await page.locator(".runs tbody tr").nth(1).click();
  await page.getByRole("button", { name: "Zoom in" }).first().click();
  await page.waitForURL(/window=/);
  const link = await readSharedLink(page);
  assert.match(link, /&zones=UTC&run=2&window=.*&v=1$/);
  assert.ok(new URL(link).hash.length - 1 < 200, link);

  const other = await newPage(t, { serviceWorkers: "block" });
  await other.goto(link);
  const readSelectedRow = (reader) => reader.locator(".runs tr[aria-selected=true]").innerText();
  await waitForValue(() => readSelectedRow(other), await readSelectedRow(page));
  const readWindow = async (reader) =>
    (await reader.locator(".timeline-drawing title").first().textContent()).replace(/\d\d:\d\d(:\d\d)?/g, "");
  await waitForValue(() => readWindow(other), await readWindow(page));
});

test("back and forward move between scenarios, and keep the last edit", async (t) => {
  const page = await openPage(t, `?${SEOUL_KEYS}`);
  await waitForHeadline(page, "3 runs");
  await page.locator("#start_date").fill("2023-07-30");
  await page.getByRole("button", { name: "Examples" }).click();
  await page.getByRole("link", { name: /^Midnight in Seoul/ }).click();
  await waitForHeadline(page, "2025-03-03");
  await page.goBack();
  await waitForHeadline(page, "5 runs");
  await page.goForward();
  await waitForHeadline(page, "2025-03-03");
});

test("a link that was cut off, or is of a newer format, reports it and shows no runs", async (t) => {
  const site = await startServer(t);
  const page = await newPage(t, { serviceWorkers: "block" });
  for (const embed of ["", "embed=1&"]) {
    await page.goto("about:blank");
    for (const [link, expectedText] of [
      [`v1&${embed}${SEOUL_KEYS.slice(0, -6)}`, "cut off"],
      [`v2&${embed}${SEOUL_KEYS}&v=2`, "newer dagtime"],
    ]) {
      await page.goto(`${site.url}#${link}`);
      await page.locator("#problems", { hasText: expectedText }).waitFor();
      await waitForValue(() => page.locator(".runs tr").count(), 0);
      await waitForValue(() => page.getByRole("banner").isVisible(), !embed);
    }
  }
});

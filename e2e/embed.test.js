import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "./accessible.js";
import { newPage, openPage, startServer } from "./harness.js";
import { serveHostPage } from "./host-page.js";
import {
  openShareDialog,
  SEOUL,
  SEOUL_KEYS,
  waitForHeadline,
  waitForMatch,
  waitForText,
  waitForValue,
} from "./page-helpers.js";

const CATCHUP_SCENARIO = "schedule=*+*+*+*+*&start_date=2013-08-01&from=2023-08-04";

/** Opens a long page of another site around some markup. */
async function openHost(t, markup, options) {
  const page = await newPage(t, options);
  await page.goto(await serveHostPage(t, markup));
  return page;
}

const buildIframe = (site, keys, { width = 720, height = 720, attributes = "" } = {}) =>
  `<iframe src="${site.url}#embed=1&${keys}" width="${width}" height="${height}" style="border:0" ${attributes}></iframe>`;

const assertFits = (frame) =>
  frame.waitForFunction(() => {
    const { scrollWidth, scrollHeight } = document.documentElement;
    return document.body.dataset.layout && scrollWidth <= innerWidth && scrollHeight <= innerHeight;
  });

test("the dialog's snippet works on another site, from a sub-path, and leaves its address and the history alone", async (t) => {
  const author = await openPage(t, `${SEOUL}&tab=tasks`, { base: "/tools/dagtime/" });
  const dialog = await openShareDialog(author, "iframe");
  await dialog.getByLabel("Editable").check();
  await dialog.getByLabel("Dark").check();
  const page = await openHost(t, await dialog.getByRole("textbox", { name: "Snippet" }).inputValue());
  const embed = page.frameLocator("iframe");
  await waitForHeadline(embed, "3 runs");
  const frame = page.frames()[1];
  const [address, history] = [frame.url(), await page.evaluate("history.length")];
  await embed.locator(".timeline-drawing svg").waitFor();
  await assertFits(frame);
  await waitForValue(() => embed.getByRole("banner").isVisible(), false);
  assert.equal(await frame.evaluate(() => getComputedStyle(document.documentElement).colorScheme), "dark");

  await embed.locator("#start_date").fill("2023-07-30");
  await waitForHeadline(embed, "5 runs");
  await embed.locator(".runs tr", { hasText: "catch-up" }).last().click();
  const [opened] = await Promise.all([
    page.context().waitForEvent("page"),
    embed.getByRole("link", { name: "Open in dagtime" }).click(),
  ]);
  await waitForHeadline(opened, "5 runs");
  assert.match(opened.url(), /\/tools\/dagtime\/#v1&airflow=2.10&.*start_date=2023-07-30.*&tab=tasks&run=5&v=1$/);
  await opened.getByRole("banner").waitFor();
  await opened.close();

  await embed.getByRole("button", { name: "Reset" }).click();
  await waitForHeadline(embed, "3 runs");
  assert.deepEqual([await frame.evaluate("location.href"), await page.evaluate("history.length")], [address, history]);
});

test("an embed stores nothing, and loads only the embed module", async (t) => {
  const page = await openPage(t, `#embed=1&inputs=1&${SEOUL_KEYS}&tab=tasks`, { serviceWorkers: "allow" });
  await waitForHeadline(page, "3 runs");
  await page.locator("#start_date").fill("2023-07-30");
  await waitForHeadline(page, "5 runs");
  await page.locator("#airflow").fill("3.3");
  await waitForText(page, ".answer-heading .release", "Airflow 3.3");
  await page.waitForLoadState("networkidle");
  const traces = await page.evaluate(async () => [
    ...Object.keys(localStorage),
    ...Object.keys(sessionStorage),
    ...document.cookie,
    ...(await caches.keys()),
    ...(await indexedDB.databases()),
    ...(await navigator.serviceWorker.getRegistrations()),
    ...performance
      .getEntriesByType("resource")
      .map(({ name }) => name)
      .filter((name) => name.includes("engine.wasm")),
  ]);
  assert.deepEqual(traces, []);
});

test("three embeds on a page each keep their own scenario", async (t) => {
  const site = await startServer(t);
  const days = [1, 2, 3];
  const markup = days
    .map((day) => buildIframe(site, SEOUL_KEYS.replace("2023-08-01", `2023-07-2${day}`), { width: 400, height: 560 }))
    .join("");
  const page = await openHost(t, markup, { viewport: { width: 1280, height: 1200 } });
  for (const day of days) await waitForHeadline(page.frameLocator("iframe").nth(day - 1), `${15 - day} runs`);
  for (const frame of page.frames().slice(1)) {
    await assertFits(frame);
    await waitForValue(
      () => frame.evaluate("document.body.dataset.layout"),
      "whole",
      "frames of one size have one layout",
    );
  }
  await page.frameLocator("iframe").first().getByRole("button", { name: "Earlier runs" }).click();
  assert.equal(await page.evaluate("scrollY"), 0);
});

test("an embed fits its frame, from 320 px", async (t) => {
  const page = await openPage(t, `#embed=1&${SEOUL_KEYS}&template=a_long_table_name_{{+ds_nodash+}}`);
  await waitForHeadline(page, "3 runs");
  for (const [width, height] of [
    [320, 720],
    [1400, 1100],
    [320, 560],
    [640, 480],
    [900, 400],
    [320, 450],
  ]) {
    await page.setViewportSize({ width, height });
    await assertFits(page);
    for (const part of [".headline", ".timeline-drawing svg"])
      await waitForValue(() => page.locator(part).isVisible(), true, `${part} at ${width}×${height}`);
    await waitForValue(() => page.getByRole("grid").isVisible(), height >= 480, `the table at ${width}×${height}`);
  }
  await page.getByLabel("Table").check();
  await page.locator(".runs tr[aria-selected=true]", { hasText: "2023-08-03" }).waitFor();
  await assertFits(page);
});

test("the wheel scrolls the host, over the timeline and the table alike, and the table turns pages", async (t) => {
  const site = await startServer(t);
  for (const keys of [SEOUL_KEYS, CATCHUP_SCENARIO]) {
    const page = await openHost(t, buildIframe(site, keys));
    const embed = page.frameLocator("iframe");
    await waitForHeadline(embed, "runs");
    await assertFits(page.frames()[1]);
    await waitForText(embed, ".runs tbody tr", /\d/);
    const before = await embed.locator(".embed-pager").innerText();
    for (const part of [".timeline-stage", ".runs tbody"]) {
      const scrolled = await page.evaluate("scrollY");
      await embed.locator(part).hover();
      await page.mouse.wheel(0, 40);
      await page.waitForFunction((from) => scrollY > from, scrolled);
    }
    await waitForValue(() => embed.locator(".embed-pager").innerText(), before);
    const rows = await embed.locator(".runs tbody td.number").allInnerTexts();
    await embed.getByRole("button", { name: "Later runs" }).click();
    const next = Number(rows.at(-1).replaceAll(",", "")) + 1;
    await embed.locator(".runs tbody tr:first-child td.number", { hasText: next.toLocaleString("en") }).waitFor();
    await page.close();
  }
});

test("in a sandbox with only allow-scripts it works, and offers its link as text", async (t) => {
  const site = await startServer(t);
  const page = await openHost(
    t,
    buildIframe(site, `inputs=1&${SEOUL_KEYS}`, { height: 860, attributes: 'sandbox="allow-scripts"' }),
    { expectedErrors: /Blocked opening/ },
  );
  const embed = page.frameLocator("iframe");
  await waitForHeadline(embed, "3 runs");
  await embed.locator("#start_date").fill("2023-07-30");
  await page.keyboard.press("Enter");
  await waitForHeadline(embed, "5 runs");
  await embed.getByRole("link", { name: "Open in dagtime" }).click();
  await waitForMatch(
    () => embed.getByLabel("Copy this link instead").inputValue(),
    /^http.*#v1&airflow=2.10&.*start_date=2023-07-30/,
  );
});

test("in a sandbox, a server that allows no other origin gets a message that names the header", async (t) => {
  const site = await startServer(t, { headers: [] });
  const page = await openHost(t, buildIframe(site, SEOUL_KEYS, { attributes: 'sandbox="allow-scripts"' }), {
    expectedErrors: /CORS|ERR_FAILED/,
  });
  await page.frameLocator("iframe").getByRole("alert").getByText("Access-Control-Allow-Origin").waitFor();
});

test("an embed follows the reader's colours unless it names its own, and is accessible in both", async (t) => {
  const page = await openPage(t, `#embed=1&inputs=1&${SEOUL_KEYS}`, {
    colorScheme: "dark",
    viewport: { width: 320, height: 860 },
  });
  for (const scheme of ["dark", "light"]) {
    await waitForHeadline(page, "3 runs");
    await page.waitForFunction(
      (expected) => getComputedStyle(document.documentElement).colorScheme === expected,
      scheme,
    );
    await assertFits(page);
    await assertAccessible(page);
    await page.evaluate(() => void (location.hash += "&theme=light"));
    await page.setViewportSize({ width: 800, height: 860 });
  }
});

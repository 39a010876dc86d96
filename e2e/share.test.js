import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { load } from "../dist/engine.js";
import { assertAccessible, checkBothAppearances } from "./accessible.js";
import { openPage } from "./harness.js";
import { openShareDialog, SEOUL, waitForHeadline, waitForValue } from "./page-helpers.js";
import { createTemporaryDirectory } from "./temporary-directory.js";

const engine = await load();
const FORMATS = ["link", "iframe", "embed", "markdown", "svg", "png", "csv", "scenario"];
const FROZEN_FILE = readFileSync(new URL("frozen/scenario.json", import.meta.url), "utf8");

async function saveExport(page, format) {
  const dialog = await openShareDialog(page, format);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    dialog.getByRole("button", { name: /^Save/ }).click(),
  ]);
  return readFileSync(await download.path());
}

async function openFile(t, page, text) {
  const path = join(createTemporaryDirectory(t), "mine.json");
  writeFileSync(path, text);
  await openShareDialog(page, "scenario");
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: "Open a scenario file" }).click(),
  ]);
  await chooser.setFiles(path);
}

test("the dialog and the JavaScript API return the same exports, and the PNG is the SVG at twice its size", async (t) => {
  const page = await openPage(t, `${SEOUL}&template={{+ds_nodash+}}&label=1&run=2&zones=london`, {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await (await openShareDialog(page, "link")).getByRole("button", { name: "Copy link" }).click();
  await page.getByText("Copied", { exact: true }).waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  assert.equal(String(await saveExport(page, "markdown")), engine.markdown(link));
  assert.equal(String(await saveExport(page, "csv")), `\uFEFF${engine.csv(link)}`);
  assert.deepEqual(JSON.parse(await saveExport(page, "scenario")), engine.scenario(link));
  assert.equal(String(await saveExport(page, "svg")), engine.svg(link));

  const png = await saveExport(page, "png");
  const [, width, height] = /width="([\d.]+)" height="([\d.]+)"/.exec(engine.svg(link));
  assert.deepEqual(
    [png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)],
    ["PNG", 2 * width, 2 * height],
  );
  const colorCount = await page.evaluate(async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    return new Set(new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer)).size;
  }, png.toString("base64"));
  assert.ok(colorCount > 200, `${colorCount} colours`);
  await openShareDialog(page, "svg");
  await page.getByLabel("Dark").check();
  await page.getByLabel("Narrow").check();
  assert.equal(String(await saveExport(page, "svg")), engine.svg(link, { theme: "dark", width: 480 }));
});

test("users' text stays text in every preview and picture", async (t) => {
  const maliciousText = "</text></textarea><script>alert(1)</script><img src=x>";
  const page = await openPage(
    t,
    `${SEOUL}&label=1&${[maliciousText, "=1+1", "a|`b`\nc"].map((text) => `template=${encodeURIComponent(text)}`).join("&")}`,
  );
  for (const format of FORMATS) {
    const dialog = await openShareDialog(page, format);
    await waitForValue(() => dialog.locator("script, img[src=x]").count(), 0);
  }
  const svgContent = await page.evaluate(
    (text) => {
      const svg = new DOMParser().parseFromString(text, "image/svg+xml");
      return {
        foreign: svg.querySelectorAll("parsererror, script, img, style, foreignObject").length,
        text: svg.documentElement.textContent,
      };
    },
    String(await saveExport(page, "svg")),
  );
  assert.equal(svgContent.foreign, 0);
  assert.ok(svgContent.text.includes(maliciousText));
  assert.ok((await saveExport(page, "png")).length > 10_000);
  assert.match(String(await saveExport(page, "csv")), /,'=1\+1,"a\|`b`\nc",2\.10,/);
});

test("a long list of runs is cut, and the dialog reports where", async (t) => {
  const page = await openPage(t, "#schedule=*+*+*+*+*&start_date=2013-08-01&from=2023-08-04");
  await (
    await openShareDialog(page, "csv")
  )
    .locator(".notice", { hasText: "Truncated to the first 10,000 of 5,263,210 runs." })
    .waitFor();
  assert.equal(
    String(await saveExport(page, "csv"))
      .trimEnd()
      .split("\n").length,
    10_002,
  );
  const dialog = await openShareDialog(page, "markdown");
  await dialog.getByLabel("Row limit").fill("50");
  await page.keyboard.press("Enter");
  await dialog.locator(".notice", { hasText: "truncated to 50 of its 5,263,210 rows" }).waitFor();
});

test("a scenario file opens whole, with a BOM and CRLF, and a bad one loses nothing", async (t) => {
  const page = await openPage(t, SEOUL);
  for (const [text, expectedText] of [
    [FROZEN_FILE.slice(0, 200), "line"],
    [FROZEN_FILE.replace('"retries"', '"retrys"'), "retries"],
    [" ".repeat(65 << 20), "limit"],
  ]) {
    await openFile(t, page, text);
    await page
      .getByRole("alert")
      .filter({ hasText: "mine.json was not opened." })
      .filter({ hasText: expectedText })
      .waitFor();
    await waitForValue(() => page.locator("#schedule").inputValue(), "0 5 * * *");
  }
  await openFile(t, page, `\uFEFF${FROZEN_FILE.replaceAll("\n", "\r\n")}`);
  await waitForHeadline(page, "Fri 4 Aug, 00:00");
  assert.deepEqual(JSON.parse(await saveExport(page, "scenario")), JSON.parse(FROZEN_FILE));
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Undo" }).click();
  await waitForHeadline(page, "Sat 5 Aug, 05:00");
});

test("inputs with an error are shared as typed, and a blocked clipboard leaves the text selected", async (t) => {
  const page = await openPage(t, SEOUL);
  await waitForHeadline(page, "3 runs");
  await page.locator("#schedule").fill("0 25 * * *");
  await page.evaluate(() => void (navigator.clipboard.writeText = () => Promise.reject(new Error("blocked"))));
  const dialog = await openShareDialog(page, "svg");
  await dialog.getByText("The inputs have an error").waitFor();
  await dialog.getByRole("button", { name: "Copy link" }).click();
  await dialog.getByText("The text is selected").waitFor();
  assert.match(await page.evaluate(() => String(getSelection())), /schedule=0\+25\+/);
});

test("the dialog works from the keyboard and is accessible", async (t) => {
  const page = await openPage(t, SEOUL);
  await openShareDialog(page, "link");
  await checkBothAppearances(page, async () => {
    for (const format of FORMATS) {
      await page.locator(`#share-${format}[aria-selected=true]:focus`).waitFor();
      await page.locator(".share-result .button").first().waitFor();
      await assertAccessible(page, "dialog");
      assert.ok(await page.locator(".share-panel").evaluate((panel) => panel.scrollWidth <= panel.clientWidth), format);
      await page.keyboard.press("ArrowDown");
    }
  });
  await page.keyboard.press("Escape");
  await page.locator("#actions button:focus", { hasText: "Share" }).waitFor();
});

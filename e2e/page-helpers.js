// Scenarios and steps that several browser tests use. The page draws in later frames, so assertions are retried.
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { openPage, TIMEOUT_MS } from "./harness.js";

export const SEOUL = "#schedule=0+5+*+*+*&start_date=2023-08-01&timezone=Asia/Seoul&catchup=true&from=2023-08-04T10:00";
/** SEOUL as Share encodes it, without the "#". */
export const SEOUL_KEYS =
  "airflow=2.10&schedule=0+5+%2A+%2A+%2A&start_date=2023-08-01&timezone=Asia/Seoul&catchup=true&from=2023-08-04T10:00";
export const TEN_YEARS =
  "#schedule=*+*+*+*+*&start_date=2013-08-04&timezone=America/New_York&catchup=true&from=2023-08-04T10:00:30";

/** Opens a link, and waits until every feature is mounted. */
export async function openMountedPage(t, link, options) {
  const page = await openPage(t, link, options);
  await page.locator("[data-mounted]").waitFor();
  return page;
}

/** Waits for the frame that shows the last edit. */
export const waitForFrame = (page) =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));

/** Waits until an element contains a text. */
export const waitForText = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();

export const waitForHeadline = (page, text) => waitForText(page, ".headline", text);

export const locateField = (key) => `.field[data-key="${key}"]`;

export const expandSection = (page, section) => page.locator(`#section-${section} > summary`).click();

/** Opens every collapsed element. */
export const expandAll = (page) =>
  page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));

/** Returns the text of each cell of the run table that is in view. */
export const readRows = (page) =>
  page.locator(".runs tbody tr").evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));

/** Waits until the worker has answered. Findings move the timeline down, so call this before measuring it. */
export const waitForFindings = (page) =>
  page.locator('.findings-list[aria-busy="false"]').waitFor({ state: "attached" });

/** Calls `assertion` until it does not throw, and returns its result. After the timeout it throws the last error. */
export async function retryAssertion(assertion) {
  const deadline = performance.now() + TIMEOUT_MS;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await delay(50);
  }
}

/** Waits until `readValue` returns `expected`. */
export const waitForValue = (readValue, expected, ...message) =>
  retryAssertion(async () => assert.deepEqual(await readValue(), expected, ...message));

/** Waits until the text that `readText` returns matches `pattern`. */
export const waitForMatch = (readText, pattern) => retryAssertion(async () => assert.match(await readText(), pattern));

/** Waits until `select`, given the run table's rows, returns `expected`. */
export const waitForRows = (page, select, expected) => waitForValue(async () => select(await readRows(page)), expected);

/** Waits until `locator` is laid out, and returns the coordinates of its center. A redraw can replace the element. */
export const getCenter = (locator) =>
  retryAssertion(async () => {
    const { x, y, width, height } = await locator.boundingBox();
    return [Math.round(x + width / 2), Math.round(y + height / 2)];
  });

/** Loads `url` as a new document, even if only its fragment differs from the current one. */
export async function loadAnew(page, url) {
  await page.goto("about:blank");
  await page.goto(url);
}

/** Dispatches a drop of one file on the page. `content` is a string or an array of bytes. */
export const dropFile = (page, name, content) =>
  page.evaluate(
    ([name, content]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([typeof content === "string" ? content : Uint8Array.from(content)], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, content],
  );

/** Opens the Share dialog, if it is closed, at `format`. */
export async function openShareDialog(page, format) {
  const dialog = page.getByRole("dialog", { name: "Share" });
  if (!(await dialog.isVisible())) await page.getByRole("button", { name: "Share", exact: true }).click();
  await dialog.locator(`#share-${format}`).click();
  await dialog.locator(".share-result .button").first().waitFor();
  return dialog;
}

/** Returns the Share dialog's text for `format`, and closes the dialog. */
export async function readExport(page, format) {
  const dialog = await openShareDialog(page, format);
  const text = await dialog.locator(".share-line, .share-text").inputValue();
  await page.keyboard.press("Escape");
  return text;
}

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  dropFile,
  locateField,
  openMountedPage,
  openShareDialog,
  readExport,
  retryAssertion,
  SEOUL,
  waitForFindings,
  waitForFrame,
  waitForMatch,
  waitForText,
  waitForValue,
} from "./page-helpers.js";

const PHONE = { viewport: { width: 390, height: 800 } };

test("Already running relabels from, and the fix of a sixth cron field can be undone with Ctrl+Z", async (t) => {
  const page = await openMountedPage(t, `${SEOUL}&already_running=no`);
  await page.getByRole("radio", { name: "New DAG", checked: true }).waitFor();
  await page.getByRole("radio", { name: "Already running" }).check();
  await page.waitForURL(/already_running=true/);
  await waitForValue(() => page.getByRole("textbox", { name: "Current time" }).inputValue(), "2023-08-04T10:00");

  await page.fill("#schedule", "0 0 5 * * *");
  await waitForText(page, locateField("schedule"), "Every second from 00:00 to 00:00:59, on day 5 of the month");
  await page.getByRole("button", { name: "Use 0 5 * * *" }).click();
  await waitForText(page, locateField("schedule"), "At 05:00");
  await page.keyboard.press("Control+z");
  await waitForValue(() => page.inputValue("#schedule"), "0 0 5 * * *");
});

test("an unknown key is marked until a value or the default answers it", async (t) => {
  const page = await openMountedPage(t, "#line=1&start_date=2023-08-01&from=2023-08-04&unknown=schedule,catchup");
  await waitForText(page, locateField("schedule"), "Not determined by the file");
  await page.fill("#schedule", "@daily");
  await page.waitForURL(/unknown=catchup&/);
  await waitForValue(() => page.locator(`${locateField("schedule")} .unknown`).count(), 0);
  await page.locator(locateField("catchup")).getByRole("button", { name: "Use the default" }).click();
  await page.waitForURL((url) => !url.hash.includes("unknown"));
  await waitForText(page, locateField("catchup"), "default (True)");
});

test("an edit survives Back from a tab and an immediate reload", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await page.locator("#tab-compare").click();
  await page.fill("#schedule", "0 6 * * *");
  await page.goBack();
  await page.locator("#tab-timeline[aria-selected=true]").waitFor();
  await waitForValue(() => page.inputValue("#schedule"), "0 6 * * *");
  await page.waitForURL(/schedule=0\+6/);
  await page.fill("#schedule", "0 7 * * *");
  await page.reload();
  await waitForText(page, locateField("schedule"), "At 07:00");
});

test("Back returns to a query link, and to the scenario before a language switch", async (t) => {
  const page = await openMountedPage(t, SEOUL.replace("#", "?"));
  const chooseExample = async () => {
    await page.getByRole("button", { name: "Examples" }).click();
    await page.getByRole("link", { name: /^Midnight in Seoul/ }).click();
    await waitForText(page, ".headline", "2025");
  };
  await chooseExample();
  await page.goBack();
  await waitForText(page, ".headline", "2023");
  await chooseExample();
  await Promise.all([page.waitForEvent("load"), page.locator(".language select").selectOption("ko")]);
  await page.locator("[data-mounted]").waitFor();
  await page.goBack();
  await waitForText(page, ".headline", "2023");
});

test("Share copies on the first click after a number is typed, and pins lang only by choice", async (t) => {
  const page = await openMountedPage(t, `${SEOUL}&lang=en`, { permissions: ["clipboard-read", "clipboard-write"] });
  const dialog = await openShareDialog(page, "iframe");
  await dialog.getByLabel("Height (px)").pressSequentially("555");
  await dialog.getByRole("button", { name: "Copy snippet" }).click();
  await dialog.getByText("Copied", { exact: true }).waitFor();
  const snippet = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(snippet, /height="555"/);
  assert.doesNotMatch(snippet, /lang=/);
  await dialog.getByRole("radio", { name: "English" }).check();
  await waitForMatch(() => dialog.locator(".share-line").inputValue(), /lang=en/);
});

test("a dropped scenario file restores its zones and leaves until at its default", async (t) => {
  const page = await openMountedPage(t, `${SEOUL}&zones=Europe/London`);
  const text = await readExport(page, "scenario");
  await page.evaluate(() => void (location.hash = "schedule=None"));
  await page.waitForFunction(() => document.querySelector("#schedule").value === "None");
  await dropFile(page, "saved.json", text);
  await page.waitForURL(/zones=Europe\/London/);
  assert.doesNotMatch(page.url(), /until=/);
  await dropFile(page, "bad.json", JSON.stringify({ ...JSON.parse(text), from: undefined }));
  const alert = page.getByRole("dialog").getByRole("alert");
  await waitForMatch(() => alert.innerText(), /^bad\.json was not opened\. from is required/);
});

test("a listed zone is not added twice, Tab adds one, and the list leaves a message visible", async (t) => {
  const page = await openMountedPage(t, `${SEOUL}&zones=Asia/Seoul`);
  for (const [text, key] of [
    ["KST", "Enter"],
    ["london", "Tab"],
  ]) {
    await page.fill("#zones", text);
    await page.keyboard.press(key);
  }
  await waitForValue(() => page.locator(".chip").allInnerTexts(), ["Asia/Seoul", "Europe/London"]);
  await page.fill("#timezone", "IST");
  await waitForText(page, `${locateField("timezone")} .error`, "IST");
  await retryAssertion(async () => {
    const remarks = await page.locator(`${locateField("timezone")} .remarks`).boundingBox();
    const list = await page.locator(`${locateField("timezone")} .suggestions`).boundingBox();
    assert.ok(list.y >= remarks.y + remarks.height);
  });
});

test("on a phone the focused field stays in position as findings appear", async (t) => {
  for (const scrollTop of [0, 200]) {
    const page = await openMountedPage(
      t,
      "#schedule=None&start_date=2023-08-01&timezone=Asia/Seoul&from=2023-08-04",
      PHONE,
    );
    await page.evaluate((top) => scrollTo(0, top), scrollTop);
    await page.locator("#schedule").focus();
    // The scroll follows a change of height within its frame, so a box is measured only after the last change.
    const measure = async (selector) => {
      await waitForFindings(page);
      await waitForFrame(page);
      return page.locator(selector).boundingBox();
    };
    const [fieldBefore, answerBefore] = [await measure("#schedule"), await measure("#answer")];
    await page.fill("#schedule", "0 5 * * *");
    await page.locator("#findings .finding").first().waitFor();
    assert.ok((await measure("#answer")).height > answerBefore.height + 50);
    assert.ok(Math.abs((await measure("#schedule")).y - fieldBefore.y) < 3);
  }
});

test("on a phone an imported DAG's form is collapsed above the timeline", async (t) => {
  const page = await openMountedPage(t, `${SEOUL}&line=1&already_running=true`, PHONE);
  await retryAssertion(async () => assert.ok((await page.locator("#form").boundingBox()).height < 60));
  await page.getByRole("button", { name: "DAG settings" }).click();
  await page.locator("#schedule").waitFor();
});

test("the number of passes over the fields does not grow with the number of DAGs", async (t) => {
  const dags = Array.from({ length: 40 }, (_, i) => `&dag${i + 2}.schedule=None`).join("");
  const page = await openMountedPage(t, SEOUL);
  await page.evaluate((hash) => {
    const query = document.querySelectorAll.bind(document);
    window.passCount = 0;
    document.querySelectorAll = (selector) => ((window.passCount += selector === ".field[data-key]"), query(selector));
    location.hash = hash;
  }, SEOUL + dags);
  await page.waitForFunction(() => document.querySelector('[name="dag9.schedule"]')?.value === "None");
  assert.ok((await page.evaluate(() => window.passCount)) < 20);
});

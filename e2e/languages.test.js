// The page in Korean and Japanese. translations.test.js compares the texts with the English.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { load } from "../dist/engine.js";
import { chooseLanguage } from "../web/features/language/choose.js";
import { assertAccessible, assertFitsViewport } from "./accessible.js";
import { newPage, openPage, startServer } from "./harness.js";
import {
  expandAll,
  locateField,
  openMountedPage,
  SEOUL,
  waitForFrame,
  waitForHeadline,
  waitForMatch,
  waitForText,
  waitForValue,
} from "./page-helpers.js";

const FIRST_RUN = { en: "Sat 5 Aug, 05:00 Seoul", ko: "8월 5일(토) 05:00(Seoul)", ja: "8月5日(土) 05:00（Seoul）" };
const EXAMPLES = Object.assign(
  {},
  ...Object.values(
    JSON.parse(readFileSync(new URL("../web/features/examples/examples.json", import.meta.url), "utf8")),
  ),
);

async function waitForLanguage(page, language) {
  await waitForHeadline(page, FIRST_RUN[language]);
  await waitForValue(() => page.locator("html").getAttribute("lang"), language);
}

async function switchLanguage(page, language) {
  await Promise.all([page.waitForEvent("load"), page.locator(".language select").selectOption(language)]);
  await page.locator(".language select").waitFor();
}

/** English sentences and ids without a text, among all that is shown or read aloud. Code and what was typed do not count. */
async function findUntranslatedTexts(page) {
  await waitForFrame(page);
  const texts = await page.evaluate(() =>
    [...document.querySelectorAll("body *:not(noscript, textarea, code, pre, .code, code *, pre *, .code *)")].flatMap(
      (element) => [
        ...[...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data),
        ...["aria-label", "title", "alt"].map((name) => element.getAttribute(name) ?? ""),
      ],
    ),
  );
  return texts.filter((text) =>
    /\b[A-Za-z]{2,} [a-z]{2,}\b|^(?!macros|dag_run|task|ti|dag\b)[a-z]+\.[a-z_.]+$|\{\w+\}/.test(text),
  );
}

test("the page follows the browser, unless the link names a language", (t) => {
  t.after(() => delete globalThis.location);
  for (const [locale, link, expected] of [
    ["ko-KR", SEOUL, "ko"],
    ["ja-JP", SEOUL, "ja"],
    ["de-DE", SEOUL, "en"],
    ["ko-KR", `${SEOUL}&lang=JA-jp`, "ja"],
    ["ja-JP", `?lang=en${SEOUL}`, "en"],
    ["ja-JP", `${SEOUL}&lang=constructor`, "ja"],
  ]) {
    t.mock.getter(navigator, "languages", () => [locale]);
    globalThis.location = new URL(link, "https://docs.example/");
    assert.equal(chooseLanguage(), expected, `${locale} ${link}`);
  }
});

test("an embed uses the language of its link", async (t) => {
  await waitForLanguage(await openPage(t, `${SEOUL}&embed=1&lang=ko`), "ko");
});

test("a visit loads the catalogs of one language, and describes a cron in it", async (t) => {
  const site = await startServer(t);
  const page = await newPage(t, { locale: "ja-JP", serviceWorkers: "block" });
  const loaded = [];
  page.on("request", (request) => loaded.push(...(request.url().match(/\w+\/\w\w\.json/) ?? [])));
  await page.goto(site.url + SEOUL);
  await waitForText(page, locateField("schedule"), "毎日 05:00（Seoul）");
  assert.deepEqual(loaded.sort(), ["labels/ja.json", "messages/ja.json"]);
  await waitForLanguage(page, "ja");
  await waitForMatch(() => page.title(), /いつ実行される/);
  assert.doesNotMatch(await page.locator(".headline").textContent(), /。 /);
});

test("the switch keeps the scenario, the view and an invalid value as it was typed", async (t) => {
  const page = await openMountedPage(t, `${SEOUL}&run=2`);
  await switchLanguage(page, "ko");
  await waitForLanguage(page, "ko");
  await waitForText(page, "#views", "실행 #2");
  await page.fill("#schedule", " 0 25 * * * & 100% ");
  await switchLanguage(page, "ja");
  await waitForValue(() => page.inputValue("#schedule"), " 0 25 * * * & 100% ");
  await page.fill("#schedule", "0 5 * * *");
  await waitForLanguage(page, "ja");
  await page.waitForURL(/#.*lang=ja/);
  await switchLanguage(page, "en");
  await waitForLanguage(page, "en");
  assert.doesNotMatch(page.url(), /lang=/);

  // A link in another language is pasted over this one.
  await page.evaluate(() => void (location.hash += "&lang=ko"));
  await waitForLanguage(page, "ko");
});

test("the switch keeps a broken link, and a scenario too long for the address", async (t) => {
  const page = await openMountedPage(t, "#v1&schedule=@da");
  await switchLanguage(page, "ko");
  await waitForText(page, "#problems", "링크가 중간에 잘렸습니다");
  await page.getByRole("button", { name: "새로 시작" }).click();
  const longText = "(".repeat(100_000);
  await page.fill("#schedule", longText);
  await switchLanguage(page, "ja");
  await waitForText(page, "#address-problem", "URLに保存されていません");
  await waitForValue(() => page.inputValue("#schedule"), longText);
});

test("a page whose scripts do not load reports it in the reader's language", async (t) => {
  const site = await startServer(t);
  const page = await newPage(t, { locale: "ko-KR", serviceWorkers: "block", expectedErrors: /app\.js/ });
  await page.route("**/app.js", (route) => route.abort());
  await page.goto(site.url);
  await waitForText(page, "#failure", "dagtime을 시작하지 못했습니다.");
});

for (const language of ["ko", "ja"]) {
  test(`every tab and dialog is in ${language}, fits 360 px and passes axe`, async (t) => {
    const link = `#${EXAMPLES.depends_on_past}&template={{+next_ds+}}&event1.do=trigger&event1.at=2025-03-05T12:00&lang=${language}`;
    const page = await openMountedPage(t, link, { viewport: { width: 360, height: 740 } });
    await expandAll(page);
    async function checkView() {
      assert.deepEqual(await findUntranslatedTexts(page), []);
      await assertFitsViewport(page);
    }
    await assertAccessible(page);
    for (const tab of await page.locator(".tabs [role=tab]").all()) {
      await tab.click();
      await page.locator("#views [role=tabpanel]:not([hidden]) :is(table, svg, pre, h3):visible").first().waitFor();
      await checkView();
    }
    for (const opener of await page.locator("#actions [aria-haspopup=dialog]").all()) {
      await opener.click();
      await page.locator("dialog[open]").waitFor();
      await checkView();
      await page.keyboard.press("Escape");
    }
  });

  test(`the JavaScript API exports every example in ${language}, with each argument filled in`, async () => {
    const engine = await load({ language });
    assert.ok(engine.svg(SEOUL).includes(FIRST_RUN[language].slice(0, 7)));
    for (const link of Object.values(EXAMPLES)) {
      const text = engine.markdown(`https://docs.example/#${link}`) + engine.svg(`#${link}`);
      assert.doesNotMatch(text, /\{\w+\\?\}|\b(headline|timeline|export|table|time|list)\.[a-z_]+/);
    }
  });
}

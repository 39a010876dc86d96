// Needs mkdocs on PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { load } from "../../dist/engine.js";
import { newPage, openPage, startServer } from "../harness.js";
import { openShareDialog, SEOUL, waitForHeadline, waitForValue } from "../page-helpers.js";
import { createTemporaryDirectory } from "../temporary-directory.js";

const SPECIAL_CHARACTERS = [
  "</text><script>alert(1)</script>",
  "=1+1",
  "a|b",
  "`a``b` *c* [d](e)",
  "a\\|b\\",
  "one\ntwo",
];

test("a real MkDocs page shows the snippet, the Markdown and the SVG", async (t) => {
  const author = await openPage(
    t,
    `${SEOUL}&${SPECIAL_CHARACTERS.map((text) => `template=${encodeURIComponent(text)}`).join("&")}`,
    { base: "/dagtime/" },
  );
  const [link, snippet, markdown] = [
    await readPreview("link"),
    await readPreview("iframe"),
    await readPreview("markdown"),
  ];
  async function readPreview(format) {
    return (await openShareDialog(author, format)).locator("textarea").inputValue();
  }

  const directory = createTemporaryDirectory(t);
  mkdirSync(join(directory, "docs"));
  writeFileSync(join(directory, "mkdocs.yml"), "site_name: Data team\ntheme: { name: mkdocs, highlightjs: false }\n");
  writeFileSync(join(directory, "docs/etl.svg"), (await load()).svg(link));
  writeFileSync(join(directory, "docs/index.md"), `# Our ETL\n\n${snippet}\n\n${markdown}\n![The schedule](etl.svg)\n`);
  execFileSync("mkdocs", ["build", "--strict", "--quiet"], { cwd: directory });

  const docs = await startServer(t, { root: join(directory, "site"), headers: [] });
  const page = await newPage(t, { serviceWorkers: "block" });
  await page.goto(docs.url.replace("127.0.0.1", "localhost"));
  await waitForHeadline(page.frameLocator("iframe"), "Sat 5 Aug, 05:00");
  await page.frameLocator("iframe").locator(".timeline-stage").hover();
  await page.mouse.wheel(0, 100);
  await page.waitForFunction(() => scrollY > 0);

  const cells = await page.locator("[role=main] tbody tr:first-child td").allTextContents();
  assert.deepEqual(cells.slice(3, -1), ["2023-07-31", ...SPECIAL_CHARACTERS.map((text) => text.replace("\n", "↵"))]);
  await waitForValue(() => page.locator("[role=main] script").count(), 0);
  await waitForValue(() => page.getByRole("link", { name: "Open in dagtime" }).getAttribute("href"), link);
  assert.equal(await page.getByAltText("The schedule").evaluate((image) => image.naturalWidth), 880);
});

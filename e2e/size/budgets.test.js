// The download budgets for everything that a first visit loads, counted at the server.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { brotliCompress, brotliCompressSync, constants } from "node:zlib";
import { chromium } from "playwright-core";
import { findChromium } from "../../scripts/chromium.js";
import { listFiles } from "../../scripts/files.js";
import { DIST } from "../../scripts/server.js";
import { GZIP_SUFFIX, PROBE_FILE } from "../../web/client/assets.js";
import { startServer } from "../harness.js";
import { createTemporaryDirectory } from "../temporary-directory.js";

const PAGE_BUDGET = 2_200_000;
const EMBED_BUDGET = 1_400_000;
const UNCOMPRESSED_HOST_BUDGET = 3_000_000;

const createBrotliOptions = (quality) => ({
  params: { [constants.BROTLI_PARAM_QUALITY]: quality, [constants.BROTLI_PARAM_LGWIN]: 24 },
});
const readFile = (path) => readFileSync(join(DIST, path));
const compressiblePaths = listFiles(DIST).filter((path) => !path.endsWith(GZIP_SUFFIX) && !path.endsWith(".map"));

/** A promise of each file's size at the `brotli` command's default quality. They compute while the browser runs. */
const brotliSizes = new Map(
  compressiblePaths.map((path) => [
    path,
    promisify(brotliCompress)(readFile(path), createBrotliOptions(11)).then(({ length }) => length),
  ]),
);

// The harness intercepts requests, which disables the HTTP cache that the service worker's precache relies on.
const browser = await chromium.launch({ executablePath: findChromium() });
after(() => browser.close());

/** Returns the directory of a site that is served with brotli, at a quality that takes no time. */
function createBrotliSite(t) {
  const root = createTemporaryDirectory(t);
  cpSync(DIST, root, { recursive: true });
  for (const path of compressiblePaths) {
    writeFileSync(join(root, `${path}.br`), brotliCompressSync(readFile(path), createBrotliOptions(0)));
  }
  return root;
}

/** Each kind of visit, with the selector of its answer. */
const PAGE = { selector: '.findings-list[aria-busy="false"]' };
const EMBED = { selector: ".timeline-drawing svg", fragment: "#embed=1&inputs=1" };
const SANDBOXED_EMBED = { ...EMBED, isSandboxed: true };
const { links } = JSON.parse(readFileSync(new URL("../frozen/links.json", import.meta.url), "utf8"));
const OVERVIEW_EMBED = {
  selector: "text=data-team",
  fragment: `${links.find(({ shows }) => shows.overview).link}&embed=1`,
};

/** Returns the paths that the server sent. For the page, they include the service worker's precache. */
async function recordVisit(t, { selector, fragment = "", isSandboxed }, { locale = "ja-JP", ...serverOptions }) {
  const paths = [];
  const site = await startServer(t, {
    ...serverOptions,
    onDownload: (path) => paths.push(path.slice(1) || "index.html"),
  });
  const page = await browser.newPage({ locale });
  if (isSandboxed) {
    const root = createTemporaryDirectory(t);
    writeFileSync(join(root, "index.html"), `<iframe sandbox="allow-scripts" src="${site.url}${fragment}"></iframe>`);
    await page.goto((await startServer(t, { root, headers: [] })).url);
  } else await page.goto(site.url + fragment);
  await (isSandboxed ? page.frameLocator("iframe") : page).locator(selector).first().waitFor({ state: "attached" });
  if (!fragment) await page.evaluate(async () => void (await navigator.serviceWorker.ready));
  await page.waitForLoadState("networkidle");
  await page.close();
  // The service worker requests the page by its other URL.
  const assetPaths = paths.filter((path) => path !== "index.html");
  assert.deepEqual(assetPaths, [...new Set(assetPaths)], "a file was downloaded twice");
  return paths;
}

function assertModule(paths, expectedName) {
  const names = paths.map((path) => path.split("/").at(-1)).filter((name) => name.includes(".wasm"));
  assert.deepEqual(names, [PROBE_FILE, expectedName]);
}

function assertWithinBudget(t, paths, sizes, budget) {
  const totalSize = sizes.reduce((sum, size) => sum + size, 0);
  t.diagnostic(`${totalSize} bytes in ${paths.length} files`);
  assert.ok(totalSize <= budget, paths.map((path, index) => `${sizes[index]} ${path}`).join("\n"));
}

test(`on a host that does not compress, a visit loads at most ${UNCOMPRESSED_HOST_BUDGET} bytes`, async (t) => {
  const headers = [{ for: "/*", values: { "Access-Control-Allow-Origin": "*" } }];
  for (const visit of [PAGE, SANDBOXED_EMBED]) {
    const paths = await recordVisit(t, visit, { headers });
    assertModule(paths, (visit === PAGE ? "engine.wasm" : "embed.wasm") + GZIP_SUFFIX);
    const sizes = paths.map((path) => readFile(path).length);
    assertWithinBudget(t, paths, sizes, UNCOMPRESSED_HOST_BUDGET);
  }
});

test("on a host that sends brotli", async (t) => {
  const root = createBrotliSite(t);
  const getSizes = (paths) => Promise.all(paths.map((path) => brotliSizes.get(path) ?? readFile(path).length));

  for (const [name, visit, locale] of [
    ["an embed", EMBED, "en-US"],
    ["a sandboxed embed", SANDBOXED_EMBED, "ko-KR"],
    ["an embed", EMBED, "ja-JP"],
    ["an overview's embed", OVERVIEW_EMBED, "ja-JP"],
  ]) {
    await t.test(`${name} in ${locale} loads at most ${EMBED_BUDGET} bytes`, async (t) => {
      const paths = await recordVisit(t, visit, { locale, root });
      assertModule(paths, "embed.wasm");
      assertWithinBudget(t, paths, await getSizes(paths), EMBED_BUDGET);
    });
  }

  // The precache has every language, so the total is the same in each.
  await t.test(`the page loads at most ${PAGE_BUDGET} bytes`, async (t) => {
    const paths = await recordVisit(t, PAGE, { root });
    // engine.js and core.js are the JavaScript API, which the page does not load.
    const pageFiles = compressiblePaths.filter((path) => /(?<!\b(engine|core))\.js$|\/\w+\/\w\w\.json$/.test(path));
    assert.deepEqual(
      pageFiles.filter((path) => !path.includes("/embed/") && !paths.includes(path)),
      [],
      "a lazy chunk or a catalog was not counted",
    );
    assertModule(paths, "engine.wasm");
    assertWithinBudget(t, paths, await getSizes(paths), PAGE_BUDGET);
  });
});

test("an embed's catalog has every message whose id is in its module", () => {
  const readAsset = (suffix) => readFile(compressiblePaths.find((path) => suffix.test(path)));
  const module = readAsset(/embed\.wasm$/);
  const embedMessages = JSON.parse(readAsset(/embed\/messages\/en\.json$/));
  const omittedIds = Object.keys(JSON.parse(readAsset(/(?<!embed)\/messages\/en\.json$/))).filter(
    (id) => !(id in embedMessages),
  );
  assert.ok(omittedIds.length > 0);
  assert.deepEqual(
    omittedIds.filter((id) => module.includes(id)),
    [],
  );
});

test("the modules that run at startup are in one chunk", () => {
  assert.equal(String(readFile("index.html")).match(/rel="modulepreload"/g).length, 1);
});

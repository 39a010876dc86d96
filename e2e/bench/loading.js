// The time to the headline and to the findings at 10 Mbit/s, compared with an empty Go WASM page.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { brotliCompressSync, constants } from "node:zlib";
import sirv from "sirv";
import { listFiles, readFiles, replaceDirectory } from "../../scripts/files.js";
import { getWasmExecPath } from "../../scripts/go.js";
import { BENCH_DIST, quantile, createTable } from "./measure.js";

const SITE_DIRECTORY = ".cache/loading";
const NETWORK = { offline: false, latency: 20, downloadThroughput: 10e6 / 8, uploadThroughput: 10e6 / 8 };
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 11, [constants.BROTLI_PARAM_LGWIN]: 24 } };

const EMPTY_GO = `package main

import "syscall/js"

func main() { js.Global().Get("document").Call("querySelector", "p").Set("className", "headline") }
`;
const EMPTY_PAGE = `<!doctype html><p>ready</p><link rel="preload" href="empty.wasm" as="fetch" crossorigin><script src="wasm_exec.js"></script>
<script>const go = new Go(); WebAssembly.instantiateStreaming(fetch("empty.wasm"), go.importObject).then(({ instance }) => go.run(instance));</script>`;

/** Writes both sites with a brotli copy of each file that a visit to the page can load. */
function writeSites() {
  mkdirSync(".cache/empty", { recursive: true });
  writeFileSync(".cache/empty/main.go", EMPTY_GO);
  const env = { ...process.env, GOOS: "js", GOARCH: "wasm" };
  execFileSync("go", ["build", "-ldflags=-s -w", "-o", ".cache/empty/empty.wasm", ".cache/empty/main.go"], { env });
  const files = {
    ...readFiles(
      BENCH_DIST,
      listFiles(BENCH_DIST).filter((name) => !/embed\.wasm$|\.map$|\.bin$/.test(name)),
    ),
    ...readFiles(".cache/empty", ["empty.wasm"]),
    "wasm_exec.js": readFileSync(getWasmExecPath()),
    "empty.html": EMPTY_PAGE,
  };
  const compressed = Object.entries(files).map(([name, content]) => [
    `${name}.br`,
    brotliCompressSync(content, BROTLI),
  ]);
  replaceDirectory(SITE_DIRECTORY, { ...files, ...Object.fromEntries(compressed) });
}

/** Runs in the page. It records the time and the loaded bytes when the headline and the findings enter the DOM. */
function recordMilestones() {
  const selectors = { headline: ".headline:not(:empty)", findings: '.findings-list[aria-busy="false"]' };
  const countLoadedBytes = () =>
    ["navigation", "resource"]
      .flatMap((type) => /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType(type)))
      .reduce((sum, entry) => sum + entry.encodedBodySize, 0);
  /** @type {Record<string, number[]>} */
  const milestones = {};
  new MutationObserver(() => {
    for (const [name, selector] of Object.entries(selectors)) {
      if (document.querySelector(selector)) milestones[name] ??= [performance.now(), countLoadedBytes()];
    }
  }).observe(document, { subtree: true, childList: true, attributes: true });
  Object.assign(globalThis, { milestones });
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 * @param {"headline" | "findings"} lastMilestone
 * @returns {Promise<number[]>} the time of the first paint, then the time and bytes at the headline and `lastMilestone`
 */
async function measureVisit(browser, url, lastMilestone) {
  const page = await browser.newPage({ serviceWorkers: "block" });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Network.enable");
  await devtools.send("Network.emulateNetworkConditions", NETWORK);
  await page.addInitScript(recordMilestones);
  await page.goto(url, { waitUntil: "commit" });
  const measurements = await page.waitForFunction((name) => {
    const milestones = Reflect.get(globalThis, "milestones");
    const firstPaint = performance.getEntriesByName("first-contentful-paint")[0]?.startTime;
    return milestones[name] && [firstPaint, ...milestones.headline, ...milestones[name]];
  }, lastMilestone);
  const result = await measurements.jsonValue();
  await page.close();
  return /** @type {number[]} */ (result);
}

/** @param {import("playwright-core").Browser} browser */
export async function benchmarkLoading(browser) {
  writeSites();
  const server = createServer(sirv(SITE_DIRECTORY, { brotli: true }));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  /** @type {number[][][]} */
  const [empty, dagtimeVisits] = [[], []];
  for (let round = 0; round < 5; round++) {
    empty.push(await measureVisit(browser, `http://127.0.0.1:${port}/empty.html`, "headline"));
    dagtimeVisits.push(await measureVisit(browser, `http://127.0.0.1:${port}/`, "findings"));
  }
  server.close();
  const [emptyMedians, ourMedians] = [empty, dagtimeVisits].map((visits) =>
    visits[0].map((_, column) =>
      quantile(
        visits.map((measurements) => measurements[column]),
        0.5,
      ),
    ),
  );
  const row = createTable("A first visit at 10 Mbit/s with 20 ms of latency", [
    "Page",
    "First paint (ms)",
    "Headline (ms)",
    "Bytes by then",
    "Findings (ms)",
    "Bytes by then",
    "Headline ÷ the empty page",
  ]);
  row("Empty Go WASM page", ...emptyMedians.slice(0, 3), "", "", 1);
  row("dagtime", ...ourMedians, ourMedians[1] / emptyMedians[1]);
}

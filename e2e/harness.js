// Opens the built site in Chromium for node:test. Build first, then: node --test e2e/NAME.test.js
//
//   test("a link restores its schedule", async (t) => {
//     const page = await openPage(t, "#schedule=@daily", { timezoneId: "Asia/Seoul", now: "2023-08-04T01:00:00Z" });
//     await waitForValue(() => page.getByLabel("Schedule").inputValue(), "@daily");
//   });
//
// A test fails if its page logs an error, throws, or requests anything beyond loopback.
import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { findChromium } from "../scripts/chromium.js";
import { serve } from "../scripts/server.js";

const LOOPBACK = ["127.0.0.1", "localhost"];
export const TIMEOUT_MS = 60_000;

const CHROMIUM_ARGUMENTS = [
  "--disable-quic",
  // Blocks other hosts. A Playwright route would intercept every request, and disable the HTTP cache.
  `--host-resolver-rules=MAP * ~NOTFOUND, ${LOOPBACK.map((host) => `EXCLUDE ${host}`).join(", ")}`,
  "--no-proxy-server",
  // A test's page is too short-lived to gain from validating or optimizing most of the module.
  "--js-flags=--wasm-lazy-validation --wasm-tiering-budget=200000000",
];

/** @type {Promise<import("playwright-core").Browser> | undefined} */
let browser;
after(async () => (await browser)?.close());

/** @param {URL} url */
function isExternalUrl(url) {
  return /^(http|ws)s?:$/.test(url.protocol) && !LOOPBACK.includes(url.hostname);
}

/**
 * Serves dist/ under the headers of netlify.toml until the test ends, on a port, and so an origin, of its own.
 * @param {import("node:test").TestContext} t
 * @param {Parameters<typeof serve>[0]} [options] Such as `{ base: "/docs/dagtime/" }`.
 */
export async function startServer(t, options) {
  const site = await serve(options);
  // The signal follows every hook, so the site outlives its pages, whose last requests would otherwise log errors.
  t.signal.addEventListener("abort", site.close);
  return site;
}

/**
 * @typedef {object} ClientOptions
 * @property {string} [now] An instant at which the page's clock stands still. Timers still run.
 * @property {RegExp} [expectedErrors] Console errors that the test provokes.
 * @typedef {ClientOptions & import("playwright-core").BrowserContextOptions} PageOptions
 * Playwright's options include `viewport`, `colorScheme`, `locale`, `timezoneId`, `hasTouch` and `permissions`.
 */

/**
 * A blank page in a fresh profile, for tests that set something up before they navigate.
 * @param {import("node:test").TestContext} t
 * @param {PageOptions} [options]
 */
export async function newPage(t, { now, expectedErrors, ...options } = {}) {
  browser ??= chromium.launch({ executablePath: findChromium({ prefersShell: true }), args: CHROMIUM_ARGUMENTS });
  const context = await (
    await browser
  ).newContext({
    viewport: { width: 1280, height: 900 },
    colorScheme: "light",
    reducedMotion: "reduce",
    locale: "en-US",
    timezoneId: "UTC",
    ...options,
  });
  context.setDefaultTimeout(TIMEOUT_MS);
  if (now) await context.clock.setFixedTime(now);

  /** @type {string[]} */
  const errors = [];
  const reportError = (/** @type {string} */ error) => expectedErrors?.test(error) || errors.push(error);
  context.on("console", (line) => line.type() === "error" && reportError(`${line.text()} (${line.location().url})`));
  context.on("weberror", (thrown) => reportError(thrown.error().stack || thrown.error().message));
  context.on("request", (request) => {
    if (isExternalUrl(new URL(request.url()))) errors.push(`A request left loopback: ${request.url()}`);
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return context.newPage();
}

/**
 * Serves the site and opens it. The service worker is off unless `serviceWorkers` is "allow".
 * @param {import("node:test").TestContext} t
 * @param {string} [link] Relative to the site, such as "#schedule=@daily".
 * @param {PageOptions & { base?: string }} [options] `base` is a sub-path to serve it under.
 */
export async function openPage(t, link = "", { base, ...options } = {}) {
  const site = await startServer(t, { base });
  const page = await newPage(t, { baseURL: site.url, serviceWorkers: "block", ...options });
  await page.goto(site.url + link);
  return page;
}

// The Web Worker: the shared module, cancellation, crash recovery, and the fallback to the main thread.
import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "../dist/engine.js";
import { newPage, openPage, startServer } from "./harness.js";
import { openMountedPage, openShareDialog, SEOUL, waitForFindings, waitForText, waitForValue } from "./page-helpers.js";

const DATE_FINDING = '[data-finding="ds-not-local-date"]';
const createDagSource = (dagId) => `from airflow import DAG\ndag = DAG("${dagId}", schedule=None)\n`;

/** Opens SEOUL, and waits until the worker has answered. */
async function openWithWorker(t) {
  const page = await openMountedPage(t, SEOUL);
  await page.locator(DATE_FINDING).waitFor();
  const [worker] = page.workers();
  return { page, worker };
}

/** Go's runtime decodes each response with TextDecoder, from inside the WASM. This makes the next one throw. */
function crashNextCall() {
  const { decode } = TextDecoder.prototype;
  TextDecoder.prototype.decode = () => {
    TextDecoder.prototype.decode = decode;
    throw new RangeError("Maximum call stack size exceeded");
  };
}

/** Runs in the worker. It logs "blocked" and never returns from the call whose response contains `marker`. */
function blockOnResponse(marker) {
  const { decode } = TextDecoder.prototype;
  TextDecoder.prototype.decode = function (...args) {
    const text = decode.apply(this, args);
    if (!text.includes(marker)) return text;
    console.log("blocked");
    for (;;);
  };
}

/** Runs in the worker. It replaces each final response of the findings job, so that the job never finishes. */
function prolongFindingsJob() {
  const { decode } = TextDecoder.prototype;
  TextDecoder.prototype.decode = function (...args) {
    const text = decode.apply(this, args);
    if (!text.includes("ds-not-local-date")) return text;
    globalThis.stepCount = (globalThis.stepCount ?? 0) + 1;
    return '{"done":false}';
  };
}

test("the page and its worker download and compile one module", async (t) => {
  const [site, page] = [
    await startServer(t, { base: "/tools/dagtime/" }),
    await newPage(t, { serviceWorkers: "block" }),
  ];
  const moduleRequests = [];
  page
    .context()
    .on("request", (request) => moduleRequests.push(...(request.url().match(/(?:engine|embed)\.wasm/) ?? [])));
  await page.goto(site.url + SEOUL);
  await page.locator(DATE_FINDING).waitFor();
  assert.deepEqual(moduleRequests, ["engine.wasm"]);
  assert.equal(page.workers().length, 1);
  assert.deepEqual(await page.workers()[0].evaluate(() => performance.getEntriesByType("resource")), []);

  await openShareDialog(page, "iframe");
  await page.frameLocator(".share iframe").locator(".timeline-drawing svg").waitFor();
  assert.ok(!moduleRequests.includes("embed.wasm"), "the preview frame must reuse the page's module");
  await page.close();
});

test("an edit cancels a stepped job, and the same worker runs the next one", async (t) => {
  const { page, worker } = await openWithWorker(t);
  await worker.evaluate(prolongFindingsJob);
  await page.fill("#schedule", "0 6 * * *");
  await waitForValue(() => worker.evaluate("globalThis.stepCount > 0"), true);
  await waitForText(page, ".contrast", "On Airflow 3.1");
  await waitForValue(() => page.getAttribute(".findings-list", "aria-busy"), "true");

  await page.fill("#schedule", "0 15 * * *");
  await waitForFindings(page);
  await waitForValue(() => page.locator(DATE_FINDING).count(), 0);
  assert.deepEqual(page.workers(), [worker]);
  const countMessages = () =>
    new Promise((resolve) => {
      let messageCount = 0;
      globalThis.postMessage = () => messageCount++;
      setTimeout(() => resolve(messageCount), 200);
    });
  await waitForText(page, ".contrast", "On Airflow 3.1");
  await page.fill("#schedule", "0 25 * * *");
  await page.locator(".field .error").waitFor();
  assert.equal(await worker.evaluate(countMessages), 0, "the cancelled job is still running");
});

test("an edit terminates a worker that an import blocks, and only the new import is shown", async (t) => {
  const { page, worker } = await openWithWorker(t);
  await worker.evaluate(blockOnResponse, "blocking_dag");
  await page.getByRole("button", { name: "Paste a DAG file" }).click();
  const source = page.getByLabel("Python source");
  const isBlocked = (message) => message.text() === "blocked";
  await Promise.all([page.waitForEvent("console", isBlocked), source.fill(createDagSource("blocking_dag"))]);
  await Promise.all([page.waitForEvent("worker"), source.fill(createDagSource("second_dag"))]);
  await page.getByRole("button", { name: "Fill in the form" }).click({ force: true });
  await waitForText(page, ".dag-title", "second_dag");
  await page.close();
});

test("a crashed worker is replaced, and its job runs again", async (t) => {
  const { page, worker } = await openWithWorker(t);
  await worker.evaluate(crashNextCall);
  // The new worker has neither the simulation nor the findings that the fix refers to.
  await Promise.all([page.waitForEvent("worker"), page.locator(DATE_FINDING).getByRole("button").last().click()]);
  await page.locator(DATE_FINDING).waitFor({ state: "detached" });
  await page.locator(".finding-applied").waitFor();
  await page.close();
});

test("a job that crashes every worker reports an error, and the timeline is unaffected", async (t) => {
  const [site, page] = [await startServer(t), await newPage(t, { serviceWorkers: "block" })];
  await page.route("**/worker.js", async (route) => {
    const script = await (await route.fetch()).text();
    const prefix = `{
      const { decode } = TextDecoder.prototype;
      TextDecoder.prototype.decode = function (...args) {
        const text = decode.apply(this, args);
        if (text.includes("crashing_dag")) throw new RangeError("Maximum call stack size exceeded");
        return text;
      };
    }`;
    await route.fulfill({ contentType: "text/javascript", body: prefix + script });
  });
  await page.goto(site.url + SEOUL);
  await page.getByRole("button", { name: "Paste a DAG file" }).click();
  await page.getByLabel("Python source").fill(createDagSource("crashing_dag"));
  await page.locator(".dagfile-review [role=alert]").waitFor();
  await page.getByLabel("Python source").fill(createDagSource("second_dag"));
  await waitForText(page, ".dagfile-review", "second_dag");
  await waitForText(page, ".headline", "3 runs");
});

test("the main thread recovers from a crash, and keeps its worker", async (t) => {
  const { page, worker } = await openWithWorker(t);
  await page.evaluate(crashNextCall);
  await page.fill("#from", "2023-08-06 10:00");
  await waitForText(page, ".headline", "5 runs");
  await waitForFindings(page);
  assert.deepEqual(page.workers(), [worker]);
});

test("the deepest recursion that the importer accepts fits the worker's smaller stack", async (t) => {
  const engine = await load();
  const { page } = await openWithWorker(t);
  await page.getByRole("button", { name: "Paste a DAG file" }).click();
  const statements = [
    "def f(n):\n    for i in [1]:\n        if n:\n            return [[str(f(n + 1)) for j in [1]]]\nf(1)",
    `x = ${"[".repeat(90)}1${"]".repeat(90)}`,
    `x = ${"1 + ".repeat(900)}1`,
    `x = "a"${".strip()".repeat(450)}`,
  ];
  for (const statement of statements) {
    const source = createDagSource("deep_dag") + statement;
    assert.notEqual(engine.importDags(source).error?.id, "engine.crashed");
    const [worker] = page.workers();
    await page.getByLabel("Python source").fill(source);
    await page.locator('.dagfile-review[aria-busy="false"]').waitFor();
    assert.deepEqual(page.workers(), [worker], statement.slice(0, 40));
  }
});

test("jobs run on the main thread if the worker's script does not load", async (t) => {
  const [site, page] = [await startServer(t), await newPage(t, { serviceWorkers: "block", expectedErrors: /404/ })];
  await page.route("**/worker.js", (route) => route.fulfill({ status: 404 }));
  await page.goto(site.url + SEOUL);
  await page.locator(DATE_FINDING).waitFor();
});

test("the whole page works in a frame sandboxed with only allow-scripts", async (t) => {
  const page = await openPage(t, "package.json", { serviceWorkers: "allow" });
  await page.setContent(`<iframe sandbox="allow-scripts" width="1200" height="800" src="./${SEOUL}&tab=compare">`);
  const frame = page.frameLocator("iframe");
  await frame.locator(DATE_FINDING).waitFor();
  await frame.locator(".compared tbody").first().waitFor();
});

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { writeArchive } from "../scripts/archive.js";
import { DIST } from "../scripts/server.js";
import { newPage, startServer } from "./harness.js";
import { createTemporaryDirectory } from "./temporary-directory.js";

const LINK =
  "#airflow=2.10&schedule=0+5+%2A+%2A+%2A&start_date=2023-08-01&timezone=Asia/Seoul&catchup=true&from=2023-08-04T10:00&v=1";
const NETWORK_ERRORS = /net::ERR_|Failed to fetch/;

const waitForAnswer = (page) => page.getByText("2023-07-31").filter({ visible: true }).first().waitFor();
const getReleaseId = (root) => readdirSync(join(root, "assets"))[0];

function copySite(t) {
  const root = createTemporaryDirectory(t);
  cpSync(DIST, root, { recursive: true });
  return root;
}

/** Replaces the release at `root` as a deployment does: the old files are gone. */
function deploy(root, release) {
  const old = getReleaseId(root);
  renameSync(join(root, "assets", old), join(root, "assets", release));
  for (const name of ["index.html", "engine.js", "service-worker.js"]) {
    writeFileSync(join(root, name), readFileSync(join(root, name), "utf8").replaceAll(old, release));
  }
}

/** Reloads the page, waits for its answer, and returns the releases from which it loaded files. */
async function loadPage(page, url) {
  await page.goto("about:blank");
  await page.goto(url);
  await waitForAnswer(page);
  const urls = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  return [...new Set(urls.flatMap((url) => url.match(/\/assets\/(\w+)\//)?.[1] ?? []))];
}

/** Waits until the service worker has cached `release` and controls the page. */
async function waitForCachedRelease(page, release) {
  const inspectCache = async (release) => {
    const registration = await navigator.serviceWorker.ready;
    const cacheName = (await caches.keys()).find((name) => name.includes(registration.scope) && name.includes(release));
    const isComplete = cacheName && (await caches.match("index.html", { cacheName }));
    // An update joins one under way, which may have fetched the worker before the deployment, so it is asked for again.
    if (!isComplete && !registration.installing && !registration.waiting) await registration.update();
    return {
      whole: Boolean(isComplete),
      newest: (registration.installing ?? registration.waiting ?? registration.active).state,
    };
  };
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("ServiceWorker.enable");
  await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  for (let [round, waited] = [0, 0]; ; round++, await page.waitForTimeout(100)) {
    const { whole: isComplete, newest } = await page.evaluate(inspectCache, release);
    if (isComplete && newest === "activated") return;
    assert.ok(round < 300, `${release} is not stored: whole is ${isComplete}, and the newest worker is ${newest}`);
    // Chromium activates the new worker when it stops the old worker, which it may never do by itself while a debugger is attached.
    waited = newest === "installed" ? waited + 1 : 0;
    if (waited % 20 === 19) await devtools.send("ServiceWorker.stopAllWorkers");
  }
}

const limits = { timeout: 120_000 };

test("the headers allow embedding, and only content-named files are immutable", async (t) => {
  const { url } = await startServer(t);
  const headers = async (path) => (await fetch(url + path, { method: "HEAD" })).headers;
  const page = await headers("");
  assert.match(page.get("content-security-policy"), /script-src \* 'wasm-unsafe-eval';/);
  assert.doesNotMatch(page.get("content-security-policy"), /frame-ancestors/);
  assert.equal(page.get("x-frame-options"), null);
  const wasm = await headers(`assets/${getReleaseId(DIST)}/engine.wasm`);
  assert.equal(wasm.get("content-type"), "application/wasm");
  assert.equal(wasm.get("access-control-allow-origin"), "*");
  assert.match(wasm.get("cache-control"), /immutable/);
  for (const path of ["", "index.html", "engine.js", "service-worker.js"]) {
    assert.doesNotMatch((await headers(path)).get("cache-control"), /immutable/, path);
  }
});

test("the page can load from its own host only, with or without the headers", async (t) => {
  const otherSite = await startServer(t);
  for (const headers of [undefined, []]) {
    const site = await startServer(t, { headers });
    const page = await newPage(t, { serviceWorkers: "block", expectedErrors: /Content Security Policy/ });
    await loadPage(page, site.url + LINK);
    const canFetch = (url) => page.evaluate((url) => fetch(url).then(Boolean, () => false), url);
    assert.deepEqual([await canFetch(site.url), await canFetch(otherSite.url)], [true, false]);
  }
});

test("the archive works unpacked anywhere", limits, async (t) => {
  const [archive, root] = [join(createTemporaryDirectory(t), "dagtime.tar.gz"), createTemporaryDirectory(t)];
  writeArchive(archive);
  execFileSync("tar", ["-xzf", archive, "-C", root]);

  await t.test("under a folder of a server that sends WASM with the wrong type", async (t) => {
    const headers = [{ for: "/*.wasm", values: { "Content-Type": "application/octet-stream" } }];
    const site = await startServer(t, { root, base: "/team%20docs/tools/dagtime/", headers });
    assert.deepEqual(await loadPage(await newPage(t), `${site.url}index.html${LINK}`), [getReleaseId(DIST)]);
  });

  await t.test("as a module in Node", async () => {
    const { load } = await import(pathToFileURL(join(root, "engine.js")));
    const dag = { dag_id: "a", schedule: "@daily", start_date: "2023-08-01T00:00:00" };
    const scenario = { airflow: "2.10", from: "2023-08-01T00:00:00Z", until: "2023-08-02T12:00:00Z", dags: [dag] };
    const { runs } = (await load()).simulate(scenario);
    assert.deepEqual(
      runs.map((run) => run.logical_date),
      ["2023-08-01T00:00:00Z"],
    );
  });
});

test("after one visit the page works offline, in every language", limits, async (t) => {
  const site = await startServer(t, { base: "/dagtime/" });
  const page = await newPage(t, { expectedErrors: NETWORK_ERRORS });
  await loadPage(page, site.url + LINK);
  await waitForCachedRelease(page, getReleaseId(DIST));
  site.close();
  await (await page.context().newCDPSession(page)).send("Network.clearBrowserCache");

  const failed = [];
  // Leaving a page aborts what it was still loading.
  const isExpectedFailure = (request) => request.serviceWorker() || request.failure().errorText === "net::ERR_ABORTED";
  page.on("requestfailed", (request) => isExpectedFailure(request) || failed.push(request.url()));
  for (const [path, language] of [
    ["", "en"],
    ["index.html", "ko"],
    ["?lang=ja", "ja"],
  ]) {
    await loadPage(page, `${site.url}${path}${LINK}&lang=${language}`);
  }
  assert.deepEqual(failed, []);
});

test("a new release shows on the next load, unmixed, and replaces the old one offline", limits, async (t) => {
  const root = copySite(t);
  const site = await startServer(t, { root });
  const page = await newPage(t, { expectedErrors: NETWORK_ERRORS });
  await loadPage(page, site.url + LINK);
  await waitForCachedRelease(page, getReleaseId(root));

  for (const release of ["second", "third"]) {
    const before = getReleaseId(root);
    deploy(root, release);
    await waitForCachedRelease(page, release);
    const isLoadable = await page.evaluate(async (path) => (await fetch(path)).ok, `assets/${before}/messages/en.json`);
    assert.ok(isLoadable, "a tab that stayed open keeps its own release");
    assert.deepEqual(await loadPage(page, site.url + LINK), [release]);
  }
  assert.equal(await page.evaluate(async () => (await caches.keys()).length), 2);

  deploy(root, "fourth");
  assert.deepEqual(await loadPage(page, site.url + LINK), ["fourth"], "it does not wait for the service worker");
  await waitForCachedRelease(page, "fourth");
  site.close();
  assert.deepEqual(await loadPage(page, site.url + LINK), ["fourth"]);
});

test("a release that cannot be stored whole leaves the last one working offline", limits, async (t) => {
  const root = copySite(t);
  const site = await startServer(t, { root });
  const page = await newPage(t, { expectedErrors: /net::ERR_|Failed to fetch|Request failed|404/ });
  await loadPage(page, site.url + LINK);
  await waitForCachedRelease(page, getReleaseId(DIST));

  deploy(root, "partial");
  rmSync(join(root, "assets/partial/engine.wasm.gzip.bin"));
  await waitForCachedRelease(page, getReleaseId(DIST));
  site.close();
  assert.deepEqual(await loadPage(page, site.url + LINK), [getReleaseId(DIST)]);
});

// Caches one complete release for offline use. index.html comes from the network when possible, and names
// its release's directory, so a new release appears on the next load and never loads an old file.
import { downloadAsset, probeHost } from "./client/assets.js";

/* global RELEASE_DIRECTORY, RELEASE_FILES, LARGE_FILES -- the build fills them in */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const PAGE = `${scope}index.html`;
// Caches belong to an origin, which may host several copies of the site.
const CACHE_PREFIX = `dagtime ${scope} `;
const CACHE = CACHE_PREFIX + RELEASE_DIRECTORY;
const NETWORK_TIMEOUT_MS = 3000;

/**
 * Stores the files that have a gzip copy. It requests the same URLs as the page did, so the HTTP cache answers.
 * @param {Cache} cache
 */
async function storeLargeFiles(cache) {
  const directory = new URL(RELEASE_DIRECTORY, scope);
  const sendsBrotli = await probeHost(directory);
  const urls = LARGE_FILES.map((name) => new URL(name, directory));
  await Promise.all(urls.map(async (url) => cache.put(url, await downloadAsset(url, sendsBrotli))));
}

async function storeRelease() {
  const page = await fetch(PAGE, { cache: "no-cache" });
  const html = await page.text();
  if (!html.includes(RELEASE_DIRECTORY)) throw new Error("index.html belongs to another release");
  const cache = await caches.open(CACHE);
  try {
    await cache.addAll(RELEASE_FILES.map((name) => RELEASE_DIRECTORY + name));
    await storeLargeFiles(cache);
  } catch (error) {
    if (!(await cache.match(PAGE))) await caches.delete(CACHE); // An incomplete cache must not count as the previous release.
    throw error;
  }
  // A new Response, because some hosts redirect index.html, and a navigation rejects a redirected one.
  await cache.put(PAGE, new Response(html, { headers: page.headers }));
  await worker.skipWaiting();
}

/** Keeps the previous release, because an open tab may still load its files. */
async function deleteOldReleases() {
  const olderCacheNames = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE);
  await Promise.all(olderCacheNames.slice(0, -1).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request */
async function fetchPage(request) {
  const networkResponse = fetch(request, { cache: "no-cache" });
  /** @type {Promise<undefined>} */
  const timeout = new Promise((resolve) => setTimeout(resolve, NETWORK_TIMEOUT_MS));
  const response = await Promise.race([networkResponse.catch(() => undefined), timeout]);
  if (response && response.status < 500) return response;
  return (await caches.match(PAGE, { cacheName: CACHE })) ?? networkResponse;
}

/** @param {Request} request */
async function fetchReleaseFile(request) {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(storeRelease()));
worker.addEventListener("activate", (event) => event.waitUntil(deleteOldReleases()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const [address] = request.url.split(/[?#]/);
  if (request.mode === "navigate" && [scope, PAGE].includes(address)) event.respondWith(fetchPage(request));
  else if (address.startsWith(`${scope}assets/`)) event.respondWith(fetchReleaseFile(request));
});

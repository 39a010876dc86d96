/** Keeps this release in the browser, so that the page opens without a network. Call it after the first answer. */
export async function enableOffline() {
  try {
    await navigator.serviceWorker.register("service-worker.js"); // Relative to the page, not to this module.
  } catch {
    // Sandboxed frames, plain HTTP and some private windows have no service workers. The page works without one.
  }
}

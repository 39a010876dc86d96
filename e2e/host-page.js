import { once } from "node:events";
import { createServer } from "node:http";

/**
 * Serves a long page around `markup` on another origin than the site's, until the test ends. Returns its URL.
 * @param {import("node:test").TestContext} t
 * @param {string} markup
 */
export async function serveHostPage(t, markup) {
  const server = createServer((_, response) => {
    response.setHeader("Content-Type", "text/html");
    response.end(
      `<!doctype html><link rel="icon" href="data:,"><body style="margin:0">${markup}<div style="height:4000px"></div>`,
    );
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://localhost:${server.address().port}/`;
}

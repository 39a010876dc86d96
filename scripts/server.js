import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";
import { parse } from "smol-toml";

/** @typedef {{ for: string, values: Record<string, string> }} HeaderRule In `for`, `*` matches any text. */

export const DIST = fileURLToPath(new URL("../dist", import.meta.url));

const NETLIFY_HEADERS = /** @type {HeaderRule[]} */ (
  parse(readFileSync(new URL("../netlify.toml", import.meta.url), "utf8")).headers
);

/**
 * @param {HeaderRule} rule
 * @param {string} path
 */
function matchesRule(rule, path) {
  return new RegExp(`^${rule.for.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(path);
}

/**
 * Serves a directory on loopback. Files are read for each request, so a reload picks up a rebuild.
 * @param {object} [options]
 * @param {string} [options.root] The directory; dist/ by default.
 * @param {string} [options.base] The path to serve it under, with a slash at each end.
 * @param {number} [options.port] Defaults to any free port.
 * @param {HeaderRule[]} [options.headers] Defaults to the rules in netlify.toml.
 * @param {(path: string) => void} [options.onDownload] Receives the path of each response that has a body.
 */
export async function serve({ root = DIST, base = "/", port = 0, headers = NETLIFY_HEADERS, onDownload } = {}) {
  // A file NAME.br is sent for NAME, as by a host that compresses.
  const sendFile = sirv(root, { dev: true, etag: true, brotli: true });
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(base)) return void response.writeHead(404).end();
    request.url = request.url.slice(base.length - 1);
    const [path] = request.url.split("?");
    for (const rule of headers.filter((rule) => matchesRule(rule, path))) {
      for (const [name, value] of Object.entries(rule.values)) response.setHeader(name, value);
    }
    response.on("close", () => response.statusCode === 200 && onDownload?.(path));
    sendFile(request, response);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    url: `http://127.0.0.1:${address.port}${base}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

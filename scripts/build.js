// Builds the site into dist/. All files of a release except the entry points are in one directory, named by a hash of
// their content. They reference each other by relative paths, so files of different releases are never mixed.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { PROBE_FILE } from "../web/client/assets.js";
import { EMBED_MODULE, PAGE_MODULE } from "../web/client/modules.js";
import { bundleEngine, bundlePage, bundleServiceWorker, bundleWorker } from "./bundle.js";
import { mergeCatalogs, mergeEmbedCatalogs } from "./catalogs.js";
import { createGzipCopies, createProbe } from "./compress.js";
import { listFiles, readFiles, replaceDirectory } from "./files.js";
import { compileWasm, INLINED_PACKAGES, readReleases } from "./go.js";
import { formatNotices, listBundledPackages, listGoDependencies, NOTICES_FILE } from "./notices.js";
import { fillLabels, linkPage, listPageEntries } from "./page.js";

/** @import { Files } from "./files.js" */

const MESSAGE_DIRECTORY = "engine/internal/message/catalogues";
/** Matches the files in web/ that are not copied unchanged. */
const SOURCE_FILE = /^labels\/|\/sample\/|\.(js|ts|css|html|md)$/;

/** @param {Files} files */
function hashFiles(files) {
  const hash = createHash("sha256");
  for (const name of Object.keys(files).sort()) hash.update(`${name}\0`).update(files[name]);
  return hash.digest("hex").slice(0, 12);
}

/** @returns {Promise<Files>} */
async function buildSite() {
  const releases = await readReleases();
  const labels = mergeCatalogs("web/labels", "labels");
  const labelsByLanguage = Object.fromEntries(
    Object.entries(labels).map(([name, json]) => [basename(name, ".json"), JSON.parse(String(json))]),
  );
  const html = fillLabels(readFileSync("web/index.html", "utf8"), labelsByLanguage);
  const [pageModule, embedModule, page, workerFiles, apiFiles] = await Promise.all([
    compileWasm("./wasm", PAGE_MODULE, INLINED_PACKAGES),
    // An embed has the smaller size budget and simulates little, so its module has no inlining.
    compileWasm("./wasm/embed", EMBED_MODULE, []),
    bundlePage(listPageEntries(html), releases),
    bundleWorker(),
    bundleEngine(),
  ]);
  const pageFiles = {
    ...readFiles(
      "web",
      listFiles("web").filter((name) => !SOURCE_FILE.test(name)),
    ),
    ...page.files,
    ...workerFiles,
    [PROBE_FILE]: createProbe(),
  };
  const largePageFiles = { ...labels, ...mergeCatalogs(MESSAGE_DIRECTORY, "messages"), [PAGE_MODULE]: pageModule };
  const embedFiles = {
    ...mergeEmbedCatalogs("web/labels", MESSAGE_DIRECTORY, embedModule),
    [EMBED_MODULE]: embedModule,
  };
  const largeFiles = { ...largePageFiles, ...embedFiles };
  const releaseFiles = { ...pageFiles, ...apiFiles, ...largeFiles, ...(await createGzipCopies(largeFiles)) };
  const directory = `assets/${hashFiles({ ...releaseFiles, "index.html": html })}/`;
  return {
    ...Object.fromEntries(Object.entries(releaseFiles).map(([name, content]) => [directory + name, content])),
    ...(await bundleServiceWorker(
      directory,
      Object.keys(pageFiles).filter((name) => !name.endsWith(".map")),
      Object.keys(largePageFiles),
    )),
    ...readFiles("web", ["engine.d.ts"]),
    [NOTICES_FILE]: formatNotices([
      ...listGoDependencies("./wasm", { GOOS: "js", GOARCH: "wasm" }),
      ...listBundledPackages(releaseFiles),
    ]),
    "index.html": linkPage(html, directory, pageFiles, page.imports),
    "engine.js": `export * from "./${directory}engine.js";\n`,
    "package.json": '{ "type": "module" }\n', // Makes Node load engine.js as an ES module.
  };
}

try {
  replaceDirectory("dist", await buildSite());
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}

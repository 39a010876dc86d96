import { readFile } from "node:fs/promises";
import { relative } from "node:path";
import * as esbuild from "esbuild";
import { getWasmExecPath } from "./go.js";

/** @import { Files } from "./files.js" */

/** @type {esbuild.Plugin} */
const webSourcesPlugin = {
  name: "web-sources",
  setup(build) {
    build.onResolve({ filter: /\/wasm_exec\.js$/ }, () => ({ path: getWasmExecPath() }));
    // Bundles are at the root of the release, but data files keep their directories, so import.meta.url is adjusted.
    build.onLoad({ filter: /\.js$/ }, async ({ path }) => {
      const name = relative("web", path);
      if (name.startsWith("..") || !name.includes("/")) return undefined;
      const sourceUrl = `new URL(${JSON.stringify(name)}, import.meta.url).href`;
      return { contents: (await readFile(path, "utf8")).replaceAll("import.meta.url", sourceUrl) };
    });
  },
};

/**
 * @param {string[]} entries Paths within web/.
 * @param {esbuild.BuildOptions} options
 */
async function bundleEntries(entries, options) {
  const { outputFiles, metafile } = await esbuild.build({
    entryPoints: entries.map((name) => `web/${name}`),
    outbase: "web",
    outdir: ".",
    bundle: true,
    minify: true,
    sourcemap: true,
    charset: "utf8",
    target: ["es2022", "chrome123", "firefox121", "safari17.5"],
    external: ["node:*"],
    loader: { ".svg": "dataurl", ".png": "file", ".woff2": "file" },
    plugins: [webSourcesPlugin],
    ...options,
    write: false,
    metafile: true,
  });
  /** @type {Files} */
  const files = Object.fromEntries(outputFiles.map(({ path, contents }) => [relative(".", path), contents]));
  return { files, outputs: metafile.outputs };
}

/**
 * Bundles the files that index.html loads. `imports` in the result lists the chunks that its modules import statically.
 * @param {import("./page.js").Entries} entries
 * @param {import("./go.js").Releases} releases
 */
export async function bundlePage({ modules, scripts, styles }, releases) {
  const define = { AIRFLOW_RELEASES: JSON.stringify(releases) };
  // esbuild makes a chunk for each set of entry points that share code. If every lazy entry point imports the page's
  // modules, all code that runs at startup is in one chunk.
  const inject = modules.map((name) => `web/${name}`);
  const [moduleBundle, scriptBundle] = await Promise.all([
    bundleEntries([...modules, ...styles], { format: "esm", splitting: true, define, inject }),
    bundleEntries(scripts, { format: "iife", target: "es2017" }),
  ]);
  const reachable = new Set(modules);
  for (const name of reachable) {
    for (const { path, kind } of moduleBundle.outputs[name].imports) {
      if (kind === "import-statement") reachable.add(path);
    }
  }
  // With `inject`, such a module would be evaluated after the modules that import it.
  const startupInputs = [...reachable].flatMap((name) => Object.keys(moduleBundle.outputs[name].inputs));
  for (const { entryPoint = "" } of Object.values(moduleBundle.outputs)) {
    if (startupInputs.includes(entryPoint) && !inject.includes(entryPoint))
      throw new Error(`${entryPoint} is imported at startup, so import() must not name it`);
  }
  return { files: { ...moduleBundle.files, ...scriptBundle.files }, imports: [...reachable].slice(modules.length) };
}

/** Bundles the Web Worker as one file, so that it starts after one request. */
export async function bundleWorker() {
  return (await bundleEntries(["worker.js"], { format: "esm" })).files;
}

/** Bundles the JavaScript API. The page has its own copy, which saves it a request. The benchmarks use core.js. */
export async function bundleEngine() {
  return (await bundleEntries(["engine.js", "client/core.js"], { format: "esm", entryNames: "[name]" })).files;
}

/**
 * Bundles the service worker for one release.
 * @param {string} directory
 * @param {string[]} names the files in `directory` to precache
 * @param {string[]} largeNames the further files to precache, which have gzip copies
 */
export async function bundleServiceWorker(directory, names, largeNames) {
  const define = {
    RELEASE_DIRECTORY: JSON.stringify(directory),
    RELEASE_FILES: JSON.stringify(names.toSorted()),
    LARGE_FILES: JSON.stringify(largeNames.toSorted()),
  };
  return (await bundleEntries(["service-worker.js"], { format: "iife", sourcemap: false, define })).files;
}

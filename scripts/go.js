// Runs the Go toolchain.
import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

/** @typedef {{ names: string[], defaultName: string }} Releases */

// Go skips the link step when the output is current, so the modules are kept between builds.
const OUTPUT_DIRECTORY = ".cache/wasm";

/**
 * Inlining makes the code compress worse, so it is enabled only where a benchmark gains from it. A function is inlined
 * only if both its own package and the caller's are listed.
 */
export const INLINED_PACKAGES = [
  ...["runtime", "internal/..."], // Without these, templates are up to 48% slower.
  ...["bytes", "math", "math/bits", "strconv", "strings", "sync", "sync/atomic", "time", "unicode", "unicode/utf8"],
  ...["scheduler", "timetable", "cron", "tz", "delta", "svg", "message", "table"].map(
    (name) => `./engine/internal/${name}`,
  ),
];

/**
 * @param {string[]} args
 * @param {Record<string, string>} [variables] added to the environment
 */
function runGo(args, variables = {}) {
  return promisify(execFile)("go", args, { env: { ...process.env, ...variables } });
}

/**
 * Returns the trimmed standard output of `go`.
 * @param {string[]} args
 * @param {Record<string, string>} [variables] added to the environment
 */
export function runGoSync(args, variables = {}) {
  return execFileSync("go", args, { encoding: "utf8", env: { ...process.env, ...variables } }).trim();
}

/**
 * Compiles a main package, and returns the module's bytes.
 * @param {string} mainPackage
 * @param {string} fileName
 * @param {string[]} inlinedPackages
 */
export async function compileWasm(mainPackage, fileName, inlinedPackages) {
  const outputPath = join(OUTPUT_DIRECTORY, fileName);
  const inliningFlags = ["-gcflags=all=-l", ...inlinedPackages.map((pattern) => `-gcflags=${pattern}=`)];
  const flags = ["-trimpath", "-ldflags=-s -w", "-buildvcs=false", ...inliningFlags, "-o", outputPath];
  // nojsonv2 selects the original implementation of encoding/json, which is 126 kB of brotli smaller.
  await runGo(["build", ...flags, mainPackage], { GOOS: "js", GOARCH: "wasm", GOEXPERIMENT: "nojsonv2" });
  if (process.env.SKIP_OPTIMIZER) return readFileSync(outputPath);
  const optimizedPath = join(OUTPUT_DIRECTORY, `optimized-${fileName}`);
  await runGo(["run", "./scripts/optimizer", outputPath, optimizedPath]);
  const wasm = readFileSync(optimizedPath);
  await WebAssembly.compile(wasm); // Validates it.
  return wasm;
}

/** @returns {Promise<Releases>} the Airflow releases of the engine's release table */
export async function readReleases() {
  const { stdout } = await runGo(["run", "./scripts/releases"]);
  return JSON.parse(stdout);
}

/** Returns the path of the JavaScript part of Go's runtime, which must match the compiler's version. */
export function getWasmExecPath() {
  return join(runGoSync(["env", "GOROOT"]), "lib/wasm/wasm_exec.js");
}

// Generates third-party notices from the dependencies that a build contains.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runGoSync } from "./go.js";

/** @import { Files } from "./files.js" */
/** @typedef {{ name: string, directory: string }} Dependency */

export const NOTICES_FILE = "THIRD_PARTY_NOTICES.txt";

const LICENSE_FILE = /^(licen[cs]e|copying|notice|patents)/i;
const HEADER = `dagtime contains the software below, and the IANA time zone database, which is in the public domain.\n`;

/**
 * Lists Go's standard library and the modules that `mainPackage` links.
 * @param {string} mainPackage
 * @param {{ GOOS: string, GOARCH: string }} target
 * @returns {Dependency[]}
 */
export function listGoDependencies(mainPackage, target) {
  const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}";
  const rows = new Set(runGoSync(["list", "-deps", "-f", format, mainPackage], target).split("\n").toSorted());
  const modules = [...rows].map((row) => row.split("\t")).map(([name, directory]) => ({ name, directory }));
  return [{ name: "Go", directory: runGoSync(["env", "GOROOT"]) }, ...modules];
}

/**
 * Lists the npm packages that the source maps in `files` name.
 * @param {Files} files
 * @returns {Dependency[]}
 */
export function listBundledPackages(files) {
  const names = Object.entries(files)
    .filter(([path]) => path.endsWith(".map"))
    .flatMap(([, content]) => /** @type {string[]} */ (JSON.parse(Buffer.from(content).toString()).sources))
    .flatMap((source) => source.match(/(?<=node_modules\/)(?:@[^/]+\/)?[^/]+/) ?? []);
  return [...new Set(names.toSorted())].map((name) => {
    const directory = join("node_modules", name);
    return { name: `${name} ${JSON.parse(readFileSync(join(directory, "package.json"), "utf8")).version}`, directory };
  });
}

/** @param {Dependency[]} dependencies */
export function formatNotices(dependencies) {
  const sections = dependencies.map(({ name, directory }) => {
    const fileNames = readdirSync(directory).filter((fileName) => LICENSE_FILE.test(fileName));
    if (fileNames.length === 0) throw new Error(`${name} has no license file in ${directory}.`);
    const texts = fileNames.map((fileName) => readFileSync(join(directory, fileName), "utf8").trim());
    return `${name}\n${"=".repeat(name.length)}\n\n${texts.join("\n\n")}\n`;
  });
  return [HEADER, ...sections].join("\n");
}

// Builds a Python wheel that installs the native command as a script. It has no Python code.
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import manifest from "../package.json" with { type: "json" };
import { runGoSync } from "./go.js";
import { formatNotices, listGoDependencies, NOTICES_FILE } from "./notices.js";

const MAIN_PACKAGE = "./cmd/dagtime";
const UNIX = 3;
const REGULAR_FILE = 0o100000;

/**
 * The wheel's platform tags for each GOOS/GOARCH. The command is linked statically, so it needs no particular libc.
 * @type {Record<string, string[]>}
 */
export const PLATFORM_TAGS = {
  "linux/amd64": ["manylinux_2_17_x86_64", "musllinux_1_1_x86_64"],
  "linux/arm64": ["manylinux_2_17_aarch64", "musllinux_1_1_aarch64"],
  "darwin/amd64": ["macosx_13_0_x86_64"],
  "darwin/arm64": ["macosx_13_0_arm64"],
  "windows/amd64": ["win_amd64"],
};

/** Returns this machine's GOOS/GOARCH. */
export function getHostPlatform() {
  return runGoSync(["env", "GOHOSTOS", "GOHOSTARCH"]).split(/\s+/).join("/");
}

/** @param {{ GOOS: string, GOARCH: string }} target */
function compileCommand(target) {
  const outputPath = join(".cache/command", `${target.GOOS}-${target.GOARCH}`);
  const flags = ["-trimpath", "-ldflags=-s -w", "-buildvcs=false", "-o", outputPath];
  runGoSync(["build", ...flags, MAIN_PACKAGE], { ...target, CGO_ENABLED: "0" });
  return readFileSync(outputPath);
}

/** @param {string[]} lines */
const encodeLines = (lines) => Buffer.from(`${lines.join("\n")}\n`);

/**
 * Writes the wheel for `platform` into `outputDirectory`, and returns its path.
 * @param {string} platform a key of PLATFORM_TAGS
 * @param {string} outputDirectory
 */
export function writeWheel(platform, outputDirectory) {
  const { name, version, description } = manifest;
  const [GOOS, GOARCH] = platform.split("/");
  const tags = PLATFORM_TAGS[platform];
  const infoDirectory = `${name}-${version}.dist-info`;
  const commandPath = `${name}-${version}.data/scripts/${name}${GOOS === "windows" ? ".exe" : ""}`;
  const notices = formatNotices(listGoDependencies(MAIN_PACKAGE, { GOOS, GOARCH }));
  const files = {
    [commandPath]: compileCommand({ GOOS, GOARCH }),
    [`${infoDirectory}/licenses/${NOTICES_FILE}`]: Buffer.from(notices),
    [`${infoDirectory}/METADATA`]: encodeLines([
      "Metadata-Version: 2.4",
      `Name: ${name}`,
      `Version: ${version}`,
      `Summary: ${description}`,
      `License-File: ${NOTICES_FILE}`,
    ]),
    [`${infoDirectory}/WHEEL`]: encodeLines([
      "Wheel-Version: 1.0",
      `Generator: ${name}`,
      "Root-Is-Purelib: false",
      ...tags.map((tag) => `Tag: py3-none-${tag}`),
    ]),
  };
  files[`${infoDirectory}/RECORD`] = encodeLines([
    ...Object.entries(files).map(
      ([path, data]) => `${path},sha256=${hash("sha256", data, "base64url")},${data.length}`,
    ),
    `${infoDirectory}/RECORD,,`,
  ]);
  const entries = Object.entries(files).map(([path, data]) => {
    const mode = REGULAR_FILE | (path === commandPath ? 0o755 : 0o644);
    return [path, [data, { os: UNIX, attrs: mode << 16 }]];
  });
  const wheelPath = join(outputDirectory, `${name}-${version}-py3-none-${tags.join(".")}.whl`);
  // A fixed time makes the wheel reproducible.
  writeFileSync(wheelPath, zipSync(Object.fromEntries(entries), { mtime: new Date(2000, 0) }));
  return wheelPath;
}

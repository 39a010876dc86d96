// Writes the site's archive, the npm package and the wheels. Arguments: the wheels' platforms, or "all".
import { execFileSync } from "node:child_process";
import { writeArchive } from "./archive.js";
import { getHostPlatform, PLATFORM_TAGS, writeWheel } from "./wheel.js";

const supportedPlatforms = Object.keys(PLATFORM_TAGS);
const requested = process.argv.length > 2 ? process.argv.slice(2) : [getHostPlatform()];
const platforms = requested.flatMap((platform) => (platform === "all" ? supportedPlatforms : platform));
const unsupported = platforms.find((platform) => !supportedPlatforms.includes(platform));
if (unsupported) {
  console.error(`There is no wheel for ${unsupported}. The platforms are all, ${supportedPlatforms.join(", ")}.`);
  process.exit(2);
}

// npm runs the `prepare` script, which builds dist/.
const tarballName = execFileSync("npm", ["pack", "--loglevel=error"], { encoding: "utf8" }).trim().split("\n").at(-1);
console.log(`Wrote ${tarballName}`);
writeArchive("dagtime.tar.gz");
console.log("Wrote dagtime.tar.gz");
for (const platform of platforms) console.log(`Wrote ${writeWheel(platform, ".")}`);

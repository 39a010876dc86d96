// Installs Chromium if it is missing: Debian's package when run as root on Debian, otherwise Playwright's build.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { findChromium } from "./chromium.js";

if (!findChromium()) {
  const isDebian = existsSync("/etc/os-release") && /^ID=debian$/m.test(readFileSync("/etc/os-release", "utf8"));
  const command =
    isDebian && process.getuid?.() === 0
      ? "apt-get update -qq && apt-get install -qq --yes --no-install-recommends chromium-headless-shell fonts-noto-cjk"
      : "npx playwright-core install --no-shell chromium";
  console.log(`Chromium is neither on PATH nor named by CHROMIUM. Running: ${command}`);
  execSync(command, { stdio: "inherit", env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } });
}

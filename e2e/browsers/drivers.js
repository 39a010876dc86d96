// Drives Firefox and WebKit as they are installed. Playwright drives only its own patched builds of them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import puppeteer from "puppeteer-core";
import { Builder, By, until } from "selenium-webdriver";
import { waitForServer } from "selenium-webdriver/http/util.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { findExecutable } from "../../scripts/executables.js";

const TIMEOUT_MS = 60_000;
const WINDOW_SIZE = { width: 1280, height: 900 };

/**
 * @typedef {object} Driver Each method that takes a CSS selector waits for its element.
 * @property {(url: string) => Promise<unknown>} open
 * @property {(selector: string) => Promise<unknown>} enterFrame Directs later calls to that frame, until `open`.
 * @property {(selector: string) => Promise<unknown>} click
 * @property {(selector: string, text: string) => Promise<unknown>} type Replaces a field's text, key by key.
 * @property {(selector: string, path: string) => Promise<unknown>} chooseFile
 * @property {(expression: string) => Promise<any>} evaluate
 * @property {() => Promise<unknown>} close
 */

/**
 * @param {string} executablePath
 * @returns {Promise<Driver>}
 */
async function launchFirefox(executablePath) {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, defaultViewport: WINDOW_SIZE });
  const page = await browser.newPage();
  page.setDefaultTimeout(TIMEOUT_MS);
  let frame = page.mainFrame();
  const findElement = (/** @type {string} */ selector) => frame.locator(selector).waitHandle();
  return {
    async open(url) {
      frame = page.mainFrame();
      await page.goto("about:blank");
      await page.goto(url);
    },
    async enterFrame(selector) {
      frame = await (await findElement(selector)).contentFrame();
    },
    click: (selector) => frame.locator(selector).click(),
    async type(selector, text) {
      await frame.locator(selector).click({ count: 3 });
      await page.keyboard.type(text);
    },
    chooseFile: async (selector, path) => (await findElement(selector)).uploadFile(path),
    evaluate: (expression) => frame.evaluate(expression),
    close: () => browser.close(),
  };
}

/**
 * @param {string} driverPath
 * @returns {Promise<Driver>}
 */
async function launchWebKit(driverPath) {
  const port = await findFreePort("127.0.0.1");
  // WebKitGTK has no headless mode. The process group includes the X server and the browser.
  const server = spawn("xvfb-run", ["--auto-servernum", driverPath, `--port=${port}`], {
    detached: true,
    stdio: "ignore",
  });
  await once(server, "spawn");
  const serverUrl = `http://127.0.0.1:${port}`;
  await waitForServer(serverUrl, TIMEOUT_MS);
  const driver = await new Builder().usingServer(serverUrl).withCapabilities({ browserName: "MiniBrowser" }).build();
  await driver.manage().window().setRect(WINDOW_SIZE);
  const findElement = (/** @type {string} */ selector) =>
    driver.wait(until.elementLocated(By.css(selector)), TIMEOUT_MS);
  return {
    async open(url) {
      await driver.get("about:blank");
      await driver.get(url);
    },
    enterFrame: async (selector) => driver.switchTo().frame(await findElement(selector)),
    click: (selector) => findElement(selector).click(),
    async type(selector, text) {
      await findElement(selector).clear();
      await findElement(selector).sendKeys(text);
    },
    chooseFile: (selector, path) => findElement(selector).sendKeys(path),
    evaluate: (expression) => driver.executeScript(`return ${expression}`),
    close: () => driver.quit().finally(() => process.kill(-Number(server.pid))),
  };
}

/** `path` is undefined for a browser that is not installed. */
export const BROWSERS = [
  { name: "Firefox", path: findExecutable(["firefox-esr", "firefox"]), launch: launchFirefox },
  { name: "WebKit", path: findExecutable(["WebKitWebDriver"]), launch: launchWebKit },
];

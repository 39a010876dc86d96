// The timeline's gestures: first alone, where every callback is recorded, then in the page.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as esbuild from "esbuild";
import { getWasmExecPath } from "../scripts/go.js";
import { DIST } from "../scripts/server.js";
import { newPage, openPage, startServer } from "./harness.js";
import {
  getCenter,
  retryAssertion,
  waitForFindings,
  waitForFrame,
  waitForMatch,
  waitForValue,
} from "./page-helpers.js";

const DAILY = "schedule=0+5+*+*+*&start_date=2023-08-01&timezone=Asia/Seoul&from=2023-08-04T10:00";
const MINUTELY = "schedule=*+*+*+*+*&start_date=2013-08-01&timezone=America/New_York&from=2023-08-04T10:00";
/** The timeline is 1,000 pixels wide, so this gives 100 a day. */
const TEN_DAYS = "&window=2023-07-31..2023-08-10";

const HOST = `
  import { Core } from "./web/client/core.js";
  import { mountTimeline } from "./web/features/timeline/timeline.js";
  import "./web/features/timeline/timeline.css";
  const keys = new URLSearchParams(location.hash.slice(1));
  const core = await Core.load("en");
  const callbackCalls = [];
  const state = { window: keys.get("window") ?? "" };
  const update = (change) => timeline.update(Object.assign(state, change));
  const simulate = () => {
    core.call("open", { pairs: [...keys].map(([key, value]) => ({ key, value })), now: 0 });
    while (!core.call("step", { budget: 1e5 }).done);
    update();
  };
  const timeline = mountTimeline(document.querySelector("main"), core, {
    onSelect: (selected) => (callbackCalls.push("select " + selected), update({ selected })),
    onWindow: (window) => (callbackCalls.push("window " + window), update({ window })),
    onSwitchOn: (from) => (callbackCalls.push("from " + from), keys.set("from", from), simulate()),
    onPoint: (seconds) => callbackCalls.push("point " + new Date(seconds * 1000).toISOString()),
    onSpan: (from, until) => callbackCalls.push("span " + from + " " + until),
  });
  simulate();
  Object.assign(globalThis, { core, timeline, callbackCalls, simulate, update });`;

const { outputFiles } = await esbuild.build({
  stdin: { contents: HOST, resolveDir: "." },
  outfile: "host.js",
  bundle: true,
  write: false,
  format: "esm",
  external: ["node:*"],
  plugins: [
    {
      name: "go",
      setup: (build) => build.onResolve({ filter: /wasm_exec\.js$/ }, () => ({ path: getWasmExecPath() })),
    },
  ],
});

/** Opens a page that has only the timeline, at the top left, beside the built engine. */
async function openStandaloneTimeline(t, keys, options) {
  const site = await startServer(t);
  const page = await newPage(t, { serviceWorkers: "block", viewport: { width: 1100, height: 600 }, ...options });
  // The bundle is beside engine-files.js, which resolves the engine's URL against its own.
  const directory = `${site.url}assets/${readdirSync(join(DIST, "assets"))[0]}/`;
  const [script, style] = outputFiles.map((file) => file.text);
  await page.route(`${directory}host.js`, (route) => route.fulfill({ contentType: "text/javascript", body: script }));
  await page.route(`${directory}host.html`, (route) =>
    route.fulfill({
      contentType: "text/html",
      body: `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><style>${style}</style>
        <body style="margin:0;height:3000px"><main style="width:1000px"></main><script type="module" src="host.js"></script>`,
    }),
  );
  await page.goto(`${directory}host.html#${keys}`);
  await page.waitForFunction("globalThis.callbackCalls");
  return page;
}

const locateDrawingText = (page, text) => page.locator(".timeline-drawing text").getByText(text, { exact: true });
const readTitle = (page) => page.locator(".timeline-drawing title").textContent();

/** Returns and clears the recorded callback calls. */
async function takeCallbackCalls(page) {
  await waitForFrame(page);
  return page.evaluate("callbackCalls.splice(0)");
}

async function dragMouse(page, [x, y], dx, { release = true } = {}) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + dx, y, { steps: 5 });
  if (release) await page.mouse.up();
}

/** Moves fingers, each given as [x, y, dx, dy], through the browser's own gesture recognition. */
async function moveTouchPoints(page, ...touchPoints) {
  const input = await page.context().newCDPSession(page);
  const send = (type, fraction) =>
    input.send("Input.dispatchTouchEvent", {
      type,
      touchPoints:
        type === "touchEnd"
          ? []
          : touchPoints.map(([x, y, dx, dy], id) => ({ id, x: x + dx * fraction, y: y + dy * fraction })),
    });
  await send("touchStart", 0);
  for (const fraction of [0.25, 0.5, 0.75, 1]) await send("touchMove", fraction);
  await send("touchEnd", 1);
}

async function pressKeys(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("the mouse pans, selects, points and chooses a span", async (t) => {
  const page = await openStandaloneTimeline(t, DAILY + TEN_DAYS);
  await page.mouse.click(...(await getCenter(locateDrawingText(page, "ds 2023-08-01"))));
  assert.deepEqual(await takeCallbackCalls(page), ["select 1"]);
  const tip = await page.locator(".timeline-tip").innerText();
  assert.match(tip, /Catch-up run · ds 2023-08-01\s+Starts Fri 4 Aug 2023, 10:00 Seoul\s+= Fri 4 Aug 2023, 01:00 UTC/);

  await page.mouse.click(900, 110);
  await page.keyboard.down("Shift");
  await dragMouse(page, [200, 300], 200);
  await page.keyboard.up("Shift");
  assert.deepEqual(await takeCallbackCalls(page), ["point 2023-08-08T15:00:00.000Z", "span 2023-08-02 2023-08-04"]);

  await dragMouse(page, [800, 200], 250); // It ends outside the element.
  assert.deepEqual(await takeCallbackCalls(page), ["window 2023-07-28T12:00..2023-08-07T12:00"]);
  assert.match(await readTitle(page), /from Fri 28 Jul 2023, 12:00 Seoul/);
});

test("a plain wheel scrolls the page, and one with Ctrl zooms", async (t) => {
  const page = await openStandaloneTimeline(t, DAILY + TEN_DAYS);
  await page.mouse.move(500, 200);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await page.waitForFunction("callbackCalls.length");
  assert.deepEqual(await takeCallbackCalls(page), ["window 2023-08-01T11:00..2023-08-08T13:00"]);
  await page.mouse.wheel(200, 0);
  await page.waitForFunction("callbackCalls.length");
  assert.match((await takeCallbackCalls(page))[0], /^window 2023-08-02T21/);
  assert.equal(await page.evaluate("scrollY"), 0);

  await page.mouse.wheel(0, 100);
  await page.waitForFunction("scrollY > 0");
  assert.deepEqual(await takeCallbackCalls(page), []);
});

test("fingers pan, pinch, tap, choose a span, move the unpause marker and still scroll the page", async (t) => {
  const page = await openStandaloneTimeline(t, DAILY + TEN_DAYS, { hasTouch: true });
  await page.touchscreen.tap(...(await getCenter(locateDrawingText(page, "ds 2023-08-02"))));
  assert.deepEqual(await takeCallbackCalls(page), ["select 2"]);
  await page.getByRole("button", { name: "Select dates" }).tap();
  await moveTouchPoints(page, [200, 300, 100, 0]);
  assert.deepEqual(await takeCallbackCalls(page), ["span 2023-08-02 2023-08-03"]);
  await moveTouchPoints(page, [...(await getCenter(page.getByRole("slider"))), 100, 0]);
  assert.equal((await takeCallbackCalls(page)).at(-1), "from 2023-08-05T10:00");
  await moveTouchPoints(page, [700, 300, -100, 0]);
  assert.deepEqual(await takeCallbackCalls(page), ["window 2023-08-01..2023-08-11"]);
  await moveTouchPoints(page, [400, 300, -100, 0], [600, 300, 100, 0]);
  assert.deepEqual(await takeCallbackCalls(page), ["window 2023-08-03T12:00..2023-08-08T12:00"]);
  await moveTouchPoints(page, [700, 300, 0, -200]);
  await page.waitForFunction("scrollY > 0");
  assert.deepEqual(await takeCallbackCalls(page), []);
});

test("keys and buttons do all that pointers do", async (t) => {
  const page = await openStandaloneTimeline(t, DAILY + TEN_DAYS);
  await pressKeys(page, "Tab", "ArrowDown", "ArrowDown");
  assert.match(await page.locator(".timeline-live").textContent(), /^Catch-up run · ds 2023-08-01/);
  await pressKeys(page, "Shift+ArrowRight", "Enter", "s", "Enter", "ArrowRight", "Enter");
  assert.deepEqual(await takeCallbackCalls(page), [
    "select 0",
    "select 1",
    "point 2023-08-04T16:00:00.000Z",
    "span 2023-08-05 2023-08-05T01:00",
  ]);
  await pressKeys(page, "Tab", "ArrowRight", "PageUp");
  assert.deepEqual(await takeCallbackCalls(page), ["from 2023-08-04T11:00", "from 2023-08-04T23:00"]);
  await waitForValue(() => page.getByRole("slider").getAttribute("aria-valuetext"), "Fri 4 Aug 2023, 23:00 Seoul");
  await pressKeys(page, "Shift+Tab", "ArrowLeft", "+");
  for (const name of ["Zoom out", "Zoom in", "Fit"]) await page.getByRole("button", { name }).click();
  const [wide, close] = ["window 2023-07-29T18:00..2023-08-08T18:00", "window 2023-07-31T23:30..2023-08-05T23:30"];
  assert.deepEqual(await takeCallbackCalls(page), [wide, close, wide, close, "window "]);
});

test("dragging the unpause marker reports live, holds the window and draws once a frame", async (t) => {
  const page = await openStandaloneTimeline(t, DAILY);
  const before = await readTitle(page);
  await dragMouse(page, await getCenter(page.getByRole("slider")), 300, { release: false });
  const reports = await takeCallbackCalls(page);
  assert.equal(reports.length, 5);
  for (const report of reports) assert.match(report, /^from 2023-08-0\d(T\d\d:00)?$/);
  assert.match(await page.locator(".timeline-drawing desc").textContent(), /Catch-up run · ds 2023-08-04/);
  await page.mouse.up();
  await waitForFrame(page);
  assert.equal(await readTitle(page), before);

  await page.evaluate(`{
    globalThis.draws = 0;
    const drawing = document.querySelector(".timeline-drawing");
    drawing.cloneNode = () => (draws++, document.createElement("div")); // Each patch starts with one.
    for (let selected = 0; selected < 4; selected++) update({ selected });
  }`);
  await waitForFrame(page);
  assert.equal(await page.evaluate("draws"), 1);
});

test("ten years of minutes are a counted band, of the same height", async (t) => {
  const page = await openStandaloneTimeline(t, `${MINUTELY}&window=nonsense`);
  await locateDrawingText(page, "+ 5,263,795 catch-up runs").waitFor();
  const { height } = await page.locator(".timeline").boundingBox();
  await page.getByRole("button", { name: "All" }).click();
  await locateDrawingText(page, "5,263,799 catch-up runs").waitFor();
  assert.equal((await page.locator(".timeline").boundingBox()).height, height);
  assert.ok((await page.locator(".timeline-drawing svg *").count()) < 200);
});

test("it follows its width, reveals a run, outlives a restart and can be destroyed", async (t) => {
  const page = await openStandaloneTimeline(t, `${DAILY}${TEN_DAYS}&template=<img+src=x>{{ds}}`);
  await page.evaluate("update({ label: 0 })");
  await locateDrawingText(page, "<img src=x>2023-08-01").waitFor();
  await page.evaluate("timeline.reveal(12)");
  assert.deepEqual(await takeCallbackCalls(page), ["window 2023-08-09T05:00..2023-08-19T05:00"]);
  await page.evaluate("document.querySelector('main').style.width = '300px'");
  await page.locator(".timeline-drawing svg[width='300']").waitFor();

  await pressKeys(page, "Tab");
  await page.evaluate(`
    core.onRestart = simulate;
    core.program.instance.call = () => { throw new RangeError("as after a stack overflow"); };
    core.call("step");`);
  await pressKeys(page, "0");
  assert.deepEqual(await takeCallbackCalls(page), ["window "]);
  await page.evaluate("update(), timeline.destroy()");
  await waitForFrame(page);
  assert.equal(await page.locator("main").innerHTML(), "");
});

test("in the page, the unpause marker moves the answer and the link keeps the window", async (t) => {
  const page = await openPage(t, `#${DAILY}`);
  const handle = page.getByRole("slider", { name: "Move the unpause time" });
  await locateDrawingText(page, "ds 2023-07-31").waitFor();
  await waitForFindings(page);
  const before = await readTitle(page);
  const dayWidth =
    (await getCenter(locateDrawingText(page, "Thu 3 Aug").first()))[0] -
    (await getCenter(locateDrawingText(page, "Wed 2 Aug").first()))[0];
  await dragMouse(page, await getCenter(handle), 2 * dayWidth);
  await page.locator(".headline").getByText("5 runs").waitFor();
  await page.waitForURL(/from=2023-08-06/);
  assert.equal(await readTitle(page), before);

  await page.getByRole("button", { name: "Zoom out" }).click();
  await page.waitForURL(/window=2023-/);
  await retryAssertion(async () => assert.notEqual(await readTitle(page), before));
  const [, day] = (await readTitle(page)).match(/from (\w+ \d+ \w+)/);
  await page.reload();
  await waitForMatch(() => readTitle(page), new RegExp(`from ${day}`));
});

// The form, the answer and the address.
import assert from "node:assert/strict";
import { test } from "node:test";
import { newPage, openPage, startServer } from "./harness.js";
import {
  expandSection,
  locateField,
  openMountedPage,
  SEOUL,
  waitForRows,
  waitForText,
  waitForValue,
} from "./page-helpers.js";

test("typing a daily DAG in Seoul returns three catch-up runs, then one on time", async (t) => {
  const page = await openMountedPage(t);
  await page.fill("#schedule", "");
  await page.locator("#schedule").pressSequentially("0 5 * * *");
  await page.fill("#start_date", "2023-08-01");
  await page.fill("#timezone", "Asia/Seoul");
  await page.getByRole("radiogroup", { name: "catchup" }).getByRole("radio", { name: "True", exact: true }).check();
  await page.getByRole("textbox", { name: "Unpaused at" }).fill("2023-08-04 10:00");
  await waitForRows(page, (rows) => rows.slice(0, 4).map((cells) => cells.slice(1, 4)), [
    ["Fri 2023-08-04 10:00", "catch-up", "2023-07-31"],
    ["Fri 2023-08-04 10:00", "catch-up", "2023-08-01"],
    ["Fri 2023-08-04 10:00", "catch-up", "2023-08-02"],
    ["Sat 2023-08-05 05:00", "on time", "2023-08-03"],
  ]);
  await waitForText(
    page,
    ".headline",
    "3 runs start at once on Fri 4 Aug, 10:00 Seoul. The first on-time run is Sat 5 Aug, 05:00 Seoul",
  );

  await page.waitForURL(/from=2023-08-04\+10:00/);
  await page.reload();
  await waitForText(page, ".headline", "3 runs start at once on Fri 4 Aug, 10:00 Seoul.");
});

test("a first visit is a daily DAG in the visitor's zone, with a line on Airflow 3", async (t) => {
  const page = await openMountedPage(t, "", { timezoneId: "Asia/Tokyo", now: "2023-08-04T01:00:00Z" });
  await waitForText(page, ".headline", "3 runs start at once on Fri 4 Aug, 10:00 Tokyo.");
  await waitForText(page, ".contrast", "On Airflow 3.4, 1 run is due at once, and the on-time run's ds is 2023-08-04.");
  assert.equal(new URL(page.url()).hash, "");
  await waitForValue(() => page.locator("#airflow").inputValue(), "2.11");
});

test("the form shows before the engine has loaded, and keeps what is typed meanwhile", async (t) => {
  const [site, page] = [await startServer(t), await newPage(t, { serviceWorkers: "block" })];
  const releaseRequest = new Promise((resolve) => page.route("**/engine.wasm*", resolve));
  await page.goto(site.url + SEOUL, { waitUntil: "domcontentloaded" });
  await page.getByRole("textbox", { name: "Unpaused at" }).fill("2023-08-06 10:00");
  await (await releaseRequest).continue();
  await waitForText(page, ".headline", "5 runs start at once");
});

test("the page reports why it could not start", async (t) => {
  const [site, page] = [await startServer(t), await newPage(t, { serviceWorkers: "block", expectedErrors: /404/ })];
  await page.route("**/engine.wasm*", (route) => route.fulfill({ status: 404 }));
  await page.goto(site.url);
  await waitForText(page, "#failure:visible", "engine.wasm.gzip.bin: HTTP 404");
});

test("bad text has a fix at its field and dims the last answer, and valid text is described", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await page.fill("#start_date", "01/02/2023");
  await page.locator(`${locateField("start_date")} .error`).waitFor();
  await waitForValue(() => page.getAttribute("#start_date", "aria-invalid"), "true");
  await waitForText(page, ".stale .headline", "3 runs");
  await page.waitForURL(/start_date=01\/02\/2023/);
  await page.getByRole("button", { name: "Use 2023-02-01" }).click();
  await waitForText(page, "body:not(.stale) .headline", "184 runs");
  await page.fill("#start_date", "2023년 8월 2일");
  await waitForText(page, locateField("start_date"), "Read as 2023-08-02");

  for (const [schedule, expectedText] of [
    ["@daily", "At 00:00, every day (Seoul)"],
    ["*/15 * * * *", "Every 15 minutes (Seoul)"],
    ["0 0 13 * 5", "At 00:00, on day 13 of the month, and also on Friday (Seoul)"],
    ["timedelta(hours=30)", "Every 1 day 6 hours"],
    ["0 0 15W * 1#1", ""],
  ]) {
    await page.fill("#schedule", schedule);
    await waitForValue(() => page.locator(`${locateField("schedule")} .remarks`).textContent(), expectedText);
  }
});

test("a broken link reports it, and shows no scenario in its place", async (t) => {
  const page = await openPage(t, "#v1&schedule=@daily&start_date=2023-08-01&from=2023-08-04");
  await waitForText(page, "#problems", "This link was cut off");
  await waitForValue(() => page.locator(".headline").textContent(), "");
  await page.getByRole("button", { name: "Use what could be read" }).click();
  await waitForText(page, ".headline", "2 runs start at once");

  await page.goto(`${SEOUL}&colour=red`);
  await page.getByRole("button", { name: "Remove colour" }).click();
  await waitForText(page, "body:not(.stale) .headline", "3 runs");
});

test("a scenario too long for the address reports it", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await expandSection(page, "templates");
  await page.getByRole("textbox", { name: "Template 1" }).fill("()".repeat(30_000));
  await page.getByRole("button", { name: "+ Template" }).click();
  await page.getByRole("textbox", { name: "Template 2" }).fill("()".repeat(30_000));
  await waitForText(page, "#address-problem", "256 kB");
});

test("a simulation error expands its input, and the answer and the inputs follow the chosen DAG", async (t) => {
  const page = await openMountedPage(t, `${SEOUL}&until=2023-01-01`);
  await page.locator(`${locateField("until")} .error`).waitFor();
  await page.goto("#schedule=@continuous&start_date=2023-08-01&max_active_runs=1");
  await waitForText(page, `${locateField("schedule")} .error`, "Give it a task");

  await page.goto(`${SEOUL}&dag2.dag_id=report&dag2.schedule=@once&dag2.start_date=2023-08-10`);
  await page.locator(".dag-switcher select").selectOption("report");
  await waitForText(page, ".headline", "The only run is Thu 10 Aug, 00:00 UTC");
  await waitForValue(() => page.inputValue("#schedule"), "@once");
  await page.fill("#start_date", "2023-08-11");
  await page.locator("#basics").getByLabel("True", { exact: true }).check();
  await page.waitForURL(/start_date=2023-08-01&.*dag2\.start_date=2023-08-11&dag=report&dag2\.catchup=true/);
  await page.locator(".dag-switcher select").selectOption("my_dag");
  await waitForValue(() => page.inputValue("#schedule"), "0 5 * * *");
});

test("back, forward, undo and redo return to earlier scenarios", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await page.goto(SEOUL.replace("08-04", "08-06"));
  await waitForText(page, ".headline", "5 runs");
  await page.goBack();
  await waitForText(page, ".headline", "3 runs");
  await page.goForward();
  await waitForText(page, ".headline", "5 runs");
  await page.getByRole("radiogroup", { name: "catchup" }).getByRole("radio", { name: "False" }).check();
  await waitForText(page, ".headline", "although catchup is off");
  await page.keyboard.press("Control+z");
  await waitForText(page, ".headline", "5 runs");
  await page.getByRole("button", { name: "Redo" }).click();
  await waitForText(page, ".headline", "although catchup is off");
});

test("zones are searched and chosen from the keyboard", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await page.fill("#timezone", "kolk");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await waitForText(page, ".headline", "05:00 Kolkata");
  await page.fill("#zones", "KST");
  await page.keyboard.press("Enter");
  await waitForText(page, ".times tr", "Seoul2023-08-05 08:30");
  await page.getByRole("button", { name: "Remove Asia/Seoul" }).click();
  await page.locator(".chip").waitFor({ state: "detached" });
});

test("events are added, edited, rejected and removed", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await expandSection(page, "events");
  for (const action of ["Pause", "Unpause"]) await page.getByRole("button", { name: `+ ${action}` }).click();
  await waitForRows(page, (rows) => rows[5].slice(1, 3), ["Tue 2023-08-08 12:00", "catch-up"]);

  await page.getByRole("button", { name: "+ Trigger" }).click();
  await page.fill('[name="event3.logical_date"]', "2023-08-02 05:00");
  await waitForText(page, locateField("event3.at"), "already has that logical date");
  for (const number of [1, 2, 3]) await page.getByRole("button", { name: `Remove event ${number}` }).click();

  await page.getByRole("button", { name: "+ Edit" }).click();
  await page.fill('[name="event1.set.schedule"]', "@hourly");
  await waitForText(page, ".runs tr", "2023-08-06 05:00 → 06:00");
  await page.getByText("Other changes").click();
  await page.fill('[name="event1.set.end_date"]', "soon");
  await page.locator(`${locateField("event1.set.end_date")} .error`).waitFor();
});

test("long work shows progress, and a newer edit drops it", async (t) => {
  const page = await openMountedPage(t, `${SEOUL}&tasks=a>>b>>c&until=2023-10-20`);
  await page.fill("#schedule", "* * * * *");
  await page.locator("#progress").waitFor();
  await page.fill("#schedule", "@once");
  await waitForText(page, "body:not(.busy) .headline", "no more runs");
});

test("the page comes back after the engine has crashed", async (t) => {
  const page = await openMountedPage(t, SEOUL);
  await page.evaluate(() => {
    const { parse } = JSON;
    JSON.parse = (...args) => {
      if (new Error().stack.includes("onmessage")) return parse(...args); // A response of the worker.
      JSON.parse = parse;
      throw new RangeError("as after a stack overflow");
    };
  });
  await page.fill("#from", "2023-08-06 10:00");
  await waitForText(page, "body:not(.stale) .headline", "5 runs");
  await waitForText(page, ".timeline", "ds 2023-08-05");
});

// The Tasks tab and its part of the sidebar.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, checkBothAppearances } from "./accessible.js";
import {
  expandAll,
  expandSection,
  locateField,
  openMountedPage,
  waitForFindings,
  waitForFrame,
  waitForText,
  waitForValue,
} from "./page-helpers.js";

const DAILY = { schedule: "@daily", start_date: "2024-01-01", catchup: "true", from: "2024-01-04T10:00", tab: "tasks" };
const THREE = { ...DAILY, tasks: "extract >> transform >> load", "default_args.depends_on_past": "true" };
const DEADLOCK = {
  ...THREE,
  max_active_runs: "1",
  "default_args.duration": "10m",
  "event1.do": "clear",
  "event1.at": "2024-01-04T10:35",
  "event1.logical_date": "2024-01-01",
};

async function openTasks(t, keys) {
  const page = await openMountedPage(t, `#${new URLSearchParams(keys)}`);
  await page.locator(".task-grid svg, .tasks-empty:visible, .timeline").first().waitFor();
  return page;
}

const locateGrid = (page) => page.getByRole("application", { name: /^Runs by tasks/ });
const clickButton = (page, name) => page.getByRole("button", { name, exact: true }).click();
const waitForSelection = (page, title, state) =>
  waitForText(page, ".task-details header", new RegExp(`^${title}${state}`));

/** Clicks where a task's row meets a run's column. Both are measured in one step, since a redraw replaces them. */
async function clickCell(page, task, run) {
  await waitForFrame(page);
  const measured = await page.waitForFunction(
    (names) => {
      const labels = [...document.querySelectorAll(".task-grid text")];
      const boxes = names.map((name) =>
        labels
          .find((label) => label.textContent === name)
          ?.getBoundingClientRect()
          .toJSON(),
      );
      return boxes.every((box) => box?.width) && boxes;
    },
    [task, run],
  );
  const [row, column] = await measured.jsonValue();
  await page.mouse.click(column.x + column.width / 2, row.y + row.height / 2);
}

test("a failed middle task holds the next run under depends_on_past, until it is marked successful", async (t) => {
  const page = await openTasks(t, THREE);
  await clickCell(page, "transform", "01-02");
  await clickButton(page, "Make it fail");
  await waitForSelection(page, "transform of 01-02", "failed");

  await clickCell(page, "load", "01-03");
  await waitForSelection(page, "load of 01-03", "no status");
  await waitForValue(
    () => page.locator(".task-details .chain li").allTextContents(),
    [
      "load of 01-03 waits for transform of 01-03 (all_success). Show",
      "transform of 01-03 waits for transform of 01-02, which failed (depends_on_past). Show",
    ],
  );

  await clickCell(page, "transform", "01-02");
  await waitForSelection(page, "transform of 01-02", "failed");
  await clickButton(page, "Mark success");
  await waitForSelection(page, "transform of 01-02", "success");
  await clickCell(page, "load", "01-03");
  await waitForSelection(page, "load of 01-03", "success");

  await page.waitForURL(/event1\.do=mark_success.*view\.task=load|view\.task=load.*event1\.do=mark_success/);
  await page.reload();
  await waitForSelection(page, "load of 01-03", "success");
});

test("the keyboard selects cells and steps through time, and a full pool reports which went first", async (t) => {
  const keys = {
    ...DAILY,
    catchup: "false",
    tasks: "x; y",
    pools: "etl:1",
    "default_args.pool": "etl",
    "task.x.priority_weight": "7",
    "task.y.priority_weight": "3",
  };
  const page = await openTasks(t, keys);
  await page.getByRole("slider", { name: "Time shown" }).press("Home");
  await waitForText(page, ".scrubber", "Thu 4 Jan 2024, 10:00 UTC");
  await locateGrid(page).press("Enter");
  await waitForSelection(page, "x of 01-03", "running");
  await locateGrid(page).press("ArrowDown");
  await waitForText(
    page,
    ".chain",
    "y of 01-03 waits because the pool etl is full. x of 01-03 went first: priority 7 against 3.",
  );
  await waitForText(page, ".gantt", "full: its one slot is in use");
  await locateGrid(page).press(".");
  await waitForSelection(page, "y of 01-03", "running");
});

test("a deadlock is named, and its remedy works", async (t) => {
  const page = await openTasks(t, DEADLOCK);
  await waitForText(page, ".task-stuck", "This DAG is deadlocked");
  await clickButton(page, "Raise max_active_runs to 2");
  await page.locator(".task-stuck").waitFor({ state: "detached" });
  await clickCell(page, "load", "01-03");
  await waitForSelection(page, "load of 01-03", "success");
});

test("an example fills an empty tab, and a further DAG comes and goes with its events", async (t) => {
  const page = await openTasks(t, DAILY);
  await clickButton(page, "Try these tasks");
  await waitForText(page, ".graph", "= 1 + 5 + 1 + 1");
  await expandSection(page, "tasks");
  await clickButton(page, "+ DAG");
  await waitForText(page, ".gantt", "default_pool");
  await page.locator(".dag-switcher select").selectOption("dag2");
  await clickCell(page, "report", "01-02");
  await clickButton(page, "Clear");
  await page.waitForURL(/event1\.dag_id=dag2/);
  await clickButton(page, "Remove DAG 2 and its events");
  await page.waitForURL((url) => !/dag2|event1/.test(url.hash));
  await waitForText(page, ".task-grid", "extract");
});

test("a span of the timeline becomes a backfill, with the version's flags, command and rejection", async (t) => {
  const page = await openTasks(t, { ...THREE, tab: "" });
  await waitForFindings(page);
  await clickButton(page, "Select dates");
  const { x, y, width } = await page.locator(".timeline-stage").boundingBox();
  await page.mouse.move(x + width * 0.2, y + 90);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.5, y + 90, { steps: 4 });
  await page.mouse.up();
  await page.getByRole("radiogroup", { name: "--reset-dagruns" }).getByLabel("Yes").check();
  await waitForText(page, ".command", /^airflow dags backfill --start-date \S+ --end-date \S+ --reset-dagruns my_dag$/);

  await page.locator("#airflow").fill("3.1");
  await waitForText(page, "#section-events", "Airflow 3.1 has no --reset-dagruns");
  await waitForValue(() => page.locator(".command").count(), 0);
  await page.getByRole("radiogroup", { name: "--reset-dagruns" }).getByLabel("No").click();
  await waitForText(page, "#section-events", "it needs --reprocess-behavior failed or completed");
  await page.getByLabel("--reprocess-behavior").selectOption("completed");
  await waitForText(
    page,
    ".command",
    /^airflow backfill create --dag-id my_dag --from-date \S+ --to-date \S+ --reprocess-behavior completed$/,
  );
});

test("an action is one step of undo, and an added event has its command or reports that there is none", async (t) => {
  const page = await openTasks(t, THREE);
  await clickCell(page, "load", "01-02");
  await clickButton(page, "Mark failed");
  await waitForSelection(page, "load of 01-02", "failed");
  await page.keyboard.press("Control+z");
  await waitForSelection(page, "load of 01-02", "success");

  await expandSection(page, "events");
  await clickButton(page, "+ Clear");
  await waitForText(
    page,
    ".command",
    "airflow tasks clear --start-date 2024-01-01T00:00:00+00:00 --end-date 2024-01-01T00:00:00+00:00 my_dag",
  );
  await clickButton(page, "+ Mark failed");
  await waitForText(page, "#section-events", "Airflow 2.10 has no command that marks a task.");
});

test("a double-click on an action adds one event", async (t) => {
  const page = await openTasks(t, { ...THREE, "task.load.fails": "2024-01-02" });
  await clickCell(page, "load", "01-02");
  await page.getByRole("button", { name: "Mark success", exact: true }).dblclick({ delay: 100 });
  await waitForSelection(page, "load of 01-02", "success");
  await page.waitForURL(/event1\.do=mark_success/);
  await waitForValue(() => page.locator("#section-events .card").count(), 1);
});

test("typing a new task id or dag_id keeps the settings, events and view", async (t) => {
  const page = await openTasks(t, {
    ...DAILY,
    "dag2.schedule": "@daily",
    "dag2.start_date": "2024-01-01",
    "dag2.tasks": "a >> load",
    dag: "dag2",
    "dag2.task.load.fails": "2024-01-02",
    "event1.do": "mark_failed",
    "event1.at": "2024-01-05",
    "event1.dag_id": "dag2",
    "event1.logical_date": "2024-01-03",
    "event1.task_id": "load",
  });
  await clickCell(page, "load", "01-02");
  await expandSection(page, "tasks");
  const tasks = page.locator(`${locateField("dag2.tasks")} textarea`);
  for (const key of ["End", ...Array(4).fill("Backspace"), ..."save"]) await tasks.press(key);
  await waitForSelection(page, "save of 01-02", "failed");
  await page.locator(`${locateField("dag2.dag_id")} input`).pressSequentially("report");
  await page.waitForURL(/event1\.dag_id=report/);
  await clickCell(page, "save", "01-03");
  await waitForSelection(page, "save of 01-03", "failed");
});

test("a backfill that reruns nothing has a notice, and its fix adds the flag", async (t) => {
  const page = await openTasks(t, {
    ...THREE,
    tab: "",
    "event1.do": "backfill",
    "event1.at": "2024-01-05T12:00",
    "event1.start_date": "2024-01-01",
    "event1.end_date": "2024-01-03",
  });
  await waitForText(page, ".input-note", "reruns nothing");
  await page.locator(".input-note").getByRole("button", { name: "Use --reset-dagruns" }).click();
  await page.locator(".input-note").waitFor({ state: "detached" });
  await page.waitForURL(/event1\.reset_dagruns=true/);
});

test("an already running DAG opens on the present, and its oldest run can be cleared", async (t) => {
  const page = await openTasks(t, { ...THREE, start_date: "2014-01-01", already_running: "true" });
  await waitForText(page, ".scrubber", "The present");
  await locateGrid(page).press("Enter");
  await waitForSelection(page, "extract of 2024-01-03", "success");
  await locateGrid(page).press("Home");
  await waitForSelection(page, "extract of 2014-01-01", "success");
  await clickButton(page, "Clear only this");
  await waitForSelection(page, "extract of 2014-01-01", "running");
});

test("an unlimited pool takes its size on the tab", async (t) => {
  const page = await openTasks(t, { ...THREE, "default_args.pool": "etl", pools: "etl:unlimited" });
  const size = page.getByLabel("Slots of the pool etl");
  await size.fill("2");
  await size.press("Enter");
  await page.waitForURL(/pools=etl(:|%3A)2/);
  await waitForText(page, ".gantt", "of 2 slots");
});

test("a large grid draws only what is in view", async (t) => {
  const tasks = Array.from({ length: 500 }, (_, i) => `t${i}`).join(" >> ");
  const page = await openTasks(t, { ...DAILY, start_date: "2023-10-01", tasks, "default_args.duration": "1s" });
  await locateGrid(page).press("Enter");
  await waitForText(page, ".task-details", "t0 of");
  await locateGrid(page).evaluate((frame) => frame.scrollTo(0, frame.scrollHeight));
  await waitForText(page, ".task-grid", "t499");
  assert.ok((await locateGrid(page).locator("svg *").count()) < 200);
});

test("axe finds nothing, and nothing overflows, in both themes", async (t) => {
  const page = await openTasks(t, { ...DEADLOCK, "dag2.schedule": "None", "dag2.tasks": "a" });
  await locateGrid(page).press("Enter");
  await waitForText(page, ".ways-out:visible", "Raise");
  await expandAll(page);
  await checkBothAppearances(page, () => assertAccessible(page));
});

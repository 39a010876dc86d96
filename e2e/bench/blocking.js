// The longest main-thread task while the page or an embed opens a large scenario, and while it is edited.
import { setTimeout } from "node:timers/promises";
import * as inputs from "./inputs.js";
import { createTable, isSelected } from "./measure.js";
import { openBenchPage, typeInto } from "./page.js";

/** @import { Browser, Page } from "playwright-core" */
/** @import { Engine, Scenario } from "../../web/engine.d.ts" */

const {
  createChain,
  createEventScenario,
  createFan,
  createHourlyDags,
  createLateScenario,
  createList,
  createScenario,
} = inputs;
const TARGET_MS = 100;
/** Chromium reports only the tasks that take at least this long. */
const LONG_TASK_MS = 50;
/** Longer than the page's delays for deferred drawing and for writing the address. */
const SETTLE_MS = 500;

/** @param {string[]} templates */
const createHourlyMonth = (templates) => createScenario(31, [{ schedule: "@hourly" }], { templates });

/** @type {[name: string, views: string[], () => Scenario][]} */
const CASES = [
  ["`* * * * *`, ten years late", ["tab=timeline"], () => createLateScenario(7300, { schedule: "* * * * *" })],
  [
    "100 tasks over 3,650 runs",
    ["tab=timeline", "tab=tasks"],
    () => createLateScenario(3650, { tasks: inputs.HUNDRED_TASKS }),
  ],
  [
    "100 hourly DAGs for a week",
    ["tab=timeline", "tab=tasks", "tab=python", "embed=1&inputs=1"],
    () => createScenario(7, createHourlyDags(100)),
  ],
  ["2,000 events", ["tab=timeline", "embed=1&inputs=1"], () => createEventScenario(2000)],
  ["A chain of 2,000 tasks", ["tab=timeline", "tab=tasks"], () => createScenario(10, [{ tasks: createChain(2000) }])],
  ["A fan of 2,000 tasks", ["tab=tasks"], () => createScenario(10, [{ tasks: createFan(2000) }])],
  ["A 60 kB template", ["tab=timeline", "embed=1&inputs=1"], () => createHourlyMonth([inputs.createSql(860)])],
  ["A template past the step limit", ["tab=timeline&label=1"], () => createHourlyMonth([inputs.ENDLESS_TEMPLATE])],
  ["1,000 templates", ["tab=timeline"], () => createHourlyMonth(createList(1000, (i) => `${i} {{ ds }}`))],
  [
    "9 DAGs of 2,000 tasks",
    ["tab=timeline", "tab=tasks"],
    () =>
      createScenario(
        2,
        createList(9, () => ({ tasks: createFan(2000) })),
      ),
  ],
  [
    "30 tasks with 5 kB of SQL each",
    ["tab=timeline"],
    () =>
      createScenario(10, [
        { tasks: createChain(30).map((task, i) => ({ ...task, templates: [i + inputs.createSql(70)] })) },
      ]),
  ],
];

/**
 * Returns the milliseconds until the result of `act` is painted, and those of the longest task that it causes.
 * @param {Page} page
 * @param {() => Promise<unknown>} act
 */
async function measureAction(page, act) {
  await page.evaluate("longestTask = 0");
  const startedAt = performance.now();
  await act();
  await page.evaluate(`(async () => {
    do await timeInput(() => {});
    while (!document.querySelector("#progress").hidden);
  })()`);
  const elapsed = performance.now() - startedAt;
  await setTimeout(SETTLE_MS);
  return [elapsed, Number(await page.evaluate("longestTask"))];
}

/**
 * @param {Browser} browser
 * @param {string} url
 * @param {Engine} engine formats the links
 */
export async function benchmarkBlocking(browser, url, engine) {
  const row = createTable("Large scenarios: the time to the result, and the longest main-thread task (ms)", [
    ...["Scenario", "View", "Opening", "Its longest task", "An edit", "Its longest task", `÷ ${TARGET_MS} ms`],
  ]);
  const formatTask = (/** @type {number} */ milliseconds) => milliseconds || `< ${LONG_TASK_MS}`;
  for (const [name, views, createInput] of CASES) {
    const link = inputs.formatLink(engine, createInput());
    for (const view of views.filter((view) => isSelected(`${name} ${view}`))) {
      const page = await openBenchPage(browser, `${url}#schedule=@daily&start_date=2024-01-01&tasks=a&${view}`);
      await page.evaluate(`new PerformanceObserver((list) => {
        longestTask = Math.max(longestTask, ...list.getEntries().map((entry) => entry.duration));
      }).observe({ type: "longtask" }); longestTask = 0`);
      await setTimeout(SETTLE_MS);
      const openLink = () => page.evaluate((hash) => void (location.hash = hash), `${link}&${view}`);
      const [opening, openingTask] = await measureAction(page, openLink);
      const [edit, editTask] = await measureAction(page, () => typeInto(page, "#start_date", "2024-01-02"));
      const ratio = Math.max(openingTask, editTask) / TARGET_MS || `< ${LONG_TASK_MS / TARGET_MS}`;
      row(name, `\`${view}\``, opening, formatTask(openingTask), edit, formatTask(editTask), ratio);
      await page.close();
    }
  }
}

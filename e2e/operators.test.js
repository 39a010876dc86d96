// Sensors and triggers between DAGs: the timeline's arrows, the finding and its fix.
import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "../dist/engine.js";
import { assertAccessible } from "./accessible.js";
import { openMountedPage } from "./page-helpers.js";

const NOW = "2027-01-10T06:00:00Z";
const SENSOR_NEVER_MATCHES = `from datetime import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.sensors.external_task import ExternalTaskSensor

with DAG("up", schedule="0 3 * * *", start_date=datetime(2024, 1, 1), catchup=False):
    BashOperator(task_id="a", bash_command="true")
with DAG("down", schedule="0 10 * * *", start_date=datetime(2024, 1, 1), catchup=False):
    ExternalTaskSensor(task_id="wait", external_dag_id="up")
`;

test("a pasted sensor that never matches shows its miss, and passes after the fix", async (t) => {
  const page = await openMountedPage(t, "#airflow=2.10&schedule=None", { now: NOW });
  await page.getByRole("button", { name: "Paste a DAG file" }).click();
  await page.getByLabel("Python source").fill(SENSOR_NEVER_MATCHES);
  await page.getByRole("button", { name: "Fill in the form" }).click({ force: true });

  const misses = page.locator(".timeline-drawing", { hasText: "and up has no such run" });
  const finding = page.locator('[data-finding="sensor-misses"]');
  await misses.waitFor();
  await finding.waitFor();
  await assertAccessible(page);

  await finding
    .getByRole("button", { name: /execution_delta/ })
    .last()
    .click();
  await finding.waitFor({ state: "detached" });
  await misses.waitFor({ state: "detached" });

  await page.waitForURL(/execution_delta/);
  const engine = await load();
  const { runs } = engine.simulate(engine.scenario(page.url(), { now: Date.parse(NOW) / 1000 }));
  const states = runs.filter((run) => run.dag_id === "down").map((run) => run.tasks[0].state);
  assert.deepEqual(new Set(states), new Set(["success"]));
});

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { assertAccessible, checkBothAppearances } from "./accessible.js";
import { openPage } from "./harness.js";
import { dropFile, waitForMatch, waitForValue } from "./page-helpers.js";

const NOW = "2024-03-05T10:00:00Z";
const LINK = "#airflow=2.10&schedule=@hourly&start_date=2024-03-05";
const SOURCE = `import os
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator

default_args = {"retries": 2, "catchup": False}

with DAG(
    dag_id="orders",
    schedule_interval=os.getenv("ORDERS_CRON", "30 2 * * *"),
    start_date=pendulum.datetime(2024, 3, 1, tz="Asia/Seoul"),
    default_args=default_args,
):
    dump = BashOperator(task_id="dump", bash_command="dump --password hunter2 {{ ds }}")
    dump >> [BashOperator(task_id=name, bash_command="true") for name in ("load", "audit")]

with DAG("weekly", schedule="@weekly", start_date=pendulum.datetime(2024, 1, 1)):
    pass
`;

async function openReview(t) {
  const page = await openPage(t, LINK, { now: NOW });
  await page.getByRole("button", { name: "Paste a DAG file" }).click();
  await page.getByLabel("Python source").fill(SOURCE);
  await page.getByText("1 value needs your answer.").waitFor();
  return { page, dialog: page.getByRole("dialog") };
}

const readLinkParameters = async (page, key, value) => {
  await page.waitForFunction(
    ([name, text]) => new URLSearchParams(location.hash.slice(1)).get(name) === text,
    [key, value],
  );
  return new URLSearchParams(new URL(page.url()).hash.slice(1));
};

test("a pasted file is reviewed, asks for what is unknown, fills the form and can be undone", async (t) => {
  const { page, dialog } = await openReview(t);
  await waitForMatch(() => dialog.innerText(), /Airflow ignores catchup inside default_args/);
  await dialog.getByRole("button", { name: "line 11" }).first().click();
  assert.match(
    await page.getByLabel("Python source").evaluate((area) => area.value.slice(area.selectionStart, area.selectionEnd)),
    /start_date=/,
  );

  const answer = dialog.getByLabel("schedule", { exact: true });
  await answer.fill("61 * * * *");
  await dialog.locator('.dagfile-review[aria-busy="false"]').waitFor();
  await waitForValue(() => answer.getAttribute("aria-invalid"), "true");
  await answer.press("Enter");
  await dialog.getByRole("button", { name: "Use the file's fallback, 30 2 * * *" }).click();
  await dialog.getByRole("button", { name: "Fill in the form" }).click();
  const link = await readLinkParameters(page, "schedule", "30 2 * * *");
  assert.deepEqual(
    ["dag_id", "timezone", "tasks", "default_args.retries", "task.dump.templates", "already_running"].map((key) =>
      link.get(key),
    ),
    ["orders", "Asia/Seoul", "dump >> [load, audit]", "2", "{{ ds }}", "true"],
  );
  assert.doesNotMatch(page.url(), /hunter2/);
  await page.getByRole("button", { name: "Undo" }).click();
  await readLinkParameters(page, "schedule", "@hourly");
});

test("a dropped file is limited in size, decoded as it declares, and opened as a scenario if it is JSON", async (t) => {
  const page = await openPage(t, LINK, { now: NOW });
  await page.getByRole("button", { name: "Paste a DAG file" }).waitFor();
  await dropFile(page, "dag.py", "from airflow.sdk import DAG\ndag = DAG('<img src=x>', schedule='@daily')");
  await page.getByText("Line 1 suggests Airflow 3.").waitFor();
  await waitForValue(() => page.locator("dialog img").count(), 0);
  await dropFile(page, "dag.py", "#".repeat(2 << 20));
  await page.getByText("larger than the limit of 1 MB").waitFor();

  const encode = (firstLines, idBytes) => [
    ...Buffer.from(`${firstLines}\ndag = DAG("`),
    ...idBytes,
    ...Buffer.from('", schedule=None)'),
  ];
  for (const [firstLines, idBytes, expected] of [
    ["# coding: cp949", [0xb8, 0xc5, 0xc3, 0xe2], "매출"],
    ["#!/usr/bin/python\r\n# -*- coding: Shift_JIS -*-", [0x95, 0x5c], "表"],
    ["# coding: shift_jis", [0x95], "not valid shift_jis"],
    ["", [0xb8, 0xc5], "not valid UTF-8"],
    ["# coding: cp037", [0x61], "declares the encoding cp037"],
  ]) {
    await dropFile(page, "dag.py", encode(firstLines, idBytes));
    await page.getByRole("region", { name: "What was found" }).getByText(expected).waitFor();
  }

  await page.keyboard.press("Escape");
  const dags = [{ dag_id: "saved", schedule: "@weekly", start_date: "2024-03-01T00:00:00" }];
  await dropFile(page, "saved.json", JSON.stringify({ airflow: "2.10", from: NOW, until: NOW, dags }));
  await readLinkParameters(page, "dag_id", "saved");
  await waitForValue(() => page.getByRole("dialog").count(), 0);

  await page.evaluate(() => (Blob.prototype.arrayBuffer = () => Promise.reject(new Error("permission denied"))));
  await dropFile(page, "dag.py", "");
  await page.getByRole("alert").getByText("permission denied").waitFor();
});

test("answers survive a click outside the dialog but not a second file, and all DAGs can be taken", async (t) => {
  const { page, dialog } = await openReview(t);
  const answer = dialog.getByLabel("schedule", { exact: true });
  await answer.fill("@daily");
  await page.mouse.click(2, 2);
  await dialog.waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Paste a DAG file" }).click();
  await waitForValue(() => answer.inputValue(), "@daily");
  await page.getByLabel("Python source").fill(SOURCE.replace("hunter2", "other"));
  await page.getByText("1 value needs your answer.").waitFor();
  await waitForValue(() => answer.inputValue(), "");

  await dialog.getByLabel("This file has 2 DAGs").selectOption({ label: "All 2 DAGs" });
  await dialog.getByLabel("schedule", { exact: true }).fill("@daily");
  await dialog.getByRole("button", { name: "Fill in the form" }).click();
  await readLinkParameters(page, "dag2.schedule", "@weekly");
});

test("the Python tab writes the scenario for its version, and downloads it", async (t) => {
  const page = await openPage(
    t,
    "#airflow=3.1&dag_id=etl&schedule=@daily&start_date=2024-03-01&timezone=Asia/Seoul&tasks=a>>b&tab=python",
    { now: NOW },
  );
  await page.getByText("from airflow.sdk import DAG").waitFor();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download" }).click(),
  ]);
  assert.equal(download.suggestedFilename(), "etl.py");
  assert.match(
    await readFile(await download.path(), "utf8"),
    /start_date=pendulum\.datetime\(2024, 3, 1, tz="Asia\/Seoul"\),[^]*\n {4}a >> b\n$/,
  );
});

test("axe finds nothing in the review and the Python tab", async (t) => {
  const { page, dialog } = await openReview(t);
  await dialog.getByLabel("schedule", { exact: true }).focus();
  await checkBothAppearances(page, () => assertAccessible(page, "dialog"));
  await page.keyboard.type("@daily\n");
  await page.getByRole("tab", { name: "Python" }).click();
  await page.getByText("PythonOperator").first().waitFor();
  await checkBothAppearances(page, () => assertAccessible(page, ".python"));
});

// Helpers for tests that install a package outside the checkout.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import manifest from "../../package.json" with { type: "json" };

export const CHECKOUT = join(import.meta.dirname, "../..");

export const DAG_SOURCE = `import pendulum
from airflow import DAG

with DAG("orders", schedule="0 5 * * *", start_date=pendulum.datetime(2023, 8, 1, tz="Asia/Seoul"), catchup=False):
    pass
`;

/** Runs a command in the directory `cwd`, and returns its standard output. */
export async function runCommand(cwd, command, args, variables = {}) {
  const { stdout } = await promisify(execFile)(command, args, { cwd, env: { ...process.env, ...variables } });
  return stdout;
}

/** Asserts that the installed `command` has the packages' version, and lists a project in `directory`. */
export async function assertCommandWorks(command, directory) {
  mkdirSync(join(directory, "project/dags"), { recursive: true });
  writeFileSync(join(directory, "project/dags/orders.py"), DAG_SOURCE);
  assert.equal((await runCommand(directory, command, ["--version"])).trim().split(" ").at(-1), manifest.version);
  const table = await runCommand(directory, command, ["list", "project", "--airflow=2.10", "--now=2023-08-04T01:00Z"]);
  assert.match(table, /orders.*2023-08-05 05:00.*2023-08-03/);
}

// Whole processes on a generated project: the command, Airflow's DagBag and Ruff's AIR rules. Needs GNU time on PATH.
// AIRFLOW_PYTHON names a Python that has Airflow 2, and RUFF the Ruff program. A row is omitted without its variable.
import { execFileSync, spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { createTable, quantile } from "./measure.js";
import { generateProject } from "./project.js";

const DAG_COUNT = 500;
const ROUND_COUNT = Number(process.env.BENCH_ROUNDS ?? 5);

/**
 * @typedef {object} Workload
 * @property {string} label
 * @property {(string | undefined)[]} argv Its program is undefined if it is not available.
 * @property {RegExp} expectedOutput It keeps a failure from being timed as a fast success.
 */

/** @param {Workload} workload */
function measureProcess({ label, argv, expectedOutput }) {
  const args = ["--format=%e %U %S %M", ...argv.map(String)];
  const { stdout, stderr, error } = spawnSync("time", args, { encoding: "utf8", maxBuffer: 1 << 28 });
  if (error || !expectedOutput.test(stdout + stderr)) throw new Error(`${label} failed: ${stderr}`, { cause: error });
  const [seconds, userSeconds, systemSeconds, kilobytes] = stderr.trim().split(/\s/).slice(-4).map(Number);
  return { seconds, cpuSeconds: userSeconds + systemSeconds, megabytes: (kilobytes * 1024) / 1e6 };
}

export async function benchmarkCommand() {
  const { AIRFLOW_PYTHON, RUFF } = process.env;
  const [dags, command] = [join(generateProject(DAG_COUNT), "dags"), resolve(".cache/dagtime")];
  execFileSync("go", ["build", "-o", command, "./cmd/dagtime"]);
  const options = [dags, "--airflow=2.10", "--now=2027-01-01"];
  const expectedOutput = new RegExp(`^(Checked )?${DAG_COUNT}\\b`, "m");
  /** @type {Workload[]} */
  const workloads = [
    { label: "Airflow's `DagBag`", argv: [AIRFLOW_PYTHON, "-B", "conformance/load_dag_bag.py", dags], expectedOutput },
    { label: "`dagtime list`", argv: [command, "list", ...options], expectedOutput },
    { label: "`dagtime check`", argv: [command, "check", ...options], expectedOutput },
    {
      label: "Ruff's `AIR` rules (syntax only)",
      argv: [RUFF, "check", "--isolated", "--no-cache", "--preview", "--select=AIR", "--statistics", dags],
      expectedOutput: /^Found|^All checks passed/m,
    },
  ].filter(({ argv }) => argv[0]);
  const rounds = Array.from({ length: ROUND_COUNT }, () => workloads.map(measureProcess));
  /** @param {number} index @param {keyof ReturnType<typeof measureProcess>} key */
  const getMedian = (index, key) =>
    quantile(
      rounds.map((round) => round[index][key]),
      0.5,
    );

  const columns = ["Process", "Wall, s", "CPU, s", "Peak RSS, MB", "`DagBag`'s wall time ÷ this"];
  const printRow = createTable(`A project of ${DAG_COUNT} DAGs`, columns);
  for (const [index, { label }] of workloads.entries()) {
    const seconds = getMedian(index, "seconds");
    const ratio = AIRFLOW_PYTHON ? getMedian(0, "seconds") / seconds : "";
    printRow(label, seconds, getMedian(index, "cpuSeconds"), getMedian(index, "megabytes"), ratio);
  }
}

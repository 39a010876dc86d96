// The JavaScript API in Node, as docs/reference/javascript-api.md describes it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { load } from "../dist/engine.js";

const SEOUL = "#schedule=0+5+*+*+*&start_date=2023-08-01&timezone=Asia/Seoul&catchup=true&from=2023-08-04T10:00";
const FROZEN_FILE = readFileSync(new URL("frozen/scenario.json", import.meta.url), "utf8");
const engine = await load();
const dag = { dag_id: "etl", schedule: "0 5 * * *", start_date: "2023-08-01T00:00:00", timezone: "Asia/Seoul" };
const scenario = {
  airflow: "2.10",
  from: "2023-08-04T01:00:00Z",
  until: "2023-08-04T02:00:00Z",
  dags: [dag],
  templates: ["{{ ds }}"],
};

const assertEngineRecovers = () =>
  assert.deepEqual(
    engine.simulate(scenario).runs.flatMap((run) => run.rendered),
    ["2023-07-31", "2023-08-01", "2023-08-02"],
  );

test("no call throws, whatever it is given", () => {
  const circular = {};
  circular.dags = [circular];
  for (const call of ["simulate", "advise", "link", "scenario", "svg", "markdown", "csv"]) {
    for (const input of [
      undefined,
      null,
      7,
      7n,
      "",
      "{",
      [],
      {},
      circular,
      () => {},
      Symbol("x"),
      "[".repeat(100_000),
    ]) {
      assert.match(engine[call](input).error?.message ?? "", /\w/, `${call} of a ${typeof input}`);
    }
  }
  for (const input of [7, 7n, circular]) assert.match(engine.importDags(input).error.message, /\w/);
  assertEngineRecovers();
});

test("an error names its limit", () => {
  const createTasks = (count) => Array.from({ length: count }, (_, i) => ({ task_id: `t${i}` }));
  const withDag = (overrides) => ({ ...scenario, until: "2033-01-01T00:00:00Z", dags: [{ ...dag, ...overrides }] });
  for (const [limit, { error }] of [
    ["100,000", engine.simulate(withDag({ schedule: "* * * * *" }))],
    ["2,000", engine.simulate(withDag({ tasks: createTasks(2001) }))],
    ["500,000", engine.simulate(withDag({ tasks: createTasks(500) }))],
    ["256 kB", engine.svg(`#schedule=@daily&template=${"x".repeat(300_000)}`)],
    ["64 kB", engine.simulate({ ...scenario, templates: ["x".repeat(70_000)] })],
    ["1 MB", engine.importDags("#".repeat(1_100_000))],
  ]) {
    assert.ok(error.message.includes(limit), `${error.message} should name ${limit}`);
  }
  assertEngineRecovers();
});

test("a call that crashes the engine is an error, and the next call works", (t) => {
  const overflow = () => {
    throw new RangeError("Maximum call stack size exceeded");
  };
  for (let crash = 0; crash < 2; crash++) {
    // Go's runtime decodes its response with this, from inside the WASM.
    const decode = t.mock.method(TextDecoder.prototype, "decode", TextDecoder.prototype.decode);
    decode.mock.mockImplementationOnce(overflow);
    assert.equal(engine.simulate(scenario).error.id, "engine.crashed");
    decode.mock.restore();
    assertEngineRecovers();
  }
});

test("advise returns findings whose fixes remove them, and rejects bad input", () => {
  const scenario = engine.scenario(SEOUL.replace("true", "false"));
  const { findings } = engine.advise(scenario);
  assert.deepEqual(
    findings.map(({ id }) => id),
    ["ds-not-local-date", "run-on-switch-on"],
  );
  for (const { id, fix } of findings) assert.ok(engine.advise(fix).findings.every((other) => other.id !== id));
  assert.deepEqual(
    engine.advise(findings[0].fix).findings.map(({ dag_id }) => dag_id),
    ["my_dag"],
  );
  assert.equal(engine.advise({ ...scenario, airflow: "1.10" }).error.field, "airflow");
  assert.ok(engine.advise().error);
});

test("the API turns a scenario into a link and back, and never throws", () => {
  assert.deepEqual(engine.scenario(engine.link(FROZEN_FILE)), JSON.parse(FROZEN_FILE));
  for (const call of [engine.svg, engine.markdown, engine.csv, engine.scenario, engine.link]) {
    for (const input of [undefined, null, 5, "", "#v1&schedule=@da", {}])
      assert.ok(call(input, null).error.message, `${input}`);
  }
  assert.equal(engine.svg(SEOUL, { theme: "sepia" }).error.field, "theme");
  assert.equal(engine.svg(SEOUL, { width: "wide" }).error.field, "width");
  assert.equal(engine.svg(SEOUL, { widht: 500 }).error.field, "widht");
  assert.equal(engine.svg(new URL(`https://docs.example/${SEOUL}`)), engine.svg(SEOUL));
});

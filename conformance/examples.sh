#!/usr/bin/env bash
# Records the gallery's examples with both real Airflows, into conformance/cases/examples-V.jsonl.gz. Build first.
set -euo pipefail
cd "$(dirname "$0")/.."

scenarios=$(node --input-type=module <<'END'
import { readFileSync } from "node:fs";
import { load } from "./dist/engine.js";

const engine = await load();
const groups = JSON.parse(readFileSync("web/features/examples/examples.json"));
for (const [name, link] of Object.values(groups).flatMap(Object.entries)) {
  const scenario = engine.scenario(link);
  if (scenario.error) throw new Error(`${name}: ${scenario.error.message}`);
  if (link.includes(".operator=")) continue; // record_scheduler.py builds only plain tasks.
  console.log(JSON.stringify({ name, scenario }));
}
END
)

run_script() {
  "${AIRFLOW_ENVS:-$HOME/.cache/airflow-envs}/$version/bin/python" -B "conformance/$1" "${@:2}"
}

for version in ${1:-2 3}; do
  file=conformance/cases/examples-$version.jsonl.gz
  {
    grep -v '"tasks"' <<< "$scenarios" | run_script record.py
    grep '"tasks"' <<< "$scenarios" | PYTHONHASHSEED=1 run_script record_scheduler.py |
      PYTHONHASHSEED=2 run_script record_scheduler.py --verify
  } | gzip -9 --no-name > "$file.part"
  mv "$file.part" "$file"
done

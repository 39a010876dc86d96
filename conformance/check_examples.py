"""Compare the DAG file importer with the example DAGs that ship with the installed Airflow.

    python conformance/check_examples.py dist

Each schedule and start date must be what Airflow loads, or be declared unknown. Needs Node and a build in dist/.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import record_import  # It configures Airflow, so it comes first.

# isort: split
from dags import RELEASE, ExcludedCaseError, Spec

IMPORT_SCRIPT = """
const { load } = await import(process.argv[1]);
const { sources, airflow } = JSON.parse((await import("node:fs")).readFileSync(0, "utf8"));
const engine = await load();
console.log(JSON.stringify(sources.map((source) => engine.importDags(source, { airflow }))));
"""


def compare_keys(expected: Spec, actual: Spec | None, keys: tuple[str, ...]) -> str:
    if actual is None:
        return "not found"
    if any(key in actual.get("unknown", ()) for key in keys):
        return "unknown"
    return "correct" if all(expected.get(key) == actual.get(key) for key in keys) else "wrong"


def reduce_to_graph(dag: Spec) -> Spec:
    return dag | {"tasks": [(task["task_id"], task["upstream"]) for task in dag.get("tasks", ())]}


def main() -> None:
    record_import.intercept_dag_calls()
    package = Path(sys.modules["airflow"].__path__[0])
    paths = sorted(path for path in package.rglob("example_dags/**/*.py") if path.name != "__init__.py")
    sources = [path.read_text(encoding="utf-8") for path in paths]
    command = ["node", "--input-type=module", "-e", IMPORT_SCRIPT, Path(sys.argv[1], "engine.js").resolve().as_uri()]
    request = json.dumps({"sources": sources, "airflow": RELEASE.name})
    import_results = json.loads(subprocess.check_output(command, input=request, text=True))
    counts: Counter[tuple[str, str]] = Counter()
    for path, source, import_result in zip(paths, sources, import_results, strict=True):
        try:
            recorded = record_import.record_source(source)["dags"]
        except (ExcludedCaseError, ValueError):
            counts["files", "that Airflow does not import"] += 1
            continue
        actual = {dag.get("dag_id"): reduce_to_graph(dag) for dag in import_result["dags"]}
        partial = {note.get("dag_id") for note in import_result["notes"] if note["id"] == "dagfile.partial"}
        for dag in map(reduce_to_graph, recorded):
            for keys in (("schedule",), ("start_date", "timezone"), ("tasks",)):
                result = compare_keys(dag, actual.get(dag["dag_id"], actual.get(None)), keys)  # Its id may be unknown.
                if result == "wrong" and keys == ("tasks",) and dag["dag_id"] in partial:
                    result = "declared partial"
                counts[keys[0], result] += 1
                if result != "correct":
                    print(path.name, dag["dag_id"], keys[0], result)
    for (key, result), count in sorted(counts.items()):
        print(f"Airflow {RELEASE.name}: {key} {result}: {count}")
    sys.exit(any(result == "wrong" for _, result in counts))


if __name__ == "__main__":
    main()

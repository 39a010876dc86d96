"""Check that real Airflow loads the DAG files that dagtime writes, and that each DAG equals its scenario.

    WRITTEN_FILES=$PWD/written.jsonl go test ./engine/internal/dagwrite -run WriteRoundTrip
    python conformance/check_written.py < written.jsonl

Reads {"scenario", "source"} lines, and checks those of the installed release. It executes each source.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from typing import Any

import record_import  # It configures Airflow, so it comes first.

# isort: split
import time_machine
from dateutil.relativedelta import weekday

from dags import DAG, RELEASE, Spec, build_dag

DAG_FIELDS = "dag_id start_date end_date catchup max_active_runs max_active_tasks dagrun_timeout"
TASK_FIELDS = """upstream_task_ids depends_on_past wait_for_downstream priority_weight pool pool_slots trigger_rule
    retries retry_delay max_retry_delay max_active_tis_per_dag outlets start_date end_date"""
TEMPLATE_KEYS = "user_defined_macros jinja_environment_kwargs render_template_as_native_obj".split()


def describe_scheduling(dag: DAG, with_tasks: bool) -> Spec:
    values = {name: getattr(dag, name) for name in DAG_FIELDS.split()}
    values |= {"timezone": dag.timezone.name, "max_failures": dag.max_consecutive_failed_dag_runs}
    values["fail_fast"] = dag.fail_stop if RELEASE.major == 2 else dag.fail_fast
    timetable = record_import.get_core_timetable(dag)
    values["timetable"] = type(timetable), timetable.serialize()
    values["allowed_run_types"] = getattr(dag, "allowed_run_types", None)
    for task in dag.tasks if with_tasks else ():
        values[f"task {task.task_id}"] = [
            record_import.describe_weight_rule(task),
            *(getattr(task, name) for name in TASK_FIELDS.split()),
        ]
    return values


def list_template_inputs(dag: DAG, scenario: Spec) -> Iterator[tuple[str, Any, Any]]:
    """Yield the name, the scenario's value and dag's value of everything that templates depend on."""
    spec = scenario["dags"][0]
    yield "params", spec.get("params", {}), dag.params.dump()
    yield "template_undefined", spec.get("template_undefined", "StrictUndefined"), dag.template_undefined.__name__
    for key in TEMPLATE_KEYS:
        yield key, spec.get(key), getattr(dag, key) or None
    for index, task_spec in enumerate(spec.get("tasks", ())):
        task = dag.get_task(task_spec["task_id"])
        scenario_templates = scenario.get("templates", []) if index == 0 else []
        yield "templates", scenario_templates + task_spec.get("templates", []), list(task.op_args)
        yield "task params", spec.get("params", {}) | task_spec.get("params", {}), task.params.dump()
        for name, value in task_spec.get("attributes", {}).items():
            yield name, value, getattr(task, name)


def decode_weekdays(spec: dict[str, Any]) -> dict[str, Any]:
    return {key: weekday(*value) if key == "weekday" else value for key, value in spec.items()}


def main() -> None:
    equal_count = different_count = 0
    for line in sys.stdin:
        case = json.loads(line, object_hook=decode_weekdays)
        if case["scenario"]["airflow"] != RELEASE.name:
            continue
        spec, parsed_at = case["scenario"]["dags"][0], record_import.FIRST_PARSE
        (loaded,) = record_import.parse_source(case["source"], parsed_at, "")
        with time_machine.travel(parsed_at, tick=False):
            expected = describe_scheduling(build_dag(spec), "tasks" in spec)
        actual = describe_scheduling(loaded, True)
        values = [(key, expected.get(key), actual.get(key)) for key in expected | actual]
        values += list_template_inputs(loaded, case["scenario"])
        if differences := [
            (key, expected_value, actual_value)
            for key, expected_value, actual_value in values
            if expected_value != actual_value
        ]:
            different_count += 1
            print(differences)
        else:
            equal_count += 1
    print(f"Airflow {RELEASE.name}: {equal_count} equal, {different_count} different")
    sys.exit(different_count > 0 or equal_count == 0)


if __name__ == "__main__":
    main()

"""Record whole DAG files under Airflow's real scheduler, with each task's rendered templates.

    python record_file.py < files.jsonl > cases.jsonl

Reads {"name", "airflow", "source", "from", "until"} lines, and records those of the installed release. A line may
also have a scenario's `events`, `config` and `pools`, and:

- `fails`: maps a task_id to the scenario format's failure rules;
- `reparse`: execute the file again at every parse, for dates that depend on the clock;
- `execute`: the ids of the tasks whose operators really execute, or true for all but BashOperator
  (see scheduler_operators.py; tested on 2.10, 3.1 and 3.4).

`--verify` keeps only the recorded cases whose result is the same with undefined orders reversed.
"""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

import scheduler_database  # noqa: F401

import time_machine

import record_scheduler
from dags import DAG, Spec, apply_config, find_strings, load_dag_bag, parse_instant, render_template
from recording import record_cases
from scheduler_workers import Workers, adapter

SCENARIO_KEYS = ("from", "until", "events", "config", "pools")

# Maps (dag_id, run_id, task_id) to each template's text or error.
RenderedTemplates = dict[tuple[str, str, str], Spec]


class DagImportError(Exception):
    """DagBag reported an import error for the file."""


def parse_source(source: str) -> dict[str, DAG]:
    bag = load_dag_bag(source)
    if bag.import_errors:
        raise DagImportError(str(*bag.import_errors.values()).strip().splitlines()[-1])
    return bag.dags


def create_adapter_class(case: Spec, rendered: RenderedTemplates) -> type:
    """Return a subclass of the scheduler recorder's AirflowAdapter that stores each try's templates in `rendered`."""

    class RenderingAdapter(adapter.AirflowAdapter):
        def start_try(self, key: Any, workload: Any) -> Any:
            handle = super().start_try(key, workload)
            task = self.dags[key.dag_id].get_task(key.task_id)
            fields = [] if key.map_index >= 0 else [getattr(task, name) for name in task.template_fields]
            sources = [text for text in find_strings(fields) if "{" in text]
            if handle is not None and sources:
                context = self.build_template_context(key, handle)
                rendered[key.dag_id, key.run_id, key.task_id] = {
                    source: render_template(task, source, context) for source in sources
                }
            return handle

    return RenderingAdapter


def select_workers(case: Spec) -> Callable[..., Workers]:
    if not case.get("execute"):
        return Workers
    from scheduler_operators import OperatorWorkers

    def should_execute(operator: Any) -> bool:
        if operator.task_type == "BashOperator":  # The recorder never starts a shell.
            return False
        return case["execute"] is True or operator.task_id in case["execute"]

    return partial(
        OperatorWorkers, should_execute=should_execute, parse_dag=lambda dag_id: parse_source(case["source"])[dag_id]
    )


def build_dag_spec(case: Spec, dag: DAG) -> Spec:
    tasks = [{"task_id": task_id, "fails": case.get("fails", {}).get(task_id, [])} for task_id in dag.task_ids]
    # record_scheduler parses a DAG again at every instant if its start_date is an object.
    return {"dag_id": dag.dag_id, "schedule": None, "start_date": {} if case.get("reparse") else None, "tasks": tasks}


def record_case(case: Spec, reverse_order: bool) -> Spec:
    apply_config(case.get("config", {}))
    try:
        with time_machine.travel(parse_instant(case["from"]), tick=False):
            dags = parse_source(case["source"])
    except DagImportError as error:
        return {"import_error": str(error)}
    scenario = {key: case[key] for key in SCENARIO_KEYS if key in case}
    rendered: RenderedTemplates = {}
    with patch.multiple(
        adapter,
        AirflowAdapter=create_adapter_class(case, rendered),
        build_dag=lambda spec: parse_source(case["source"])[spec["dag_id"]],
    ):
        result = record_scheduler.record_scenario(
            {**scenario, "dags": [build_dag_spec(case, dag) for dag in dags.values()]},
            reverse_order,
            select_workers(case),
        )
    for run in result["runs"]:
        for task in run["tasks"]:
            task["rendered"] = rendered.get((run["dag_id"], run.get("run_id"), task["task_id"]), {})
    return result


def main(verify: bool) -> None:
    gc.freeze()  # Exclude Airflow's modules from garbage collection.
    record_cases(lambda case: {"expect": json.loads(json.dumps(record_case(case, verify), default=str))}, verify)


if __name__ == "__main__":
    main(verify="--verify" in sys.argv[1:])

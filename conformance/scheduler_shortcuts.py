"""Skips the steps of Airflow's scheduler loop whose input is empty. Building their queries dominates the run time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from scheduler_database import query_rows


def skip_unless(function: Callable[..., Any], query: str) -> Callable[..., Any]:
    """Return a wrapper that calls `function` only if `query` returns a row."""
    return lambda *args, **kwargs: function(*args, **kwargs) if query_rows(query) else 0


def install_shortcuts(scheduler: Any, asset_queue_table: str) -> None:
    queries = {
        "_create_dagruns_for_dags": (
            f"SELECT 1 FROM dag WHERE next_dagrun_create_after <= virtual_now() UNION SELECT 1 FROM {asset_queue_table}"
        ),
        "_start_queued_dagruns": "SELECT 1 FROM dag_run WHERE state = 'queued'",
        "_critical_section_enqueue_task_instances": "SELECT 1 FROM task_instance WHERE state = 'scheduled'",
    }
    for name, query in queries.items():
        setattr(scheduler, name, skip_unless(getattr(scheduler, name), query))

"""Print, as JSON, the microseconds that Airflow takes for a run and for a compiled template, for `./build.sh bench`.

python time_airflow.py CRON ZONE TEMPLATE
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable

import record  # noqa: F401  (it sets Airflow up)  # isort: skip
import pendulum
from airflow.timetables.base import TimeRestriction
from airflow.timetables.interval import CronDataIntervalTimetable

from dags import build_dag


def measure_microseconds(function: Callable[[], object], count: int) -> float:
    """Return the mean duration of `function` in the fastest of three rounds of `count` calls."""

    def measure_once() -> float:
        started_at = time.perf_counter()
        for _ in range(count):
            function()
        return (time.perf_counter() - started_at) / count * 1e6

    return min(measure_once() for _ in range(3))


def main(cron: str, zone: str, source: str) -> None:
    start = pendulum.datetime(2001, 1, 1, tz=zone)
    timetable, restriction, last = CronDataIntervalTimetable(cron, zone), TimeRestriction(start, None, True), None

    def plan_next_run() -> None:
        nonlocal last
        last = timetable.next_dagrun_info(last_automated_data_interval=last, restriction=restriction).data_interval

    template = build_dag({"dag_id": "timed", "schedule": None}).get_template_env().from_string(source)
    context = {"data_interval_end": start.in_timezone("UTC")}
    print(
        json.dumps(
            {
                "run": measure_microseconds(plan_next_run, 500),
                "render": measure_microseconds(lambda: template.render(context), 2000),
            }
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Builds the source of a random DAG file, for generate_files.py."""

from __future__ import annotations

import re
from typing import Any

from releases import Release
from scheduler_builder import CRONS, ScenarioBuilder, Spec

# Maps a name to its module below `airflow` in Airflow 2, and below `airflow.providers.standard` in Airflow 3.
OPERATOR_MODULES = {
    "BashOperator": "operators.bash",
    "EmptyOperator": "operators.empty",
    "LatestOnlyOperator": "operators.latest_only",
    "PythonOperator": "operators.python",
    "BranchPythonOperator": "operators.python",
    "ShortCircuitOperator": "operators.python",
    "BranchDayOfWeekOperator": "operators.weekday",
    "BranchDateTimeOperator": "operators.datetime",
    "TriggerDagRunOperator": "operators.trigger_dagrun",
    "ExternalTaskSensor": "sensors.external_task",
    "DateTimeSensor": "sensors.date_time",
    "DateTimeSensorAsync": "sensors.date_time",
    "TimeSensor": "sensors.time",
    "TimeSensorAsync": "sensors.time",
    "TimeDeltaSensor": "sensors.time_delta",
    "TimeDeltaSensorAsync": "sensors.time_delta",
    "DayOfWeekSensor": "sensors.weekday",
}
OTHER_MODULES = {
    "Dataset": "airflow.datasets",
    "Asset": "airflow.sdk",
    "DatasetOrTimeSchedule": "airflow.timetables.datasets",
    "AssetOrTimeSchedule": "airflow.timetables.assets",
    "AssetAndTimeSchedule": "airflow.sdk",
    "AssetTriggeredTimetable": "airflow.sdk.definitions.timetables.assets",
    "CronTriggerTimetable": "airflow.timetables.trigger",
    "AirflowSkipException": "airflow.exceptions",
}


class Code(str):
    """A Python expression, which `format_call` does not quote."""

    def __repr__(self) -> str:
        return str(self)


def format_call(function: str, *args: Any, **kwargs: Any) -> Code:
    arguments = [*map(repr, args), *(f"{name}={value!r}" for name, value in kwargs.items())]
    return Code(f"{function}({', '.join(arguments)})")


def format_delta(seconds: int) -> Code:
    unit, size = next(item for item in (("hours", 3600), ("minutes", 60), ("seconds", 1)) if seconds % item[1] == 0)
    return Code(f"timedelta({unit}={seconds // size})")


class FileBuilder(ScenarioBuilder):
    """The inherited scenario supplies the time range, events, pools and config. Its `dags` stay empty."""

    def __init__(self, release: Release, seed: str) -> None:
        super().__init__(release, seed)
        self.period = self.choose(3600, 21600, 86400, 86400)
        self.lines: list[str] = []
        self.fails: dict[str, list[Spec]] = {}

    def add_function(self, *lines: str) -> None:
        self.lines += ["", *lines]

    def begin_dag(self, dag_id: str, **arguments: Any) -> Spec:
        """Open a `with DAG` block, and return the value that `add_event` takes as `dag`."""
        start_date = format_call("datetime", *self.origin.timetuple()[:3])
        defaults = {"schedule": CRONS[self.period], "start_date": start_date, "catchup": True}
        self.lines += ["", f"with {format_call('DAG', dag_id, **(defaults | arguments))}:"]
        return {"dag_id": dag_id}

    def add_statements(self, *lines: str) -> None:
        self.lines += [f"    {line}" for line in lines]

    def add_task(self, task_id: str, operator: str = "BashOperator", **arguments: Any) -> None:
        """Assign the operator to a variable named `task_id`."""
        command = {"bash_command": f"run {task_id}"} if operator == "BashOperator" else {}
        self.add_statements(f"{task_id} = {format_call(operator, task_id=task_id, **command, **arguments)}")

    def fail_task(self, task_id: str, run: int) -> None:
        self.fails[task_id] = [{"logical_date": self.format_tick(run)}]

    def draw_options(self, **options: tuple[float, Any]) -> Spec:
        """Return each option's value with its probability."""
        return {name: value for name, (probability, value) in options.items() if self.draw_bool(probability)}

    def list_imports(self, body: str) -> list[str]:
        is_airflow2 = self.release.major == 2
        package = "airflow" if is_airflow2 else "airflow.providers.standard"
        modules = {name: f"{package}.{module}" for name, module in OPERATOR_MODULES.items()} | OTHER_MODULES
        modules["DAG"] = "airflow" if is_airflow2 else "airflow.sdk"
        if is_airflow2:
            modules["TimeSensor"] = modules["TimeSensorAsync"] = "airflow.sensors.time_sensor"
        lines = [f"from {module} import {name}" for name, module in modules.items() if re.search(rf"\b{name}\b", body)]
        if "@task" in body:
            lines.append(f"from airflow.{'decorators' if is_airflow2 else 'sdk'} import task")
        return ["from datetime import datetime, time, timedelta", "", *sorted(lines)]

    def build_case(self, name: str) -> Spec:
        body = "\n".join(self.lines)
        keys = {key: value for key, value in self.scenario.items() if key != "dags"}
        source = "\n".join([*self.list_imports(body), body, ""])
        return {
            "name": name,
            **keys,
            "execute": True,
            **({"fails": self.fails} if self.fails else {}),
            "source": source,
        }

"""The builder of generate_scheduler.py's random scenarios."""

from __future__ import annotations

import random
from datetime import datetime, timedelta
from typing import Any

from releases import Release

Spec = dict[str, Any]

CRONS = {1800: "*/30 * * * *", 3600: "0 * * * *", 21600: "0 */6 * * *", 86400: "0 0 * * *"}
GRAPHS = {  # The upstream tasks of a, b, c...
    "single": [""],
    "pair": ["", "a"],
    "chain": ["", "a", "b"],
    "parallel": ["", ""],
    "join": ["", "", "ab"],
    "fork": ["", "a", "a"],
    "diamond": ["", "a", "a", "bc"],
    "fan_out": ["", "a", "a", "a"],
    "two_chains": ["", "", "a", "b"],
    "fan_in": ["", "", "", "abc", "d"],
    "mesh": ["", "a", "a", "b", "bc", "de"],
}
SMALL_GRAPHS = ("single", "pair", "pair", "chain", "chain", "fork", "join")
WIDE_GRAPHS = ("parallel", "join", "fork", "diamond", "fan_out", "two_chains", "fan_in")


class ScenarioBuilder:
    """One scenario. Times are counted in periods: tick k is the logical date of a DAG's run k."""

    def __init__(self, release: Release, seed: str) -> None:
        self.random = random.Random(seed)
        self.release = release
        self.period = self.choose(1800, 3600, 3600, 21600, 86400, 86400)
        self.origin = datetime(2024, 1, 1) + timedelta(days=self.draw_int(0, 600))
        self.scenario: Spec = {"airflow": release.name, "from": None, "until": None, "dags": []}
        self.templates: list[str] = []  # Used only if the scenario's tasks are removed.
        self.due_lag = 1  # Run k falls due at tick k + lag.
        if release.major == 3 and self.draw_bool(0.25):
            self.set_config(create_cron_data_intervals=True, create_delta_data_intervals=True)
        elif release.major == 3:
            self.due_lag = 0

    def choose(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    def draw_int(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def draw_bool(self, probability: float) -> bool:
        return self.random.random() < probability

    def set_config(self, **config: Any) -> None:
        self.scenario.setdefault("config", {}).update(config)

    def get_tick_time(self, k: float, seconds: int = 0) -> datetime:
        return self.origin + timedelta(seconds=round(k * self.period) + seconds)

    def format_tick(self, k: float, seconds: int = 0) -> str:
        return self.get_tick_time(k, seconds).isoformat() + "Z"

    def format_due_time(self, k: float, seconds: int = 0) -> str:
        return self.format_tick(k + self.due_lag, seconds)

    def set_time_range(self, due_index: int, future_count: int) -> None:
        """Set `from` so that runs 0..due_index are due, and `until` to after run due_index + future_count."""
        self.last_due_run, self.last_run = due_index, due_index + future_count
        self.start = due_index + self.choose(0, 0.25, 0.25, 0.5)
        self.scenario["from"] = self.format_due_time(self.start)
        end = self.last_run + (0.9 if self.draw_bool(0.85) else 1)
        self.scenario["until"] = self.format_due_time(end, 90 * self.draw_bool(0.5))

    def add_dag(self, graph_names: tuple[str, ...], catchup: bool = True, unit: int = 60, **keys: Any) -> Spec:
        tasks: list[Spec] = []
        for task_id, upstream in zip("abcdef", GRAPHS[self.choose(*graph_names)], strict=False):
            tasks.append({"task_id": task_id, **({"upstream": list(upstream)} if upstream else {})})
            if unit != 60 or self.draw_bool(0.6):
                tasks[-1]["duration"] = unit * self.draw_int(1, 4)
        delta = {"timedelta": {"seconds": self.period}}
        dag = {
            "dag_id": ("one", "two", "three")[len(self.scenario["dags"])],
            "schedule": delta if catchup and self.draw_bool(0.15) else CRONS.get(self.period),
            "start_date": self.origin.isoformat(),
            "catchup": catchup,
            **keys,
            "tasks": tasks,
        }
        self.scenario["dags"].append(dag)
        return dag

    def add_event(self, at: str, action: str, dag: Spec, **keys: Any) -> None:
        events = self.scenario.setdefault("events", [])
        events.append({"at": at, "do": action, "dag_id": dag["dag_id"], **keys})
        events.sort(key=lambda event: event["at"])

    def sample_tasks(self, dag: Spec) -> list[Spec]:
        """Return all tasks of `dag`, as default_args would affect, or a random subset."""
        tasks = dag["tasks"]
        return tasks if self.draw_bool(0.4) else self.random.sample(tasks, self.draw_int(1, len(tasks)))

    def draw_early_run(self, dag: Spec) -> int:
        """Return the index of a run that normally exists and is not the last."""
        return self.draw_int(0 if dag["catchup"] else self.last_due_run, max(self.last_due_run, self.last_run - 1))

    def add_failure(self, dag: Spec, run: float, tries: int | None, task: Spec | None = None) -> Spec:
        task = task or self.choose(*dag["tasks"])
        rule = {"logical_date": self.format_tick(run), **({"tries": tries} if tries else {})}
        task.setdefault("fails", []).append(rule)
        return task

    def draw_time_after(self, run: int) -> str:
        """Return an instant at which `run` has normally ended."""
        return self.format_due_time(min(max(run, self.start) + self.choose(0.35, 0.6, 1.35), self.last_run + 0.6))

    def draw_time_during(self, run: int) -> str:
        return self.format_due_time(max(run, self.start), self.choose(30, 60, 90, 150, 200))

    def add_clear_or_mark(self, dag: Spec, run: int, task: Spec, at: str) -> None:
        action = self.choose("mark_success", "mark_success", "clear", "clear", "clear")
        keys = {"task_id": task["task_id"]}
        if action == "clear":
            keys = self.choose({}, keys, keys, {**keys, "downstream": False})
        self.add_event(at, action, dag, logical_date=self.format_tick(run), **keys)

    def assign_priorities(self) -> None:
        """Assign every task a different effective priority, so that no two tie for a slot."""
        while True:
            weights = []
            for dag in self.scenario["dags"]:
                rule = self.choose("downstream", "upstream", "absolute", None)
                for task in dag["tasks"]:
                    task["priority_weight"] = self.draw_int(-1, 12)
                    task["weight_rule"] = rule or self.choose("downstream", "upstream", "absolute")
                weights += [compute_effective_weight(dag["tasks"], task) for task in dag["tasks"]]
            if len(set(weights)) == len(weights):
                return


def compute_effective_weight(tasks: list[Spec], task: Spec) -> int:
    ancestors: dict[str, set[str]] = {}
    for other in tasks:
        parents = other.get("upstream", [])
        ancestors[other["task_id"]] = set(parents).union(*(ancestors[parent] for parent in parents))
    relatives = {
        "absolute": [],
        "upstream": [other for other in tasks if other["task_id"] in ancestors[task["task_id"]]],
        "downstream": [other for other in tasks if task["task_id"] in ancestors[other["task_id"]]],
    }[task["weight_rule"]]
    return sum(other["priority_weight"] for other in [task, *relatives])

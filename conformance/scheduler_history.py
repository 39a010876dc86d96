"""Scenario families for generate_scheduler.py whose DAGs are `already_running`."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime, timedelta

from scheduler_builder import SMALL_GRAPHS, ScenarioBuilder, Spec

DST_TRANSITIONS = (
    ("America/New_York", datetime(2024, 3, 10, 7)),
    ("America/New_York", datetime(2024, 11, 3, 6)),
    ("Europe/London", datetime(2024, 3, 31, 1)),
    ("Europe/London", datetime(2024, 10, 27, 1)),
    ("America/Santiago", datetime(2024, 9, 8, 4)),
)


def convert_to_running(b: ScenarioBuilder, family: Callable[[ScenarioBuilder], None]) -> None:
    """Make another family's DAGs already running, often with a run in progress at `from`."""
    family(b)
    scenario = b.scenario
    if b.draw_bool(0.6):
        start = b.format_due_time(b.last_due_run, b.choose(30, 60, 90, 200))
        scenario["from"] = min([start, *(event["at"] for event in scenario.get("events", ()))])
    for index, dag in enumerate(scenario["dags"]):
        dag["already_running"] = index == 0 or b.draw_bool(0.8)
        for task in dag["tasks"]:
            rules = [
                rule for rule in task.pop("fails", ()) if rule.get("logical_date", "") > b.format_tick(b.last_due_run)
            ]
            task.update({"fails": rules} if rules else {})


def generate_history(b: ScenarioBuilder) -> None:
    """Events on runs that were due well before `from`."""
    b.set_time_range(b.draw_int(5, 6), b.draw_int(1, 2))
    dag = b.add_dag(SMALL_GRAPHS, b.draw_bool(0.5), already_running=True)
    if b.draw_bool(0.4):
        b.scenario["from"] = b.format_due_time(b.last_due_run, b.choose(30, 60, 150))
    for task in b.sample_tasks(dag) if b.draw_bool(0.5) else ():
        task[b.choose("depends_on_past", "wait_for_downstream")] = True
    if b.draw_bool(0.3):
        b.choose(*dag["tasks"])["start_date"] = b.format_tick(b.choose(2, 3.5, b.last_due_run + 1)).removesuffix("Z")
    for number in range(b.draw_int(1, 2)):
        at, run = (
            b.format_due_time(b.last_due_run + 0.6 + number / 5),
            b.choose(0, 1, 3, b.last_due_run - 1, b.last_due_run, b.last_due_run),
        )
        task = b.choose(*dag["tasks"])
        action = b.choose("repair", "repair", "mark_failed", "trigger", "backfill" if number == 0 else "repair")
        if action == "repair":
            b.add_clear_or_mark(dag, run, task, at)
        elif action == "mark_failed":
            b.add_event(at, action, dag, logical_date=b.format_tick(run), task_id=task["task_id"])
        elif action == "trigger":
            b.add_event(at, action, dag, logical_date=b.format_tick(run - b.choose(0, 0.5)), run_id=f"manual_{number}")
        else:
            flag: Spec = {"reset_dagruns": True} if b.release.major == 2 else {"reprocess_behavior": "completed"}
            b.add_event(
                at,
                action,
                dag,
                start_date=b.format_tick(run - 2),
                end_date=b.format_tick(run),
                **b.choose({}, flag, flag),
            )


def generate_running_timetables(b: ScenarioBuilder) -> None:
    """Each kind of schedule, with a DST transition near `from`."""
    zone, transition = b.choose(*DST_TRANSITIONS)
    events = [(transition + timedelta(days=days)).isoformat() + "Z" for days in (-4, -2, 0, 1, 3)]
    schedule, hours = b.choose(
        ("30 2 * * *", 24),
        ("30 1 * * *", 24),
        ("@daily", 24),
        ("0 9 * * 1", 168),
        ("15 * * * *", 1),
        ({"timedelta": {"hours": 7}}, 7),
        ({"timedelta": {"days": 1}}, 24),
        ({"relativedelta": {"months": 1}}, 730),
        ({"timetable": "CronTriggerTimetable", "cron": "0 2 * * *", "timezone": zone}, 24),
        ({"timetable": "EventsTimetable", "event_dates": events}, 24),
        ("@once", 24),
    )
    dag = b.add_dag(SMALL_GRAPHS[:2], b.draw_bool(0.5), schedule=schedule, timezone=zone, already_running=True)
    b.origin, b.period = transition, hours * 3600
    start = b.draw_int(-2, 3) + b.choose(0, 0.3, 0.7)
    b.scenario.update({"from": b.format_tick(start), "until": b.format_tick(start + 3)})
    dag["start_date"] = b.format_tick(start - b.draw_int(5, 7), b.choose(0, 1020)).removesuffix("Z")
    if b.draw_bool(0.2):
        dag["end_date"] = b.format_tick(start + b.choose(-3, 1)).removesuffix("Z")
    if b.draw_bool(0.6):
        del dag["tasks"]


def generate_running_continuous(b: ScenarioBuilder) -> None:
    b.add_dag(SMALL_GRAPHS[:2], b.draw_bool(0.5), schedule="@continuous", max_active_runs=1, already_running=True)
    b.period = 60
    b.scenario.update({"from": b.format_tick(b.draw_int(20, 26), b.choose(0, 20)), "until": b.format_tick(34)})

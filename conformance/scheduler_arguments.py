"""Scenario families for generate_scheduler.py: task dates, moving dates, and what a DAG does after failures."""

from __future__ import annotations

from scheduler_builder import SMALL_GRAPHS, ScenarioBuilder


def generate_task_dates(b: ScenarioBuilder) -> None:
    b.set_time_range(b.draw_int(2, 3), 2)
    dag = b.add_dag(SMALL_GRAPHS, b.draw_bool(0.8))
    for key in b.choose(["start_date"], ["end_date"], ["start_date", "end_date"]):
        ticks = (
            (-1, 0.5, 1, 2, b.last_due_run + 1) if key == "start_date" else (1, 2.5, b.last_due_run, b.last_due_run + 1)
        )
        for task in b.sample_tasks(dag):
            task[key] = b.format_tick(b.choose(*ticks)).removesuffix("Z")
    if b.draw_bool(0.3):
        dag["end_date"] = b.format_tick(b.last_due_run + b.choose(0, 1)).removesuffix("Z")
    for task in b.sample_tasks(dag) if b.draw_bool(0.4) else ():
        task["depends_on_past"] = True
    if b.draw_bool(0.3):
        b.add_event(
            b.format_due_time(b.last_due_run + 0.7),
            "backfill",
            dag,
            start_date=b.format_tick(b.choose(-1, 0)),
            end_date=b.format_tick(b.last_due_run),
        )
    elif b.draw_bool(0.3):
        b.add_event(
            b.format_due_time(b.last_due_run + 0.7),
            "trigger",
            dag,
            logical_date=b.format_tick(b.choose(0.5, 1.5)),
            run_id="manual_0",
        )


def generate_auto_pause(b: ScenarioBuilder) -> None:
    b.set_time_range(b.draw_int(0, 2), 4)
    dag = b.add_dag(SMALL_GRAPHS[:4], b.draw_bool(0.6), max_consecutive_failed_dag_runs=b.draw_int(1, 3))
    task = b.choose(*dag["tasks"])
    for run in range(b.last_run):
        if b.draw_bool(0.7):
            b.add_failure(dag, run, None, task)
    dag.update(b.choose({}, {}, {"max_active_runs": 1}, {"dagrun_timeout": 150}))
    if b.draw_bool(0.5):
        b.add_event(b.format_due_time(b.last_due_run + 2.6), "unpause", dag)
    if b.draw_bool(0.4):
        keys = b.choose({}, {"logical_date": b.format_tick(b.last_due_run + 0.5)})
        b.add_event(b.format_due_time(b.last_due_run + 0.7), "trigger", dag, run_id="manual_0", **keys)


def generate_fail_fast(b: ScenarioBuilder) -> None:
    b.set_time_range(b.draw_int(0, 1), 1)
    dag = b.add_dag(("parallel", "join", "fork", "diamond", "two_chains", "mesh"), b.draw_bool(0.7), fail_fast=True)
    for index, task in enumerate(dag["tasks"]):
        task["duration"] = 60 * b.draw_int(1, 4) + 2**index  # No two tries end at one instant.
        if b.draw_bool(0.3):
            task.update(retries=1, retry_delay=b.choose(30, 600), max_retry_delay=b.choose(10, 900))
    run = b.draw_early_run(dag)
    failing = [b.add_failure(dag, run, b.choose(1, 2, None)) for _ in range(b.draw_int(1, 2))]
    if b.draw_bool(0.3):
        dag["max_active_tasks"] = 1
        b.assign_priorities()
    if b.draw_bool(0.5):
        b.add_clear_or_mark(dag, run, failing[0], b.draw_time_after(run))


def generate_moving_dates(b: ScenarioBuilder) -> None:
    b.period = b.choose(21600, 86400)
    b.set_time_range(b.draw_int(2, 3), 3)
    dag = b.add_dag(SMALL_GRAPHS[:2], b.draw_bool(0.6))
    date = b.choose({"local_days_ago": b.draw_int(0, 2)}, {"seconds_ago": b.choose(0, 3600, 86400, 129600, 172800)})
    if date.get("seconds_ago", 86400) < 86400 or b.draw_bool(0.8):
        dag["schedule"] = {21600: "0 */6 * * *", 86400: b.choose("0 0 * * *", "0 5 * * *")}[b.period]
    if b.draw_bool(0.6):
        dag["timezone"] = b.choose("Asia/Seoul", "America/Los_Angeles", "UTC")
    target = b.choose("dag", "dag", "dag", "task", "end")
    if target == "end":
        dag["end_date"] = b.choose({"local_days_ago": b.draw_int(0, 2)}, {"days_ago": b.draw_int(0, 2)})
    else:
        (dag if target == "dag" else dag["tasks"][-1])["start_date"] = date
    if target != "task" and b.draw_bool(0.5):
        del dag["tasks"]

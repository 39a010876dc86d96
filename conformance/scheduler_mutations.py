"""Mutations for any task-level scenario, which combine rules that no single family combines."""

from __future__ import annotations

from collections.abc import Callable

from scheduler_builder import ScenarioBuilder, Spec


def draw_event_time(b: ScenarioBuilder) -> str:
    run = b.draw_int(b.last_due_run, b.last_run)
    return b.choose(b.draw_time_during(run), b.draw_time_after(run))


def get_first_run_date(b: ScenarioBuilder) -> str:
    return b.format_tick(b.last_due_run)  # The one run that every scenario has from the start.


def set_end_date(b: ScenarioBuilder, dag: Spec) -> None:
    dag["end_date"] = b.format_tick(b.draw_int(b.last_due_run, b.last_run)).removesuffix("Z")


def set_zero_duration(b: ScenarioBuilder, dag: Spec) -> None:
    b.choose(*dag["tasks"])["duration"] = 0


def add_pause(b: ScenarioBuilder, dag: Spec) -> None:
    first, second = sorted((draw_event_time(b), draw_event_time(b)))
    b.add_event(first, "pause", dag)
    b.add_event(second, "unpause", dag)


def add_clear(b: ScenarioBuilder, dag: Spec) -> None:
    b.add_event(draw_event_time(b), "clear", dag, logical_date=get_first_run_date(b))


def add_mark(b: ScenarioBuilder, dag: Spec) -> None:
    task_id = dag["tasks"][0]["task_id"]
    b.add_event(
        draw_event_time(b),
        b.choose("mark_success", "mark_failed"),
        dag,
        logical_date=get_first_run_date(b),
        task_id=task_id,
    )


def add_trigger(b: ScenarioBuilder, dag: Spec) -> None:
    date = b.format_tick(b.draw_int(-2, b.last_run + 1), b.choose(0, 7))
    b.add_event(draw_event_time(b), "trigger", dag, run_id=f"twist_{b.draw_int(0, 99)}", logical_date=date)


def add_backfill(b: ScenarioBuilder, dag: Spec) -> None:
    first = b.draw_int(-2, b.last_due_run)
    flags: Spec = {"reprocess_behavior": b.choose("failed", "completed")}
    if b.release.major == 2:
        flags = b.choose({}, {"reset_dagruns": True}, {"rerun_failed_tasks": True})
    b.add_event(
        draw_event_time(b),
        "backfill",
        dag,
        start_date=b.format_tick(first),
        end_date=b.format_tick(first + b.draw_int(0, 3)),
        **flags,
    )


def edit_tasks(b: ScenarioBuilder, dag: Spec) -> None:
    tasks = [dict(task) for task in dag["tasks"]]
    if len(tasks) > 1 and b.draw_bool(0.4):
        tasks.pop()
    else:
        task = b.choose(*tasks)
        task.update(b.choose({"retries": 2, "retry_delay": 45}, {"duration": 200}, {"wait_for_downstream": True}))
    b.add_event(draw_event_time(b), "edit", dag, set={"tasks": tasks})


def edit_limits(b: ScenarioBuilder, dag: Spec) -> None:
    later = b.format_tick(b.last_due_run + 1).removesuffix("Z")
    change = b.choose({"max_active_runs": 1}, {"dagrun_timeout": 100}, {"start_date": later})
    b.add_event(draw_event_time(b), "edit", dag, set=change)


def set_timeout(b: ScenarioBuilder, dag: Spec) -> None:
    dag["dagrun_timeout"] = b.choose(60, 150, 400)


Mutation = Callable[[ScenarioBuilder, Spec], None]
DAG_MUTATIONS: list[Mutation] = [
    set_end_date,
    add_pause,
    add_clear,
    add_trigger,
    add_backfill,
    add_backfill,
    edit_limits,
]
TASK_MUTATIONS: list[Mutation] = [set_zero_duration, add_mark, edit_tasks, edit_tasks, set_timeout]


def apply_mutations(b: ScenarioBuilder) -> None:
    dag = b.scenario["dags"][0]
    for mutate in b.random.sample(DAG_MUTATIONS + TASK_MUTATIONS, b.draw_int(1, 3)):
        mutate(b, dag)


def generate_without_tasks(b: ScenarioBuilder) -> None:
    b.set_time_range(b.draw_int(2, 8), b.draw_int(2, 8))
    dag = b.add_dag(("single",), b.draw_bool(0.7), max_active_runs=b.choose(1, 2, 16))
    del dag["tasks"]
    for mutate in b.random.sample(DAG_MUTATIONS, b.draw_int(1, 3)):
        mutate(b, dag)

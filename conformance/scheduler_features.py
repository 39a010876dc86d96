"""Scenario families for generate_scheduler.py: features and rules that differ between Airflow releases."""

from __future__ import annotations

from scheduler_builder import CRONS, SMALL_GRAPHS, ScenarioBuilder, Spec
from scheduler_history import DST_TRANSITIONS

KEY_FORMATS = ("%Y-%m-%d", "%Y%m%dT%H%M", "%Y-%m-%dT%H:%M:%S%z", "dt=%Y-%m-%d/hour=%H", "%Y-%m")
PARTITION_TEMPLATES = (
    "{{ partition_key }}",
    "{{ partition_date }}",
    "{{ partition_date | ds }}",
    "{{ partition_date.strftime('%Y/%m/%d %H:%M') }}",
    "{{ partition_date.in_timezone('Asia/Seoul') }}",
    "{{ dag_run.partition_key }}",
    "s3://lake/{{ dag_run.partition_key or 'latest' }}/",
    "{{ dag_run.partition_date }}",
    "{{ dag_run.run_after | ts_nodash }}",
    "{{ dag_run.logical_date }}",
    "{{ ds }}",
    "{{ data_interval_end | ts_nodash }}",
)


def generate_partitions(b: ScenarioBuilder) -> None:
    """CronPartitionTimetable, sometimes across a DST transition."""
    b.due_lag = 0
    zone = b.choose("UTC", "UTC", "Asia/Seoul", "Asia/Kolkata", "America/Los_Angeles")
    cron = b.choose(CRONS[b.period], "30 2 * * *", "0 1 * * *") if b.period == 86400 else CRONS[b.period]
    if b.draw_bool(0.3):
        zone, transition = b.choose(*DST_TRANSITIONS)
        b.origin = transition
        b.origin = b.get_tick_time(-b.draw_int(1, 3))
    b.set_time_range(b.draw_int(0, 2), b.draw_int(2, 3))
    schedule: Spec = {"timetable": "CronPartitionTimetable", "cron": cron, "timezone": zone}
    if b.draw_bool(0.6):
        schedule["run_offset"] = b.choose(-1, -1, -2, 0, 1, 3)
    if b.draw_bool(0.5):
        schedule["key_format"] = b.choose(*KEY_FORMATS)
    if b.draw_bool(0.3):
        schedule["run_immediately"] = b.choose(True, False, {"timedelta": {"seconds": b.period // 3}})
    dag = b.add_dag(SMALL_GRAPHS[:3], b.draw_bool(0.55), b.choose(60, 60, b.period // 3), schedule=schedule)
    if not dag["catchup"] and b.draw_bool(0.4):
        del dag["start_date"]
    if b.draw_bool(0.15):
        dag["end_date"] = b.get_tick_time(b.last_run - 1).isoformat()
    if b.draw_bool(0.3):
        dag["max_active_runs"] = 1
    at = b.format_due_time(b.last_due_run + 0.7)
    match b.choose("pause", "pause", "trigger", "backfill", None, None):
        case "pause":
            b.add_event(at, "pause", dag)
            b.add_event(b.format_due_time(b.last_run + 0.3), "unpause", dag)
        case "trigger":
            date = b.choose({}, {"logical_date": b.format_tick(b.last_due_run + 1)})
            b.add_event(at, "trigger", dag, run_id="manual_0", via=b.choose("cli", "ui"), **date)
        case "backfill":
            b.add_event(at, "backfill", dag, start_date=b.format_tick(-2), end_date=b.format_tick(b.choose(-1, 0)))
    if b.draw_bool(0.7):
        b.templates = b.random.sample(PARTITION_TEMPLATES, 5)


def generate_allowed_run_types(b: ScenarioBuilder) -> None:
    """Triggers and backfills of a DAG that allows only some run types. A few lists omit the required type."""
    b.set_time_range(b.draw_int(0, 1), 1)
    dag = b.add_dag(SMALL_GRAPHS[:2], b.draw_bool(0.5))
    required_type = b.choose("scheduled", "scheduled", "scheduled", "manual", "asset_triggered")
    if required_type == "manual":
        dag.update(schedule=None, catchup=False)
    elif required_type == "asset_triggered":
        dag["tasks"][-1]["outlets"] = ["x"]
        dag = b.add_dag(("single",), False, schedule={"assets": ["x"]})
    other_types = [name for name in ("scheduled", "manual", "backfill") if name != required_type]
    allowed_types = b.random.sample(other_types, b.draw_int(0, 2))
    dag["allowed_run_types"] = allowed_types if allowed_types and b.draw_bool(0.2) else [required_type, *allowed_types]
    at = b.format_due_time(b.last_due_run + 0.6)
    b.add_event(at, "trigger", dag, run_id="manual_0", via=b.choose("cli", "ui"))
    if required_type == "scheduled":
        at = b.format_due_time(b.last_due_run + 0.8)
        b.add_event(at, "backfill", dag, start_date=b.format_tick(-2), end_date=b.format_tick(-1))


def generate_drain(b: ScenarioBuilder) -> None:
    """A drain while runs are active or not, followed by an unpause, a pause, a trigger or a clear."""
    b.set_time_range(b.draw_int(0, 2), 3)
    dag = b.add_dag(SMALL_GRAPHS[:5], b.draw_bool(0.6), b.choose(60, b.period // 3))
    if b.draw_bool(0.3):
        dag["max_active_runs"] = 1
    if b.draw_bool(0.25):
        dag["tasks"][0]["outlets"] = ["x"]
        dag = b.add_dag(("pair",), False, b.period // 4, schedule={"assets": ["x"]})
    run = b.last_due_run + 1
    b.add_event(b.choose(b.draw_time_during(run), b.format_due_time(run + 0.3)), "drain", dag)
    match b.choose("trigger", "trigger", "pause", "clear", None):
        case "trigger":
            b.add_event(b.format_due_time(run + b.choose(0.4, 1.4)), "trigger", dag, run_id="manual_0")
        case "pause":
            b.add_event(b.format_due_time(run + 0.4), "pause", dag)
        case "clear" if "assets" not in dag["schedule"]:
            b.add_event(b.format_due_time(run + 0.4), "clear", dag, logical_date=b.format_tick(b.last_due_run))
    if b.draw_bool(0.7):
        b.add_event(b.format_due_time(run + b.choose(0.6, 1.6, 2.3)), "unpause", dag)


def generate_trigger_sources(b: ScenarioBuilder) -> None:
    """Triggers from the command line and from the REST API, for past, taken and future logical dates."""
    b.set_time_range(b.draw_int(0, 1), 2)
    dag = b.add_dag(SMALL_GRAPHS[:2], b.draw_bool(0.5))
    cron = {"cron": CRONS[b.period], "timezone": "UTC"}
    dag["schedule"] = b.choose(
        dag["schedule"],
        dag["schedule"],
        {"timedelta": {"seconds": b.period}},
        {"timetable": "CronDataIntervalTimetable", **cron},
        {"timetable": "CronTriggerTimetable", **cron, "interval": {"timedelta": {"seconds": b.period}}},
        None,
    )
    dag["catchup"] &= dag["schedule"] is not None
    for number in range(b.draw_int(1, 3)):
        keys = {"via": b.choose("ui", "ui", "ui", "cli")}
        if b.draw_bool(0.6):
            keys["run_id"] = f"manual_{number}"
        if b.draw_bool(0.8):
            keys["logical_date"] = b.format_tick(b.last_due_run + b.choose(-13, -2.5, -1, 0, 0.5, 1, 1.5, 2))
        b.add_event(b.format_due_time(b.last_due_run + 0.6 + number / 3, 7), "trigger", dag, **keys)


def generate_trigger_on_next_date(b: ScenarioBuilder) -> None:
    """A manual run takes the next logical date. From 3.2 this can stop a DAG with catchup permanently."""
    b.set_time_range(b.draw_int(0, 1), 3)
    dag = b.add_dag(SMALL_GRAPHS[:2], b.draw_bool(0.75))
    keys = {"logical_date": b.format_tick(b.last_due_run + 1), "via": b.choose("cli", "cli", "ui")}
    b.add_event(b.format_due_time(b.last_due_run + 0.6), "trigger", dag, run_id="manual_0", **keys)
    if b.draw_bool(0.3):
        b.add_event(b.format_due_time(b.last_due_run + 2.5), "edit", dag, set={"catchup": not dag["catchup"]})


def generate_trigger_on_old_date(b: ScenarioBuilder) -> None:
    """A manual run takes a date that a paused DAG has missed. From 3.2 the dates after it can be skipped."""
    b.set_time_range(0, 6)
    dag = b.add_dag(SMALL_GRAPHS[:2], b.draw_bool(0.85))
    b.add_event(b.format_due_time(0.8), "pause", dag)
    keys = {"logical_date": b.format_tick(b.choose(1, 1, 2)), "via": b.choose("cli", "cli", "ui")}
    b.add_event(b.format_due_time(4.5), "trigger", dag, run_id="manual_0", **keys)
    b.add_event(b.format_due_time(b.choose(4.5, 4.7)), "unpause", dag)


def generate_continuous_start(b: ScenarioBuilder) -> None:
    """@continuous with a past, a future or no start_date. From 3.2 an empty first interval stops the DAG."""
    dag = b.add_dag(SMALL_GRAPHS[:2], False, schedule="@continuous", max_active_runs=1)
    b.period = 60
    b.scenario.update({"from": b.format_tick(0), "until": b.format_tick(15, 30)})
    dag["start_date"] = b.get_tick_time(b.choose(-1440, 3, 4.5)).isoformat()
    if b.release.major == 3 and b.draw_bool(0.4):
        del dag["start_date"]


def generate_quarterly(b: ScenarioBuilder) -> None:
    """The @quarterly preset, which 3.2 rejects as a bare schedule, and its two equivalents."""
    b.period = 91 * 86400
    b.set_time_range(b.draw_int(0, 1), 2)
    timetable = {"timetable": "CronTriggerTimetable", "cron": "@quarterly", "timezone": "UTC"}
    b.add_dag(("single",), b.draw_bool(0.5), schedule=b.choose("@quarterly", "@quarterly", "0 0 1 */3 *", timetable))

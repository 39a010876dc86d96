"""Write seeded random DAG files that use real operators, one case per line, for record_file.py. Needs no Airflow.

python generate_files.py RELEASE SEED COUNT
"""

from __future__ import annotations

import json
import sys
from datetime import timedelta
from typing import Any

from file_builder import Code, FileBuilder, format_call, format_delta
from releases import parse_release
from scheduler_builder import CRONS, Spec

JOIN_RULES = (
    "all_success", "none_failed", "none_failed_min_one_success", "all_done", "one_success", "all_skipped",
    "none_skipped", "one_done",
)  # fmt: skip


def draw_condition(b: FileBuilder) -> str:
    """Return an expression over `logical_date` and `ds` that is true for some of the first runs."""
    date = b.get_tick_time(b.draw_int(0, 1))
    if b.period < 86400:
        return b.choose(f"logical_date.hour == {date.hour}", f"logical_date.hour > {date.hour}")
    return b.choose("logical_date.day % 2 == 0", f"logical_date.weekday() != {date.weekday()}", f"ds == '{date:%F}'")


def generate_latest_only(b: FileBuilder) -> None:
    b.set_time_range(b.draw_int(1, 3), b.choose(0, 0, 1))
    dag = b.begin_dag("etl", schedule=b.choose(CRONS[b.period], CRONS[b.period], format_delta(b.period)))
    b.add_task("latest", "LatestOnlyOperator")
    b.add_task("publish")
    b.add_task("notify", b.choose("BashOperator", "EmptyOperator"), trigger_rule=b.choose(*JOIN_RULES[:4]))
    b.add_statements(b.choose("latest >> publish >> notify", "latest >> [publish, notify]"))
    at = b.format_due_time(b.last_due_run + 0.7)
    match b.choose("trigger", "clear", "backfill", None, None):
        case "trigger":
            b.add_event(at, "trigger", dag, run_id="manual_0", logical_date=b.format_tick(0.5))
        case "clear":
            b.add_event(at, "clear", dag, logical_date=b.format_tick(b.choose(0, b.last_due_run)))
        case "backfill" if b.release.major == 3:
            b.add_event(at, "backfill", dag, start_date=b.format_tick(-1), end_date=b.format_tick(-1))


def generate_short_circuit(b: FileBuilder) -> None:
    b.set_time_range(2, 0)
    options = b.draw_options(ignore_downstream_trigger_rules=(0.5, False))
    function = ("def check(logical_date, ds):", f"    return {draw_condition(b)}")
    if b.draw_bool(0.3):
        b.add_function("@" + format_call("task.short_circuit", task_id="gate", **options), *function)
        dag = b.begin_dag("etl")
        b.add_statements("gate = check()")
    else:
        b.add_function(*function)
        dag = b.begin_dag("etl")
        b.add_task("gate", "ShortCircuitOperator", python_callable=Code("check"), **options)
    b.add_task("load", **b.draw_options(depends_on_past=(0.25, True)))
    b.add_task("report", trigger_rule=b.choose(*JOIN_RULES))
    b.add_statements("gate >> load >> report")
    if b.draw_bool(0.3):
        b.add_event(b.format_due_time(2.7), "clear", dag, logical_date=b.format_tick(b.draw_int(0, 1)), task_id="load")


def generate_branch(b: FileBuilder) -> None:
    b.set_time_range(b.draw_int(1, 2), 0)
    kind = b.choose("python", "python", "weekday", "datetime")
    options: Spec = {"follow_task_ids_if_true": "left", "follow_task_ids_if_false": "right"}
    options |= b.draw_options(use_task_logical_date=(0.65, True))
    if kind == "python":
        other = b.choose("right", "right", None, ["left", "right"], "join")
        b.add_function("def select(logical_date, ds):", f"    return 'left' if {draw_condition(b)} else {other!r}")
    b.begin_dag("etl")
    if kind == "python":
        b.add_task("branch", "BranchPythonOperator", python_callable=Code("select"))
    elif kind == "weekday":
        days = [f"{b.get_tick_time(tick):%A}" for tick in b.random.sample(range(4), 2)]
        b.add_task("branch", "BranchDayOfWeekOperator", week_day=b.choose(days[0], days), **options)
    else:
        lower, upper = (list(b.get_tick_time(b.choose(*ticks)).timetuple()) for ticks in ((0.5, 1), (1, 2.6, 3.6)))
        function, start, end = b.choose(("time", 3, 5), ("datetime", 0, 5))
        options |= {"target_lower": format_call(function, *lower[start:end])}
        options |= {"target_upper": format_call(function, *upper[start:end])}
        b.add_task("branch", "BranchDateTimeOperator", **options)
    b.add_task("left")
    b.add_task("right", b.choose("BashOperator", "EmptyOperator"))
    b.add_task("join", b.choose("BashOperator", "EmptyOperator"), trigger_rule=b.choose(*JOIN_RULES))
    b.add_statements("branch >> [left, right] >> join")
    if b.draw_bool(0.3) or (kind == "python" and other == "join"):
        b.add_statements("branch >> join")


def generate_skip(b: FileBuilder) -> None:
    b.set_time_range(2, 0)
    b.add_function(
        "def check(logical_date, ds):", f"    if {draw_condition(b)}:", "        raise AirflowSkipException('no input')"
    )
    b.begin_dag("etl")
    options = b.draw_options(depends_on_past=(0.3, True), wait_for_downstream=(0.15, True))
    b.add_task("source", "PythonOperator", python_callable=Code("check"), **options)
    b.add_task("other", b.choose("BashOperator", "EmptyOperator"))
    b.add_task("load", trigger_rule=b.choose(*JOIN_RULES), **b.draw_options(depends_on_past=(0.4, True)))
    b.add_statements("[source, other] >> load")
    if b.draw_bool(0.3):
        b.fail_task("load", 0)


def generate_setup_teardown(b: FileBuilder) -> None:
    b.set_time_range(1, 0)
    has_gate = b.draw_bool(0.35)
    if has_gate:
        b.add_function("def check(logical_date, ds):", f"    return {draw_condition(b)}")
    b.begin_dag("etl")
    for task_id in ("create", "query", "delete"):
        b.add_task(task_id)
    options = b.draw_options(on_failure_fail_dagrun=(0.4, True))
    teardown = format_call("delete.as_teardown", setups=Code("create"), **options)
    if has_gate:
        b.add_task("gate", "ShortCircuitOperator", python_callable=Code("check"))
    middle = b.choose("create >> gate", "gate >> create") if has_gate else "create"
    b.add_statements(f"{middle} >> query >> {teardown}")
    if b.draw_bool(0.3):
        b.add_task("report")
        b.add_statements(b.choose("delete >> report", "query >> report"))
    b.fail_task(b.choose("create", "query", "delete"), b.draw_int(0, 1))


def generate_mapping(b: FileBuilder) -> None:
    b.set_time_range(b.draw_int(0, 1), 0)
    values = ["eu", "us", "jp"][: b.choose(0, 2, 2, 3, 3)]
    options = b.draw_options(max_active_tis_per_dag=(0.4, b.draw_int(1, 2)))
    if b.draw_bool(0.5):
        b.begin_dag("etl")
        partial = format_call("BashOperator.partial", task_id="load", **options)
        b.add_statements(f"load = {partial}.expand(bash_command={values})")
    else:
        decorator = "@" + format_call("task", task_id="load", **options)
        body = b.choose(
            ("    print(region)",), ("    if region == 'us':", "        raise AirflowSkipException('empty')")
        )
        b.add_function(decorator, "def load_region(region, part):", *body)
        b.begin_dag("etl")
        call = b.choose(".partial(part=1).expand(region={})", ".expand(region={}, part=[1, 2])")
        b.add_statements("load = load_region" + call.format(values))
    b.add_task("report", trigger_rule=b.choose(*JOIN_RULES[:5]))
    b.add_statements("load >> report")
    if b.draw_bool(0.2):
        b.fail_task("load", 0)


def draw_sensor_options(b: FileBuilder, mode: str) -> Spec:
    """Return options with which a sensor pokes at most a few times."""
    interval = b.period // b.choose(4, 6)
    options: Spec = {"poke_interval": interval, "timeout": round(interval * b.choose(1.5, 2, 2.5, 3.5))}
    return options | ({"mode": mode} if mode == "reschedule" else {}) | b.draw_options(soft_fail=(0.3, True))


def generate_external_sensor(b: FileBuilder) -> None:
    b.set_time_range(b.choose(0, 0, 1), 0)
    b.scenario["from"] = b.format_due_time(b.last_due_run)
    lag = b.choose(0, 0, 1, 1, 1) * b.period // 3  # How much later than the sensor's DAG the upstream DAG is due.
    hours, minutes = divmod(lag // 60, 60)
    hour_field = {3600: "*", 21600: f"{hours}-23/6", 86400: hours}[b.period]
    b.begin_dag("upstream", schedule=f"{minutes} {hour_field} * * *")
    b.add_task("export")
    if b.draw_bool(0.3):
        b.fail_task("export", 0)
    mode = b.choose("poke", "reschedule", "deferrable")
    options = draw_sensor_options(b, mode) | b.draw_options(external_task_id=(0.6, "export"))
    if mode == "deferrable":
        options["deferrable"] = True
        if b.release < (3, 4):
            options["poll_interval"] = options["poke_interval"]
        options |= b.draw_options(execution_timeout=(0.4, format_delta(b.period * 11 // 20)))
    delta = b.choose(-lag, -lag, -lag, 0, b.period - lag)
    match b.choose("delta", "delta", "function", "list"):
        case "delta" if delta:
            options["execution_delta"] = format_delta(delta)
        case "function":
            options["execution_date_fn"] = Code(f"lambda date: date - {format_delta(delta)}")
        case "list":
            dates = f"[date + {format_delta(lag)} - i * {format_delta(b.period)} for i in range({b.last_due_run + 1})]"
            options["execution_date_fn"] = Code(f"lambda date: {dates}")
    options |= b.choose({}, {}, {"failed_states": ["failed"]}, {"allowed_states": ["success", "failed"]})
    if "external_task_id" in options and len(options.keys() & {"failed_states", "allowed_states"}) == 0:
        options |= b.draw_options(skipped_states=(0.3, ["failed"]))
    options |= b.draw_options(retries=(0.15, 1))
    if b.draw_bool(0.25):  # The sensor takes the only slot first.
        b.scenario["pools"] = {"default_pool": 1}
        options["priority_weight"] = 10
    b.begin_dag("downstream")
    b.add_task("wait", "ExternalTaskSensor", external_dag_id="upstream", **options)
    b.add_task("load", priority_weight=3)
    b.add_statements("wait >> load")


def generate_time_sensor(b: FileBuilder) -> None:
    b.set_time_range(b.choose(0, 1), 0)
    b.scenario["from"] = b.format_due_time(b.last_due_run)
    delay = b.period * b.choose(1, 2, 3) // 5
    target = b.get_tick_time(b.last_due_run + b.due_lag) + timedelta(seconds=delay)
    sensors: list[tuple[str, Spec]] = [
        ("TimeDeltaSensor", {"delta": format_delta(delay)}),
        ("TimeSensor", {"target_time": format_call("time", target.hour, target.minute)}),
        ("DateTimeSensor", {"target_time": f"{{{{ data_interval_end + macros.{format_delta(delay)} }}}}"}),
        ("DateTimeSensor", {"target_time": f"{target.isoformat()}+00:00"}),
        ("DayOfWeekSensor", {"week_day": f"{target:%A}", "use_task_logical_date": b.draw_bool(0.5)}),
    ]
    operator, options = b.choose(*sensors)
    mode = b.choose("poke", "reschedule", "poke" if operator == "DayOfWeekSensor" else "deferrable")
    if mode == "deferrable" and b.release.major == 3 and operator != "DateTimeSensor":
        options["deferrable"] = True
    elif mode == "deferrable":
        operator += "Async"
    b.begin_dag("etl")
    b.add_task("wait", operator, **options, **draw_sensor_options(b, mode))
    b.add_task("load")
    b.add_statements("wait >> load")


def generate_trigger(b: FileBuilder) -> None:
    b.set_time_range(b.choose(0, 1), b.choose(0, 0, 1))
    options: Spec = b.choose(
        {},
        {"logical_date": "{{ logical_date }}"},
        {"logical_date": "{{ logical_date }}"},
        {"logical_date": "{{ data_interval_end }}"},
        {"logical_date": b.format_tick(b.choose(0, b.last_due_run + 1))},
        {"trigger_run_id": "fixed"},
    )
    if not options:  # Two triggers at one instant would differ only by the clock's microseconds.
        b.set_time_range(0, 1)
    options |= b.choose({}, {}, {"reset_dag_run": True}, {"reset_dag_run": True}, {"skip_when_already_exists": True})
    if b.draw_bool(0.5):
        options |= {"wait_for_completion": True, "poke_interval": b.choose(45, 60, 100)}
        options |= b.draw_options(deferrable=(0.4, True))
    b.begin_dag("parent", max_active_runs=1)
    b.add_task("start", "TriggerDagRunOperator", trigger_dag_id="child", **options)
    if "wait_for_completion" in options and b.draw_bool(0.4):
        b.add_task("report")
        b.add_statements("start >> report")
    if b.format_tick(b.last_due_run + 1) == options.get("logical_date") and "wait_for_completion" in options:
        b.scenario["until"] = b.format_due_time(b.start, 400)  # Limits the number of polls.
    b.begin_dag("child", **b.choose(*[{"schedule": None, "catchup": False}] * 2, {"catchup": b.draw_bool(0.5)}))
    b.add_task("work")
    if b.draw_bool(0.2):
        b.fails["work"] = [{"from": b.scenario["from"], "until": b.scenario["until"]}]


def generate_assets(b: FileBuilder) -> None:
    b.set_time_range(b.choose(0, 0, 1), 1)
    class_name = "Dataset" if b.release.major == 2 else "Asset"
    named = b.release.major == 3 and b.draw_bool(0.5)
    for name in "xyz":
        arguments = {"name": name, "uri": f"s3://lake/{name}"} if named else {"uri": f"s3://lake/{name}"}
        b.lines.append(f"{name} = {format_call(class_name, **arguments)}")
    b.begin_dag("producer", max_active_runs=1)
    b.add_task("first", outlets=Code("[x]"))
    b.add_task(
        "second", b.choose("BashOperator", "BashOperator", "EmptyOperator"), outlets=Code(b.choose("[y]", "[y, z]"))
    )
    b.add_statements("first >> second")
    if b.draw_bool(0.25):
        b.fail_task("second", 0)
    conditions = ["x | y", "x | y", "x & y", "(x & y) | z", "x & (y | z)", "[x]"]
    if named:
        conditions += ["[Asset.ref(name='x')]", "[Asset.ref(uri='s3://lake/y')]", "Asset.ref(name='x') & y"]
    condition = Code(b.choose(*conditions))
    cron = {3600: "30 * * * *", 21600: "0 3-23/6 * * *", 86400: "0 12 * * *"}[b.period]
    timetable = format_call("CronTriggerTimetable", cron, timezone="UTC")
    options: dict[str, Any] = {f"{class_name.lower()}s": condition}
    schedules = [condition, condition, format_call(f"{class_name}OrTimeSchedule", timetable=timetable, **options)]
    if b.release >= (3, 4):
        schedules += [format_call("AssetAndTimeSchedule", timetable=timetable, **options)] * 2
        schedules.append(format_call("AssetTriggeredTimetable", **options, batch_asset_events=True))
    b.begin_dag("consumer", schedule=b.choose(*schedules), catchup=False, **b.draw_options(max_active_runs=(0.4, 1)))
    b.add_task("read")
    if b.draw_bool(0.5):  # A longer run, during which events queue up.
        b.add_task("write")
        b.add_task("verify")
        b.add_statements("read >> write >> verify")


FAMILIES = [
    generate_external_sensor, generate_latest_only, generate_trigger, generate_branch, generate_assets,
    generate_time_sensor, generate_short_circuit, generate_mapping, generate_skip, generate_setup_teardown,
    generate_external_sensor, generate_trigger, generate_branch, generate_assets, generate_external_sensor,
]  # fmt: skip


def main(release_name: str, seed: str, count: str) -> None:
    release = parse_release(release_name)
    for number in range(int(count)):
        family = FAMILIES[number % len(FAMILIES)]
        name = f"{family.__name__.removeprefix('generate_')}-{seed}-{number}"
        builder = FileBuilder(release, f"{release.name}-{name}")
        family(builder)
        print(json.dumps(builder.build_case(name), separators=(",", ":")))


if __name__ == "__main__":
    main(*sys.argv[1:])

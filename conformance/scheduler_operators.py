"""Workers that execute real operators, for record_file.py.

An operator's execute() is called when the try's 60 seconds have elapsed; a sensor's, when the try starts. A *poll* is
a sensor's execute(), a wake-up from a sleep, a step of a trigger, or the resumption of a deferred task. Polls take no
time, and run only when the scheduler is idle, so that they see everything else that happens at the same instant.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from scheduler_database import parse_stored_time, query_rows

from dags import RELEASE, Spec
from scheduler_processes import Process
from scheduler_triggerer import Triggerer
from scheduler_workers import Clock, Execution, Workers, get_instance_key, read_state

if RELEASE.major == 2:
    import scheduler_runner2 as runner
else:
    import scheduler_runner3 as runner  # type: ignore[no-redef]

WAITING_STATES = ("deferred", "up_for_reschedule")


class OperatorWorkers(Workers):
    def __init__(
        self,
        specs: dict[str, Spec],
        clock: Clock,
        reverse_order: bool,
        templates: list[str],
        *,
        should_execute: Callable[[Any], bool],
        parse_dag: Callable[[str], Any],
    ) -> None:
        super().__init__(specs, clock, reverse_order, templates)
        self.should_execute, self.parse_dag = should_execute, parse_dag
        self.triggerer = Triggerer(clock, runner.create_trigger_process)
        self.processes: dict[Execution, Process] = {}

    def start_execution(self, execution: Execution) -> None:
        key = execution.key
        tries = self.tries[get_instance_key(key)]
        is_resumed = bool(tries) and tries[-1].ended_at is None
        if is_resumed:
            tries[-1].execution_count += 1
            self.running.append(execution)
        else:
            super().start_execution(execution)
        operator = self.airflow.dags[key.dag_id].get_task(key.task_id)
        if not self.should_execute(operator) or (execution.fails and not is_resumed):
            return
        is_sensor = isinstance(operator, runner.BaseSensorOperator)
        if is_sensor:  # A worker parses the file again, and a TimeSensor's constructor reads the clock.
            operator = self.parse_dag(key.dag_id).get_task(key.task_id)
        if is_sensor or is_resumed:
            execution.due, execution.is_poll = self.clock.instant, True
        self.processes[execution] = runner.create_task_process(execution.handle, operator)

    def advance_execution(self, execution: Execution) -> None:
        if execution not in self.processes:
            super().advance_execution(execution)
            return
        if delay := self.processes[execution].resume():
            execution.due, execution.is_poll = self.clock.instant + delay, True
            return
        if read_state(get_instance_key(execution.key)) == "running":
            self.airflow.end_try(execution.key, execution.handle, failed=True)
        self.end_execution(execution, ends_try=read_state(get_instance_key(execution.key)) not in WAITING_STATES)

    def end_tries(self, polls: bool = False) -> None:
        """Also end each try whose state was changed externally while it was deferred or rescheduled."""
        super().end_tries(polls)
        for key, tries in self.tries.items():
            is_open = tries and tries[-1].ended_at is None
            if is_open and read_state(key) not in (*WAITING_STATES, "scheduled", "queued", "running"):
                tries[-1].ended_at = self.clock.instant

    def run_polls(self) -> None:
        self.end_tries(polls=True)
        if query_rows("SELECT 1 FROM task_instance WHERE state = 'deferred' AND trigger_timeout < virtual_now()"):
            self.airflow.scheduler.check_trigger_timeouts()
        self.triggerer.run_due_triggers()

    def find_pending_instants(self) -> Iterator[datetime | None]:
        yield from super().find_pending_instants()
        yield from self.triggerer.due_times.values()
        query = (
            "SELECT reschedule_date FROM task_reschedule"
            " UNION SELECT trigger_timeout FROM task_instance WHERE state = 'deferred'"
        )
        yield from (parse_stored_time(date) for (date,) in query_rows(query))

    def shut_down(self) -> None:
        super().shut_down()
        for process in [*self.processes.values(), *self.triggerer.processes.values()]:
            process.cancel()

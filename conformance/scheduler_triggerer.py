"""A triggerer that runs the real trigger of each deferred task instance in virtual time."""

from __future__ import annotations

import sys
from collections.abc import Callable
from datetime import datetime
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from scheduler_database import query_rows

from airflow.models.trigger import Trigger
from airflow.utils.session import create_session
from asgiref.sync import SyncToAsync

from dags import parse_instant
from scheduler_processes import Process, VirtualTime


async def call_directly(wrapper: SyncToAsync, *args: Any, **kwargs: Any) -> Any:
    return wrapper.func(*args, **kwargs)


async def sleep_virtually(seconds: float) -> None:
    VirtualTime().sleep(seconds)


# With these two replacements, a trigger never awaits the event loop.
SyncToAsync.__call__ = call_directly
VIRTUAL_ASYNCIO = SimpleNamespace(sleep=sleep_virtually)


def load_trigger(trigger_id: int) -> Any:
    with create_session() as session:
        row = session.get(Trigger, trigger_id)
        module_name, _, class_name = row.classpath.rpartition(".")
        trigger = getattr(import_module(module_name), class_name)(**row.kwargs)
    vars(sys.modules[type(trigger).run.__module__])["asyncio"] = VIRTUAL_ASYNCIO
    return trigger


def wait_for_event(trigger: Any) -> Any:
    try:
        anext(trigger.run()).send(None)
    except StopIteration as result:
        return result.value
    raise RuntimeError(f"{type(trigger).__name__} awaits something other than asyncio.sleep and sync_to_async")


class Triggerer:
    def __init__(self, clock: Any, create_process: Callable[[Callable[[], None]], Process]) -> None:
        self.clock, self.create_process = clock, create_process
        self.processes: dict[int, Process] = {}
        self.due_times: dict[int, datetime] = {}
        self.events: dict[int, Any] = {}

    def start_trigger(self, trigger_id: int) -> None:
        trigger = load_trigger(trigger_id)
        self.processes[trigger_id] = self.create_process(
            lambda: self.events.update({trigger_id: wait_for_event(trigger)})
        )
        # A DateTimeTrigger only sleeps until its `moment`, in up to 150 steps.
        moment = getattr(trigger, "moment", self.clock.instant)
        self.due_times[trigger_id] = parse_instant(moment.isoformat(timespec="seconds"))

    def run_due_triggers(self) -> None:
        trigger_ids = [row[0] for row in query_rows("SELECT trigger_id FROM task_instance WHERE state = 'deferred'")]
        self.due_times = {key: due for key, due in self.due_times.items() if key in trigger_ids}
        for trigger_id in trigger_ids:
            if trigger_id not in self.due_times:
                self.start_trigger(trigger_id)
            if self.due_times[trigger_id] > self.clock.instant:
                continue
            self.clock.tick()
            if delay := self.processes[trigger_id].resume():
                self.due_times[trigger_id] = self.clock.instant + delay
            else:
                del self.due_times[trigger_id]
                Trigger.submit_event(trigger_id, self.events.pop(trigger_id))

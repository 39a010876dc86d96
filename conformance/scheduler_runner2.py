"""Executes real operators as an Airflow 2 worker does."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any

import scheduler_database  # noqa: F401

import greenlet
from airflow import settings
from airflow.exceptions import AirflowTaskTimeout
from airflow.models import taskinstance
from airflow.operators import trigger_dagrun
from airflow.sensors import base as sensor_base
from sqlalchemy.util import ScopedRegistry

from scheduler_airflow2 import WORKER_JOB_ID
from scheduler_processes import Process, VirtualTime

BaseSensorOperator = sensor_base.BaseSensorOperator

sensor_base.time = trigger_dagrun.time = VirtualTime()
# A real task has a process, and so a session, to itself.
settings.Session.registry = ScopedRegistry(settings.Session.session_factory, greenlet.getcurrent)
taskinstance.set_current_task_instance_session = lambda session: nullcontext()


def create_task_process(ti: Any, operator: Any) -> Process:
    def run_task() -> None:
        ti.task = operator
        with suppress(Exception, AirflowTaskTimeout):  # _run_raw_task stores the failure, then raises it again.
            ti._run_raw_task(job_id=WORKER_JOB_ID)
        settings.Session.remove()

    return Process(run_task)


def create_trigger_process(function: Callable[[], None]) -> Process:
    return Process(function)

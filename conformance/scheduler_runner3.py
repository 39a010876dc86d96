"""Executes real operators with Airflow 3's task runner and supervisor, against the real execution API routes."""

from __future__ import annotations

import asyncio
import os
import sys
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache
from types import SimpleNamespace
from typing import Any

import scheduler_database  # noqa: F401

import greenlet
import psutil
import structlog
from airflow.api_fastapi.common.dagbag import dag_bag_from_app
from airflow.api_fastapi.common.db.common import _get_async_session
from airflow.api_fastapi.execution_api import deps
from airflow.api_fastapi.execution_api.routes import execution_api_router, xcoms
from airflow.models.dagbag import DBDagBag
from airflow.sdk.api.client import Client
from airflow.sdk.api.datamodels._generated import TaskInstance, TIRunContext
from airflow.sdk.bases import sensor as sensor_base
from airflow.sdk.exceptions import AirflowRuntimeError, ErrorType
from airflow.sdk.execution_time import supervisor, task_runner
from airflow.sdk.execution_time.comms import ErrorResponse
from airflow.utils.session import create_session
from fastapi import FastAPI, Request
from sqlalchemy.exc import IntegrityError

from dags import RELEASE
from scheduler_processes import Process, VirtualTime

BaseSensorOperator = sensor_base.BaseSensorOperator
TASK_INSTANCE_HEADER = "task-instance-id"

sensor_base.time = task_runner.time = VirtualTime()
http: Any = sys.modules[Client.__base__.__module__.partition(".")[0]]  # httpx, or httpx2 from 3.4.
event_loop = asyncio.new_event_loop()
log = structlog.get_logger(logger_name="task")


class AsyncSessionAdapter:
    """The in-memory database has no asynchronous driver, so this makes a synchronous session's methods awaitable."""

    def __init__(self, session: Any) -> None:
        self.session = session

    def __getattr__(self, name: str) -> Any:
        async def call_method(*args: Any, **kwargs: Any) -> Any:
            return getattr(self.session, name)(*args, **kwargs)

        return call_method


def get_async_session() -> Iterator[AsyncSessionAdapter]:
    with create_session(scoped=False) as session:
        yield AsyncSessionAdapter(session)


async def get_token(request: Request) -> Any:
    claims = SimpleNamespace(scope="execution")
    return SimpleNamespace(id=uuid.UUID(request.headers[TASK_INSTANCE_HEADER]), claims=claims)


@cache
def create_transport() -> Any:
    """Return an in-process transport to the execution API's latest version. It opens no socket and needs no JWT."""
    app = FastAPI()
    app.include_router(execution_api_router)
    if RELEASE >= (3, 2):
        from airflow.api_fastapi.execution_api.security import require_auth

        auth_dependencies = [require_auth]
    else:
        auth_dependencies = [deps.JWTBearerDep.dependency, deps.JWTBearerTIPathDep.dependency]
    app.dependency_overrides = dict.fromkeys([*auth_dependencies, xcoms.has_xcom_access], get_token)
    app.dependency_overrides |= {_get_async_session: get_async_session, dag_bag_from_app: lambda: DBDagBag()}
    if RELEASE >= (3, 4):  # As its real app does. They convert a violated unique constraint to HTTP 409.
        from airflow.api_fastapi.common.exceptions import init_error_handlers

        init_error_handlers(app)
        # With one API version, dependencies are solved once, by FastAPI.
        app.dependency_overrides[xcoms.current_dependency_solver] = lambda: "fastapi"
    asgi_transport = http.ASGITransport(app)

    async def handle_request(request: Any) -> Any:
        try:
            response = await asgi_transport.handle_async_request(request)
        except IntegrityError:  # As the real app's handler of last resort responds.
            return http.Response(500, json={"message": "Internal server error"})
        return http.Response(response.status_code, headers=response.headers, content=await response.aread())

    return http.MockTransport(lambda request: event_loop.run_until_complete(handle_request(request)))


class SupervisorComms(supervisor.InProcessSupervisorComms):
    def send(self, msg: Any) -> Any:
        """Report an API error to the task as the real supervisor does. Any other error is a bug in the recorder."""
        try:
            return super().send(msg)
        except Exception as error:
            if isinstance(error, http.HTTPStatusError) and error.response.status_code != 422:
                print(f"{type(msg).__name__}: HTTP {error.response.status_code} {error.response.text}", file=sys.stderr)
                raise AirflowRuntimeError(ErrorResponse(error=ErrorType.API_SERVER_ERROR)) from error
            # Raised in the parent greenlet, because the task runner would record it as a failure of the task.
            greenlet.getcurrent().parent.throw(error)


def create_supervisor(ti_id: uuid.UUID) -> Any:
    supervisor_class = supervisor.InProcessTestSupervisor
    client = supervisor_class._Client(base_url=None, token="", dry_run=True, transport=create_transport())
    client.base_url = "http://in-process.invalid/"
    client.headers[TASK_INSTANCE_HEADER] = str(ti_id)
    instance = supervisor_class(id=ti_id, pid=os.getpid(), process=psutil.Process(), process_log=log, client=client)
    instance.comms = SupervisorComms(supervisor=instance)
    return instance


def create_task_process(handle: Any, operator: Any) -> Process:
    task_supervisor = create_supervisor(handle.ti.id)
    server_context = TIRunContext.model_validate_json(handle.context.model_dump_json(exclude_unset=True))
    ti = task_runner.RuntimeTaskInstance.model_construct(
        **handle.ti.model_dump(include=set(TaskInstance.model_fields)),
        task=operator,
        _ti_context_from_server=server_context,
        max_tries=server_context.max_tries,
        start_date=datetime.now(UTC),
        state="running",
    )

    def run_task() -> None:
        try:
            _, _, error = task_runner.run(ti, ti.get_template_context(), log)
        except Exception as crash:  # The task is left running, so that Workers fails the try as the supervisor would.
            print(f"{ti.task_id} crashed: {crash!r}", file=sys.stderr)
            return
        if error:
            print(f"{ti.task_id} raised {error!r}", file=sys.stderr)
        with supervisor.set_supervisor_comms(None):
            task_supervisor.update_task_state_if_needed()

    return Process(run_task, lambda: supervisor.set_supervisor_comms(task_supervisor.comms))


def create_trigger_process(function: Callable[[], None]) -> Process:
    comms = create_supervisor(uuid.uuid4()).comms
    return Process(function, lambda: supervisor.set_supervisor_comms(comms))

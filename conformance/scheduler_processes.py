"""Runs Airflow code that sleeps (operators and triggers) in virtual time."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from datetime import timedelta
from typing import Any

import greenlet


class Process:
    """A function in a greenlet. It runs only inside `resume`, up to its next sleep."""

    def __init__(self, function: Callable[[], None], activate: Callable[[], AbstractContextManager[Any]] = nullcontext):
        """`activate` installs the global variables that the real process would have to itself."""
        self.greenlet, self.activate = greenlet.greenlet(function), activate

    def resume(self) -> timedelta | None:
        """Return the duration of the next sleep, rounded up to the second, or None if the function has returned."""
        with self.activate():
            seconds = self.greenlet.switch()
        return None if self.greenlet.dead else timedelta(seconds=max(1, math.ceil(seconds)))

    def cancel(self) -> None:
        """Unwind the function. Airflow's handlers then write to the database, so call this only after the scenario."""
        with suppress(Exception), self.activate():
            self.greenlet.throw()


class VirtualTime:
    """Replaces the `time` module in Airflow's modules that sleep. time_machine patches neither of these functions."""

    def sleep(self, seconds: float) -> None:
        greenlet.getcurrent().parent.switch(seconds)

    def monotonic(self) -> float:
        return time.time()

    def __getattr__(self, name: str) -> Any:
        return getattr(time, name)

"""The loop that the recorders share: one JSON case per line, from standard input to standard output."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout

from dags import RELEASE, ExcludedCaseError, Spec


def record_cases(record_case: Callable[[Spec], Spec], verify: bool = False) -> None:
    """Write each case of the installed release with the keys that `record_case` returns, which include `expect`.

    With `verify`, a case is excluded unless it already has that `expect`.
    """
    for line in sys.stdin:
        case = json.loads(line)
        if case.get("scenario", case)["airflow"] != RELEASE.name:
            continue
        try:
            with redirect_stdout(sys.stderr):  # Some releases log to standard output.
                recorded = record_case(case)
            if verify and recorded["expect"] != case["expect"]:
                raise ExcludedCaseError("the result differs when undefined orders are reversed")
        except ExcludedCaseError as reason:
            print(f"excluded {case['name']}: {reason}", file=sys.stderr)
        else:
            print(json.dumps(case | recorded, ensure_ascii=False, separators=(",", ":")), flush=True)

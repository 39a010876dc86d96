"""Check shell commands with the argument parser of the installed Airflow. It never executes a command.

    python check_commands.py < commands.jsonl

Reads {"airflow", "command"} lines, and checks those of the installed release. `command` is shell text with one or
more `airflow ...` commands. Prints each one that the parser rejects, and exits with 1 if there is any, or no input.
"""

from __future__ import annotations

import argparse
import io
import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from itertools import groupby
from unittest.mock import patch

import airflow_home  # noqa: F401

from airflow.cli.cli_parser import get_parser

from dags import RELEASE

SEPARATORS = ";&|\n"
SHELL_KEYWORDS = ("do", "then", "else")


def split_commands(text: str) -> Iterator[list[str]]:
    """Yield the arguments of each `airflow` command in `text`. Raises ValueError for an unclosed quote."""
    lines = [line for line in text.replace("\\\n", "").split("\n") if not line.lstrip().startswith("#")]
    lexer = shlex.shlex("\n".join(lines), posix=True, punctuation_chars=SEPARATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    for _, group in groupby(lexer, key=lambda token: token != "" and not token.strip(SEPARATORS)):
        words = list(group)
        if words[0] in SHELL_KEYWORDS:
            del words[0]
        if words[:1] == ["airflow"]:
            yield words[1:]


def find_parser_error(arguments: list[str]) -> str | None:
    output = io.StringIO()
    # FileType would open, and so truncate, the file that an argument names.
    with redirect_stdout(output), redirect_stderr(output), patch.object(argparse.FileType, "__call__"):
        try:
            get_parser().parse_args(arguments)
        except SystemExit as exit_request:
            return output.getvalue().strip().splitlines()[-1] if exit_request.code else None
    return None


def find_error(text: str) -> str | None:
    try:
        commands = list(split_commands(text))
    except ValueError as error:
        return f"invalid shell syntax: {error}"
    if not commands:
        return "expected at least one command that starts with `airflow`"
    return next(filter(None, map(find_parser_error, commands)), None)


def main() -> None:
    cases = [json.loads(line) for line in sys.stdin if line.strip()]
    commands = [case["command"] for case in cases if case["airflow"] == RELEASE.name]
    errors = [(command, error) for command in commands if (error := find_error(command))]
    for command, error in errors:
        print(f"{command}\n  {error}")
    print(f"Airflow {RELEASE.name}: {len(commands) - len(errors)} accepted, {len(errors)} rejected")
    sys.exit(bool(errors) or not commands)


if __name__ == "__main__":
    main()

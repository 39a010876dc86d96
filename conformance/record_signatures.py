"""Record the constructor parameters and template fields of the Airflow release that runs this script.

Usage: record_signatures.py conformance/signatures.json
Replaces that release's entry in the file.
`go test ./engine/internal/dagimport` compares the importer's tables with every entry.
"""

import importlib
import inspect
import json
import pkgutil
import sys
from pathlib import Path
from typing import Any

import airflow_home  # noqa: F401

from dags import DAG, RELEASE, BaseOperator

if RELEASE.major == 2:
    from airflow.utils.task_group import TaskGroup
else:
    from airflow.sdk import TaskGroup

OPERATOR_PACKAGES = ("airflow.operators", "airflow.sensors")
PROVIDER_PACKAGES = ("airflow.providers.standard.operators", "airflow.providers.standard.sensors")


def list_parameters(cls: Any) -> list[str]:
    """Return the named parameters of cls.__init__, in declaration order."""
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
    return [parameter.name for parameter in parameters if parameter.kind not in variadic]


def describe_operator(cls: Any) -> dict[str, list[str]]:
    """Return the parameters that cls adds to BaseOperator's, and its template fields and extensions."""
    bases = cls.__mro__[: cls.__mro__.index(BaseOperator)]
    parameters = {name for base in bases if "__init__" in vars(base) for name in list_parameters(base)}
    return {
        "parameters": sorted(parameters - set(list_parameters(BaseOperator))),
        "template_fields": sorted(cls.template_fields),
        "template_ext": sorted(cls.template_ext),
    }


def find_operators(packages: tuple[str, ...]) -> dict[str, dict[str, list[str]]]:
    """Describe each public operator class that a module of packages defines."""
    operators = {}
    for package in map(importlib.import_module, packages):
        for module_info in pkgutil.iter_modules(package.__path__, package.__name__ + "."):
            for name, cls in inspect.getmembers(importlib.import_module(module_info.name), inspect.isclass):
                if cls.__module__ == module_info.name and issubclass(cls, BaseOperator) and name[0] != "_":
                    operators[name] = describe_operator(cls)
    return operators


def main() -> None:
    path = Path(sys.argv[1])
    releases = json.loads(path.read_text()) if path.exists() else {}
    releases[RELEASE.name] = {
        "DAG": list_parameters(DAG),
        "BaseOperator": list_parameters(BaseOperator),
        "TaskGroup": list_parameters(TaskGroup),
        "operators": find_operators(OPERATOR_PACKAGES if RELEASE.major == 2 else PROVIDER_PACKAGES),
    }
    path.write_text(json.dumps(releases, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()

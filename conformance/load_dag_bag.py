"""Load a DAGs directory with Airflow's DagBag, and print the number of DAGs, for `./build.sh bench command`.

python load_dag_bag.py DAGS_DIRECTORY
"""

from __future__ import annotations

import sys

import airflow_home  # noqa: F401  (it sets Airflow up)  # isort: skip
from airflow.models.dagbag import DagBag


def main(directory: str) -> None:
    sys.path.append(directory)
    print(len(DagBag(directory, include_examples=False).dags))


if __name__ == "__main__":
    main(sys.argv[1])

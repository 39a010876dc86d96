import json
from pathlib import Path

import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from common.defaults import build_default_args


def build_store_dag(store):
    with DAG(
        f"store_{store['name']}",
        schedule=store["schedule"],
        start_date=pendulum.datetime(2024, 1, 1, tz=store["timezone"]),
        catchup=False,
        default_args=build_default_args("retail"),
        tags=["ingest", "stores"],
    ) as dag:
        download = BashOperator(task_id="download", bash_command="pos export --until {{ data_interval_end }}")
        download >> BashOperator(task_id="load", bash_command="warehouse load pos")
    return dag


for store in json.loads((Path(__file__).parent / "config" / "stores.json").read_text()):
    globals()[store["name"]] = build_store_dag(store)

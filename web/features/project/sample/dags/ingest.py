from airflow import DAG
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from common.assets import CUSTOMERS, ORDERS
from common.defaults import BERLIN, UTC, build_default_args

with DAG(
    "orders_daily",
    schedule="0 3 * * *",
    start_date=BERLIN,
    catchup=False,
    default_args=build_default_args("data-platform"),
    tags=["ingest"],
):
    extract = BashOperator(task_id="extract", bash_command="shop export orders --day {{ ds }}")
    extract >> BashOperator(task_id="load", bash_command="warehouse load orders", outlets=[ORDERS])

with DAG(
    "customers_sync",
    schedule=Variable.get("crm_schedule", default_var="0 */6 * * *"),
    start_date=UTC,
    catchup=False,
    default_args=build_default_args("data-platform"),
    tags=["ingest"],
):
    BashOperator(task_id="sync", bash_command="crm sync", outlets=[CUSTOMERS])

with DAG(
    "clickstream_hourly",
    schedule="15 * * * *",
    start_date=UTC,
    catchup=False,
    default_args=build_default_args("data-platform"),
    tags=["ingest"],
):
    BashOperator(task_id="compact", bash_command="events compact --hour {{ data_interval_start | ts }}")

from datetime import timedelta

from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.external_task import ExternalTaskSensor
from common.defaults import BERLIN, NEW_YORK, build_default_args

with DAG(
    "revenue_report",
    schedule="0 6 * * *",
    start_date=BERLIN,
    catchup=False,
    default_args=build_default_args("finance"),
    tags=["finance"],
):
    wait = ExternalTaskSensor(
        task_id="wait_for_orders",
        external_dag_id="orders_daily",
        execution_delta=timedelta(hours=2),
        mode="reschedule",
        timeout=4 * 3600,
    )
    wait >> BashOperator(task_id="publish", bash_command="report revenue --day {{ ds }}")

with DAG(
    "invoice_export",
    schedule="0 7 * * *",
    start_date=BERLIN,
    catchup=False,
    default_args=build_default_args("finance"),
    tags=["finance"],
):
    wait = ExternalTaskSensor(
        task_id="wait_for_orders",
        external_dag_id="orders_daily",
        execution_delta=timedelta(hours=4),
        mode="reschedule",
        timeout=4 * 3600,
    )
    wait >> BashOperator(task_id="export", bash_command="erp export --day {{ execution_date | ds }}")

with DAG(
    "monthly_close",
    schedule="0 8 1 * *",
    start_date=NEW_YORK,
    catchup=False,
    default_args=build_default_args("finance"),
    tags=["finance"],
):
    close = BashOperator(task_id="close", bash_command="ledger close --from {{ ds }} --until {{ next_ds }}")
    close >> TriggerDagRunOperator(task_id="start_audit", trigger_dag_id="ledger_audit")

with DAG("ledger_audit", schedule=None, default_args=build_default_args("finance"), tags=["finance"]):
    BashOperator(task_id="audit", bash_command="ledger audit")

from airflow import DAG
from airflow.operators.bash import BashOperator
from common.assets import CUSTOMERS, FEATURES, ORDERS
from common.defaults import NEW_YORK, UTC, build_default_args

with DAG(
    "build_features",
    schedule=[ORDERS, CUSTOMERS],
    start_date=UTC,
    catchup=False,
    default_args=build_default_args("growth"),
    tags=["ml"],
):
    BashOperator(task_id="build", bash_command="features build", outlets=[FEATURES])

with DAG(
    "churn_scores",
    schedule=[FEATURES],
    start_date=UTC,
    catchup=False,
    default_args=build_default_args("growth"),
    tags=["ml"],
):
    BashOperator(task_id="score", bash_command="model score churn")

with DAG(
    "weekly_newsletter",
    schedule="0 9 * * MON",
    start_date=NEW_YORK,
    default_args={**build_default_args("growth"), "catchup": False},
    tags=["marketing"],
):
    BashOperator(task_id="send", bash_command="mail send --week {{ ds }}")

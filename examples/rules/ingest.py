"""Fetch two feeds and store them."""

from datetime import datetime

from acme.alerts import page
from acme.operators import FetchOperator, StoreOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator
from airflow.sdk import DAG


def raise_alarm() -> None:
    page("The feeds did not arrive")


with DAG("ingest", start_date=datetime(2025, 1, 1), schedule="@daily", default_args={"retries": 2}):
    fetch_orders = FetchOperator(task_id="fetch_orders", url="sftp://shop/orders/{{ ds }}.csv")
    store_orders = StoreOperator(task_id="store_orders", path="/lake/orders")
    fetch_stock = FetchOperator(task_id="fetch_stock", url="sftp://depot/stock.csv")
    scan_stock = BashOperator(task_id="scan_stock", bash_command="clamscan /incoming/stock.csv")
    store_stock = StoreOperator(task_id="store_stock", path="/lake/stock")
    alarm = PythonOperator(task_id="alarm", python_callable=raise_alarm, trigger_rule="one_failed")

    fetch_orders >> store_orders >> alarm
    fetch_stock >> store_stock >> alarm
    fetch_stock >> scan_stock >> store_stock

"""Prepares a LivyOperator for HDInsight."""

from typing import Any

from internal.runner.retries import retries


def aim(operator: Any) -> None:
    """Send the operator's requests to its job's cluster, through a gateway that may falter."""
    from requests.adapters import HTTPAdapter

    hook = operator.hook
    connection = hook.get_connection(hook.http_conn_id)
    host = connection.host or "https://{cluster}.azurehdinsight.net"
    cluster = operator.spark_params["conf"]["spark.hdinsight.cluster"]
    connection.host = host.replace("{cluster}", cluster)
    hook.get_connection = lambda conn_id: connection
    hook.adapter = HTTPAdapter(max_retries=retries())

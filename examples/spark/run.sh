#!/bin/sh
# run.sh FOLDER converts orders_report.py to local Spark, runs it in Airflow and
# prints its report. run.sh FOLDER DAG_ID ARGUMENT... does so for the DAG that
# `dagmorph convert ARGUMENT...` gives. It writes only below FOLDER, and needs
# dagmorph, airflow, spark-submit and java on the PATH.
set -eu
here=$(dirname "$0")
mkdir -p "${1:?name a folder to work in}/dags" "$1/storage"
AIRFLOW_HOME=$(cd "$1" && pwd)

export AIRFLOW_HOME
export AIRFLOW__CORE__LOAD_EXAMPLES=false
export AIRFLOW_VAR_LOCAL_STORAGE_ROOT="$AIRFLOW_HOME/storage"
export AIRFLOW_CONN_SPARK_DEFAULT='{"conn_type": "spark", "host": "local[2]"}'
export SPARK_LOCAL_IP=127.0.0.1
# These jobs are short, so starting Java quickly is what counts.
export SPARK_SUBMIT_OPTS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dspark.ui.enabled=false'

cp -R "$here/shop-lake" "$AIRFLOW_HOME/storage"
dag=${2:-orders_report}
if [ $# -gt 2 ]; then
	shift 2
	dagmorph convert "$@" -o "$AIRFLOW_HOME/dags"
else
	dagmorph convert "$here/orders_report.py" --to local -o "$AIRFLOW_HOME/dags/orders_report.py"
fi

log=$AIRFLOW_HOME/run.log
echo "Running the DAG; its log is $log" >&2
if ! { airflow db migrate && airflow dags test "$dag" 2025-01-31; } >"$log" 2>&1; then
	tail -n 40 "$log" >&2
	exit 1
fi
cat "$AIRFLOW_HOME"/storage/shop-lake/report/2025-01-31/part-*

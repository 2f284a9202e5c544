#!/bin/sh
# Plans, applies and compiles shop.yaml, and runs the DAGs in Airflow 3 on SQLite.
# It needs dagmorph and Airflow's python on PATH, and writes only to the new folder
# that it is given. `make example` sets all that up.
set -eu
here=$(dirname "$0")
work=${1:?usage: run.sh NEW_FOLDER}
mkdir "$work"

dagmorph pipeline plan "$here/shop.yaml" --state "$work/state.db"
dagmorph pipeline apply "$here/shop.yaml" --state "$work/state.db" | tail -n 1
dagmorph pipeline compile "$here/shop.yaml" -o "$work/dags"
python "$here/run_dags.py" "$work" "$here/warehouse.sql" shop__orders mismatches

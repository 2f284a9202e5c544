#!/bin/sh
# Plans, applies and compiles shop.yaml, and runs the DAGs in Airflow 3, from CSV files
# to a table in DuckDB. Then a day's file arrives, and they run again.
# It needs dagmorph and Airflow's python on PATH, and writes only to the new folder
# that it is given. `make example` sets all that up.
set -eu
here=$(dirname "$0")
work=${1:?usage: run.sh NEW_FOLDER}
mkdir "$work"
cp -R "$here/data" "$work/data"

dagmorph pipeline plan "$here/shop.yaml" --state "$work/state.db" >"$work/plan.txt"
grep -v '^ ' "$work/plan.txt" # without each component's fields
dagmorph pipeline apply "$here/shop.yaml" --state "$work/state.db" | tail -n 1
dagmorph pipeline compile --state "$work/state.db" -o "$work/dags"
python "$here/run_dags.py" "$work" shop__orders

echo "The orders of 2025-03-03 arrive."
mv "$work/data/2025-03-03.csv" "$work/data/web"
python "$here/run_dags.py" "$work" shop__orders
python -c 'import duckdb, sys; duckdb.connect(sys.argv[1]).sql(sys.argv[2]).show(max_width=120)' "$work/warehouse.duckdb" \
	'SELECT region, diff_score, missing_from, amount_orders, amount_ledger FROM mismatches ORDER BY region'

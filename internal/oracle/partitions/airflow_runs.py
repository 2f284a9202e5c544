"""Runs the DAG in a file in Airflow 3 or 2, once for each date.

Usage: airflow_runs.py FILE DATE...
"""

import datetime
import runpy
import sys
from pathlib import Path

import airflow
from airflow.utils.db import initdb

initdb()
dag = next(value for value in runpy.run_path(sys.argv[1]).values() if isinstance(value, airflow.DAG))
dag.fileloc = str(Path(sys.argv[1]))
date_argument = "execution_date" if airflow.__version__.startswith("2.") else "logical_date"
for day in sys.argv[2:]:
    state = dag.test(**{date_argument: datetime.datetime.fromisoformat(day + "T00:00:00+00:00")}).state
    if state != "success":
        sys.exit(f"the run of {day} ended as {state}")

// Package writertest holds what the writer's tests share with the suite in which
// real Airflow loads the output.
package writertest

// Source names the DAG file of each case in the writer's testdata.
const Source = "source.py"

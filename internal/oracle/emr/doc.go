// Package emr holds the suites that run EMR DAGs and their conversions in real
// Airflow: against a stand-in for EMR, and on real Spark.
package emr

// Package reader finds the DAGs of an Airflow file without running it.
//
// It reads in two steps. First package eval evaluates the file, with this
// package standing in for Airflow: DAGs, groups, tasks and decorators are Go
// values that do what Airflow's do while a file loads. Then each DAG becomes a
// graph as package model describes it. Whatever its arguments need of the user's
// code is gathered by an [exporter].
package reader

// Package dataflow compiles pipeline definitions to Airflow graphs.
//
// [Compile] lowers each dataflow with the engine of package transform, one task
// for each component, so the checker vouches for the order of the tasks. Connectors
// on tables and SQL transforms become SQL tasks, feeds become assets, and PySpark
// transforms become the neutral jobs of package spark. To get a DAG file, apply a
// platform's template to the graph and give the result to airflow.Write.
//
// The result of each component is kept in a working table on its connection, or
// in files if it has none. What cannot be compiled is refused by name.
package dataflow

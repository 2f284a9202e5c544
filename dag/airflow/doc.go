// Package airflow turns an Airflow DAG file into graphs, and graphs into an
// Airflow DAG file.
//
// [Read] never runs the file and needs neither Python nor Airflow. It builds
// exactly the graphs that Airflow would build, or refuses with the line, the
// cause and the remedy. What cannot be known and does not decide the graph's
// shape, such as the result of Variable.get, stays symbolic.
//
// A node's class is the operator's current name with its ancestors, and its
// attributes are the operator's arguments, those from default_args included.
// An xcom_pull in a templated argument, and a task's .output, is a [dag.Ref].
package airflow

// Package spark defines tasks that run Spark and Hadoop work on no platform in
// particular. A front end, such as package emr, lowers its own tasks to them,
// and a [Platform] turns them into tasks that run somewhere.
//
// There are four: [CreateCluster], [DeleteCluster], [Job] and [WaitForObjects].
// Each one blocks until its work is done and fails if that work fails. The
// graph's edges and trigger rules already say everything about order and
// failure, so a platform replaces each task with one of its own and never
// looks at the neighbours.
//
// A field of type dag.Value is nil when it is not set. Any value may be known
// only when Airflow parses the file or runs the task.
package spark

// Package model says how an Airflow file stands in dag.Graphs. It is the
// contract between the reader, the templates and the writer.
//
// # DAGs
//
// A DAG is a graph. The header's name is the dag_id, and its attributes are the
// other arguments of DAG(...) under their Airflow 3 names ("schedule").
// A TaskGroup is a dag.Group under its full id, with its other arguments as
// attributes. An edge's Label is Airflow's.
//
// # Tasks
//
// A node's ID is the full task id. Its class is the catalogue's canonical name
// with its ancestors; a class that the user's code defines or that the
// catalogue lacks has the name under which it is imported, and one defined in
// the DAG file itself has a name without dots. dag.NoopClass is written as
// EmptyOperator. Trigger and Role hold trigger_rule, setup and teardown.
//
// Attrs holds the effective constructor arguments under their current names:
// what the task was given, and what it takes from default_args. So the nodes
// say everything, and the header's "default_args" is only a hint by which the
// writer shortens its output; it never lets the hint change a task. Attrs lacks
// task_id, dag, task_group and trigger_rule.
//
// A task made by @task or a variant has the class that Airflow gives it, with
// python_callable, op_args and op_kwargs as attributes.
//
// # Values
//
// A dag.String is plain text. In a templated field the reader splits a string
// into text, Refs and Jinja expressions, and the writer escapes plain text so
// that it survives rendering and the operator's template extensions.
//
// A bare dag.Ref is an XComArg (task.output), which implies an edge; the graph
// holds that edge too. A Ref within a dag.Concat or a Jinja expression is an
// xcom_pull. Key "" is "return_value".
//
// A dag.Symbol with a Module is imported from there. One without is a builtin or
// a top-level name of the source file, whose definition the writer keeps.
// A dag.Call is a call made when Airflow parses the file, such as
// timedelta(minutes=5). The languages of dag.Expr are this package's constants.
package model

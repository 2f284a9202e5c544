package model

// The languages of a dag.Expr. Unless said otherwise, a hole is a value, which
// the writer spells as an operand of that language, whatever its kind.
const (
	// Python is an expression evaluated when Airflow parses the file. Tuples,
	// sets and dicts with keys other than strings are written in it.
	Python = "python"

	// Jinja is an expression, without its braces, evaluated when the task runs.
	Jinja = "jinja"

	// JinjaTemplate is a stretch of template with its tags, for what cannot be
	// split into text and expressions, such as {% for %}. Holes lie within tags.
	JinjaTemplate = "jinja-template"

	// Function has no holes. Its text defines one Python function that needs
	// nothing else of the file. The writer puts that definition at the top
	// level, once, and the function's name where the value stands.
	Function = "function"

	// Splice has one hole, a Python value whose text becomes part of the Jinja
	// source around it, as in "{{ var.value." + name + " }}". It stands only in
	// a hole of a Jinja or JinjaTemplate expression.
	Splice = "splice"

	// TemplateFile is an argument that Airflow loads from a file because of its
	// ending. Its holes are the name as written and, if the file was found, its
	// content, split as any templated string is.
	TemplateFile = "template-file"

	// Expand has one hole: the values over which .expand() maps this argument.
	// A @task has it within op_kwargs. Values that are written out are split as the
	// argument's own would be, since Airflow renders them.
	Expand = "expand"

	// GroupArgument is a parameter of a mapped @task_group. Its holes are the
	// group's full id and the parameter's name.
	GroupArgument = "group-argument"

	// Param is a run-time parameter, as a @dag function receives it and as
	// dag.param(name) returns it. Its one hole is the name; the default stands
	// in the header's "params".
	Param = "param"

	// SubDAG is the subdag of a SubDagOperator. Its one hole is the id of that
	// DAG, which is a graph of the same file.
	SubDAG = "subdag"
)

// Attributes that are not arguments.
const (
	// ExpandKwargs, on a task or a group, holds what .expand_kwargs() was given.
	ExpandKwargs = "expand_kwargs"

	// GroupArguments, on a mapped group, is a Dict of what .expand() was given.
	GroupArguments = "expand"

	// Constructor is a Dict on a task whose class is the user's, if __init__
	// changes the arguments on their way to the operator that it extends. The
	// other attributes say what that operator received; this one holds what to
	// call the class with in their place. If it has "task_id" or "trigger_rule",
	// those too replace the node's own.
	Constructor = "__init__"

	// Origin, on a task that a conversion has made, says what work of the source it stands for.
	Origin = "__origin__"
)

// The canonical names of what has a meaning of its own in a graph.
const (
	// Literal is the function that keeps Airflow from rendering a value. In a templated
	// argument the reader leaves plain text in its place, wherever that means the same.
	Literal = "airflow.sdk.literal"

	// SubDAGOperator is the class of the tasks that hold a SubDAG.
	SubDAGOperator = "airflow.operators.subdag.SubDagOperator"
)

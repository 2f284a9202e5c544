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

	// Splice has one hole, a Python value whose text becomes part of the Jinja
	// source around it, as in "{{ var.value." + name + " }}". It stands only in
	// a hole of a Jinja or JinjaTemplate expression.
	Splice = "splice"

	// TemplateFile is an argument that Airflow loads from a file because of its
	// ending. Its holes are the name as written and, if the file was found, its
	// content, split as any templated string is.
	TemplateFile = "template-file"

	// Expand has one hole: the values over which .expand() maps this argument.
	Expand = "expand"
)

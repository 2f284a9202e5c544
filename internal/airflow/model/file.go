package model

import "github.com/dagmorph/dagmorph/dag"

// Source is what the writer needs from a source file besides its graphs.
type Source struct {
	Path string
	// Era is the major version of Airflow that the file was written for, as far
	// as its imports and arguments tell: 1, 2 or 3.
	Era int
	// EraDoubt says why Era is only a guess, or is "" if it is not.
	EraDoubt string
	// Preamble is the comments and docstring that open the file, verbatim.
	Preamble string
	// Imports holds each name that a top-level import binds.
	Imports []Import
	// FromPlugins holds where each thing is defined that the file takes from a plugin, by
	// the qualified name under which Airflow 1.10 offered it.
	FromPlugins map[string]dag.Symbol
	// Definitions holds, in source order, what a dag.Symbol without a module
	// may need. The writer keeps those that the output depends on.
	Definitions []Definition
	// Constants holds the top-level names that are bound once and never
	// mutated, with their values, so that the writer can print the name.
	Constants dag.Dict
	// Assumptions holds the --var values that the reading used, as "NAME=VALUE".
	Assumptions []string
	// Settled holds, in words, what else the reading took as given.
	Settled []string
	// Airflow is the major version that the file was told when it asked, or 0 if it did not.
	Airflow int
	// DAGVariables holds the name by which kept code refers to a DAG, in the
	// order of the file's DAGs; "" if none does. The writer binds that name.
	DAGVariables []string
	// Templating holds, by class name, what the user's own operator classes
	// render. A class that is missing renders what its nearest known ancestor does.
	Templating map[string]Templating
	// Included holds the template files that templates include, by dag id and by the name that they give.
	Included map[[2]string]IncludedFile
	// Tasks holds, by dag id and task id, how the source presents each task.
	Tasks map[[2]string]TaskStyle
}

// An IncludedFile is a template file, with its path as diagnostics name it.
type IncludedFile struct{ Path, Content string }

// Templating is an operator's template_fields and template_ext.
type Templating struct {
	Fields, Extensions []string
}

// An Import binds Name to a module, or to a member of one. For "import a.b",
// Name is "a.b": the import binds "a".
type Import struct {
	Name   string
	Symbol dag.Symbol
	Early  bool // it comes before every definition that is an Effect
}

// A Definition is a top-level statement of the output.
type Definition struct {
	Binds []string // the top-level names that it binds or mutates
	Uses  []string // the top-level names that its Code reads, imports included
	// Code is the user's statement verbatim, with the comments above it. Without
	// Code, the definition binds its one name to Value: that is how the result
	// of a call such as uuid4() is evaluated once and used many times. Beside
	// Code, Value only tells what an assignment computes, if that is known.
	//
	// The Code of a function lacks the Airflow decorators that the source has.
	Code  string
	Value dag.Value
	// Effect marks a statement that is kept even if nothing uses it, such as
	// sys.path.append(...).
	Effect bool
	Pos    dag.Pos
}

// TaskStyle is how the source presents a task.
type TaskStyle struct {
	Variable string // the name that the task was assigned to
	Comment  string // the comments above its statement
}

package airflow

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// Jinja returns a Jinja expression, which Airflow evaluates when the task runs.
// Write code without braces, with a "$" for each of the holes:
//
//	Jinja("$ | lower", name)
func Jinja(code string, holes ...dag.Value) dag.Value { return expr(model.Jinja, code, holes) }

// Python returns a Python expression, which Airflow evaluates when it parses
// the file. Write code with a "$" for each of the holes.
func Python(code string, holes ...dag.Value) dag.Value { return expr(model.Python, code, holes) }

// Function returns a Python function, for an argument such as python_callable.
// Code is one def statement, which imports within its body whatever it needs.
func Function(code string) dag.Value { return expr(model.Function, code, nil) }

func expr(lang, code string, holes []dag.Value) dag.Value {
	text := strings.SplitN(code, "$", len(holes)+1)
	if len(text) != len(holes)+1 {
		panic("airflow: fewer $ signs than holes in " + code)
	}
	return dag.Expr{Lang: lang, Text: text, Holes: holes}
}

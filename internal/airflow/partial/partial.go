// Package partial makes the tasks that stand for unconverted work in a partial
// conversion.
package partial

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/transform"
)

// Task returns a task that stands for work that cannot be converted: it fails
// with the reason. It also returns the warning that says so.
func Task(id string, reason dag.Diagnostic) (dag.Node, dag.Diagnostic) {
	message := strings.TrimSpace("dagmorph: " + reason.Message + ". " + reason.Remedy)
	n := dag.Node{ID: id, Class: airflow.Class("airflow.providers.standard.operators.bash.BashOperator"), Attrs: dag.Dict{
		{Key: "bash_command", Value: dag.Join(dag.String(`printf '%s\n' `), shell.Quote(dag.String(message)), dag.String(" >&2; exit 1"))},
		{Key: "retries", Value: dag.Int(0)},
	}}
	warning := dag.Warningf(reason.Pos, "partial", "task %q fails whenever it runs, since %s [%s]", id, reason.Message, reason.Code)
	warning.Node, warning.Remedy = reason.Node, reason.Remedy
	return n, warning
}

// Refuse returns the reason why a task cannot be converted. In a partial
// conversion it replaces the task with one that fails, and returns nil.
func Refuse(rw *transform.Rewriter, n dag.Node, reason dag.Diagnostic, partial bool) error {
	if !partial {
		return reason
	}
	failing, warning := Task(n.ID, reason)
	rw.Add(failing)
	rw.Provide(dag.Ref{Node: n.ID}, dag.String(""))
	rw.Report(warning)
	return nil
}

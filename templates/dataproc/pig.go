package dataproc

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/internal/platform/target"
)

// command returns the Pig job that runs a script on the master.
func command(t target.Task, script dag.Value) dag.Dict {
	parts := []dag.Value{dag.String(target.PigStart)}
	for _, part := range shell.Parts(script) {
		if e, _ := part.(dag.Expr); e.Lang == model.Jinja && shell.MayHold(part, "'") {
			t.DefineFilter(target.PigFilter, pigTextFilter)
			parts = append(parts, airflow.Jinja("$ | "+target.PigFilter, part))
		} else {
			parts = append(parts, shell.Replace(part, target.PigEscapes()...))
		}
	}
	return target.Dict("pig_job", queries(dag.Join(append(parts, dag.String(target.PigEnd))...)))
}

// pigTextFilter escapes what Jinja computes, where five calls of replace
// after each value would bury the command.
const pigTextFilter = `def pig_text(text: str) -> str:
    """Escape a piece of a shell command for Pig's sh, which runs it on the master."""
    text = text.replace("\r", r"""'"$(printf '\r')"'""")
    for special in "\\'$":
        text = text.replace(special, "\\" + special)
    return text.replace("\n", r"\n")
`

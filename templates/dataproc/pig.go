package dataproc

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/shell"
	"github.com/dagmorph/dagmorph/internal/target"
)

// command returns the Pig job that runs a script on the master. Pig's sh joins
// its words and gives them to sh -c, and fails if that does. It unquotes all
// words but the first, so a "true" leads.
func command(t target.Task, script dag.Value) dag.Dict {
	parts := []dag.Value{dag.String("sh true '&& ")}
	for _, part := range shell.Parts(script) {
		if e, _ := part.(dag.Expr); e.Lang == model.Jinja && shell.MayHold(part, "'") {
			t.DefineFilter("pig_text", pigTextFilter)
			parts = append(parts, airflow.Jinja("$ | pig_text", part))
		} else {
			parts = append(parts, pigText(part))
		}
	}
	return target.Dict("pig_job", queries(dag.Join(append(parts, dag.String("'"))...)))
}

// pigText escapes a piece of a script for a string of Pig's. Pig would take a
// bare $ for one of its parameters. It reads \r as a line feed, so the shell makes
// that character, which a script holds only within single quotes.
func pigText(v dag.Value) dag.Value {
	return shell.Replace(v, `\`, `\\`, `'`, `\'`, "$", `\$`, "\n", `\n`, "\r", `\'"\$(printf \'\\r\')"\'`)
}

// pigTextFilter is pigText for what Jinja computes, where five calls of replace
// after each value would bury the command.
const pigTextFilter = `def pig_text(text: str) -> str:
    """Escape a piece of a shell command for Pig's sh, which runs it on the master."""
    text = text.replace("\r", r"""'"$(printf '\r')"'""")
    for special in "\\'$":
        text = text.replace(special, "\\" + special)
    return text.replace("\n", r"\n")
`

package usage

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds where code and templates look at the states of other tasks.

// stateMethods holds the methods of a run or a task instance that tell how tasks have ended.
var stateMethods = []string{"get_task_instance", "get_task_instances", "fetch_task_instance", "fetch_task_instances", "get_task_states", "get_ti_count", "current_state"}

// asksForStates notes a call of one of the stateMethods.
func (z *summarizer) asksForStates(c *syntax.Call, method string) {
	if !slices.Contains(stateMethods, method) {
		return
	}
	var named syntax.Expr
	if method == "get_task_instance" && len(c.Args) > 0 {
		named = c.Args[0]
	}
	for _, k := range c.Keywords {
		if k.Name == "task_id" {
			named = k.Value
		}
	}
	use := dag.Use{Kind: States}
	if id := z.spelled(named, 0); !strings.Contains(id, text.Hole) {
		use.Name = id
	}
	z.note(use, z.pos(c))
}

// isStateColumn reports whether a name of a library is the state in Airflow's table of task instances.
func isStateColumn(library string) bool {
	return strings.HasPrefix(library, "airflow.") && strings.HasSuffix(library, ".TaskInstance.state")
}

// RendersStates reports whether a template in v looks at the states of tasks.
func RendersStates(v dag.Value) bool {
	if !templating.Mentions(v, stateMethods...) {
		return false
	}
	for use := range templating.Uses(v, "dag_run", "dag", "ti", "task_instance") {
		if slices.Contains(stateMethods, use.Method) {
			return true
		}
	}
	return false
}

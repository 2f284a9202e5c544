package migrate

import (
	"fmt"
	"iter"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// StalePulls yields the calls of xcom_pull in a file that may miss their task, once some
// SubDAGs have become groups of g. With each comes the reason.
func StalePulls(file *syntax.File, g *dag.Graph, subdags []*dag.Graph) iter.Seq2[*syntax.Call, string] {
	return func(yield func(*syntax.Call, string) bool) {
		goesOn := true
		inspectAll(file.Body, func(n syntax.Node) bool {
			if call, ok := n.(*syntax.Call); ok && goesOn && syntax.LastName(call.Func) == "xcom_pull" {
				if why := whyStale(call, g, subdags); why != "" {
					goesOn = yield(call, why)
				}
			}
			return goesOn
		})
	}
}

func whyStale(pull *syntax.Call, g *dag.Graph, subdags []*dag.Graph) string {
	switch from := pull.Argument(1, "dag_id").(type) {
	case nil, *syntax.None:
	case *syntax.String:
		if slices.ContainsFunc(subdags, func(s *dag.Graph) bool { return s.Header().Name == from.Value }) {
			return fmt.Sprintf("is from the SubDAG %q, which becomes a task group", from.Value)
		}
		return ""
	default:
		return "may be from a SubDAG, which becomes a task group"
	}
	ids := []syntax.Expr{pull.Argument(0, "task_ids")}
	if several, ok := ids[0].(*syntax.List); ok {
		ids = several.Elts
	}
	for _, x := range ids {
		id, ok := x.(*syntax.String)
		if !ok {
			continue
		}
		has := func(g *dag.Graph) bool {
			_, found := g.Index(id.Value)
			return found
		}
		if !has(g) && slices.ContainsFunc(subdags, has) {
			return fmt.Sprintf("names the task %q, whose id gets the prefix of its SubDAG's task group", id.Value)
		}
	}
	return ""
}

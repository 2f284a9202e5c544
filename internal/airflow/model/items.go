package model

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
)

// Items returns the items of a list, or of a tuple or a set that is written out.
func Items(v dag.Value) (dag.List, bool) {
	switch v := v.(type) {
	case dag.List:
		return v, true
	case dag.Expr:
		shape := strings.ReplaceAll(strings.Join(v.Text, "x"), " ", "")
		all := strings.Repeat("x,", len(v.Holes))
		bare := strings.TrimSuffix(all, ",")
		isTuple := shape == "("+all+")" || shape == "("+bare+")" && len(v.Holes) > 1
		if v.Lang == Python && (isTuple || shape == "{"+bare+"}" && len(v.Holes) > 0) {
			return v.Holes, true
		}
	}
	return nil, false
}

// IsLiteral reports whether v is a call of [Literal].
func IsLiteral(v dag.Value) bool {
	call, ok := v.(dag.Call)
	return ok && len(call.Args) == 1 && catalog.Canonical(call.Func.String()) == Literal
}

// SubDAGOf returns the id of the DAG that a task runs as its [SubDAG], if it does.
func SubDAGOf(n dag.Node) (id string, ok bool) {
	e, ok := n.Attrs.Get("subdag").(dag.Expr)
	if !ok || e.Lang != SubDAG {
		return "", false
	}
	name, ok := e.Holes[0].(dag.String)
	return string(name), ok
}

// IsNotifier reports whether a qualified name is that of a provider's notifier, which
// keeps its arguments, and renders them when it is called back.
func IsNotifier(name string) bool {
	return strings.HasPrefix(name, "airflow.providers.") && strings.Contains(name, ".notifications.")
}

package rulefile

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/transform"
)

// keepXComArgs gives a new task an edge from each parent of the match whose
// output it takes as an object. Airflow passes an object only along an edge, and
// would otherwise hand over its text.
//
// The edge changes nothing only if that parent had to succeed anyway, and does
// not choose among its children.
func (r *rewrite) keepXComArgs(rw *transform.Rewriter, n dag.Node, b binding) {
	g := rw.Source()
	if n.Trigger != dag.AllSuccess || slices.ContainsFunc(r.variables, func(variable string) bool { return b(variable).Trigger != dag.AllSuccess }) {
		return
	}
	for _, ref := range xcomArgs(n.Attrs) {
		producer, ok := g.Index(ref.Node)
		if !ok || g.Node(producer).Role.Has(dag.Branch) || !slices.ContainsFunc(r.variables, func(variable string) bool {
			matched, _ := g.Index(b(variable).ID)
			return g.HasEdge(producer, matched)
		}) {
			continue
		}
		// A missing output is reported when the engine substitutes it.
		if now, err := rw.Output(ref); err == nil {
			if now, ok := now.(dag.Ref); ok {
				rw.Depend(dag.Edge{From: now.Node, To: n.ID}, "a task takes the output of one that ran before it")
			}
		}
	}
}

// xcomArgs returns the Refs to the source in v that are no part of a text.
func xcomArgs(v dag.Value) (refs []dag.Ref) {
	dag.Replace(v, func(v dag.Value) dag.Value {
		switch v := v.(type) {
		case dag.Ref:
			if !v.Target && len(v.Path) == 0 {
				refs = append(refs, v)
			}
		case dag.Concat:
			return v
		case dag.Expr:
			if v.Lang != model.Expand && v.Lang != model.Python {
				return v
			}
		}
		return nil
	})
	return refs
}

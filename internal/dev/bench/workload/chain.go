package workload

import (
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform"
)

// Chain returns n tasks in a row, each of one step.
func Chain(n int) *dag.Graph {
	var b dag.Builder
	class, attrs := dag.NewClass("task"), dag.Dict{}.With("steps", dag.Int(1))
	for i := range dag.Handle(n) {
		b.Add(dag.Node{ID: "task" + strconv.Itoa(int(i)), Class: class, Attrs: attrs})
		if i > 0 {
			b.Link(i-1, i)
		}
	}
	g, err := b.Build()
	if err != nil {
		panic(err)
	}
	return g
}

// Merge returns a template that merges the pairs of a [Chain] until one task is
// left. It takes the chain for a graph of values, or else checks its flow.
func Merge(values bool) transform.Template {
	pair := match.MustCompile("a >> b", match.Vars{"a": match.Class("task"), "b": match.Class("task")})
	merge := func(rw *transform.Rewriter, m match.Match) error {
		a, b := m.Node("a"), m.Node("b")
		a.Attrs = a.Attrs.With("steps", a.Attrs.Get("steps").(dag.Int)+b.Attrs.Get("steps").(dag.Int))
		rw.Add(a)
		return nil
	}
	return transform.Template{Values: values, Rules: []transform.Rule{{Name: "merge", Pattern: pair, Run: merge, Repeat: true}}}
}

package race

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// template uses every kind of state that a pass keeps: a search, ids, a fact, an
// analysis and settings.
func template() transform.Template {
	above := &transform.Fact[bool]{Name: "audit"}
	size := &transform.Analysis[int]{Run: (*dag.Graph).Len}
	fuse := transform.Template{Rules: []transform.Rule{{
		Pattern: match.MustCompile("a >> b", match.Vars{"a": match.Class("A"), "b": match.Any()}, match.Closed("a", "b")),
		Run: func(rw *transform.Rewriter, m match.Match) error {
			rw.Add(dag.Node{ID: m.Node("a").ID, Class: dag.NewClass("B"), Attrs: dag.Dict{}.With("size", dag.Int(size.Of(rw)))})
			return nil
		},
	}}}
	return fuse.Then(transform.Template{
		Settings: map[string]transform.Place{"size": transform.Each},
		Resolvers: []transform.Resolver{resolve.Class{"B": {Run: func(rw *transform.Rewriter, n dag.Node) error {
			audited, _, err := above.Get(rw)
			above.Set(rw, true)
			audit := dag.Node{ID: rw.NewID("audit"), Attrs: n.Attrs.With("again", dag.Bool(audited))}
			rw.Add(n, audit)
			rw.Chain(n.ID, audit.ID)
			return err
		}}}},
	})
}

func TestOneTemplateServesManyGoroutines(t *testing.T) {
	shared := template()
	rewrite := func(g *dag.Graph) string {
		result, err := transform.Apply(t.Context(), g, shared)
		if err != nil {
			t.Error(err)
			return ""
		}
		return fmt.Sprint(slices.Collect(result.Graph.Edges()), result.Diagnostics)
	}
	var wg sync.WaitGroup
	for seed := range uint64(20) {
		g := dagtest.Random(seed, dagtest.Shape{Nodes: 60, MaxParents: 1, Classes: []dag.Class{dag.NewClass("A"), dag.NewClass("B")}})
		want := rewrite(g)
		for range 4 {
			wg.Go(func() {
				if got := rewrite(g); got != want {
					t.Errorf("seed %d gives\n%s\nand alone\n%s", seed, got, want)
				}
			})
		}
	}
	wg.Wait()
}

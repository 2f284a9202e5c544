package properties

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/graph/topo"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/interop"
	"github.com/dagmorph/dagmorph/internal/dev/seeded"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// randomTemplate has two random rules, and a transformer that uses every kind of
// state that a pass keeps: ids, a fact, an analysis and settings.
func randomTemplate(d dice) transform.Template {
	nearest := &transform.Fact[bool]{Name: "B"}
	size := &transform.Analysis[int]{Run: (*dag.Graph).Len}
	return transform.Template{
		Name:     "random",
		Rules:    []transform.Rule{randomRule(d, "first"), randomRule(d, "second")},
		Settings: map[string]transform.Place{"size": transform.Each},
		Resolvers: []transform.Resolver{resolve.Class{"B": {Name: "audit", Run: func(rw *transform.Rewriter, n dag.Node) error {
			below, _, err := nearest.Get(rw)
			nearest.Set(rw, true)
			n.Attrs = n.Attrs.With("size", dag.Int(size.Of(rw))).With("below", dag.Bool(below))
			audit := dag.Node{ID: rw.NewID("audit")}
			rw.Add(audit, n)
			rw.Chain(audit.ID, n.ID)
			return err
		}}}},
	}
}

// record returns all that a caller sees of a rewrite.
func record(result *transform.Result, err error) string {
	text := fmt.Sprintln(result.Verdict, result.Diagnostics, err)
	for _, p := range result.Passes {
		text += fmt.Sprintln(p.Name, p.Certificate, p.Declined, string(must(json.Marshal(p.Target))))
	}
	return text
}

func TestRewritesAreAcyclicRepeatableAndLeaveTheSourceAlone(t *testing.T) {
	finished := 0
	seeded.Check(t, 2000, func(t *rapid.T) {
		d := drawDice(t)
		g, template := randomGraph(d, rapid.IntRange(0, 10).Draw(t, "nodes")), randomTemplate(d)
		before := must(json.Marshal(g))
		result, err := transform.Apply(t.Context(), g, template)
		require.Equal(t, record(result, err), record(transform.Apply(t.Context(), g, template)))
		require.Equal(t, string(before), string(must(json.Marshal(g))))
		for _, found := range result.Diagnostics {
			require.NotContains(t, []string{"panic", "cycle", "flow-cover", "flow-edges"}, found.Code, "the engine's own fault: %v", found)
		}
		require.Equal(t, err != nil, result.Verdict == flow.Broken)
		if err != nil {
			require.Nil(t, result.Graph)
			return
		}
		finished++
		_, err = topo.Sort(interop.View(result.Graph))
		require.NoError(t, err)
		for _, n := range g.Nodes() {
			became, _ := result.Became(n.ID)
			require.NotEmpty(t, became)
			for _, id := range became {
				origins, _ := result.Origin(id)
				require.Contains(t, origins, n.ID)
			}
		}
	})
	assert.Greater(t, finished, 500)
}

package pipeline_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

func TestAGraphKeepsEveryField(t *testing.T) {
	for _, s := range everything(t).DataServices {
		g, err := s.Dataflows[0].Graph()
		require.NoError(t, err)
		back, err := pipeline.FromGraph(g)
		require.NoError(t, err)
		assert.Empty(t, cmp.Diff(s.Dataflows[0], back))
	}
}

func TestInputsAreOrderedPorts(t *testing.T) {
	g := link(t, everything(t)).Graph()
	inputs := func(address string) []dag.Edge {
		i, _ := g.Index(address)
		return g.Inputs(i)
	}
	const at = "shop/orders/"
	assert.Equal(t, []dag.Edge{
		{From: at + "files", To: at + "paid", In: "input"},
		{From: at + "rates", To: at + "paid", In: "input", Slot: 1},
		{From: at + "rows", To: at + "paid", In: "union_all.0"},
		{From: at + "custom", To: at + "paid", In: "union_all.0", Slot: 1},
	}, inputs(at+"paid"))
	assert.Len(t, inputs(at+"pairs"), 2)
	assert.Equal(t, []dag.Edge{{From: at + "produce", To: at + "consume", Out: "out", In: "in", Label: "INTERNAL_MINIO"}}, inputs(at+"consume"))
	assert.Equal(t, []dag.Edge{{From: at + "paid_feed", To: "finance/books/paid_in"}}, inputs("finance/books/paid_in"))
}

// rewritten returns a small dataflow after run has replaced its node "mid".
func rewritten(t *testing.T, run func(*transform.Rewriter)) (pipeline.Dataflow, error) {
	g, err := pipeline.Dataflow{
		ID: "f",
		Components: []pipeline.Component{step("raw"), step("other"), step("mid", "raw"), &pipeline.Transform{
			ID: "last", InputIDs: []string{"other", "mid"}, Operator: pipeline.Operator{SQL: "{{ ref('other') }} {{ref(\"mid\")}}"},
			InputConfiguration: map[string]pipeline.InputConfiguration{"mid": {Alias: "m"}},
		}},
		Groups: []pipeline.Group{{ID: "g", ComponentIDs: []string{"mid"}}},
	}.Graph()
	require.NoError(t, err)
	result, err := transform.Apply(t.Context(), g, transform.Template{Resolvers: []transform.Resolver{
		resolve.When(match.ID("mid"), transform.Transformer{Run: func(rw *transform.Rewriter, _ dag.Node) error { run(rw); return nil }}),
	}})
	require.NoError(t, err)
	return pipeline.FromGraph(result.Graph)
}

func lastReading(id string) *pipeline.Transform {
	return &pipeline.Transform{
		ID: "last", InputIDs: []string{"other", id}, Operator: pipeline.Operator{SQL: pipeline.Code("{{ ref('other') }} {{ref(\"" + id + "\")}}")},
		InputConfiguration: map[string]pipeline.InputConfiguration{id: {Alias: "m"}},
	}
}

func TestReadersFollowASplit(t *testing.T) {
	flow, err := rewritten(t, func(rw *transform.Rewriter) {
		rw.Add(pipeline.Node(step("mid", "raw")), pipeline.Node(step("checked", "mid")))
		rw.Chain("mid", "checked")
	})
	require.NoError(t, err)
	assert.Empty(t, cmp.Diff(pipeline.Dataflow{
		ID:         "f",
		Components: []pipeline.Component{step("raw"), step("other"), step("mid", "raw"), step("checked", "mid"), lastReading("checked")},
		Groups:     []pipeline.Group{{ID: "g", ComponentIDs: []string{"mid", "checked"}}},
	}, flow))
}

func TestReadersFollowARemoval(t *testing.T) {
	flow, err := rewritten(t, func(*transform.Rewriter) {})
	require.NoError(t, err)
	assert.Empty(t, cmp.Diff(pipeline.Dataflow{ID: "f", Components: []pipeline.Component{step("raw"), step("other"), lastReading("raw")}}, flow))
}

func TestGraphsThatAreNoDataflow(t *testing.T) {
	for want, run := range map[string]func(*transform.Rewriter){
		"which a dataflow cannot hold": func(rw *transform.Rewriter) { rw.Add(dag.Node{ID: "mid", Class: dag.NewClass("Bash")}) },
		"takes no input":               func(rw *transform.Rewriter) { rw.Add(pipeline.Node(&pipeline.ReadConnector{ID: "mid"})) },
	} {
		_, err := rewritten(t, run)
		assert.ErrorContains(t, err, want)
	}
	_, err := pipeline.FromGraph(dagtest.Sketch("[left, right] >> join",
		pipeline.Node(step("left")), pipeline.Node(step("right")), dag.NewNoop("join")))
	assert.ErrorContains(t, err, "does not have exactly one input")
}

func TestAFoldDoesNotRebindAnotherReader(t *testing.T) {
	const ratio = "SELECT p.amount / t.amount FROM {{ ref('paid') }} p, {{ ref('total') }} t"
	share := step("share", "paid", "total")
	share.Operator.SQL = ratio
	g, err := pipeline.Dataflow{ID: "f", Components: []pipeline.Component{step("raw"), step("paid", "raw"), step("total", "paid"), share}}.Graph()
	require.NoError(t, err)
	fold := func(keepsPaid bool) []transform.Rule {
		return []transform.Rule{{
			Pattern: match.MustCompile("a >> b", match.Vars{"a": match.ID("paid"), "b": match.ID("total")}),
			Run: func(rw *transform.Rewriter, m match.Match) error {
				rw.Add(pipeline.Node(step("total", "raw")))
				if keepsPaid {
					rw.Add(m.Node("a"))
					rw.Feed("total", m.Inputs("a")...)
				}
				return nil
			},
		}}
	}
	for _, values := range []bool{false, true} {
		_, err = transform.Apply(t.Context(), g, transform.Template{Values: values, Rules: fold(false)})
		assert.ErrorContains(t, err, "the operand input[0] of share (from paid)")
	}

	result, err := transform.Apply(t.Context(), g, transform.Template{Values: true, Rules: fold(true)})
	require.NoError(t, err)
	flow, err := pipeline.FromGraph(result.Graph)
	require.NoError(t, err)
	assert.ElementsMatch(t, []pipeline.Component{step("raw"), step("paid", "raw"), step("total", "raw"), share}, flow.Components)
}

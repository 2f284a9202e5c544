package transform_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

var sketch = dagtest.Sketch

// at returns a template that runs a transformer on the nodes with these ids.
func at(ids string, run func(*transform.Rewriter, dag.Node) error) transform.Template {
	t := transform.Template{Name: "test"}
	for _, id := range strings.Fields(ids) {
		t.Resolvers = append(t.Resolvers, resolve.When(match.ID(id), transform.Transformer{Name: "at-" + id, Run: run}))
	}
	return t
}

// into returns a transformer whose fragment is a given graph.
func into(fragment *dag.Graph) func(*transform.Rewriter, dag.Node) error {
	return func(rw *transform.Rewriter, _ dag.Node) error {
		for _, n := range fragment.Nodes() {
			rw.Add(n)
		}
		for e := range fragment.Edges() {
			rw.AddEdge(e)
		}
		return nil
	}
}

func apply(t *testing.T, g *dag.Graph, template transform.Template) *transform.Result {
	t.Helper()
	result, err := transform.Apply(t.Context(), g, template)
	require.NoError(t, err)
	return result
}

func noop(id string, rule dag.TriggerRule) dag.Node {
	n := dag.NewNoop(id)
	n.Trigger = rule
	return n
}

func with(id, key string, value dag.Value) dag.Node {
	return dag.Node{ID: id, Attrs: dag.Dict{{Key: key, Value: value}}}
}

func TestSealing(t *testing.T) {
	alert := func(id string) dag.Node { return dag.Node{ID: id, Trigger: dag.OneFailed} }
	branch := dag.Node{ID: "p", Role: dag.Branch}
	plain, branching := sketch("p >> a >> c", alert("a")), sketch("p >> a >> c", alert("a"), branch)
	for name, c := range map[string]struct{ source, fragment, want *dag.Graph }{
		"nothing":              {plain, sketch(""), sketch("p >> a >> c", noop("a", dag.OneFailed))},
		"one node":             {plain, sketch("x"), sketch("p >> x >> c", alert("x"))},
		"a chain":              {plain, sketch("a >> x"), sketch("p >> a >> x >> c", alert("a"))},
		"a chain of new ids":   {plain, sketch("x >> y"), sketch("p >> a >> x >> y >> c", noop("a", dag.OneFailed))},
		"the old node within":  {plain, sketch("x >> a", alert("a")), sketch("p >> x >> a >> c", alert("x"))},
		"roots and leaves":     {plain, sketch("x; y"), sketch("p >> a >> [x, y] >> a_done >> c", noop("a", dag.OneFailed), dag.NewNoop("a_done"))},
		"renamed, and chosen":  {branching, sketch("x"), sketch("p >> a >> x >> c", branch, noop("a", dag.OneFailed))},
		"wrapped, and chosen":  {branching, sketch("x >> a"), sketch("p >> a >> x >> a_run >> c", branch, noop("a", dag.OneFailed))},
		"a setup's exit is it": {sketch("a", dag.Node{ID: "a", Role: dag.Setup}), sketch("a >> x"), sketch("a >> x", dag.Node{ID: "x", Role: dag.Setup})},
	} {
		t.Run(name, func(t *testing.T) {
			result := apply(t, c.source, at("a", into(c.fragment)))
			assert.Empty(t, dagtest.Diff(c.want, result.Graph))
			assert.Equal(t, flow.Isomorphic, result.Verdict)
		})
	}
}

func TestBackgroundWorkLeavesALeafALeaf(t *testing.T) {
	result := apply(t, sketch("p >> a"), at("a", func(rw *transform.Rewriter, _ dag.Node) error {
		rw.Background(dag.Node{ID: "job"}, noop("ignore", dag.AllDone))
		rw.Chain("a", "job", "ignore")
		return nil
	}))
	want := sketch("p >> a >> [job, a_done]; job >> ignore", dag.NewNoop("a"), dag.NewNoop("a_done"), noop("ignore", dag.AllDone))
	assert.Empty(t, dagtest.Diff(want, result.Graph))
}

func TestSettingsHaveAPlace(t *testing.T) {
	zero, own := dag.Int(0), dag.Int(7)
	source := sketch("a", dag.Node{ID: "a", Attrs: dag.Dict{
		{Key: "first", Value: zero}, {Key: "last", Value: zero}, {Key: "each", Value: zero}, {Key: "omitted", Value: zero}, {Key: "other", Value: zero},
	}})
	template := at("a", func(rw *transform.Rewriter, _ dag.Node) error {
		rw.Add(dag.Node{ID: "x"}, with("y", "each", own))
		rw.Omit("x", "omitted")
		return nil
	})
	template.Settings = map[string]transform.Place{"first": transform.Entry, "last": transform.Exit, "each": transform.Each, "omitted": transform.Each}
	result := apply(t, source, template)
	for id, want := range map[string]string{"a": "{first: 0}", "x": "{each: 0}", "y": "{each: 7, omitted: 0}", "a_done": "{last: 0}"} {
		n, _ := result.Graph.Lookup(id)
		assert.Equal(t, want, n.Attrs.String(), id)
	}
}

func TestFusingDifferentSettingsWarns(t *testing.T) {
	result := apply(t, sketch("a >> b", with("a", "retries", dag.Int(1)), with("b", "retries", dag.Int(2))), transform.Template{
		Settings: map[string]transform.Place{"retries": transform.Each},
		Rules: []transform.Rule{{
			Name:    "fuse",
			Pattern: match.MustCompile("a >> b", match.Vars{"a": match.Any(), "b": match.Any()}),
			Run:     func(rw *transform.Rewriter, _ match.Match) error { rw.Add(dag.Node{ID: "x"}); return nil },
		}},
	})
	require.Len(t, result.Diagnostics, 1)
	assert.Contains(t, result.Diagnostics[0].Message, "differ in retries: 1 is kept, and 2 of b is lost")
}

func TestNewIDNeverRepeats(t *testing.T) {
	var ids []string
	apply(t, sketch("a; a_2"), at("a", func(rw *transform.Rewriter, _ dag.Node) error {
		ids = []string{rw.NewID("a"), rw.NewID("a"), rw.NewID("b"), rw.NewID("b"), rw.NewID("b_2")}
		return nil
	}))
	assert.Equal(t, []string{"a_3", "a_4", "b", "b_2", "b_2_2"}, ids)
}

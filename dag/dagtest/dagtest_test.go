package dagtest_test

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
)

func TestSketch(t *testing.T) {
	g := dagtest.Sketch("a >> [b, c] >> d;\n lone\n", dag.Node{ID: "d", Trigger: dag.AllDone}, dag.Node{ID: "extra"})
	assert.Equal(t, 6, g.Len())
	assert.ElementsMatch(t,
		[]dag.Edge{{From: "a", To: "b"}, {From: "a", To: "c"}, {From: "b", To: "d"}, {From: "c", To: "d"}},
		slices.Collect(g.Edges()))
	d, _ := g.Lookup("d")
	assert.Equal(t, dag.AllDone, d.Trigger)

	for _, bad := range []string{"a >>", "a > b", "[a, b >> c", "a, b >> c", "[] >> a", "a >> b >> a"} {
		assert.Panics(t, func() { dagtest.Sketch(bad) }, bad)
	}
}

func TestDiffNamesEachDifference(t *testing.T) {
	with := func(v dag.Value) dag.Node { return dag.Node{Attrs: dag.Dict{{Key: "k", Value: v}}} }
	for name, c := range map[string]struct {
		want, got dag.Node
		mentions  string
	}{
		"class":     {got: dag.Node{Class: dag.NewClass("Spark")}, mentions: "Spark"},
		"ancestors": {dag.Node{Class: dag.NewClass("A")}, dag.Node{Class: dag.NewClass("A", "Base")}, "Base"},
		"trigger":   {got: dag.Node{Trigger: dag.OneFailed}, mentions: "one_failed"},
		"role":      {got: dag.Node{Role: dag.Branch}, mentions: "Role"},
		"group":     {got: dag.Node{Group: "load"}, mentions: "load"},
		"code":      {got: dag.Node{Code: &dag.Code{Name: "page"}}, mentions: "page"},
		"payload":   {got: dag.Node{Payload: 1234}, mentions: "1234"},
		"number":    {with(dag.Int(1)), with(dag.Float(1)), "int64"},
		"empty":     {with(dag.List{}), with(dag.Dict{}), "map"},
		"ref":       {with(dag.Ref{Node: "x"}), with(dag.Ref{Node: "y"}), "y.output"},
		"ref side":  {with(dag.Ref{Node: "x"}), with(dag.Ref{Node: "x", Target: true}), "Target"},
	} {
		c.want.ID, c.got.ID = "n", "n"
		assert.Contains(t, dagtest.Diff(dagtest.Sketch("", c.want), dagtest.Sketch("", c.got)), c.mentions, name)
	}

	g := dagtest.Sketch("a >> b; c")
	assert.Contains(t, dagtest.Diff(g, dagtest.Sketch("a >> [b, c]")), "a >> c")
	assert.Contains(t, dagtest.Diff(g, g.WithHeader(dag.Header{Name: "sales"})), "sales")
	assert.Contains(t, dagtest.Diff(g, g.WithHeader(dag.Header{Groups: []dag.Group{{ID: "load"}}})), "load")
	assert.NotEmpty(t, dagtest.Diff(g, nil))

	var b dag.Builder
	for _, n := range g.Nodes() {
		b.Add(n)
	}
	b.AddEdge(dag.Edge{From: "a", To: "b", Out: "rows", In: "left", Slot: 2, Label: "yes"})
	ported, err := b.Build()
	require.NoError(t, err)
	assert.Contains(t, dagtest.Diff(g, ported), "a:rows >> b:left[2] (yes)")
}

func TestDiffIgnoresOrderAndPositions(t *testing.T) {
	x, y := dag.Entry{Key: "x", Value: dag.Float(math.NaN())}, dag.Entry{Key: "y", Value: dag.List{}}
	want := dagtest.Sketch("[a, b] >> c", dag.Node{ID: "a", Attrs: dag.Dict{x, y}, Pos: dag.Pos{Line: 3}})
	got := dagtest.Sketch("a >> c; b >> c", dag.Node{ID: "b", Attrs: dag.Dict{}}, dag.Node{ID: "a", Attrs: dag.Dict{y, x}})
	assert.Empty(t, dagtest.Diff(want, got))
	assert.True(t, cmp.Equal([]*dag.Graph{want}, []*dag.Graph{got}, dagtest.EquateGraphs()))
	assert.False(t, cmp.Equal([]*dag.Graph{want}, []*dag.Graph{dagtest.Sketch("a")}, dagtest.EquateGraphs()))
}

func TestRandom(t *testing.T) {
	shape := dagtest.Shape{
		Nodes: 200, MaxParents: 2,
		Classes:  []dag.Class{dag.NewClass("A"), dag.NewClass("B")},
		Triggers: []dag.TriggerRule{dag.AllDone, dag.OneFailed},
	}
	g := dagtest.Random(1, shape)
	assert.Empty(t, dagtest.Diff(g, dagtest.Random(1, shape)))
	assert.NotEmpty(t, dagtest.Diff(g, dagtest.Random(2, shape)))
	assert.Equal(t, 200, g.Len())
	assert.ElementsMatch(t, shape.Classes, g.Classes())
	most := 0
	for i, n := range g.Nodes() {
		most = max(most, len(g.Parents(i)))
		assert.Contains(t, shape.Triggers, n.Trigger)
	}
	assert.Equal(t, 2, most)

	chains := dagtest.Random(1, dagtest.Shape{Nodes: 200, Reach: 1})
	for i := range chains.Nodes() {
		assert.LessOrEqual(t, len(chains.Children(i)), 1)
	}
	assert.Zero(t, dagtest.Random(1, dagtest.Shape{}).Len())
}

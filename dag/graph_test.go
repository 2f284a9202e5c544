package dag_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/dev/seeded"
)

func ids(g *dag.Graph) (order []string) {
	for _, n := range g.Nodes() {
		order = append(order, n.ID)
	}
	return order
}

func builderOf(ids ...string) *dag.Builder {
	var b dag.Builder
	for i, id := range ids {
		b.Add(dag.Node{ID: id, Pos: dag.Pos{File: "f.py", Line: i + 1}})
	}
	return &b
}

func TestBuildMovesOnlyAncestors(t *testing.T) {
	b := builderOf("x", "c", "y", "a", "b")
	b.Chain("b", "c")
	b.Chain("a", "c")
	g, err := b.Build()
	require.NoError(t, err)
	assert.Equal(t, []string{"x", "a", "b", "c", "y"}, ids(g))
}

func TestBuildReportsEveryBadIDAndEdge(t *testing.T) {
	b := builderOf("a", "", "a")
	b.Chain("a", "ghost")
	_, err := b.Build()
	var found []string
	for _, d := range dag.DiagnosticsOf(err) {
		found = append(found, fmt.Sprint(d.Pos, " ", d.Code))
	}
	assert.Equal(t, []string{"f.py:2 empty-id", "f.py:3 duplicate-id", "f.py:1 missing-node"}, found)
	assert.ErrorContains(t, err, "first at f.py:1")
}

func TestBuildNamesACycle(t *testing.T) {
	b := builderOf("start", "a", "b", "c")
	b.Chain("start", "a", "b", "c", "a")
	_, err := b.Build()
	assert.ErrorContains(t, err, "cycle: a -> b -> c -> a [cycle]")

	b = builderOf("a")
	b.Chain("a", "a")
	_, err = b.Build()
	assert.ErrorContains(t, err, "cycle: a -> a [cycle]")

	const n = 100_000
	b = new(dag.Builder)
	for i := range dag.Handle(n) {
		b.Link(b.Add(dag.Node{ID: strconv.Itoa(int(i))}), (i+1)%n)
	}
	_, err = b.Build()
	assert.ErrorContains(t, err, "9 -> ... -> 99991")
}

func TestBuilderStaysUsable(t *testing.T) {
	b := builderOf("b", "a")
	b.Link(1, 0)
	first, err := b.Build()
	require.NoError(t, err)
	b.Link(0, b.Add(dag.Node{ID: "c"}))
	second, err := b.Build()
	require.NoError(t, err)
	assert.Empty(t, dagtest.Diff(dagtest.Sketch("a >> b"), first))
	assert.Empty(t, dagtest.Diff(dagtest.Sketch("a >> b >> c"), second))
}

func TestPorts(t *testing.T) {
	left, right := dag.Edge{From: "t", To: "join", In: "left"}, dag.Edge{From: "t", To: "join", In: "right", Slot: 1}
	other := dag.Edge{From: "u", To: "join", In: "right"}
	b := builderOf("join", "t", "u")
	for _, e := range []dag.Edge{right, other, left, right, {From: "t", To: "join"}} {
		b.AddEdge(e)
	}
	g, err := b.Build()
	require.NoError(t, err)
	join, _ := g.Index("join")
	assert.False(t, g.Plain())
	assert.Equal(t, []dag.Index{0, 1}, g.Parents(join))
	assert.Equal(t, []dag.Edge{left, other, right}, g.Inputs(join))
	assert.Equal(t, []dag.Edge{left, right}, slices.Collect(g.EdgesBetween(0, join)))
	assert.Empty(t, slices.Collect(g.EdgesBetween(0, 1)))
}

func TestGraphAgreesWithItsEdges(t *testing.T) {
	classes := []dag.Class{{}, dag.NewClass("A"), dag.NewClass("A", "Base")}
	seeded.Check(t, 200, func(t *rapid.T) {
		n := rapid.IntRange(1, 12).Draw(t, "nodes")
		var b dag.Builder
		var handles []dag.Handle
		for i := range n {
			handles = append(handles, b.Add(dag.Node{ID: strconv.Itoa(i), Class: rapid.SampledFrom(classes).Draw(t, "class")}))
		}
		rank := rapid.Permutation(handles).Draw(t, "rank")
		want := map[dag.Edge]bool{}
		for range rapid.IntRange(0, 30).Draw(t, "edges") {
			from, to := rapid.IntRange(0, n-1).Draw(t, "from"), rapid.IntRange(0, n-1).Draw(t, "to")
			if rank[from] >= rank[to] {
				continue
			}
			e := dag.Edge{From: strconv.Itoa(from), To: strconv.Itoa(to)}
			want[e] = true
			if rapid.Bool().Draw(t, "by id") {
				b.AddEdge(e)
			} else {
				b.Link(dag.Handle(from), dag.Handle(to))
			}
		}
		g, err := b.Build()
		require.NoError(t, err)
		require.Len(t, slices.Collect(g.Edges()), len(want))
		for i, from := range g.Nodes() {
			found, _ := g.Index(from.ID)
			require.Equal(t, i, found)
			require.Equal(t, from.Class, g.Classes()[g.ClassOf(i)])
			require.Contains(t, g.OfClass(g.ClassOf(i)), i)
			require.True(t, slices.IsSorted(g.Parents(i)) && slices.IsSorted(g.Children(i)))
			for j, to := range g.Nodes() {
				joined := want[dag.Edge{From: from.ID, To: to.ID}]
				require.Equal(t, joined, g.HasEdge(i, j))
				require.Equal(t, joined, slices.Contains(g.Children(i), j))
				require.Equal(t, joined, slices.Contains(g.Parents(j), i))
				require.False(t, joined && i >= j, "the order is topological")
			}
		}
		_, found := g.Lookup("absent")
		require.False(t, found)
	})
}

func TestClass(t *testing.T) {
	c := dag.NewClass("acme.ops.Copy", "acme.ops.Transfer", "Base")
	assert.Equal(t, "acme.ops.Copy", c.Name())
	assert.Equal(t, "Copy", c.ShortName())
	assert.Equal(t, []string{"acme.ops.Copy", "acme.ops.Transfer", "Base"}, c.Lineage())
	assert.True(t, c.Is("acme.ops.Transfer"))
	assert.False(t, c.Is("Transfer"))
	assert.True(t, c == dag.NewClass("acme.ops.Copy", "acme.ops.Transfer", "Base"))
	assert.False(t, c == dag.NewClass("acme.ops.Copy"))
	assert.Zero(t, dag.NewClass(""))
}

func TestTriggerRuleNames(t *testing.T) {
	for rule := dag.AllSuccess; rule <= dag.Always; rule++ {
		parsed, err := dag.ParseTriggerRule(rule.String())
		require.NoError(t, err)
		assert.Equal(t, rule, parsed)
	}
	assert.Equal(t, "none_failed_min_one_success", dag.NoneFailedMinOneSuccess.String())
	_, err := dag.ParseTriggerRule("sometimes")
	assert.ErrorContains(t, err, "the rules are all_success")
}

func TestOneNodeFillsTwoSlotsOfTheUnnamedPort(t *testing.T) {
	b := builderOf("square", "x")
	b.Link(1, 0)
	b.AddEdge(dag.Edge{From: "x", To: "square", Slot: 1})
	b.Chain("x", "square")
	g, err := b.Build()
	require.NoError(t, err)
	assert.Equal(t, []dag.Edge{{From: "x", To: "square"}, {From: "x", To: "square", Slot: 1}}, g.Inputs(1))
}

func TestABuilderFromAGraphLeavesItAlone(t *testing.T) {
	b := builderOf("b", "a")
	b.Header.Name = "name"
	b.AddEdge(dag.Edge{From: "a", To: "b", Out: "o", In: "i", Slot: 2, Label: "l"})
	g, err := b.Build()
	require.NoError(t, err)
	same, err := g.Builder().Build()
	require.NoError(t, err)
	assert.Empty(t, dagtest.Diff(g, same))

	more := g.Builder()
	more.Link(more.Add(dag.Node{ID: "first"}), 0)
	grown, err := more.Build()
	require.NoError(t, err)
	assert.Equal(t, []string{"first", "a", "b"}, ids(grown))
	assert.Equal(t, []string{"a", "b"}, ids(g))
}

func TestEdgesByHandleEqualThoseByID(t *testing.T) {
	edges := []dag.Edge{
		{From: "a", To: "b"}, {From: "b", To: "c", Out: "o", In: "i", Slot: 1, Label: "l"}, {From: "a", To: "d"},
		{From: "a", To: "c", In: "i"}, {From: "c", To: "d", Slot: 1}, {From: "c", To: "d"}, {From: "b", To: "d"},
	}
	handle := map[string]dag.Handle{"d": 0, "c": 1, "b": 2, "a": 3}
	for byHandle := range 1 << len(edges) {
		var b dag.Builder
		for _, id := range []string{"d", "c", "b", "a"} {
			b.Add(dag.Node{ID: id})
		}
		for i, e := range edges {
			if byHandle>>i&1 == 1 {
				b.LinkEdge(handle[e.From], handle[e.To], e)
			} else {
				b.AddEdge(e)
			}
		}
		g, err := b.Build()
		require.NoError(t, err)
		require.ElementsMatch(t, edges, slices.Collect(g.Edges()), "%b", byHandle)
	}
}

func TestGraphsThatShareNodesKeepTheirOwnOrder(t *testing.T) {
	g := dagtest.Sketch("a >> b >> c")
	var b dag.Builder
	first := b.Share(g, 0)
	added := b.Add(dag.Node{ID: "b"})
	last := b.Share(g, 2)
	b.Link(last, added)
	b.Link(added, first)
	reversed, err := b.Build()
	require.NoError(t, err)
	assert.Equal(t, []string{"c", "b", "a"}, ids(reversed))
	assert.Equal(t, g.Node(2), reversed.Node(0))
	assert.Equal(t, []string{"a", "b", "c"}, ids(g))
}

package interop_test

import (
	"strconv"
	"testing"

	dominikbraun "github.com/dominikbraun/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
	"pgregory.net/rapid"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/dag/interop"
	"github.com/dagmorph/dagmorph/internal/dev/seeded"
)

func nodeID(n dag.Node) string { return n.ID }
func same(n dag.Node) dag.Node { return n }

// drawGraph returns a random graph with payloads, some of whose edges have ports.
func drawGraph(t *rapid.T) *dag.Graph {
	plain := dagtest.Random(rapid.Uint64().Draw(t, "seed"), dagtest.Shape{
		Nodes:   rapid.IntRange(0, 14).Draw(t, "nodes"),
		Classes: []dag.Class{dag.NewClass("A"), dag.NewClass("B", "A")},
	})
	var b dag.Builder
	for i, n := range plain.Nodes() {
		n.Payload = int(i)
		b.Add(n)
	}
	for e := range plain.Edges() {
		b.AddEdge(e)
		for slot := range rapid.IntRange(0, 2).Draw(t, "ports") {
			b.AddEdge(dag.Edge{From: e.From, To: e.To, In: "in", Slot: slot})
		}
	}
	g, err := b.Build()
	require.NoError(t, err)
	return g
}

func TestRoundTrips(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		g := drawGraph(t)
		copied, err := interop.ToGonum(g, nil)
		require.NoError(t, err)
		for _, src := range []gonum.Directed{interop.View(g), copied} {
			back, err := interop.FromGonum(src, nil)
			require.NoError(t, err)
			require.Empty(t, dagtest.Diff(g, back))
		}

		theirs, err := interop.ToDominikbraun(g, nodeID, same, nil)
		require.NoError(t, err)
		back, err := interop.FromDominikbraun(theirs, same)
		require.NoError(t, err)
		require.Empty(t, dagtest.Diff(g, back))
	})
}

func TestReachabilityAgreesWithBothLibraries(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		g := drawGraph(t)
		view := interop.View(g)
		theirs, err := interop.ToDominikbraun(g, nodeID, same, nil)
		require.NoError(t, err)
		for i, from := range g.Nodes() {
			ours := map[dag.Index]bool{i: true}
			for j := range g.Nodes() {
				for _, parent := range g.Parents(j) {
					ours[j] = ours[j] || ours[parent]
				}
			}
			reached := map[string]bool{}
			require.NoError(t, dominikbraun.DFS(theirs, from.ID, func(id string) bool { reached[id] = true; return false }))
			for j, to := range g.Nodes() {
				require.Equal(t, ours[j], reached[to.ID])
				require.Equal(t, ours[j], topo.PathExistsIn(view, view.Node(int64(i)), view.Node(int64(j))))
			}
		}
	})
}

func TestViewKeepsGonumsContract(t *testing.T) {
	view := interop.View(dagtest.Sketch("a >> [b, c]"))
	for _, absent := range []int64{-1, 3, 1 << 32} {
		assert.True(t, view.Node(absent) == nil)
		assert.True(t, view.Edge(absent, 1) == nil)
		assert.Equal(t, gonum.Empty, view.From(absent))
		assert.Equal(t, gonum.Empty, view.To(absent))
	}
	assert.True(t, view.HasEdgeBetween(1, 0))
	assert.False(t, view.HasEdgeFromTo(1, 0))
	assert.False(t, view.HasEdgeBetween(1, 2))
	assert.Equal(t, view.Node(1), view.Edge(0, 1).ReversedEdge().From())
	assert.Equal(t, []gonum.Node{view.Node(0)}, gonum.NodesOf(view.To(2)))

	children := view.From(0)
	assert.Equal(t, 2, children.Len())
	assert.True(t, children.Next())
	assert.Equal(t, 1, children.Len())
	children.Reset()
	assert.Len(t, gonum.NodesOf(children), 2)
}

func TestGonumNodesArePayloads(t *testing.T) {
	src := simple.NewDirectedGraph()
	src.SetEdge(simple.Edge{F: simple.Node(30), T: simple.Node(-4)})
	g, err := interop.FromGonum(src, nil)
	require.NoError(t, err)
	assert.Empty(t, dagtest.Diff(
		dagtest.Sketch("30 >> -4", dag.Node{ID: "30", Payload: simple.Node(30)}, dag.Node{ID: "-4", Payload: simple.Node(-4)}), g))

	back, err := interop.ToGonum(g, func(n dag.Node) gonum.Node { return n.Payload.(gonum.Node) })
	require.NoError(t, err)
	assert.True(t, topo.Equal(src, back))

	_, err = interop.ToGonum(g, func(dag.Node) gonum.Node { return simple.Node(1) })
	assert.ErrorContains(t, err, `"-4" was given the gonum id 1, which is taken`)
	_, err = interop.ToGonum(g, func(dag.Node) gonum.Node { return nil })
	assert.ErrorContains(t, err, "no gonum node")

	src.SetEdge(simple.Edge{F: simple.Node(-4), T: simple.Node(30)})
	_, err = interop.FromGonum(src, nil)
	assert.ErrorContains(t, err, "cycle: -4 -> 30 -> -4")
}

func TestDominikbraunKeepsProperties(t *testing.T) {
	src := dominikbraun.New(dominikbraun.IntHash, dominikbraun.Directed(), dominikbraun.PreventCycles())
	require.NoError(t, src.AddVertex(1, dominikbraun.VertexWeight(5), dominikbraun.VertexAttribute("color", "red")))
	require.NoError(t, src.AddVertex(2))
	require.NoError(t, src.AddEdge(1, 2, dominikbraun.EdgeWeight(7), dominikbraun.EdgeData("mine"), dominikbraun.EdgeAttribute("k", "v")))
	g, err := interop.FromDominikbraun(src, nil)
	require.NoError(t, err)
	assert.Equal(t, dag.Node{ID: "1", Payload: 1}, g.Node(0))

	number := func(n dag.Node) int { i, _ := strconv.Atoi(n.ID); return i }
	back, err := interop.ToDominikbraun(dagtest.Sketch("1 >> 2 >> 3"), dominikbraun.IntHash, number, src)
	require.NoError(t, err)
	_, vertex, _ := back.VertexWithProperties(1)
	assert.Equal(t, dominikbraun.VertexProperties{Weight: 5, Attributes: map[string]string{"color": "red"}}, vertex)
	edge, _ := back.Edge(1, 2)
	assert.Equal(t, dominikbraun.EdgeProperties{Weight: 7, Data: "mine", Attributes: map[string]string{"k": "v"}}, edge.Properties)
	assert.ErrorIs(t, back.AddEdge(3, 1), dominikbraun.ErrEdgeCreatesCycle)

	_, err = interop.ToDominikbraun(g, dominikbraun.IntHash, func(dag.Node) int { return 0 }, nil)
	assert.ErrorIs(t, err, dominikbraun.ErrVertexAlreadyExists)
	_, err = interop.FromDominikbraun(dominikbraun.New(dominikbraun.IntHash), nil)
	assert.ErrorContains(t, err, "not directed")
}

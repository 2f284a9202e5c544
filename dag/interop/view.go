package interop

import (
	"slices"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/iterator"

	"github.com/dagmorph/dagmorph/dag"
)

// View returns g as a gonum graph, without copying it. Its nodes are of type
// [Node] and its edges of type [Edge], and it lists both in topological order.
func View(g *dag.Graph) graph.Directed { return view{g} }

// A Node is a node of a [View]. It is small and comparable.
type Node struct {
	Graph *dag.Graph
	Index dag.Index
}

// ID returns the node's index.
func (n Node) ID() int64 { return int64(n.Index) }

// Node returns the node that n stands for.
func (n Node) Node() dag.Node { return n.Graph.Node(n.Index) }

// DOTID returns the node's id, by which gonum's DOT encoder names it.
func (n Node) DOTID() string { return n.Node().ID }

// An Edge is a gonum edge that stands for all the edges from one node to
// another, with their ports and labels.
type Edge struct {
	F, T  graph.Node
	Edges []dag.Edge
}

// From returns the node that the edge leaves.
func (e Edge) From() graph.Node { return e.F }

// To returns the node that the edge enters.
func (e Edge) To() graph.Node { return e.T }

// ReversedEdge returns the edge with F and T exchanged.
func (e Edge) ReversedEdge() graph.Edge { return Edge{e.T, e.F, e.Edges} }

type view struct{ g *dag.Graph }

func (v view) has(id int64) bool { return 0 <= id && id < int64(v.g.Len()) }

func (v view) Node(id int64) graph.Node {
	if !v.has(id) {
		return nil
	}
	return Node{v.g, dag.Index(id)}
}

func (v view) Nodes() graph.Nodes {
	if v.g.Len() == 0 {
		return graph.Empty
	}
	return iterator.NewImplicitNodes(0, v.g.Len(), func(id int) graph.Node { return Node{v.g, dag.Index(id)} })
}

func (v view) From(id int64) graph.Nodes { return v.neighbours(id, v.g.Children) }
func (v view) To(id int64) graph.Nodes   { return v.neighbours(id, v.g.Parents) }

func (v view) neighbours(id int64, of func(dag.Index) []dag.Index) graph.Nodes {
	if !v.has(id) {
		return graph.Empty
	}
	list := of(dag.Index(id))
	if len(list) == 0 {
		return graph.Empty
	}
	return iterator.NewImplicitNodes(0, len(list), func(i int) graph.Node { return Node{v.g, list[i]} })
}

func (v view) HasEdgeFromTo(from, to int64) bool {
	return v.has(from) && v.has(to) && v.g.HasEdge(dag.Index(from), dag.Index(to))
}

func (v view) HasEdgeBetween(x, y int64) bool { return v.HasEdgeFromTo(min(x, y), max(x, y)) }

func (v view) Edge(from, to int64) graph.Edge {
	if !v.HasEdgeFromTo(from, to) {
		return nil
	}
	return Edge{v.Node(from), v.Node(to), slices.Collect(v.g.EdgesBetween(dag.Index(from), dag.Index(to)))}
}

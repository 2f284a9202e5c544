package dag

import (
	"cmp"
	"iter"
	"slices"
)

// An Index is a node's place in its graph's topological order: every edge
// leads from a smaller Index to a larger one.
type Index int32

// A Graph is an immutable directed acyclic graph, safe for concurrent use.
// A [Builder] makes one.
type Graph struct {
	header            Header
	nodes             []*Node // which other graphs may share
	ids               idTable
	parents, children adjacency
	ported            portTable

	classes []Class
	classOf []int32
	members adjacency // by class
}

// Header returns the graph's name, attributes and groups.
func (g *Graph) Header() Header { return g.header }

// WithHeader returns a graph with g's nodes and edges and another header.
func (g *Graph) WithHeader(h Header) *Graph {
	other := *g
	other.header = h
	return &other
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.nodes) }

// Node returns the node at i.
func (g *Graph) Node(i Index) Node { return *g.nodes[i] }

// Index returns the place of the node with the given id.
func (g *Graph) Index(id string) (Index, bool) { return g.ids.find(g.nodes, id) }

// Lookup returns the node with the given id.
func (g *Graph) Lookup(id string) (Node, bool) {
	if i, ok := g.Index(id); ok {
		return *g.nodes[i], true
	}
	return Node{}, false
}

// Nodes yields the nodes in topological order. That order is the one in which
// they were added, except that a node's ancestors are moved before it.
func (g *Graph) Nodes() iter.Seq2[Index, Node] {
	return func(yield func(Index, Node) bool) {
		for i := range g.nodes {
			if !yield(Index(i), *g.nodes[i]) {
				return
			}
		}
	}
}

// Parents returns the nodes with an edge to i, each once, in ascending order.
func (g *Graph) Parents(i Index) []Index { return g.parents.of(i) }

// Children returns the nodes with an edge from i, each once, in ascending order.
func (g *Graph) Children(i Index) []Index { return g.children.of(i) }

// HasEdge reports whether an edge leads from one node to the other.
func (g *Graph) HasEdge(from, to Index) bool {
	list, want := g.Children(from), to
	if parents := g.Parents(to); len(parents) < len(list) {
		list, want = parents, from
	}
	_, found := slices.BinarySearch(list, want)
	return found
}

// Edges yields every edge, ordered by source and then by target.
func (g *Graph) Edges() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for from := range Index(len(g.nodes)) {
			for _, to := range g.Children(from) {
				if !g.yieldEdges(link{from, to}, yield) {
					return
				}
			}
		}
	}
}

// EdgesBetween yields the edges from one node to the other.
func (g *Graph) EdgesBetween(from, to Index) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		l := link{from, to}
		if ported := g.ported.between(l); len(ported) > 0 || g.HasEdge(from, to) {
			g.yieldPorted(l, ported, yield)
		}
	}
}

// Inputs returns the edges into i, ordered by port and then by slot.
func (g *Graph) Inputs(i Index) []Edge {
	edges := slices.Grow([]Edge(nil), len(g.Parents(i)))
	for _, parent := range g.Parents(i) {
		g.yieldEdges(link{parent, i}, func(e Edge) bool {
			edges = append(edges, e)
			return true
		})
	}
	slices.SortStableFunc(edges, func(a, b Edge) int {
		if a.In != b.In {
			return cmp.Compare(a.In, b.In)
		}
		return cmp.Compare(a.Slot, b.Slot)
	})
	return edges
}

// Plain reports whether no edge of the graph has a port, a slot or a label.
func (g *Graph) Plain() bool { return len(g.ported.edges) == 0 }

func (g *Graph) yieldEdges(l link, yield func(Edge) bool) bool {
	return g.yieldPorted(l, g.ported.between(l), yield)
}

// yieldPorted yields the given edges of a link, or else its plain edge.
func (g *Graph) yieldPorted(l link, edges []portedEdge, yield func(Edge) bool) bool {
	from, to := g.nodes[l.from].ID, g.nodes[l.to].ID
	if len(edges) == 0 {
		return yield(Edge{From: from, To: to})
	}
	for _, e := range edges {
		names := &g.ported.names[e.names]
		if !yield(Edge{From: from, To: to, Out: names.out, In: names.in, Slot: e.slot, Label: names.label}) {
			return false
		}
	}
	return true
}

// Classes returns each class that a node has, once.
func (g *Graph) Classes() []Class { return g.classes }

// ClassOf returns where the class of node i stands in [Graph.Classes].
func (g *Graph) ClassOf(i Index) int { return int(g.classOf[i]) }

// OfClass returns the nodes whose class stands at c in [Graph.Classes], in
// ascending order.
func (g *Graph) OfClass(c int) []Index { return g.members.of(Index(c)) }

package interop

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/dagmorph/dagmorph/dag"
)

// FromGonum returns the graph of src. describe gives the id, class and
// attributes of each node. If it leaves the id empty, that is the gonum id in
// decimal; if it leaves the Payload nil, that is the gonum node. describe may be
// nil. A [Node] or an [Edge] comes back as what it stands for; of any other edge
// only its ends are kept.
//
// Equal graphs give their nodes in the same order. A cycle is an error.
func FromGonum(src graph.Directed, describe func(graph.Node) dag.Node) (*dag.Graph, error) {
	vertices := graph.NodesOf(src.Nodes())
	slices.SortFunc(vertices, func(a, b graph.Node) int { return cmp.Compare(a.ID(), b.ID()) })
	var b dag.Builder
	ids := make(map[int64]string, len(vertices))
	for _, v := range vertices {
		n := nodeOfGonum(v, describe)
		ids[v.ID()] = n.ID
		b.Add(n)
	}
	for _, from := range vertices {
		for children := src.From(from.ID()); children.Next(); {
			to := children.Node()
			known, _ := src.Edge(from.ID(), to.ID()).(Edge)
			addEdges(&b, ids[from.ID()], ids[to.ID()], known.Edges)
		}
	}
	return b.Build()
}

func nodeOfGonum(v graph.Node, describe func(graph.Node) dag.Node) (n dag.Node) {
	if describe != nil {
		n = describe(v)
	} else if own, ok := v.(Node); ok {
		return own.Node()
	}
	return complete(n, strconv.FormatInt(v.ID(), 10), v)
}

// complete returns n with the given id and payload, unless it has its own.
func complete(n dag.Node, id string, payload any) dag.Node {
	n.ID = cmp.Or(n.ID, id)
	if n.Payload == nil {
		n.Payload = payload
	}
	return n
}

// addEdges joins two nodes by edges like the given ones, or else by a plain one.
func addEdges(b *dag.Builder, from, to string, like []dag.Edge) {
	if len(like) == 0 {
		b.Chain(from, to)
	}
	for _, e := range like {
		e.From, e.To = from, to
		b.AddEdge(e)
	}
}

// ToGonum returns a copy of g that gonum can change. vertex gives the gonum node
// for each node, commonly its Payload; if vertex is nil they are of type [Node].
// The edges are of type [Edge]. Two vertices with one id are an error.
func ToGonum(g *dag.Graph, vertex func(dag.Node) graph.Node) (*simple.DirectedGraph, error) {
	dst := simple.NewDirectedGraph()
	vertices := make([]graph.Node, g.Len())
	for i, n := range g.Nodes() {
		var v graph.Node = Node{g, i}
		if vertex != nil {
			v = vertex(n)
		}
		if v == nil {
			return nil, fmt.Errorf("interop: the node %q was given no gonum node", n.ID)
		}
		if dst.Node(v.ID()) != nil {
			return nil, fmt.Errorf("interop: the node %q was given the gonum id %d, which is taken", n.ID, v.ID())
		}
		vertices[i] = v
		dst.AddNode(v)
		for _, parent := range g.Parents(i) {
			dst.SetEdge(Edge{vertices[parent], v, slices.Collect(g.EdgesBetween(parent, i))})
		}
	}
	return dst, nil
}

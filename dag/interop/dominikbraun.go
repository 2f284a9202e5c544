package interop

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dominikbraun/graph"

	"github.com/dagmorph/dagmorph/dag"
)

// FromDominikbraun returns the graph of src, which must be directed. describe
// gives the id, class and attributes of each node. If it leaves the id empty,
// that is the vertex's hash as fmt prints it; if it leaves the Payload nil, that
// is the vertex. describe may be nil. An edge keeps the ports and labels that
// [ToDominikbraun] put in its Data.
//
// Equal graphs give their nodes in the same order. A cycle is an error.
func FromDominikbraun[K comparable, T any](src graph.Graph[K, T], describe func(T) dag.Node) (*dag.Graph, error) {
	if !src.Traits().IsDirected {
		return nil, errors.New("interop: the graph is not directed; make it with graph.Directed()")
	}
	children, err := src.AdjacencyMap()
	if err != nil {
		return nil, fmt.Errorf("interop: %w", err)
	}
	nodes := make([]dag.Node, 0, len(children))
	ids := make(map[K]string, len(children))
	for hash := range children {
		v, err := src.Vertex(hash)
		if err != nil {
			return nil, fmt.Errorf("interop: vertex %v: %w", hash, err)
		}
		var n dag.Node
		if describe != nil {
			n = describe(v)
		}
		n = complete(n, fmt.Sprint(hash), v)
		ids[hash] = n.ID
		nodes = append(nodes, n)
	}
	slices.SortFunc(nodes, func(a, b dag.Node) int { return cmp.Compare(a.ID, b.ID) })
	var b dag.Builder
	for _, n := range nodes {
		b.Add(n)
	}
	for from, edges := range children {
		for to, e := range edges {
			known, _ := e.Properties.Data.([]dag.Edge)
			addEdges(&b, ids[from], ids[to], known)
		}
	}
	return b.Build()
}

// ToDominikbraun returns g as a directed graph. vertex gives the vertex for each
// node, commonly its Payload. Two vertices with one hash are an error.
//
// original is the graph that g was made from, or nil. The result has its traits,
// and each vertex and edge that both have keeps its weight, attributes and data.
// Edges with ports or labels are listed in Data, as a []dag.Edge.
func ToDominikbraun[K comparable, T any](g *dag.Graph, hash graph.Hash[K, T], vertex func(dag.Node) T, original graph.Graph[K, T]) (graph.Graph[K, T], error) {
	if original == nil {
		original = graph.New(hash, graph.Acyclic())
	}
	// PreventCycles costs a search for each edge, and g has no cycle.
	dst := graph.New(hash, graph.Directed())
	hashes := make([]K, g.Len())
	for i, n := range g.Nodes() {
		v := vertex(n)
		hashes[i] = hash(v)
		_, old, err := original.VertexWithProperties(hashes[i])
		if err != nil && !errors.Is(err, graph.ErrVertexNotFound) {
			return nil, fmt.Errorf("interop: node %q: %w", n.ID, err)
		}
		if err := dst.AddVertex(v, func(p *graph.VertexProperties) {
			p.Weight = old.Weight
			maps.Copy(p.Attributes, old.Attributes)
		}); err != nil {
			return nil, fmt.Errorf("interop: node %q, with hash %v: %w", n.ID, hashes[i], err)
		}
		for _, parent := range g.Parents(i) {
			edges := slices.Collect(g.EdgesBetween(parent, i))
			if err := copyEdge(dst, original, hashes[parent], hashes[i], edges); err != nil {
				return nil, fmt.Errorf("interop: edge %s -> %s: %w", edges[0].From, n.ID, err)
			}
		}
	}
	*dst.Traits() = *original.Traits()
	dst.Traits().IsDirected = true
	return dst, nil
}

func copyEdge[K comparable, T any](dst, original graph.Graph[K, T], from, to K, edges []dag.Edge) error {
	old, err := original.Edge(from, to)
	if err != nil && !errors.Is(err, graph.ErrEdgeNotFound) {
		return err
	}
	if _, ours := old.Properties.Data.([]dag.Edge); ours {
		old.Properties.Data = nil
	}
	if first := edges[0]; first != (dag.Edge{From: first.From, To: first.To}) {
		old.Properties.Data = edges
	}
	return dst.AddEdge(from, to, func(p *graph.EdgeProperties) {
		p.Weight, p.Data = old.Properties.Weight, old.Properties.Data
		maps.Copy(p.Attributes, old.Properties.Attributes)
	})
}

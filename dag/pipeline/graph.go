package pipeline

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// The attributes of a dataflow's header that are not fields of the dataflow.
const (
	orderAttr   = "order" // the ids as they were listed, if the graph has them otherwise
	partialAttr = "partial"
)

// Graph returns the dataflow as a graph, which [FromGraph] turns back.
//
// Each component, feed and feed connector is a node, as [Node] makes them. An
// input is an edge into the port "input", whose slot is its place among the
// inputs. The members of the union at input N enter the port "union_all.N". A
// dataset joins the ports of two transformers, and its type is the label. An
// edge from a member of an unexpanded application leaves the application at the
// port that has the member's name.
//
// The error is a [dag.Diagnostics] that lists repeated and unknown ids, bad
// groups and cycles. [Link] checks the rest.
func (f Dataflow) Graph() (*dag.Graph, error) {
	var (
		found findings
		c     codec.Codec
	)
	b := dag.Builder{Header: dag.Header{Name: f.ID, Attrs: attrs(&c, &f), Pos: f.Origin.Pos}}
	if f.Partial {
		b.Header.Attrs = b.Header.Attrs.With(partialAttr, dag.Bool(true))
	}
	f.Partial = false // a graph needs both ends of each edge
	w := wireUp(&f, "", &found)
	found.reportCycles(w.parts, w.wires, func(int) string { return "" })
	if err := found.sorted().Err(); err != nil {
		return nil, err
	}
	w.addTo(&b, &c, "")
	g, err := b.Build()
	if err != nil {
		return nil, err
	}
	order, moved := make(dag.List, len(w.parts)), false
	for i, p := range w.parts {
		order[i], moved = dag.String(p.id), moved || g.Node(dag.Index(i)).ID != p.id
	}
	if moved {
		b.Header.Attrs = b.Header.Attrs.With(orderAttr, order)
		g = g.WithHeader(b.Header)
	}
	return g, nil
}

// Node returns a component as a node. Its class is that of the component's
// [Kind], and its attributes are the component's other fields as YAML has them.
func Node(c Component) dag.Node { return partOf(c).node(new(codec.Codec)) }

func (p part) node(c *codec.Codec) dag.Node {
	return dag.Node{ID: p.id, Class: p.kind.Class(), Attrs: attrs(c, p.fields), Pos: p.origin.Pos, Payload: *p.origin}
}

func attrs(c *codec.Codec, definition any) dag.Dict {
	return slices.DeleteFunc(c.Encode(definition), func(e dag.Entry) bool { return e.Key == "id" })
}

// ComponentOf returns the component that a node stands for. It undoes [Node].
func ComponentOf(n dag.Node) (Component, error) {
	definition, err := definitionOf(n, new(codec.Decoder))
	if err != nil {
		return nil, err
	}
	c, ok := definition.(Component)
	if !ok {
		return nil, dag.Errorf(n.Pos, "bad-node", "%q is a %s, which is no component", n.ID, Kind(n.Class.Name()).noun()).At(n)
	}
	return c, nil
}

func definitionOf(n dag.Node, d *codec.Decoder) (any, error) {
	definition, ok := newPart(Kind(n.Class.Name()))
	if !ok && n.Role.Has(dag.Noop) {
		return nil, dag.Errorf(n.Pos, "bad-node", "the no-op %q does not have exactly one input to pass on", n.ID).
			At(n).WithRemedy("Attach the rule's fragment with Rewriter.Wire, which adds no no-ops.")
	} else if !ok {
		return nil, dag.Errorf(n.Pos, "bad-node", "%q has the class %q, which a dataflow cannot hold", n.ID, n.Class).
			At(n).WithRemedy("Make the node with pipeline.Node.")
	}
	if err := d.DecodeValue(n.Attrs.With("id", dag.String(n.ID)), n.Pos, definition); err != nil {
		return nil, err
	}
	origin, _ := n.Payload.(Origin)
	origin.Pos = n.Pos
	*partOf(definition).origin = origin
	return definition, nil
}

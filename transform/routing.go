package transform

import (
	"fmt"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A routing holds what a rule has said of operands and uses.
type routing struct {
	operands     []flow.Route
	uses         []flow.Route
	dropped      []dag.Edge
	fed          []string // the new nodes that were given to Feed
	replacements []replacement
}

// A replacement is a call of Rewriter.Replace.
type replacement struct {
	node  dag.Index
	value dag.Edge
}

func (r *routing) isUsed() bool {
	return len(r.operands)+len(r.uses)+len(r.dropped)+len(r.fed)+len(r.replacements) > 0
}

// Feed gives the new node with an id its operands, in a graph of values.
//
// Each operand is the value that an edge carries: one of the source, such as
// [dag.Graph.Inputs] returns, or one made up whose From is a node of the fragment.
// It enters at the edge's port In. The operands of a port take its slots in order.
//
//	rw.Feed("sum", dag.Edge{From: "product", In: "arg"}, inputs[1])
func (rw *Rewriter) Feed(id string, operands ...dag.Edge) {
	rw.routing.fed = append(rw.routing.fed, id)
	slots := map[string]int{}
	for _, e := range operands {
		rw.routing.operands = append(rw.routing.operands, flow.Route{Old: e, New: dag.Edge{To: id, In: e.In, Slot: slots[e.In]}})
		slots[e.In]++
	}
}

// Route moves one end of a source edge, in a graph of values.
//
// If old is an operand, it enters the new node now.To, at now.In and now.Slot. If it
// is a use of a replaced node, its consumer reads the output now.Out of now.From
// instead, which is a node of the fragment or else of the source. The other end of
// now is empty, or that of old.
func (rw *Rewriter) Route(old, now dag.Edge) {
	_, leaves := rw.replaces(old.From)
	_, enters := rw.replaces(old.To)
	producer := func(e dag.Edge) dag.Edge { return dag.Edge{From: e.From, Out: e.Out} }
	consumer := func(e dag.Edge) dag.Edge { return dag.Edge{To: e.To, In: e.In, Slot: e.Slot} }
	keeps := func(end func(dag.Edge) dag.Edge) bool { return end(now) == dag.Edge{} || end(now) == end(old) }
	switch {
	case !hasEdge(rw.pass.source, old):
		rw.fail("it routes %s, which the source lacks", describeOperand(old))
	case leaves && !enters && now.From != "" && keeps(consumer):
		rw.routing.uses = append(rw.routing.uses, flow.Route{Old: old, New: producer(now)})
	case (enters || !leaves) && now.To != "" && keeps(producer):
		rw.routing.operands = append(rw.routing.operands, flow.Route{Old: old, New: consumer(now)})
	default:
		rw.fail("it must move one end of %s: the From of a use, or the To of an operand", describeOperand(old))
	}
}

// Drop says that the fragment does without these operands of the replaced nodes,
// in a graph of values. An operand that is neither dropped nor used is an error.
func (rw *Rewriter) Drop(operands ...dag.Edge) {
	for _, e := range operands {
		if _, enters := rw.replaces(e.To); !enters || !hasEdge(rw.pass.source, e) {
			rw.fail("it drops %s, which the replaced nodes lack", describeOperand(e))
		}
	}
	rw.routing.dropped = append(rw.routing.dropped, operands...)
}

// Replace makes every use of a replaced node read the value that an edge carries,
// in a graph of values. The edge's From is a node of the fragment, or else any of
// the source. For uses that name another output than the edge does, call
// [Rewriter.Provide] for each output, with a Ref whose Key is the port.
func (rw *Rewriter) Replace(id string, value dag.Edge) {
	if node, ok := rw.member(id); ok {
		rw.routing.replacements = append(rw.routing.replacements, replacement{node, value})
	}
}

// checkProvidedUses requires, of a fragment that is sealed or wired, that an edge
// which carries an output leaves the node that was provided for that output.
func (rw *Rewriter) checkProvidedUses() {
	p := rw.pass
	if p.source.Plain() {
		return
	}
	for _, m := range rw.shape.members {
		if p.provided[m.Node] == nil {
			continue
		}
		for _, use := range rw.usesOf(m.Node) {
			ref, ok := p.providedRef(m.Node, use.Out)
			carries := use.Out != "" || use.In != "" || use.Slot != 0
			if ok && carries && len(m.Out) == 1 && p.nodes[m.Out[0]].ID != p.currentID(ref.Node) {
				rw.refuse("missing-output", "Set Values in the template.", "%s provides %s for %s, but only a graph of values lets an edge follow that",
					rw.name, ref.Node, describeOperand(use))
			}
		}
	}
}

// providedRef returns the output that Rewriter.Provide has put for a whole output of a node.
func (p *pass) providedRef(node dag.Index, port string) (ref dag.Ref, ok bool) {
	if p.provided[node] == nil {
		return ref, false
	}
	for _, o := range p.provided[node].values {
		if o.Ref.Key == port && len(o.Ref.Path) == 0 {
			ref, ok = o.Value.(dag.Ref)
		}
	}
	return ref, ok && len(ref.Path) == 0
}

// usesOf returns the edges from a replaced node to the nodes outside the block.
// They are valid until the next call.
func (rw *Rewriter) usesOf(node dag.Index) []dag.Edge {
	g, uses := rw.pass.source, rw.uses[:0]
	for _, child := range g.Children(node) {
		if rw.inBlock(child) {
			continue
		}
		for e := range g.EdgesBetween(node, child) {
			uses = append(uses, e)
		}
	}
	rw.uses = uses
	return uses
}

func hasEdge(g *dag.Graph, e dag.Edge) bool {
	from, fromOK := g.Index(e.From)
	to, toOK := g.Index(e.To)
	if !fromOK || !toOK {
		return false
	}
	for other := range g.EdgesBetween(from, to) {
		if other == e {
			return true
		}
	}
	return false
}

// describeOperand returns, for example, "the operand arg[1] of add (from div.rem)".
func describeOperand(e dag.Edge) string {
	from := e.From
	if e.Out != "" {
		from += "." + e.Out
	}
	return fmt.Sprintf("the operand %s[%d] of %s (from %s)", e.In, e.Slot, e.To, from)
}

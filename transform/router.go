package transform

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A router joins a fragment to a graph of values. It completes what the rule has
// said with the defaults that the package comment lists, and never guesses: an
// operand that has no place is an error, and a use that has no value stays without
// a route, which is an error unless its consumer drops it.
type router struct {
	*Rewriter
	inputs  [][]dag.Edge // by member of the block
	held    []dag.Edge   // the memory of inputs
	routes  []flow.Route
	fed     []bool        // by node of the fragment: whether the rule has given its operands
	dropped set[dag.Edge] // what Drop has named
	settled set[dag.Edge] // the operands and uses that have a route
	passed  set[output]   // the values that go on to uses
	intact  set[string]   // the replaced nodes that are put back, with the value that they had
}

// reset readies the router for another fragment, and keeps its memory.
func (r *router) reset(rw *Rewriter) {
	*r = router{
		Rewriter: rw, inputs: r.inputs[:0], held: r.held[:0], routes: r.routes[:0], fed: append(r.fed[:0], make([]bool, len(rw.background))...),
		dropped: r.dropped.emptied(), settled: r.settled.emptied(), passed: r.passed.emptied(), intact: r.intact.emptied(),
	}
	for _, node := range rw.block {
		r.inputs = append(r.inputs, r.holdInputs(node))
	}
}

// holdInputs is dag.Graph.Inputs, in memory that the next fragment takes over.
func (r *router) holdInputs(node dag.Index) []dag.Edge {
	g, first := r.pass.source, len(r.held)
	for _, parent := range g.Parents(node) {
		for e := range g.EdgesBetween(parent, node) {
			r.held = append(r.held, e)
		}
	}
	inputs := r.held[first:]
	slices.SortStableFunc(inputs, func(a, b dag.Edge) int { return cmp.Or(cmp.Compare(a.In, b.In), cmp.Compare(a.Slot, b.Slot)) })
	return inputs
}

// An output is one value: a node's id, and one of its ports.
type output struct{ node, port string }

func outputOf(e dag.Edge) output { return output{e.From, e.Out} }

// A socket is the place of one operand.
type socket struct {
	node, port string
	slot       int
}

func socketOf(e dag.Edge) socket { return socket{e.To, e.In, e.Slot} }

// route returns the routes of the fragment, and fills in its shape.
func (rw *Rewriter) route() []flow.Route {
	if rw.wires != nil || slices.Contains(rw.background, true) {
		rw.fail("a graph of values has no use for Wire or Background; call Feed, Route or Replace")
		return nil
	}
	r := &rw.router
	r.reset(rw)
	r.statedOperands()
	if rw.err == nil {
		r.statedUses()
	}
	r.defaultOperands()
	if rw.err == nil {
		rw.measure()
	}
	if rw.err != nil {
		return nil
	}
	r.defaultUses()
	r.requireOperands()
	r.requireInnerOperands()
	r.requireOtherUses()
	r.requireLive()
	return append([]flow.Route(nil), r.routes...)
}

func (r *router) add(old, now dag.Edge) {
	r.routes = append(r.routes, flow.Route{Old: old, New: now})
	r.settled.add(old)
}

// isInner reports whether an edge leaves a replaced node.
func (r *router) isInner(e dag.Edge) bool {
	_, ok := r.replaces(e.From)
	return ok
}

package transform

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// This file refuses what a fragment of values would lose without a word.

// requireOperands refuses each operand that is not read, passed on or dropped. An
// edge that the rule has made up, or changed, stands for one operand with its value.
func (r *router) requireOperands() {
	loose := r.looseOperands()
	if len(loose) == 0 {
		return
	}
	madeUp := map[output]int{}
	for _, route := range r.routes {
		if route.New.To != "" && !hasEdge(r.pass.source, route.Old) {
			madeUp[outputOf(route.Old)]++
		}
	}
	for _, e := range loose {
		switch value := outputOf(e); {
		case r.passed.has(value):
		case madeUp[value] > 0:
			madeUp[value]--
		default:
			r.refuseOperand(e)
		}
		r.add(e, dag.Edge{})
	}
}

func (r *router) refuseOperand(e dag.Edge) {
	r.refuse("lost-operand", "Give it to a new node with Feed or Route, or say with Drop that it is not needed.",
		"%s does not say what becomes of %s", r.name, describeOperand(e))
}

// refuseGap refuses to choose between leaving a slot empty, as for an optional
// input, and moving up the operands after it.
func (r *router) refuseGap(dropped dag.Edge, id string) {
	r.refuse("lost-operand", "Call Feed to move them up, or Route to leave the slot empty.",
		"%s drops %s, and does not say which slots of %s the operands after it take", r.name, describeOperand(dropped), id)
}

// requireInnerOperands refuses to leave empty a slot that another member filled, in a
// node that is put back and given only single operands, with Route or AddEdge.
func (r *router) requireInnerOperands() {
	if len(r.routing.operands)+len(r.edges) == 0 {
		return
	}
	stated := r.statedSockets()
	givenAll := map[string]bool{}
	for _, id := range r.routing.fed {
		givenAll[id] = true
	}
	for k, node := range r.block {
		old := r.pass.source.Node(node)
		heir, ok := r.added(old.ID)
		isPutBack := ok && r.pass.nodes[heir].Class == old.Class
		if !isPutBack || !r.fed[heir-r.start] || givenAll[old.ID] {
			continue
		}
		for _, e := range r.inputs[k] {
			if r.isInner(e) && !r.dropped.has(e) && !stated[socketOf(e)] {
				r.refuseOperand(e)
			}
		}
	}
}

// statedSockets returns those that the rule has filled, or from which it has moved an operand.
func (r *router) statedSockets() map[socket]bool {
	stated := map[socket]bool{}
	for _, route := range r.routing.operands {
		stated[socketOf(route.Old)] = true
		stated[socketOf(route.New)] = true
	}
	for _, e := range r.edges {
		stated[socketOf(e)] = true
	}
	return stated
}

// requireOtherUses refuses to route some uses of a value, and leave others to follow them.
func (r *router) requireOtherUses() {
	if len(r.routing.uses) == 0 {
		return
	}
	routed := map[output]bool{}
	for _, route := range r.routing.uses {
		routed[outputOf(route.Old)] = true
	}
	for _, node := range r.block {
		for _, use := range r.usesOf(node) {
			if routed[outputOf(use)] && !r.settled.has(use) {
				r.refuse("missing-output", "Route that use too, or say with Replace what all others read.",
					"%s routes some uses of %s, and leaves no value for %s", r.name, use.From, describeOperand(use))
			}
		}
	}
}

// requireLive refuses to replace a live node by none, after which all that it needed
// would be swept away. To be live is a use, so an inner node must keep its value too.
func (r *router) requireLive() {
	p := r.pass
	isLive := func(n *dag.Node) bool { return p.live.Matches(*n) }
	isReplaced := false
	for _, node := range r.block {
		old := p.source.Node(node)
		if !p.live.Matches(old) {
			continue
		}
		isReplaced = isReplaced || slices.ContainsFunc(p.nodes[r.start:], isLive)
		isInner := slices.ContainsFunc(p.source.Children(node), r.inBlock)
		switch {
		case !isReplaced:
			r.fail("%s is live, and no node that replaces it is", old.ID)
			return
		case isInner && !r.intact.has(old.ID) && p.provided[node] == nil:
			r.fail("%s is live, and its value is lost; add it again, or say with Replace what stands for it", old.ID)
		}
	}
}

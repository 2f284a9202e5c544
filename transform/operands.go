package transform

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// This file routes the operands of a fragment of values.

// connect makes the value that old carries enter a new node where now says.
func (r *router) connect(old, now dag.Edge) {
	if _, isNew := r.added(old.From); isNew || r.isInner(old) {
		r.AddEdge(dag.Edge{From: old.From, Out: old.Out, To: now.To, In: now.In, Slot: now.Slot, Label: old.Label})
	} else if _, exists := r.pass.source.Index(old.From); exists {
		r.add(old, now)
	} else {
		r.fail("it feeds %s from %q, which is neither in the fragment nor in the source", now.To, old.From)
	}
}

func (r *router) statedOperands() {
	markFed := func(id string) {
		if place := r.local(id); r.err == nil {
			r.fed[place-r.start] = true
		}
	}
	for _, id := range r.routing.fed {
		markFed(id)
	}
	for _, e := range r.edges {
		markFed(e.To)
	}
	for _, route := range r.routing.operands {
		markFed(route.New.To)
		r.connect(route.Old, route.New)
	}
	for _, e := range r.routing.dropped {
		r.dropped.add(e)
		if !r.isInner(e) {
			r.add(e, dag.Edge{})
		}
	}
}

func (r *router) defaultOperands() {
	switch {
	case r.err != nil:
	case len(r.fed) != 1:
		for k := range r.block {
			r.keepOperands(k)
		}
	case r.fed[0]:
	case r.isChain():
		r.fuseOperands()
	default:
		if k := r.keptMember(*r.pass.nodes[r.start]); k >= 0 {
			r.keepOperands(k)
		}
	}
}

// keptMember returns which member has the id and the class of a new node, or -1.
func (r *router) keptMember(now dag.Node) int {
	return slices.IndexFunc(r.block, func(node dag.Index) bool {
		old := r.pass.source.Node(node)
		return old.ID == now.ID && old.Class == now.Class
	})
}

// keepOperands gives the k-th member's operands to the new node with its id, unless
// the rule has given that others.
func (r *router) keepOperands(k int) {
	old := r.pass.source.Node(r.block[k])
	heir, ok := r.added(old.ID)
	if !ok || r.fed[heir-r.start] {
		return
	}
	now := *r.pass.nodes[heir]
	isIntact := sameNode(old, now)
	var gap *dag.Edge // the last operand that is dropped
	for i, e := range r.inputs[k] {
		_, isNew := r.added(e.From)
		switch {
		case r.dropped.has(e):
			isIntact, gap = false, &r.inputs[k][i]
		case now.Class != old.Class || r.isInner(e) && !isNew:
			r.refuseOperand(e)
		case gap != nil && gap.In == e.In && gap.Slot < e.Slot:
			r.refuseGap(*gap, now.ID)
			return
		default:
			r.connect(e, dag.Edge{To: e.To, In: e.In, Slot: e.Slot})
			isIntact = isIntact && (!isNew || r.intact.has(e.From))
		}
	}
	if isIntact {
		r.intact.add(old.ID)
	}
}

// fuseOperands gives the operands of a chain to the fragment's one node: those of
// the first member as they are, and those of each other in the slots that follow.
// Where the order of operands could be read in two ways, it gives none.
func (r *router) fuseOperands() {
	now := *r.pass.nodes[r.start]
	isIntact := sameNode(r.pass.source.Node(r.block[0]), now)
	first := len(r.routes)
	hasOnePort := r.hasOnePort()
	mayBeAside := len(r.passed.items) > 0 && r.keptMember(now) < 0
	next := 0         // the first free slot
	var gap *dag.Edge // the last operand that is dropped
	gapSlot := 0      // the slot that it would have had
	for k, inputs := range r.inputs {
		shift := 0
		if k > 0 {
			inputs, shift = inputs[1:], next-1
		}
		for i, e := range inputs {
			slot := e.Slot + shift
			next = slot + 1
			switch {
			case r.dropped.has(e):
				isIntact = isIntact && k > 0
				gap, gapSlot = &inputs[i], slot
				continue
			case k > 0 && (e.Slot < 1 || !hasOnePort):
				r.routes = r.routes[:first]
				return
			case mayBeAside && r.passed.has(outputOf(e)):
				r.refuse("lost-operand", "Give that node its operands with Feed, even if it has none.",
					"%s passes on %s, and does not say whether %s reads it too", r.name, describeOperand(e), now.ID)
				return
			case gap != nil && gap.In == e.In && gapSlot < slot:
				r.refuseGap(*gap, now.ID)
				return
			}
			r.routes = append(r.routes, flow.Route{Old: e, New: dag.Edge{To: now.ID, In: e.In, Slot: slot}})
			isIntact = isIntact && k == 0
		}
	}
	if r.movesKeptOperands(now, r.routes[first:]) {
		r.routes = r.routes[:first]
		return
	}
	for _, route := range r.routes[first:] {
		r.settled.add(route.Old)
	}
	if isIntact {
		r.intact.add(now.ID)
	}
}

// movesKeptOperands reports whether a node is a later member of the chain put back, and
// the routes would give it other ports or slots than it had. Among nodes of one class they may.
func (r *router) movesKeptOperands(now dag.Node, routes []flow.Route) bool {
	k := r.keptMember(now)
	if k <= 0 || r.pass.source.Node(r.block[0]).Class == now.Class {
		return false
	}
	for i, route := range routes {
		was := route.Old
		if i == 0 && was.To != now.ID { // it takes the place of the chain's link
			was = r.inputs[k][0]
		}
		if was.To == now.ID && socketOf(was) != socketOf(route.New) {
			return true
		}
	}
	return false
}

// isChain reports whether each member but the first has the one before it as its
// first operand, and no other member as any.
func (r *router) isChain() bool {
	for k := 1; k < len(r.block); k++ {
		inputs := r.inputs[k]
		follows := len(inputs) > 0 && inputs[0].Slot == 0 && inputs[0].From == r.pass.source.Node(r.block[k-1]).ID
		if !follows || slices.ContainsFunc(inputs[1:], r.isInner) {
			return false
		}
	}
	return true
}

// hasOnePort reports whether all operands of the members enter at ports of one name.
func (r *router) hasOnePort() bool {
	port, isKnown := "", false
	for _, inputs := range r.inputs {
		for _, e := range inputs {
			if isKnown && e.In != port {
				return false
			}
			port, isKnown = e.In, true
		}
	}
	return true
}

// looseOperands returns the operands from outside the block that have no route.
func (r *router) looseOperands() (loose []dag.Edge) {
	for _, inputs := range r.inputs {
		for _, e := range inputs {
			if !r.settled.has(e) && !r.isInner(e) {
				loose = append(loose, e)
			}
		}
	}
	return loose
}

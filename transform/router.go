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

// statedUses routes the uses that Route, Replace, Provide and Forward speak of.
func (r *router) statedUses() {
	for _, route := range r.routing.uses {
		r.routeUse(route.Old, outputOf(route.New))
	}
	for _, replaced := range r.routing.replacements {
		r.replace(replaced.node, outputOf(replaced.value))
	}
	for _, node := range r.block {
		provided := r.pass.provided[node]
		if provided == nil {
			continue
		}
		r.notePassed(provided)
		for _, use := range r.usesOf(node) {
			if ref, ok := r.pass.providedRef(node, use.Out); ok {
				r.routeToRef(use, ref)
			} else if provided.forward != "" {
				r.routeToRef(use, dag.Ref{Node: provided.forward, Key: use.Out, Target: true})
			}
		}
	}
}

// notePassed counts what stands for an output as passed on even if nothing reads
// that, so that a rule means the same wherever it matches.
func (r *router) notePassed(provided *outputs) {
	for _, o := range provided.values {
		if ref, ok := o.Value.(dag.Ref); ok && len(ref.Path) == 0 {
			r.passed.add(output{ref.Node, ref.Key})
		}
	}
}

// replace provides a value for the one output of a node that is used. Refs to that
// output then follow too.
func (r *router) replace(node dag.Index, value output) {
	old := dag.Ref{Node: r.pass.source.Node(node).ID}
	uses := r.usesOf(node)
	if !readOneOutput(uses) {
		r.fail("it replaces %s by one value, but several of its outputs are used; call Provide for each", old.Node)
		return
	}
	if !mayStandFor(value, uses) {
		r.fail("it replaces %s by one value, which need not be its output %s; call Provide for that", old.Node, uses[0].Out)
		return
	}
	if len(uses) > 0 {
		old.Key = uses[0].Out
	}
	_, isNew := r.added(value.node)
	r.Provide(old, dag.Ref{Node: value.node, Key: value.port, Target: isNew})
}

func readOneOutput(uses []dag.Edge) bool {
	return !slices.ContainsFunc(uses, func(e dag.Edge) bool { return e.Out != uses[0].Out })
}

// mayStandFor reports whether a value is plainly meant for uses of one output. A
// named output may be one of several, even where it alone is used.
func mayStandFor(value output, uses []dag.Edge) bool {
	return len(uses) == 0 || uses[0].Out == "" || uses[0].Out == value.port
}

func (r *router) routeToRef(use dag.Edge, ref dag.Ref) {
	_, isNew := r.added(ref.Node)
	node, inSource := r.pass.source.Index(ref.Node)
	if isOfOtherFragment := !isNew && (!inSource || r.pass.blockOf[node] != 0); ref.Target && isOfOtherFragment {
		r.fail("%s cannot read %s, which is of another fragment; name the node of the source", use.To, ref.Node)
		return
	}
	r.routeUse(use, output{ref.Node, ref.Key})
}

// routeUse gives a use its value, unless it has one.
func (r *router) routeUse(use dag.Edge, value output) {
	if r.settled.has(use) {
		return
	}
	_, isNew := r.added(value.node)
	if node, inSource := r.pass.source.Index(value.node); !isNew && (!inSource || r.inBlock(node)) {
		r.fail("%s cannot read %q, which is neither in the fragment nor left in the source", use.To, value.node)
		return
	}
	r.add(use, dag.Edge{From: value.node, Out: value.port})
	r.passed.add(value)
}

func (r *router) defaultUses() {
	g := r.pass.source
	isLast := func(node dag.Index) bool { return !slices.ContainsFunc(g.Children(node), r.inBlock) }
	hasOneLast := !slices.ContainsFunc(r.block[:len(r.block)-1], isLast)
	for _, node := range r.block {
		id, uses := g.Node(node).ID, r.usesOf(node)
		all := len(uses)
		uses = slices.DeleteFunc(uses, func(e dag.Edge) bool { return r.settled.has(e) })
		heir, hasHeir := r.added(id)
		leaves := r.shape.leaves
		// Where the rule moves some uses of a node that it puts back, the others stay.
		isPartlyMoved := r.intact.has(id) && (len(uses) < all || r.pass.provided[node] != nil)
		switch {
		case !isLast(node) || isPartlyMoved:
			if r.intact.has(id) {
				r.forwardUses(uses, id)
			}
		case hasHeir:
			isLeaf := !r.shape.degree[heir-r.start].children
			mayBeSplit := len(leaves) > 1 && !r.intact.has(id) && !readOneOutput(uses)
			if isLeaf && !mayBeSplit {
				r.forwardUses(uses, id)
			}
		case hasOneLast && len(leaves) == 1 && r.intact.has(r.pass.nodes[leaves[0]].ID):
			r.passInnerValue(uses, r.pass.nodes[leaves[0]].ID)
		case hasOneLast && len(leaves) == 1:
			r.forwardUses(uses, r.pass.nodes[leaves[0]].ID)
		case hasOneLast && len(leaves) == 0:
			r.passSoleOperand(uses)
		}
	}
}

func (r *router) forwardUses(uses []dag.Edge, to string) {
	for _, use := range uses {
		r.add(use, dag.Edge{From: to, Out: use.Out})
	}
}

// passInnerValue is for a block whose end is removed, up to a node that stays as it
// was. The uses get what the removed nodes read of that node, if it is one value.
func (r *router) passInnerValue(uses []dag.Edge, kept string) {
	read := slices.DeleteFunc(slices.Concat(r.inputs...), func(e dag.Edge) bool { return e.From != kept })
	if !readOneOutput(read) || !readOneOutput(uses) || !mayStandFor(outputOf(read[0]), uses) {
		return
	}
	for _, use := range uses {
		r.add(use, dag.Edge{From: kept, Out: read[0].Out})
	}
}

// passSoleOperand gives the uses of a removed block its operand, if it has just one.
func (r *router) passSoleOperand(uses []dag.Edge) {
	operands := r.looseOperands()
	if len(operands) != 1 || !readOneOutput(uses) || len(r.passed.items) > 0 {
		return
	}
	r.passed.add(outputOf(operands[0]))
	if !mayStandFor(outputOf(operands[0]), uses) {
		return
	}
	for _, use := range uses {
		r.routeUse(use, outputOf(operands[0]))
	}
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

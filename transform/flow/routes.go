package flow

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// This file checks a graph of values. From the source and the routes alone it
// works out the operands that each node of the target must have.

// An output is one value: a node's id, and one of its ports.
type output struct{ node, port string }

// A routeCheck is the state of checkRoutes.
type routeCheck struct {
	*checker
	// These hold the routes of uses: the new producer for the first use of each
	// value, and for each other use that has another. Such a value is parted.
	byValue map[output]producer
	byUse   map[dag.Edge]producer
	parted  map[output]bool
	fed     []feed      // the routes of operands, sorted by their new nodes
	routed  []*dag.Edge // scratch space for readRoutes
	inputs  []dag.Edge  // scratch space for checkSockets
	added   map[[2]dag.Index]bool
}

// A feed is the route of an operand into a new node.
type feed struct {
	to    dag.Index
	route *Route
}

// A producer is an output of the target if it is final, and otherwise of the source.
type producer struct {
	output
	final bool
}

func (c *checker) checkRoutes() {
	s, t := &c.source, &c.target
	routes := 0
	for _, block := range c.Blocks {
		routes += len(block.Routes)
	}
	r := &routeCheck{
		checker: c, byValue: make(map[output]producer, len(c.Blocks)), byUse: map[dag.Edge]producer{}, parted: map[output]bool{},
		fed: make([]feed, 0, routes), added: map[[2]dag.Index]bool{},
	}
	for b := range blockID(len(c.Blocks)) {
		r.readRoutes(b)
	}
	slices.SortStableFunc(r.fed, func(a, b feed) int { return cmp.Compare(a.to, b.to) })
	for _, d := range c.Added {
		r.added[[2]dag.Index{d.From, d.To}] = true
	}
	var want, got []dag.Edge
	for node := range dag.Index(s.Len()) {
		if s.block[node] != untouched {
			continue
		}
		want = want[:0]
		for _, parent := range s.Parents(node) {
			for e := range s.EdgesBetween(parent, node) {
				if s.block[parent] != untouched {
					e = r.rebind(e, c.twin[node])
				}
				want = append(want, e)
			}
		}
		got = r.outerInputs(got[:0], c.twin[node])
		r.compare(c.twin[node], want, got)
	}
	for _, block := range c.Blocks {
		for _, node := range block.Target {
			want = r.fedInputs(want[:0], node)
			got = r.outerInputs(got[:0], node)
			r.compare(node, want, got)
			r.checkSockets(node)
		}
		for _, node := range block.Background {
			c.violate(Cover, t.Node(node), nil, "%s is in the background, which a graph of values does not have", t.id(node))
		}
	}
}

// readRoutes files the routes of a block, and requires one for each operand.
func (r *routeCheck) readRoutes(b blockID) {
	s, t := &r.source, &r.target
	inFragment := func(id string) (dag.Index, bool) {
		node, ok := t.Index(id)
		return node, ok && t.block[node] == b
	}
	r.routed = r.routed[:0]
	for i := range r.Blocks[b].Routes {
		route := &r.Blocks[b].Routes[i]
		old, now := &route.Old, &route.New
		from, exists := s.Index(old.From)
		isUse := exists && s.block[from] == b
		switch to, isNew := inFragment(now.To); {
		case isUse && now.From != "":
			_, final := inFragment(now.From)
			r.fileUse(*old, producer{output{now.From, now.Out}, final})
		case exists && !isUse && isNew:
			r.fed = append(r.fed, feed{to, route})
			r.routed = append(r.routed, old)
		case *now == dag.Edge{}:
			r.routed = append(r.routed, old)
		default:
			r.violateIn(b, Cover, "the route of %s joins nodes that are not its own", describeOperand(*old))
		}
	}
	slices.SortFunc(r.routed, func(a, b *dag.Edge) int { return compareEdges(*a, *b) })
	for _, m := range r.Blocks[b].Source {
		for _, parent := range s.Parents(m.Node) {
			if s.block[parent] == b {
				continue
			}
			for e := range s.EdgesBetween(parent, m.Node) {
				if _, ok := slices.BinarySearchFunc(r.routed, e, func(a *dag.Edge, b dag.Edge) int { return compareEdges(*a, b) }); !ok {
					r.violateIn(b, Operands, "%s is lost", describeOperand(e))
				}
			}
		}
	}
}

func (r *routeCheck) fileUse(use dag.Edge, p producer) {
	value := output{use.From, use.Out}
	if first, ok := r.byValue[value]; !ok {
		r.byValue[value] = p
	} else if first != p {
		r.byUse[use] = p
		r.parted[value] = true
	}
}

// fedInputs appends the edges that the routes call for into a new node.
func (r *routeCheck) fedInputs(edges []dag.Edge, node dag.Index) []dag.Edge {
	first, _ := slices.BinarySearchFunc(r.fed, node, func(f feed, node dag.Index) int { return cmp.Compare(f.to, node) })
	for _, f := range r.fed[first:] {
		if f.to != node {
			break
		}
		route := f.route
		e := r.rebind(route.Old, node)
		e.To = route.New.To
		e.In = route.New.In
		e.Slot = route.New.Slot
		edges = append(edges, e)
	}
	return edges
}

// rebind returns a source edge as it leaves the target's producer of its value. If
// there is none, it objects at the consumer, and the edge has no From.
func (r *routeCheck) rebind(e dag.Edge, consumer dag.Index) dag.Edge {
	s, t := &r.source, &r.target
	p, reader := producer{output: output{e.From, e.Out}}, t.block[consumer]
	var path []output
	for steps := 0; !p.final && p.node != ""; steps++ {
		node, exists := s.Index(p.node)
		switch {
		case !exists, steps > len(r.byValue)+len(r.byUse): // the routes go round
			p = producer{}
			continue
		case s.block[node] == untouched:
			p.final = true
		case !r.parted[p.output]:
			path = append(path, p.output)
			p = r.byValue[p.output]
		case steps == 0 && s.hasEdge(e):
			p = r.producerOf(e)
		default:
			p = r.readBy(reader, node, p.port)
		}
		reader = s.block[node]
	}
	for _, value := range path {
		r.byValue[value] = p
	}
	if !p.final {
		from, _ := s.Index(e.From)
		r.violate(Operands, t.Node(consumer), []blockID{s.block[from]}, "%s has no producer", describeOperand(e))
	}
	e.From, e.Out = p.node, p.port
	return e
}

// producerOf returns the new producer for a use of a parted value.
func (r *routeCheck) producerOf(use dag.Edge) producer {
	return cmp.Or(r.byUse[use], r.byValue[output{use.From, use.Out}])
}

// readBy returns the new producer of a parted value for a block that passes it on. That
// is the one of the block's own operands, or none if they have several.
func (r *routeCheck) readBy(b blockID, node dag.Index, port string) (p producer) {
	for _, m := range r.Blocks[b].Source {
		for e := range r.source.EdgesBetween(node, m.Node) {
			if e.Out != port {
				continue
			}
			if p.node != "" && p != r.producerOf(e) {
				return producer{}
			}
			p = r.producerOf(e)
		}
	}
	return p
}

// outerInputs appends the edges into a target node from outside its fragment.
func (r *routeCheck) outerInputs(edges []dag.Edge, node dag.Index) []dag.Edge {
	t := &r.target
	for _, parent := range t.Parents(node) {
		if t.together(parent, node) {
			continue
		}
		for e := range t.EdgesBetween(parent, node) {
			edges = append(edges, e)
		}
	}
	return edges
}

// compare requires that a target node has the inputs that it should, each as often.
func (r *routeCheck) compare(node dag.Index, want, got []dag.Edge) {
	t := &r.target
	if slices.Equal(want, got) {
		return
	}
	object := func(e dag.Edge, problem string) {
		causes := []blockID{t.block[node]}
		if from, ok := t.Index(e.From); ok {
			causes = append(causes, t.block[from])
		}
		r.violate(Operands, t.Node(node), causes, "%s %s", describeOperand(e), problem)
	}
	slices.SortFunc(want, compareEdges)
	slices.SortFunc(got, compareEdges)
	for i, e := range want {
		if e.From == "" {
			continue // rebind has objected
		}
		if _, ok := slices.BinarySearchFunc(got, e, compareEdges); !ok {
			object(e, "is missing")
		} else if i > 0 && want[i-1] == e {
			object(e, "stands for two operands, which have no slots to tell them apart")
		}
	}
	for _, e := range got {
		from, _ := t.Index(e.From)
		if _, ok := slices.BinarySearchFunc(want, e, compareEdges); !ok && !r.added[[2]dag.Index{from, node}] {
			object(e, "is new, and no route accounts for it")
		}
	}
}

func compareEdges(a, b dag.Edge) int {
	if a.In == b.In && a.Slot != b.Slot {
		return cmp.Compare(a.Slot, b.Slot) // the usual case, without the cost of ordering texts
	}
	return cmp.Or(cmp.Compare(a.In, b.In), cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.From, b.From),
		cmp.Compare(a.Out, b.Out), cmp.Compare(a.Label, b.Label), cmp.Compare(a.To, b.To))
}

// checkSockets requires that no two operands of a new node have one port and slot.
// They may if a replaced node had several there, as one with plain edges does.
func (r *routeCheck) checkSockets(node dag.Index) {
	t := &r.target
	inputs := r.inputs[:0]
	for _, parent := range t.Parents(node) {
		for e := range t.EdgesBetween(parent, node) {
			inputs = append(inputs, e)
		}
	}
	r.inputs = inputs
	slices.SortFunc(inputs, compareEdges)
	var shared map[socket]bool // made on demand
	for i := 1; i < len(inputs); i++ {
		a, b := inputs[i-1], inputs[i]
		if socketOf(a) != socketOf(b) {
			continue
		}
		if shared == nil {
			shared = r.sharedSockets(t.block[node])
		}
		if !shared[socket{port: a.In, slot: a.Slot}] {
			r.violate(Operands, t.Node(node), []blockID{t.block[node]}, "%s is also given from %s", describeOperand(a), b.From)
		}
	}
}

// sharedSockets returns the ports and slots at which a member of a block has
// several operands. The sockets name no node.
func (r *routeCheck) sharedSockets(b blockID) map[socket]bool {
	shared := map[socket]bool{}
	for _, m := range r.Blocks[b].Source {
		inputs := r.source.Inputs(m.Node)
		for i := 1; i < len(inputs); i++ {
			if e := inputs[i]; socketOf(e) == socketOf(inputs[i-1]) {
				shared[socket{port: e.In, slot: e.Slot}] = true
			}
		}
	}
	return shared
}

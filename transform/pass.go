package transform

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A pass collects the fragments of one rule or one round of transformers while
// the source stays as it is, and then builds the target once.
//
// Until then a target node is known by its place in nodes. The certificate holds
// those places too, and build turns them into the target's indexes.
type pass struct {
	*application
	source   *dag.Graph
	settings map[string]Place
	live     match.Matcher

	nodes   []*dag.Node // by place: a new node, or nil for a copy
	copyOf  []dag.Index // by place: the source node of a copy
	made    arena[dag.Node]
	builder dag.Builder // holds no nodes until build
	cert    flow.Certificate
	places  arena[dag.Index]
	members arena[flow.Member]

	order   []dag.Index // the source nodes handled so far
	blockOf []int32     // by source node: its place in cert.Blocks plus one, or 0
	failed  []bool      // by source node: whether its rewrite gave an error

	// The place of the target node with an id, plus one: by source node if the
	// source has that id, and by id otherwise.
	sameID []dag.Index
	newID  map[string]dag.Index
	// reserved holds the ids that NewID gave out, with the last number tried
	// after each. renamed holds those that sealing took from their nodes.
	reserved map[string]int
	renamed  map[string]string

	removed []string // the no-ops that stand where Rewriter.Remove was called

	provided     map[dag.Index]*outputs
	dependencies []dependency
	memo         map[any]any // the state of each Fact and Analysis
	looks        int         // the calls of cancelled
}

func newPass(a *application, t Template) *pass {
	n := a.Graph.Len()
	room := n + n/8 // for the no-ops and the tasks that a rewrite adds
	if t.Values {
		room = n
	}
	return &pass{
		application: a, source: a.Graph, settings: t.Settings, live: t.Live,
		builder: dag.Builder{Header: a.Graph.Header()}, cert: flow.Certificate{Values: t.Values},
		nodes: make([]*dag.Node, 0, room), copyOf: make([]dag.Index, 0, room), order: make([]dag.Index, 0, n),
		blockOf: make([]int32, n), failed: make([]bool, n), sameID: make([]dag.Index, n),
		newID: map[string]dag.Index{}, reserved: map[string]int{}, renamed: map[string]string{},
		provided: map[dag.Index]*outputs{}, memo: map[any]any{},
	}
}

func (p *pass) cancelled() error {
	const nodesPerLook = 64
	p.looks++
	if p.looks%nodesPerLook != 1 {
		return nil
	}
	return p.ctx.Err()
}

func (p *pass) report(d dag.Diagnostic) { p.Diagnostics = append(p.Diagnostics, d) }

// copy carries a source node over unchanged. The target shares it with the source.
func (p *pass) copy(node dag.Index) {
	p.nodes = append(p.nodes, nil)
	p.copyOf = append(p.copyOf, node)
	p.order = append(p.order, node)
	p.sameID[node] = dag.Index(len(p.nodes))
}

// create gives a new node the next place.
func (p *pass) create(n dag.Node) dag.Index {
	p.nodes = append(p.nodes, &p.made.hold(n)[0])
	p.copyOf = append(p.copyOf, -1)
	return dag.Index(len(p.nodes) - 1)
}

// node returns the target node at a place, be it new or a copy.
func (p *pass) node(place dag.Index) dag.Node {
	if n := p.nodes[place]; n != nil {
		return *n
	}
	return p.source.Node(p.copyOf[place])
}

// find returns the place of the target node with an id, if it is made yet.
func (p *pass) find(id string) (dag.Index, bool) {
	place := p.newID[id]
	if node, ok := p.source.Index(id); ok {
		place = p.sameID[node]
	}
	return place - 1, place != 0
}

// begin returns the Rewriter for source nodes, given in ascending order.
func (p *pass) begin(name string, nodes []dag.Index) *Rewriter {
	rw := &p.rewriter
	*rw = Rewriter{
		pass: p, name: name, block: append(rw.block[:0], nodes...), start: dag.Index(len(p.nodes)),
		background: rw.background[:0], edges: rw.edges[:0], omitted: rw.omitted[:0],
		uses: rw.uses, shape: rw.shape, router: rw.router,
	}
	return rw
}

// rewrite replaces source nodes, given in ascending order, with what run
// describes. It reports whether run has kept them instead.
func (p *pass) rewrite(name string, nodes []dag.Index, run func(*Rewriter) error) (kept bool) {
	rw := p.begin(name, nodes)
	err := rw.run(run)
	if err == nil && !rw.keep {
		rw.finish()
	}
	if err = errors.Join(err, rw.err); err != nil {
		p.reportFailure(rw, err)
	}
	if err == nil && !rw.keep {
		p.order = append(p.order, rw.block...)
		return false
	}
	for _, node := range rw.block {
		p.copy(node)
		p.failed[node] = err != nil
	}
	return err == nil
}

func (p *pass) reportFailure(rw *Rewriter, err error) {
	if errors.Is(err, errFollowsFailure) {
		return
	}
	found := dag.DiagnosticsOf(err)
	for _, d := range found {
		if d.Code == "failed" {
			d.Code, d.Message = "rewrite-failed", fmt.Sprintf("%s cannot rewrite %s: %s", rw.name, rw.first().ID, d.Message)
		}
		if !found.Has(dag.Error) {
			d.Severity = dag.Error
		}
		rw.Report(d)
	}
}

// memberOf returns a source node's entry in its block, or nil if it is copied.
func (p *pass) memberOf(node dag.Index) *flow.Member {
	if p.blockOf[node] == 0 {
		return nil
	}
	members := p.cert.Blocks[p.blockOf[node]-1].Source
	at, _ := slices.BinarySearchFunc(members, node, func(m flow.Member, node dag.Index) int { return cmp.Compare(m.Node, node) })
	return &members[at]
}

// in and out return the places at which the edges of a source node attach.
func (p *pass) in(node dag.Index, scratch *[1]dag.Index) []dag.Index {
	if m := p.memberOf(node); m != nil {
		return m.In
	}
	scratch[0] = p.sameID[node] - 1
	return scratch[:]
}

func (p *pass) out(node dag.Index, scratch *[1]dag.Index) []dag.Index {
	if m := p.memberOf(node); m != nil {
		return m.Out
	}
	return p.in(node, scratch)
}

// link adds an edge between two places, with the ports of e.
func (p *pass) link(from, to dag.Index, e dag.Edge) {
	p.builder.LinkEdge(dag.Handle(from), dag.Handle(to), e)
}

// build returns the target, or nil after reporting why there is none.
func (p *pass) build() *dag.Graph {
	if p.cert.Values {
		p.mapOperands()
	} else {
		p.mapEdges()
	}
	p.addDependencies()
	p.addNodes()
	if p.Diagnostics.Has(dag.Error) {
		return nil
	}
	target, err := p.builder.Build()
	if err != nil {
		for _, d := range dag.DiagnosticsOf(err) {
			d.Message = "in the rewritten graph, " + d.Message
			p.report(d)
		}
		return nil
	}
	p.renumber(target)
	return target
}

// mapEdges turns each source edge u -> v between blocks into out(u) × in(v).
func (p *pass) mapEdges() {
	var outs, ins [1]dag.Index
	p.builder.Grow(0, 2*p.source.Len())
	for v := range dag.Index(p.source.Len()) {
		for _, u := range p.source.Parents(v) {
			if p.blockOf[u] == p.blockOf[v] && p.blockOf[u] != 0 {
				continue
			}
			for _, from := range p.out(u, &outs) {
				for _, to := range p.in(v, &ins) {
					if p.source.Plain() {
						p.builder.Link(dag.Handle(from), dag.Handle(to))
						continue
					}
					for e := range p.source.EdgesBetween(u, v) {
						p.link(from, to, e)
					}
				}
			}
		}
	}
}

// A dependency is a call of Rewriter.Depend.
type dependency struct {
	edge   dag.Edge
	reason string
	rule   string
	at     dag.Index // a source node of the rule's block
}

func (p *pass) addDependencies() {
	for _, d := range p.dependencies {
		from, fromOK := p.find(p.currentID(d.edge.From))
		to, toOK := p.find(p.currentID(d.edge.To))
		if !fromOK || !toOK {
			p.report(dag.Errorf(dag.Pos{}, "missing-node", "%s adds the edge %s -> %s, which names a node that the result lacks",
				d.rule, d.edge.From, d.edge.To).At(p.source.Node(d.at)))
			continue
		}
		p.link(from, to, d.edge)
		p.cert.Added = append(p.cert.Added, flow.Dependency{From: from, To: to, Reason: d.reason})
	}
}

// currentID returns the id of the node that a transformer added under id.
func (p *pass) currentID(id string) string {
	if other, ok := p.renamed[id]; ok {
		return other
	}
	return id
}

// renumber turns the places in the certificate into indexes of target.
func (p *pass) renumber(target *dag.Graph) {
	indexOf := func(place dag.Index) dag.Index {
		if id := p.node(place).ID; target.Node(place).ID != id {
			place, _ = target.Index(id)
		}
		return place
	}
	for _, chunk := range p.places.chunks {
		for i, place := range chunk {
			chunk[i] = indexOf(place)
		}
	}
	for i, d := range p.cert.Added {
		p.cert.Added[i].From, p.cert.Added[i].To = indexOf(d.From), indexOf(d.To)
	}
}

// An arena hands out small slices from a few large arrays.
type arena[T any] struct{ chunks [][]T }

// hold returns a copy of items that lies in the arena.
func (a *arena[T]) hold(items ...T) []T {
	const smallest, doublings = 8, 2
	if len(items) == 0 {
		return nil
	}
	last := len(a.chunks) - 1
	if last < 0 || cap(a.chunks[last])-len(a.chunks[last]) < len(items) {
		last++
		a.chunks = append(a.chunks, make([]T, 0, max(len(items), smallest<<min(last, doublings))))
	}
	a.chunks[last] = append(a.chunks[last], items...)
	return slices.Clip(a.chunks[last][len(a.chunks[last])-len(items):])
}

package transform

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A Rewriter is how a transformer or a rule describes its fragment. It is valid
// only during that call. A mistake in its use becomes the error of the call.
type Rewriter struct {
	pass  *pass
	name  string
	block []dag.Index // the source nodes being replaced, in ascending order
	start dag.Index   // the fragment is pass.nodes[start:]

	background []bool // by node of the fragment
	edges      []dag.Edge
	wires      []wire
	waivers    []flow.Waiver
	omitted    []omission
	routing    routing
	keep       bool
	remove     bool
	err        error
	uses       []dag.Edge // scratch space for usesOf
	shape      shape
	router     router
}

// A wire is a call of Rewriter.Wire.
type wire struct {
	node    dag.Index
	in, out []string
}

// Context returns the context that was given to [Apply].
func (rw *Rewriter) Context() context.Context { return rw.pass.ctx }

// Source returns the graph that this pass reads.
func (rw *Rewriter) Source() *dag.Graph { return rw.pass.source }

// Add adds nodes to the fragment. A node may take the id of one that it replaces,
// or any that the source lacks. Where it has no group or position, it gets that
// of what it replaces.
func (rw *Rewriter) Add(nodes ...dag.Node) {
	for _, n := range nodes {
		rw.add(n, false)
	}
}

// Background adds nodes for work that the replaced node starts but does not wait
// for, such as a job that it submits to a queue. Edges may lead to them, but they
// are no entry or exit of the fragment; whatever waits for them says so with
// [Rewriter.Depend]. The checker requires that each runs only if the fragment
// does, unless it is a no-op or a teardown, and that no failure ends in a leaf.
func (rw *Rewriter) Background(nodes ...dag.Node) {
	for _, n := range nodes {
		rw.add(n, true)
	}
}

// Chain adds a plain edge from each of the given nodes of the fragment to the next.
func (rw *Rewriter) Chain(ids ...string) {
	for i := 1; i < len(ids); i++ {
		rw.AddEdge(dag.Edge{From: ids[i-1], To: ids[i]})
	}
}

// AddEdge adds an edge between two nodes of the fragment.
func (rw *Rewriter) AddEdge(e dag.Edge) { rw.edges = append(rw.edges, e) }

// NewID returns base if no node has that id and NewID has not returned it before,
// and otherwise base with a number: "load_2".
func (rw *Rewriter) NewID(base string) string {
	p := rw.pass
	for id := base; ; id = base + "_" + strconv.Itoa(p.reserved[base]) {
		if _, inSource := p.source.Index(id); !inSource && p.newID[id] == 0 && p.reserved[id] == 0 {
			p.reserved[id] = 1
			return id
		}
		p.reserved[base] = max(p.reserved[base], 1) + 1
	}
}

// Keep leaves the node or the match as it is. Nothing may be added beside it.
func (rw *Rewriter) Keep() {
	rw.keep = true
	if len(rw.background) > 0 {
		rw.fail("it both adds nodes and keeps what is there")
	}
}

// Remove removes the node or the match. Nothing may be added beside it.
//
// An empty fragment becomes a no-op. After Remove, a further pass takes that out
// too and joins its parents to its children, if the checker finds that the flow
// stays the same. Otherwise the no-op stays, and a note says why. A graph of values
// has no no-ops, so there any empty fragment is removed.
func (rw *Rewriter) Remove() { rw.remove = true }

// Wire attaches the outside edges of one replaced node: those from its parents go
// to each node of in, and those to its children leave from each node of out.
//
// A fragment with any wire is not sealed, and its nodes keep the trigger rules
// and roles that they are given. Replaced nodes without a wire attach to all of
// its roots and leaves.
func (rw *Rewriter) Wire(id string, in, out []string) {
	if node, ok := rw.member(id); ok {
		rw.wires = append(rw.wires, wire{node, in, out})
	}
}

// Depend adds an edge between any two nodes of the result, made so far or not,
// for an order that the source has without an edge, such as that of a queue. The
// checker takes the reason on trust and keeps it in the certificate.
func (rw *Rewriter) Depend(e dag.Edge, reason string) {
	rw.pass.dependencies = append(rw.pass.dependencies, dependency{e, reason, rw.name, rw.block[0]})
}

// EditHeader changes the header of the result, for what a fragment needs of the
// whole graph. Each edit sees those before it.
func (rw *Rewriter) EditHeader(edit func(dag.Header) dag.Header) {
	rw.pass.builder.Header = edit(rw.pass.builder.Header)
}

// Omit leaves these of the template's Settings on the new node with an id as the
// rewrite has made them: it inherits none, passes none on, and no conflict is reported.
func (rw *Rewriter) Omit(id string, settings ...string) {
	rw.omitted = slices.Grow(rw.omitted, len(settings))
	for _, setting := range settings {
		rw.omitted = append(rw.omitted, omission{id, setting})
	}
}

// Waive declares that the fragment behaves differently from what it replaces, and
// excuses it from the given conditions. The verdict becomes flow.Waived, and the
// reason a warning.
func (rw *Rewriter) Waive(reason string, conditions ...flow.Condition) {
	if reason == "" {
		rw.fail("a waiver needs a reason")
	}
	rw.waivers = append(rw.waivers, flow.Waiver{Reason: reason, Conditions: conditions})
}

// Report records a finding, at the first replaced node unless it names another
// place. An error lets the pass go on to find more, and then ends the rewrite.
func (rw *Rewriter) Report(d dag.Diagnostic) {
	n := rw.first()
	if named, ok := rw.pass.source.Lookup(d.Node); ok {
		n = named
	}
	rw.pass.report(d.At(n))
}

// Record adds a value to [Result.Records], for a caller who knows its type.
func (rw *Rewriter) Record(value any) { rw.pass.Records = append(rw.pass.Records, value) }

func (rw *Rewriter) first() dag.Node { return rw.pass.source.Node(rw.block[0]) }

func (rw *Rewriter) fail(format string, args ...any) {
	rw.err = errors.Join(rw.err, fmt.Errorf(format, args...))
}

// refuse is fail for a mistake that has a diagnostic code of its own.
func (rw *Rewriter) refuse(code, remedy, format string, args ...any) {
	rw.err = errors.Join(rw.err, dag.Errorf(dag.Pos{}, code, format, args...).WithRemedy("%s", remedy))
}

func (rw *Rewriter) run(run func(*Rewriter) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicked(rw.name+", rewriting "+rw.first().ID+",", cause)
		}
	}()
	return run(rw)
}

// longestScan is the size up to which a block or a fragment is searched in order.
// Its nodes are in the cache, which a large graph's table of ids is not.
const longestScan = 4

// replaces returns the replaced node with an id, if there is one.
func (rw *Rewriter) replaces(id string) (dag.Index, bool) {
	if len(rw.block) <= longestScan {
		for _, node := range rw.block {
			if rw.pass.source.Node(node).ID == id {
				return node, true
			}
		}
		return 0, false
	}
	node, ok := rw.pass.source.Index(id)
	return node, ok && rw.inBlock(node)
}

func (rw *Rewriter) inBlock(node dag.Index) bool {
	_, ok := slices.BinarySearch(rw.block, node)
	return ok
}

// member is replaces for an id that must be that of a replaced node.
func (rw *Rewriter) member(id string) (dag.Index, bool) {
	node, ok := rw.replaces(id)
	if !ok {
		rw.fail("%q is not among the nodes that it replaces", id)
	}
	return node, ok
}

// add appends a node to the fragment, and returns its place.
func (rw *Rewriter) add(n dag.Node, background bool) dag.Index {
	p, old := rw.pass, rw.first()
	if rw.keep {
		rw.fail("it both adds nodes and keeps what is there")
	}
	if node, ok := rw.replaces(n.ID); ok {
		old = p.source.Node(node)
	}
	if n.Group == "" {
		n.Group = old.Group
	}
	if n.Pos == (dag.Pos{}) {
		n.Pos = old.Pos
	}
	place := p.create(n)
	rw.background = append(rw.background, background)
	rw.register(place)
	return place
}

// register makes the node at a place known by its id.
func (rw *Rewriter) register(place dag.Index) {
	p, id := rw.pass, rw.pass.nodes[place].ID
	if node, ok := rw.replaces(id); ok && p.sameID[node] == 0 {
		p.sameID[node] = place + 1
	} else if _, inSource := p.source.Index(id); inSource || p.newID[id] != 0 {
		rw.refuse("duplicate-id", "Rename one of the two.", "%s makes a node with the id %q, which another node has", rw.name, id)
	} else {
		p.newID[id] = place + 1
	}
}

// local returns the place of a node of the fragment.
func (rw *Rewriter) local(id string) dag.Index {
	place, ok := rw.added(id)
	if !ok {
		rw.fail("the fragment has no node %q", id)
		return rw.start
	}
	return place
}

// added is local for an id that the fragment may lack.
func (rw *Rewriter) added(id string) (dag.Index, bool) {
	if fragment := rw.pass.nodes[rw.start:]; len(fragment) <= longestScan {
		i := slices.IndexFunc(fragment, func(n *dag.Node) bool { return n.ID == id })
		return rw.start + dag.Index(i), i >= 0
	}
	place, ok := rw.pass.find(id)
	return place, ok && place >= rw.start
}

package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// A Match binds the variables of a pattern to nodes of a graph.
type Match struct {
	*form
	graph *dag.Graph
	nodes []dag.Index // by variable
}

// A form is what the matches of one shape in one graph have in common. It keeps a
// Match small, which shows where there are millions.
type form struct {
	pattern *Pattern
	bound   varSet        // the variables of the shape
	runs    map[int]*runs // by the first end of a chain
}

// Has reports whether a variable is bound. One that is optional, or belongs to
// another alternative, may not be. It panics if the pattern has no such variable.
func (m Match) Has(name string) bool { return m.bound.has(m.variable(name)) }

// Index returns the place in the graph of the node bound to a variable, or of
// the first node of a chain. It panics unless [Match.Has] is true of the variable.
func (m Match) Index(name string) dag.Index {
	v := m.variable(name)
	if !m.bound.has(v) {
		panic(fmt.Sprintf("the match %v has no node for the variable %q; ask Has first", m, name))
	}
	return m.nodes[v]
}

// Node returns the node bound to a variable, as [Match.Index] finds it.
func (m Match) Node(name string) dag.Node { return m.graph.Node(m.Index(name)) }

// Nodes returns all the nodes bound to a variable: those of a chain in order, and
// none if it is not bound.
func (m Match) Nodes(name string) []dag.Node {
	if !m.Has(name) {
		return nil
	}
	span := m.span(m.variable(name))
	nodes := make([]dag.Node, len(span))
	for i, node := range span {
		nodes[i] = m.graph.Node(node)
	}
	return nodes
}

// Inputs returns the edges into the node that [Match.Index] finds, ordered by port
// and then by slot.
func (m Match) Inputs(name string) []dag.Edge { return m.graph.Inputs(m.Index(name)) }

// Indexes returns the places of the nodes that a rule replaces, which are all but
// the [Context], in the order in which the pattern's text first names their
// variables. The caller must not change it.
func (m Match) Indexes() []dag.Index {
	if m.form == nil || m.pattern.plain {
		return m.nodes
	}
	nodes := make([]dag.Index, 0, len(m.nodes))
	for v := range m.replaced().all() {
		nodes = append(nodes, m.span(v)...)
	}
	return nodes
}

// Graph returns the graph in which the match was found.
func (m Match) Graph() *dag.Graph { return m.graph }

// Clone returns a copy that stays valid after [Pattern.Each] has moved on.
func (m Match) Clone() Match {
	m.nodes = slices.Clone(m.nodes)
	return m
}

// String returns the bindings, as in "{fetch: download, store: save}". A chain
// is given by its ends, as in "{steps: first .. last}".
func (m Match) String() string {
	if m.form == nil {
		return "{}"
	}
	var bindings []string
	for v := range m.named().all() {
		own := m.pattern.vars[v]
		binding := own.name + ": " + m.id(m.nodes[v])
		if last := m.nodes[own.last]; last != m.nodes[v] {
			binding += " .. " + m.id(last)
		}
		bindings = append(bindings, binding)
	}
	return "{" + strings.Join(bindings, ", ") + "}"
}

func (m Match) id(node dag.Index) string { return m.graph.Node(node).ID }

func (m Match) variable(name string) int {
	v := m.pattern.lookup(name)
	if v < 0 {
		panic(fmt.Sprintf("the pattern %q has no variable %q", m.pattern, name))
	}
	return v
}

// named returns the bound variables, with a chain as its first end alone.
func (m Match) named() varSet { return m.bound &^ m.pattern.tails }

// replaced returns those of the named variables that are not context.
func (m Match) replaced() varSet { return m.named() &^ m.pattern.context }

// span returns the nodes of a named variable, in ascending order.
func (m Match) span(v int) []dag.Index {
	if m.pattern.chains.has(v) {
		return m.runs[v].between(m.nodes[v], m.nodes[m.pattern.vars[v].last])
	}
	return m.nodes[v : v+1]
}

// holds reports whether one of the given named variables has the node.
func (m Match) holds(vars varSet, node dag.Index) bool {
	for v := range vars.all() {
		if _, ok := slices.BinarySearch(m.span(v), node); ok {
			return true
		}
	}
	return false
}

// failedGuard returns the first guard that m does not pass, or nil.
func (m Match) failedGuard() *guard {
	for i, g := range m.pattern.guards {
		if !g.test(m) {
			return &m.pattern.guards[i]
		}
	}
	return nil
}

// failedComparison returns the first comparison of two variables that m does not
// pass, or nil.
func (m Match) failedComparison() *comparison {
	for i, c := range m.pattern.comparisons {
		if c.a == c.b || !m.bound.has(c.a) || !m.bound.has(c.b) {
			continue
		}
		if slices.ContainsFunc(m.span(c.a), func(node dag.Index) bool { return !m.agrees(c, c.a, node) }) {
			return &m.pattern.comparisons[i]
		}
	}
	return nil
}

// agrees reports whether c holds between a node for v, which is one of its sides,
// and each node of the other side.
func (m Match) agrees(c comparison, v int, node dag.Index) bool {
	own := m.graph.Node(node)
	if v == c.a {
		return !slices.ContainsFunc(m.span(c.b), func(b dag.Index) bool { return !c.test(own, m.graph.Node(b)) })
	}
	return !slices.ContainsFunc(m.span(c.a), func(a dag.Index) bool { return !c.test(m.graph.Node(a), own) })
}

// A leak is an edge out of a match, at a variable that may have none.
type leak struct {
	v             int
	inner, beyond dag.Index
}

// leak returns the first edge that Closed or Private forbids, if there is one.
func (m Match) leak() (leak, bool) {
	p := m.pattern
	for v := range (m.bound & (p.closed | p.private)).all() {
		span := m.span(v)
		last := span[len(span)-1] // the others have no child but the next
		if p.closed.has(v) {
			for _, node := range span {
				if parent, ok := m.outsider(m.graph.Parents(node)); ok {
					return leak{v, node, parent}, true
				}
			}
		}
		if child, ok := m.outsider(m.graph.Children(last)); ok {
			return leak{v, last, child}, true
		}
	}
	return leak{}, false
}

// outsider returns the first of the nodes that is not in the match.
func (m Match) outsider(nodes []dag.Index) (dag.Index, bool) {
	for _, node := range nodes {
		if !m.holds(m.named(), node) {
			return node, true
		}
	}
	return 0, false
}

// within reports whether other replaces every node that m does.
func (m Match) within(other Match) bool {
	return !slices.ContainsFunc(m.Indexes(), func(node dag.Index) bool { return !other.holds(other.replaced(), node) })
}

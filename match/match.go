package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// A Match binds each variable of a pattern to a different node of a graph.
type Match struct {
	pattern *Pattern
	graph   *dag.Graph
	nodes   []dag.Index // by variable
}

// Index returns the place in the graph of the node bound to a variable. It
// panics if the pattern has no such variable.
func (m Match) Index(name string) dag.Index {
	v := m.pattern.lookup(name)
	if v < 0 {
		panic(fmt.Sprintf("the pattern %q has no variable %q", m.pattern, name))
	}
	return m.nodes[v]
}

// Node returns the node bound to a variable, as [Match.Index] finds it.
func (m Match) Node(name string) dag.Node { return m.graph.Node(m.Index(name)) }

// Indexes returns the places of the matched nodes, in the order in which the
// pattern's text first names their variables. The caller must not change it.
func (m Match) Indexes() []dag.Index { return m.nodes }

// Graph returns the graph in which the match was found.
func (m Match) Graph() *dag.Graph { return m.graph }

// Clone returns a copy that stays valid after [Pattern.Each] has moved on.
func (m Match) Clone() Match {
	m.nodes = slices.Clone(m.nodes)
	return m
}

// String returns the bindings, as in "{fetch: download, store: save}".
func (m Match) String() string {
	bindings := make([]string, len(m.nodes))
	for v, node := range m.nodes {
		bindings[v] = m.pattern.vars[v].name + ": " + m.graph.Node(node).ID
	}
	return "{" + strings.Join(bindings, ", ") + "}"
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

// sameNodes reports whether two matches of one pattern cover the same nodes.
func (m Match) sameNodes(other Match) bool {
	return len(m.nodes) == len(other.nodes) &&
		!slices.ContainsFunc(m.nodes, func(node dag.Index) bool { return !slices.Contains(other.nodes, node) })
}

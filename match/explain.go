package match

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// Explain says, for a person, whether [Pattern.Select] chooses a match that holds
// the node with the given id, and if not, how near it comes.
func (p *Pattern) Explain(ctx context.Context, g *dag.Graph, id string) (string, error) {
	node, ok := g.Index(id)
	if !ok {
		return "", fmt.Errorf("the graph has no node %q", id)
	}
	selection, err := p.Select(ctx, g)
	if err != nil {
		return "", err
	}
	for _, m := range selection.Matches {
		if slices.Contains(m.nodes, node) {
			return fmt.Sprintf("%s is in the match %v", id, m), nil
		}
	}
	for _, d := range selection.Declined {
		if slices.Contains(d.Match.nodes, node) {
			return d.String(), nil
		}
	}
	var reasons []string
	for v, own := range p.vars {
		reason := "that needs a node that " + own.matcher.String()
		if own.matcher.Matches(g.Node(node)) {
			if reason, err = p.nearMiss(ctx, g, v, node); err != nil {
				return "", err
			}
		}
		reasons = append(reasons, fmt.Sprintf("%s is not %s: %s", id, own.name, reason))
	}
	return strings.Join(reasons, "\n"), nil
}

// nearMiss says why no selected match binds v to node. It searches again with
// less and less required, and names the first requirement that makes a difference.
func (p *Pattern) nearMiss(ctx context.Context, g *dag.Graph, v int, node dag.Index) (string, error) {
	loose := *p
	var reason string
	for _, relax := range []func(){func() {}, func() { loose.guards = nil }, func() { loose.closed = 0 }, func() { loose.extraEdges = true }} {
		relax()
		s := newSearch(ctx, &loose, g)
		plan, depth := s.plan(v, false), 0
		for i := range plan {
			plan[i].minParents, plan[i].minChildren = 0, 0 // go on to the edge that is missing
		}
		s.deepest = func(st *step) {
			if st.earlier.len() > depth {
				depth, reason = st.earlier.len(), s.describeStep(st)
			}
		}
		s.found = func() {
			if s.match().failedGuard() == nil {
				reason, s.retreat = s.describeMiss(p), everything
			}
		}
		if s.from(plan, node); s.retreat == everything {
			return reason, s.err
		}
	}
	return reason, nil
}

// describeStep says what the step looks for.
func (s *search) describeStep(st *step) string {
	var places []string
	for v := range st.parents.all() {
		places = append(places, "a child of "+s.graph.Node(s.nodes[v]).ID)
	}
	for v := range st.children.all() {
		places = append(places, "a parent of "+s.graph.Node(s.nodes[v]).ID)
	}
	own := s.pattern.vars[st.v]
	return fmt.Sprintf("for %s there is no further node that is %s and %v", own.name, strings.Join(places, " and "), own.matcher)
}

// describeMiss says what keeps the match in hand from being a selected match of p.
func (s *search) describeMiss(p *Pattern) string {
	m, id := Match{p, s.graph, s.nodes}, func(node dag.Index) string { return s.graph.Node(node).ID }
	for v, from := range m.nodes {
		for w, to := range m.nodes {
			if !p.extraEdges && s.graph.HasEdge(from, to) && !p.vars[v].children.has(w) {
				return fmt.Sprintf("%v would match but for the extra edge %s -> %s; allow extra edges to accept it", m, id(from), id(to))
			}
		}
	}
	for v := range p.closed.all() {
		if other, open := s.outsideNeighbour(m.nodes[v]); open {
			return fmt.Sprintf("%v would match, but %s is closed and %s has an edge with %s", m, p.vars[v].name, id(m.nodes[v]), id(other))
		}
	}
	if g := m.failedGuard(); g != nil {
		return fmt.Sprintf("%v fails the guard: %s", m, g.description)
	}
	return fmt.Sprintf("%v matches, but overlaps an earlier match or cannot be contracted without a cycle", m)
}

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
		if m.holds(m.replaced(), node) {
			return fmt.Sprintf("%s is in the match %v", id, m), nil
		}
	}
	var reasons []string
	asked := ^p.tails
	if i := slices.IndexFunc(selection.Matches, func(m Match) bool { return m.holds(m.named(), node) }); i >= 0 {
		reasons = append(reasons, fmt.Sprintf("%s is context of the match %v, so it is not replaced", id, selection.Matches[i]))
		asked &^= p.context
	}
	for _, d := range selection.Declined {
		if d.Match.holds(d.Match.bound&asked, node) {
			return strings.Join(append(reasons, d.String()), "\n"), nil
		}
	}
	for v, own := range p.vars {
		if !asked.has(v) {
			continue
		}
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

// stepsForChain bounds each search of nearMiss for a pattern with a chain. It
// tries the longest chains first, and those say most.
const stepsForChain = 1 << 18

// nearMiss says why no selected match binds v to node. It searches again with
// less and less required, and names the first requirement that makes a difference.
func (p *Pattern) nearMiss(ctx context.Context, g *dag.Graph, v int, node dag.Index) (string, error) {
	loose := *p
	s := newSearch(ctx, &loose, g)
	var plans [][]step
	for _, sh := range p.shapes {
		if sh.vars.has(v) {
			plans = append(plans, s.plan(sh, nil, v, false))
		}
	}
	eachStep := func(change func(*step)) {
		for _, plan := range plans {
			for i := range plan {
				change(&plan[i])
			}
		}
	}
	eachStep(func(st *step) { st.minParents, st.minChildren = 0, 0 }) // go on to the edge that is missing
	var missing []string
	for _, relax := range []func(){
		func() {},
		func() { loose.guards, s.lenient = nil, true },
		func() { loose.closed, loose.private = 0, 0 },
		func() { loose.extraEdges = true },
		func() { eachStep(dropPorts) },
	} {
		relax()
		missing = nil
		for _, plan := range plans {
			reason, whole := s.approach(p, plan, node)
			if whole || s.err != nil {
				return reason, s.err
			}
			if !slices.Contains(missing, reason) {
				missing = append(missing, reason)
			}
		}
	}
	return strings.Join(missing, "; "), nil
}

func dropPorts(st *step) {
	for i := range st.edges {
		st.edges[i].ports = ports{}
	}
}

// approach runs a plan whose first variable holds node. It says what keeps the
// first whole match from being one of p, or else what the deepest step looks for.
func (s *search) approach(p *Pattern, plan []step, node dag.Index) (reason string, whole bool) {
	v, depth := plan[0].v, 0
	s.deepest = func(st *step) {
		if st.earlier.len() > depth && s.match().holds(only(v), node) {
			depth = st.earlier.len()
			reason = s.describeStep(st)
		}
	}
	s.found = func() {
		if m := s.match(); m.holds(only(v), node) && m.failedGuard() == nil {
			reason = s.describeMiss(p)
			whole = true
			s.retreat = everything
		}
	}
	starts := []dag.Index{node}
	if p.chains.has(v) {
		first := node
		for s.runs[v].prev[first] != none {
			first = s.runs[v].prev[first]
		}
		starts = s.runs[v].between(first, node)
	}
	if p.chains != 0 {
		s.patience = stepsForChain
	}
	s.retreat, s.left = 0, p.stepLimit
	s.start(plan, starts)
	return reason, whole
}

// describeStep says what the step looks for.
func (s *search) describeStep(st *step) string {
	p := s.pattern
	neighbour := func(v int) string {
		id := s.graph.Node(s.nodes[v]).ID
		if (p.chains | p.tails).has(v) {
			return fmt.Sprintf("%s (an end of the chain %s, which holds no fork or join)", id, p.vars[v].name)
		}
		return id
	}
	var places []string
	for v := range st.parents.all() {
		places = append(places, "a child of "+neighbour(v))
	}
	for v := range st.children.all() {
		places = append(places, "a parent of "+neighbour(v))
	}
	own := p.vars[st.v]
	return fmt.Sprintf("for %s there is no further node that is %s and %v", own.name, strings.Join(places, " and "), own.matcher)
}

// describeMiss says what keeps the match in hand from being a selected match of p.
func (s *search) describeMiss(p *Pattern) string {
	m := Match{&form{p, s.shape.vars, s.runs}, s.graph, s.nodes}
	for _, e := range s.shape.edges {
		if from, to := m.nodes[e.from], m.nodes[e.to]; !e.ports.join(s.graph, from, to) {
			return fmt.Sprintf("%v would match, but there is no edge %s -> %s that %v", m, m.id(from), m.id(to), e.ports)
		}
	}
	for v := range m.named().all() {
		for w := range (m.named() &^ only(v)).all() {
			if to, extra := s.extraEdge(v, w); extra && !p.extraEdges {
				return fmt.Sprintf("%v would match but for the extra edge %s -> %s; allow extra edges to accept it",
					m, m.id(m.nodes[p.vars[v].last]), m.id(to))
			}
		}
	}
	if l, ok := m.leak(); ok {
		format := "%v would match, but %s is private and %s is used by %s"
		if p.closed.has(l.v) {
			format = "%v would match, but %s is closed and %s has an edge with %s"
		}
		return fmt.Sprintf(format, m, p.vars[l.v].name, m.id(l.inner), m.id(l.beyond))
	}
	if c := m.failedComparison(); c != nil {
		return fmt.Sprintf("%v fails the guard: %s", m, c.description)
	}
	if g := m.failedGuard(); g != nil {
		return fmt.Sprintf("%v fails the guard: %s", m, g.description)
	}
	return fmt.Sprintf("%v matches, but overlaps an earlier match or cannot be contracted without a cycle", m)
}

package match

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// grow is extend for the patterns that are not plain. It tests a candidate against
// each variable that is bound, where VF2 looks at the candidate's neighbours once.
func (s *search) grow(plan []step, candidates []dag.Index) {
	st := &plan[0]
	for i, node := range candidates {
		if !s.spend() || !s.bear() {
			return
		}
		if st.closes && s.pattern.tails.has(st.v) {
			node = candidates[len(candidates)-1-i] // the longest chain first
		}
		s.nodes[st.v] = node
		if !s.suits(st, node) || !s.fitsBeside(st) {
			continue
		}
		if len(plan) == 1 {
			if _, leaks := s.match().leak(); !leaks {
				s.found()
			}
		} else if next := &plan[1]; next.closes {
			s.grow(plan[1:], s.otherEnds(next, node))
		} else {
			s.grow(plan[1:], s.candidates(next))
		}
		if s.retreat != 0 {
			if !s.retreat.has(st.v) {
				return
			}
			s.retreat = 0
		}
	}
}

// bear counts a step against the search's patience, and reports whether it may go on.
func (s *search) bear() bool {
	if s.patience == 1 {
		s.retreat = everything
		return false
	}
	if s.patience > 0 {
		s.patience--
	}
	return true
}

// suits reports whether the step's variable may take the node, with which it is
// bound already, and has the edges that the step needs.
func (s *search) suits(st *step, node dag.Index) bool {
	g := s.graph
	if len(g.Parents(node)) < st.minParents || len(g.Children(node)) < st.minChildren {
		return false
	}
	for _, e := range st.edges {
		if !e.ports.join(g, s.nodes[e.from], s.nodes[e.to]) {
			return false
		}
	}
	if st.domain != nil {
		return st.domain[node].has(st.v) && s.available(st, node)
	}
	return s.passes(st.v, node) && s.available(st, node)
}

// passes reports whether a node passes the matcher of v.
func (s *search) passes(v int, node dag.Index) bool {
	test := s.pattern.vars[v].matcher.node
	return s.admitted[s.graph.ClassOf(node)].has(v) && (test == nil || test(s.graph.Node(node)))
}

// available reports whether the selection so far and the step's comparisons let
// its variable, or its chain, hold the node.
func (s *search) available(st *step, node dag.Index) bool {
	if s.owner != nil && taken(s.owner[node], st.context) || node < s.floor && !st.context {
		return false
	}
	if s.refused != nil && s.refused[node] && (st.opens || st.closes) && !st.context {
		return false
	}
	if s.lenient {
		return true
	}
	m, own := s.match(), s.pattern.vars[st.v].first
	return !slices.ContainsFunc(st.comparisons, func(c comparison) bool { return !m.agrees(c, own, node) })
}

// taken reports whether a node with that owner is lost to further matches.
func taken(owner int32, asContext bool) bool { return owner > 0 || owner < 0 && !asContext }

// fitsBeside reports whether the variable or chain that the step completes has
// no node of an earlier one, and no edge with it that is forbidden.
func (s *search) fitsBeside(st *step) bool {
	if st.opens {
		return true
	}
	p := s.pattern
	v := p.vars[st.v].first
	for w := range (st.earlier &^ p.tails &^ only(v)).all() {
		if s.collide(v, w) {
			return false
		}
		if _, extra := s.extraEdge(v, w); extra && !p.extraEdges {
			return false
		}
		if _, extra := s.extraEdge(w, v); extra && !p.extraEdges {
			return false
		}
	}
	return true
}

// collide reports whether two named variables share a node that they may not.
func (s *search) collide(v, w int) bool {
	p, m := s.pattern, s.match()
	// Chains that meet go on together, until one of them ends.
	if !m.holds(only(v), s.nodes[p.vars[w].last]) && !m.holds(only(w), s.nodes[p.vars[v].last]) {
		return false
	}
	mayShare := p.context &^ p.chains
	return !mayShare.has(v) || !mayShare.has(w) || s.shape.rivals(v, w)
}

// extraEdge returns the node of w that has an edge from v, if both are replaced
// and the shape has no such edge.
func (s *search) extraEdge(v, w int) (dag.Index, bool) {
	p, last := s.pattern, s.pattern.vars[v].last
	if p.context.has(v) || p.context.has(w) {
		return 0, false
	}
	if p.vars[w].link.entering() == (ports{}) { // only its first node has parents outside it
		return s.nodes[w], s.hasUndrawnEdge(last, w)
	}
	for _, child := range s.graph.Children(s.nodes[last]) {
		if child != s.nodes[w] && s.match().holds(only(w), child) {
			return child, true
		}
	}
	return s.nodes[w], s.hasUndrawnEdge(last, w)
}

// hasUndrawnEdge reports whether an edge between the nodes of two variables fits
// none that the shape has there, as the second of Add(m, m) does for m >> add[0].
func (s *search) hasUndrawnEdge(from, to int) bool {
	for e := range s.graph.EdgesBetween(s.nodes[from], s.nodes[to]) {
		draws := func(drawn edge) bool { return drawn.from == from && drawn.to == to && drawn.ports.admits(e) }
		if !slices.ContainsFunc(s.shape.edges, draws) {
			return true
		}
	}
	return false
}

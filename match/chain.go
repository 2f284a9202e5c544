package match

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// runs holds the longest chains of a graph that one variable could take. They share
// no node, and every other chain for that variable is a part of one of them.
type runs struct {
	order      []dag.Index // the runs, one after another
	place      []int32     // by node: where it stands in order
	prev, next []dag.Index // by node: its neighbour in its run, or none
}

const none dag.Index = -1

// between returns the chain with the given ends.
func (r *runs) between(first, last dag.Index) []dag.Index {
	return slices.Clip(r.order[r.place[first] : r.place[last]+1])
}

// findRuns returns the runs of the chain v. A node that fails its matcher is a run
// by itself, and is never bound.
func (s *search) findRuns(v int) *runs {
	n := s.graph.Len()
	r := &runs{make([]dag.Index, 0, n), make([]int32, n), slices.Repeat([]dag.Index{none}, n), slices.Repeat([]dag.Index{none}, n)}
	passes := make([]bool, n)
	for node := range dag.Index(n) {
		passes[node] = s.passes(v, node)
		if !passes[node] {
			continue
		}
		if parent := s.feeder(v, node); parent != none && passes[parent] && s.links(v, parent, node) {
			r.prev[node], r.next[parent] = parent, node
		}
	}
	for first := range dag.Index(n) {
		if r.prev[first] != none {
			continue
		}
		for node := first; node != none; node = r.next[node] {
			r.place[node] = int32(len(r.order))
			r.order = append(r.order, node)
		}
	}
	return r
}

// feeder returns the only parent of a node at the port and slot of the chain v, or none.
func (s *search) feeder(v int, node dag.Index) dag.Index {
	entering, feeder := s.pattern.vars[v].link.entering(), none
	for _, parent := range s.graph.Parents(node) {
		if !entering.join(s.graph, parent, node) {
			continue
		}
		if feeder != none {
			return none
		}
		feeder = parent
	}
	return feeder
}

// links reports whether the chain v may go on from a node to one that it feeds.
func (s *search) links(v int, from, to dag.Index) bool {
	p, g := s.pattern, s.graph
	differs := func(c comparison) bool { return c.a == v && c.b == v && !c.test(g.Node(from), g.Node(to)) }
	link := p.vars[v].link
	if len(g.Children(from)) != 1 || !link.join(g, from, to) {
		return false
	}
	mayHaveExtraEdges := p.extraEdges || p.context.has(v)
	return (mayHaveExtraEdges || link.joinOnly(g, from, to)) && !slices.ContainsFunc(p.comparisons, differs)
}

// otherEnds returns the candidates of a step that completes a chain, in ascending
// order: the nodes up to which the chain can go on from the end that is bound.
func (s *search) otherEnds(st *step, end dag.Index) []dag.Index {
	r := s.runs[s.pattern.vars[st.v].first]
	onward := r.prev
	if s.pattern.tails.has(st.v) {
		onward = r.next
	}
	farthest := end
	for onward[farthest] != none && s.spend() && s.available(st, onward[farthest]) {
		farthest = onward[farthest]
	}
	return r.between(min(end, farthest), max(end, farthest))
}

// domain returns, by node, the variables of a shape for which it has the right
// surroundings, or nil if the shape has no chain. Without it, a search that must
// fail would try every pair of ends of a long run.
//
// It is arc consistency: a node loses a variable if none of its neighbours is left
// for one of the variable's. A sweep costs one look at each edge.
func (s *search) domain(sh *shape) []varSet {
	if sh.vars&s.pattern.chains == 0 {
		return nil
	}
	domain := make([]varSet, s.graph.Len())
	for v := range sh.vars.all() {
		parents, children := s.pattern.degrees(sh, v)
		for node := range dag.Index(len(domain)) {
			if parents.holds(len(s.graph.Parents(node))) && children.holds(len(s.graph.Children(node))) && s.passes(v, node) {
				domain[node] |= only(v)
			}
		}
	}
	for range sh.vars.len() {
		lostBelow := s.sweep(sh, domain, true)
		lostAbove := s.sweep(sh, domain, false)
		if !lostBelow && !lostAbove {
			break
		}
	}
	return domain
}

// sweep takes from each node the variables for which it lacks what must lie below
// it, or above it, and reports whether it took any.
func (s *search) sweep(sh *shape, domain []varSet, below bool) (lost bool) {
	p, g := s.pattern, s.graph
	neighbours, needed, nearEnds := g.Parents, sh.parents, p.tails
	if below {
		neighbours = g.Children
		needed = sh.children
		nearEnds = p.chains
	}
	completes := make([]varSet, len(domain)) // by node: the near ends for which a far end lies there or beyond
	for i := range domain {
		node := dag.Index(i)
		if below {
			node = dag.Index(len(domain) - 1 - i)
		}
		var around varSet
		for _, other := range neighbours(node) {
			around |= domain[other]
		}
		before := domain[node]
		for v := range before.all() {
			if needed[v]&^around != 0 {
				domain[node] &^= only(v)
			}
		}
		for v := range (nearEnds & sh.vars).all() {
			r := s.runs[p.vars[v].first]
			beyond := r.prev[node]
			if below {
				beyond = r.next[node]
			}
			if domain[node]&p.ends(v)&^only(v) != 0 || beyond != none && completes[beyond].has(v) {
				completes[node] |= only(v)
			}
		}
		domain[node] &^= nearEnds &^ completes[node]
		lost = lost || domain[node] != before
	}
	return lost
}

// bounds is a range of degrees. A most of -1 is no limit.
type bounds struct{ least, most int }

func (b bounds) holds(n int) bool { return b.least <= n && (b.most < 0 || n <= b.most) }

// degrees bounds how many parents and children the node of v has.
func (p *Pattern) degrees(sh *shape, v int) (parents, children bounds) {
	parents = bounds{p.fewestNodes(sh.parents[v]), -1}
	children = bounds{p.fewestNodes(sh.children[v]), -1}
	sideInputs := slices.ContainsFunc(p.vars, func(w variable) bool { return w.link.entering() != ports{} })
	if p.extraEdges || p.context != 0 || sideInputs {
		return parents, children // the match may have edges that the shape lacks
	}
	own := p.vars[v]
	if v == own.first && p.closed.has(own.first) {
		parents.most = parents.least
	}
	if v == own.last && (p.closed | p.private).has(own.first) {
		children.most = children.least
	}
	return parents, children
}

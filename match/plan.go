package match

import "cmp"

// A step binds one variable. A plan is a step for each variable of a shape, in an
// order in which every step but the first has an edge to an earlier one, or
// completes the chain that the step before it began.
type step struct {
	v                       int
	earlier                 varSet // the variables of the steps before this one
	parents, children       varSet // those of them with an edge to v, and from v
	minParents, minChildren int    // the least degrees that v's node can have
	twin                    int    // a variable whose node v's must follow, or -1
	shape                   *shape
	form                    *form

	// These serve the patterns that are not plain.
	context       bool
	opens, closes bool         // whether v is the first end of a chain to be bound, or the second
	edges         []edge       // between v and the earlier variables
	comparisons   []comparison // likewise
	domain        []varSet     // see search.domain
}

// plan orders the variables of a shape from first on. It takes next the one with
// the most edges to those already bound, since that has the fewest candidates, and
// among equals the rarest. If once is set, twins bind only in ascending order, so
// the search meets one of their permutations in place of all.
func (s *search) plan(sh *shape, domain []varSet, first int, once bool) []step {
	plan := make([]step, 0, sh.vars.len())
	form := &form{s.pattern, sh.vars, s.runs}
	for v, earlier := first, varSet(0); v >= 0; v = s.mostConstrained(sh, earlier) {
		st := s.pattern.newStep(sh, v, earlier)
		st.form, st.domain = form, domain
		for _, before := range plan {
			if once && s.pattern.twins(sh, before.v, v) {
				st.twin = before.v
			}
		}
		plan = append(plan, st)
		earlier |= only(v)
	}
	return plan
}

func (p *Pattern) newStep(sh *shape, v int, earlier varSet) step {
	st := step{v: v, earlier: earlier, parents: sh.parents[v] & earlier, children: sh.children[v] & earlier, twin: -1, shape: sh}
	st.minParents, st.minChildren = p.fewestNodes(sh.parents[v]), p.fewestNodes(sh.children[v])
	if p.plain {
		return st
	}
	otherEnd := p.ends(v) &^ only(v)
	st.context = p.isContext(v)
	st.opens = otherEnd&^earlier != 0
	st.closes = otherEnd&earlier != 0
	for _, e := range sh.edges {
		if e.from == v && earlier.has(e.to) || e.to == v && earlier.has(e.from) {
			st.edges = append(st.edges, e)
		}
	}
	own, others := p.vars[v].first, earlier&^otherEnd
	for _, c := range p.comparisons {
		if c.a == own && others.has(c.b) || c.b == own && others.has(c.a) {
			st.comparisons = append(st.comparisons, c)
		}
	}
	return st
}

// fewestNodes returns how many different nodes the variables have at least.
func (p *Pattern) fewestNodes(vars varSet) int {
	return (vars &^ p.context).len() + min(1, (vars&p.context).len())
}

// mostConstrained returns the variable to bind after those in bound, or -1.
func (s *search) mostConstrained(sh *shape, bound varSet) int {
	p := s.pattern
	edges := func(v int) int { return ((sh.parents[v] | sh.children[v]) & bound).len() }
	// Among equals, one whose comparisons prune soonest goes first.
	decided := func(v int) int { return (p.comparedWith(v) & bound).len() }
	compared := func(v int) int { return p.comparedWith(v).len() }
	best := -1
	for v := range (sh.vars &^ bound).all() {
		if p.ends(v)&bound != 0 {
			return v
		}
		if best < 0 || cmp.Or(edges(best)-edges(v), s.supply[v]-s.supply[best], decided(best)-decided(v), compared(best)-compared(v)) < 0 {
			best = v
		}
	}
	return best
}

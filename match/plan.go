package match

import "cmp"

// A step binds one variable. A plan is a step for each variable, in an order
// in which every step but the first has an edge to an earlier one.
type step struct {
	v                       int
	earlier                 varSet // the variables of the steps before this one
	parents, children       varSet // those of them with an edge to v, and from v
	minParents, minChildren int    // v's degrees in the whole pattern
	twin                    int    // a variable whose node v's must follow, or -1
}

// plan orders the variables from first on. It takes next the one with the most
// edges to those already bound, since that has the fewest candidates, and among
// equals the rarest. If once is set, twins bind only in ascending order, so the
// search meets one of their permutations in place of all.
func (s *search) plan(first int, once bool) []step {
	p := s.pattern
	plan := make([]step, 0, len(p.vars))
	for v, earlier := first, varSet(0); v >= 0; v = s.mostConstrained(earlier) {
		own := p.vars[v]
		st := step{v, earlier, own.parents & earlier, own.children & earlier, own.parents.len(), own.children.len(), -1}
		for _, before := range plan {
			if once && p.twins(before.v, v) {
				st.twin = before.v
			}
		}
		plan = append(plan, st)
		earlier |= only(v)
	}
	return plan
}

// mostConstrained returns the variable to bind after those in bound, or -1.
func (s *search) mostConstrained(bound varSet) int {
	edges := func(v int) int { return ((s.pattern.vars[v].parents | s.pattern.vars[v].children) & bound).len() }
	best := -1
	for v := range s.pattern.vars {
		if !bound.has(v) && (best < 0 || cmp.Or(edges(best)-edges(v), s.supply[v]-s.supply[best]) < 0) {
			best = v
		}
	}
	return best
}

package match

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// ErrStepLimit is the error, wrapped, of a search that ran out of steps. Such a
// search says nothing on whether there are more matches.
var ErrStepLimit = errors.New("step limit reached")

// Each calls yield for every match, until yield returns false. Matches that
// permute the same nodes count separately, as do the parts of a chain, and nodes
// that fit several alternatives. The Match is reused from call to call; keep its
// [Match.Clone].
func (p *Pattern) Each(ctx context.Context, g *dag.Graph, yield func(Match) bool) error {
	s := newSearch(ctx, p, g)
	visit := yield
	if p.guards != nil {
		visit = func(m Match) bool { return m.failedGuard() != nil || yield(m) }
	}
	s.found = func() {
		if !visit(s.match()) {
			s.retreat = everything
		}
	}
	for _, sh := range p.shapes {
		plan := s.plan(sh, s.domain(sh), s.mostConstrained(sh, 0), false)
		for class, vars := range s.admitted {
			if vars.has(plan[0].v) && s.retreat == 0 {
				s.start(plan, g.OfClass(class))
			}
		}
	}
	return s.err
}

// A search is the state of VF2: a partial match that grows along the pattern's
// edges, and shrinks again when it cannot.
type search struct {
	pattern  *Pattern
	graph    *dag.Graph
	shape    *shape   // the one in hand
	form     *form    // of its matches
	admitted []varSet // by class: the variables that a node of it may take
	supply   []int    // by variable: how many nodes its classes have

	nodes   []dag.Index    // by variable: its node, if it is bound
	boundTo []uint8        // by node: its variable plus one, or 0
	floor   dag.Index      // the first node that a step after the first may bind
	owner   []int32        // if not nil, by node: above 0 if it may not be bound, below 0 if only as context
	deepest func(st *step) // if not nil, told of each step that is about to be tried
	sieve   sieve          // for the last step

	// These serve the patterns that are not plain, whose search leaves boundTo alone.
	runs     map[int]*runs // by the first end of a chain
	refused  []bool        // if not nil, by node: whether no chain may hold it
	lenient  bool          // whether comparisons are skipped
	patience int           // if not 0: the steps after which the search ends, with no error

	// found is called for each full match. If it sets retreat, the search backs
	// up to the latest of those variables and goes on with its next candidate.
	found   func()
	retreat varSet

	ctx  context.Context
	fuel int64 // the steps until the next look at ctx
	left int64 // the steps after those
	err  error
}

// everything, as a retreat, ends a search, since it holds no variable.
const everything varSet = 1 << maxVars

func newSearch(ctx context.Context, p *Pattern, g *dag.Graph) *search {
	s := &search{
		pattern: p, graph: g, ctx: ctx, left: p.stepLimit, err: ctx.Err(),
		admitted: make([]varSet, len(g.Classes())),
		supply:   make([]int, len(p.vars)),
		nodes:    make([]dag.Index, len(p.vars)),
		boundTo:  make([]uint8, g.Len()),
	}
	for c, class := range g.Classes() {
		for v := range p.vars {
			if p.vars[v].matcher.admits(class) {
				s.admitted[c] |= only(v)
				s.supply[v] += len(g.OfClass(c))
			}
		}
	}
	if p.chains != 0 {
		s.runs = map[int]*runs{}
		for v := range p.chains.all() {
			s.runs[v] = s.findRuns(v)
		}
	}
	return s
}

func (s *search) match() Match { return Match{s.form, s.graph, s.nodes} }

// spend counts one step, and reports whether the search may go on.
func (s *search) spend() bool {
	s.fuel--
	return s.fuel >= 0 || s.refuel()
}

func (s *search) refuel() bool {
	const stepsPerLook = 1 << 16
	s.err = s.ctx.Err()
	if s.err == nil && s.left == 0 {
		s.err = fmt.Errorf("pattern %q: %w after %d steps; make its matchers narrower, or raise the limit",
			s.pattern, ErrStepLimit, s.pattern.stepLimit)
	}
	if s.err != nil {
		s.retreat = everything
		return false
	}
	granted := min(s.left, stepsPerLook)
	s.fuel, s.left = granted-1, s.left-granted
	return true
}

// from runs plan with its first variable bound to node.
func (s *search) from(plan []step, node dag.Index) {
	if s.admitted[s.graph.ClassOf(node)].has(plan[0].v) && s.err == nil {
		s.retreat = 0
		s.start(plan, []dag.Index{node})
	}
}

// start runs plan with its first variable bound to each candidate in turn.
func (s *search) start(plan []step, candidates []dag.Index) {
	s.shape, s.form = plan[0].shape, plan[0].form
	if s.pattern.plain {
		s.extend(plan, candidates)
	} else {
		s.grow(plan, candidates)
	}
}

// extend binds the first variable of plan to each candidate that fits, and goes
// on with the rest of the plan.
func (s *search) extend(plan []step, candidates []dag.Index) {
	st, g := &plan[0], s.graph
	bit, test := only(st.v), s.pattern.vars[st.v].matcher.node
	sifting := len(plan) == 1 && len(candidates) > longestScan && st.earlier != 0
	if sifting {
		s.sieve.aim(s, st)
	}
	for _, node := range candidates {
		if !s.spend() {
			return
		}
		if s.boundTo[node] != 0 || s.owner != nil && s.owner[node] != 0 {
			continue
		}
		if !sifting || s.sieve.passed[node] != s.sieve.round {
			if s.admitted[g.ClassOf(node)]&bit == 0 || !s.fits(st, node) || test != nil && !test(g.Node(node)) {
				continue
			}
			if sifting {
				s.sieve.note(g, node)
			}
		}
		s.nodes[st.v], s.boundTo[node] = node, uint8(st.v+1)
		if len(plan) > 1 {
			s.extend(plan[1:], s.candidates(&plan[1]))
		} else if s.pattern.closed == 0 || s.closedHolds() {
			s.found()
		}
		s.boundTo[node] = 0
		if s.retreat != 0 {
			if s.retreat&bit == 0 {
				return
			}
			s.retreat = 0
		}
	}
}

// candidates returns the shortest adjacency list that must hold the step's node.
func (s *search) candidates(st *step) []dag.Index {
	if s.deepest != nil {
		s.deepest(st)
	}
	var shortest []dag.Index
	for rest := st.parents | st.children; rest != 0; rest &= rest - 1 {
		v := rest.first()
		list := s.graph.Parents(s.nodes[v])
		if st.parents.has(v) {
			list = s.graph.Children(s.nodes[v])
		}
		if shortest == nil || len(list) < len(shortest) {
			shortest = list
		}
	}
	floor := s.floor
	if st.context {
		floor = 0
	}
	if st.twin >= 0 {
		floor = max(floor, s.nodes[st.twin])
	}
	if floor > 0 {
		start, _ := slices.BinarySearch(shortest, floor)
		shortest = shortest[start:]
	}
	return shortest
}

// fits reports whether node has the edges that the step needs.
func (s *search) fits(st *step, node dag.Index) bool {
	parents, children := s.graph.Parents(node), s.graph.Children(node)
	if len(parents) < st.minParents || len(children) < st.minChildren {
		return false
	}
	careParents, careChildren := st.earlier, st.earlier
	if s.pattern.extraEdges {
		careParents, careChildren = st.parents, st.children
	}
	if len(parents)+len(children) <= longestScan {
		return s.scan(parents)&careParents == st.parents && s.scan(children)&careChildren == st.children
	}
	return s.among(parents, careParents) == st.parents && s.among(children, careChildren) == st.children
}

// longestScan is the length past which a list is searched, so that a hub costs no
// more than any node.
const longestScan = 16

// scan returns the variables whose nodes are in the list.
func (s *search) scan(list []dag.Index) (found varSet) {
	for _, node := range list {
		found |= 1 << (s.boundTo[node] & maxVars)
	}
	return found >> 1
}

// among returns those of vars whose nodes are in the sorted list.
func (s *search) among(list []dag.Index, vars varSet) (found varSet) {
	if len(list) <= longestScan {
		return s.scan(list) & vars
	}
	for ; vars != 0; vars &= vars - 1 {
		if _, ok := slices.BinarySearch(list, s.nodes[vars.first()]); ok {
			found |= only(vars.first())
		}
	}
	return found
}

// closedHolds reports whether no closed variable's node has an edge out of the
// full match.
func (s *search) closedHolds() bool {
	outside := func(node dag.Index) bool { return s.boundTo[node] == 0 }
	for v := range s.pattern.closed.all() {
		if slices.ContainsFunc(s.graph.Parents(s.nodes[v]), outside) || slices.ContainsFunc(s.graph.Children(s.nodes[v]), outside) {
			return false
		}
	}
	return true
}

package match

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// A Selection is a set of matches that can all be replaced at once.
type Selection struct {
	// Matches is ordered by each match's first node in the graph.
	Matches []Match
	// Declined holds, of the other matches that begin at one node, one for each
	// reason. There may be exponentially many more.
	Declined []Declined
}

// A Declined is a match that was not selected.
type Declined struct {
	Match  Match
	Reason Reason
	// Path holds, for NotConvex and JointCycle, the ids along a path that leaves
	// the match and enters it again.
	Path   []string
	detail string
}

// A Reason says why a match was declined.
type Reason string

// The reasons.
const (
	GuardFailed Reason = "guard"       // a guard of the pattern does not hold
	NotConvex   Reason = "not-convex"  // a path leaves the match and enters it again
	Overlap     Reason = "overlap"     // an earlier match has one of its nodes
	JointCycle  Reason = "joint-cycle" // with earlier matches replaced, it is not convex
)

// String names the match and says why it was declined.
func (d Declined) String() string {
	return fmt.Sprintf("the match %v is declined: %s", d.Match, d.detail+strings.Join(d.Path, " -> "))
}

// Select chooses matches such that contracting each to one node leaves the graph
// acyclic. No two share a node, except as [Context] of both; of two that would,
// the one that begins earlier in the graph's order wins.
//
// It does not list all matches first. It visits each node in order, and stops at
// the first acceptable match that begins there. There it prefers an earlier
// alternative, an optional node to its absence, and a longer chain.
func (p *Pattern) Select(ctx context.Context, g *dag.Graph) (Selection, error) {
	return p.SelectFunc(ctx, g, nil)
}

// SelectFunc is [Pattern.Select], but asks accept of each match that it is about
// to choose. A match that accept turns down is left out, and blocks no other,
// except that the nodes of its chains are not offered as a chain again.
func (p *Pattern) SelectFunc(ctx context.Context, g *dag.Graph, accept func(Match) bool) (Selection, error) {
	sel := &selector{search: newSearch(ctx, p, g), accept: accept}
	if !slices.ContainsFunc(p.shapes, sel.isSupplied) {
		return Selection{}, sel.err
	}
	sel.owners = make([]int32, g.Len())
	var roots varSet
	for _, sh := range p.shapes {
		roots |= sel.addPlans(sh)
	}
	consider, noteComparison, noteOverlap := sel.consider, sel.noteComparison, sel.noteOverlap
	for node := range dag.Index(g.Len()) {
		if sel.admitted[g.ClassOf(node)]&roots == 0 {
			continue
		}
		sel.floor = node
		sel.firstDeclined = len(sel.Declined)
		// That a chain ends at a failed comparison, or has parts, is worth no note.
		if len(p.comparisons) > 0 && p.chains == 0 {
			sel.lenient, sel.patience = true, stepsForNote
			sel.run(noteComparison, sel.owners)
			sel.lenient, sel.patience = false, 0
		}
		sel.run(consider, sel.owners)
		if p.chains == 0 || sel.owners[node] <= 0 {
			sel.run(noteOverlap, nil)
		}
	}
	if sel.err != nil {
		return Selection{}, sel.err
	}
	return sel.Selection, nil
}

// A selector is the state of Select. Its search's floor is the node at which
// the matches in hand begin.
type selector struct {
	*search
	Selection
	accept    func(Match) bool // or nil
	plans     [][]step         // one for each root of each shape
	owners    []int32          // by node: the place of its match in Matches plus one, negated for context, or 0
	membersOf [][]dag.Index    // by place in Matches: the nodes that it replaces
	members   []dag.Index      // those of the match in hand
	paths

	firstDeclined int // where Declined reaches the matches in hand
}

// stepsForNote bounds the search for a match that fails a comparison, which
// nothing prunes.
const stepsForNote = 1 << 10

// isSupplied reports whether the graph has a node of the right class for each
// variable of a shape. Most rules of a template fail that on most graphs.
func (sel *selector) isSupplied(sh *shape) bool {
	for v := range sh.vars.all() {
		if sel.supply[v] == 0 {
			return false
		}
	}
	return true
}

// addPlans adds a plan for each variable at which a match of the shape may begin,
// and returns those variables.
func (sel *selector) addPlans(sh *shape) (roots varSet) {
	p, domain := sel.pattern, sel.domain(sh)
	for v := range (sh.vars &^ p.tails &^ p.context).all() {
		redundant := false
		for parent := range sh.parents[v].all() {
			redundant = redundant || !p.isContext(parent)
		}
		for root := range roots.all() {
			redundant = redundant || p.twins(sh, root, v)
		}
		if !redundant {
			sel.plans = append(sel.plans, sel.plan(sh, domain, v, true))
			roots |= only(v)
		}
	}
	return roots
}

// run searches the matches that begin at the floor, until found ends the search.
func (sel *selector) run(found func(), owner []int32) {
	sel.found = found
	sel.owner = owner
	sel.retreat = 0
	for _, plan := range sel.plans {
		if sel.retreat != everything {
			sel.from(plan, sel.floor)
		}
	}
}

// consider accepts or declines a match that overlaps no other.
func (sel *selector) consider() {
	m := sel.match()
	if g := m.failedGuard(); g != nil {
		sel.decline(GuardFailed, nil, "it fails the guard: ", g.description)
		return
	}
	sel.retreat = sel.knownFarApart()
	if sel.retreat != 0 {
		return
	}
	sel.members = m.Indexes()
	horizon, ok := sel.contractible(m)
	if !ok {
		return
	}
	m = m.Clone()
	if sel.accept != nil && !sel.accept(m) {
		sel.refuseChains(m)
		return
	}
	sel.choose(m)
	sel.selected = sel.selected.union(horizon)
	sel.retreat = everything
}

// refuseChains keeps the search from every part of the chains of m, of which there
// are quadratically many.
func (sel *selector) refuseChains(m Match) {
	for v := range (m.replaced() & sel.pattern.chains).all() {
		if sel.refused == nil {
			sel.refused = make([]bool, sel.graph.Len())
		}
		for _, node := range m.span(v) {
			sel.refused[node] = true
		}
	}
}

// contractible returns the horizon of the match in hand, or declines it if to
// replace it would close a cycle.
func (sel *selector) contractible(m Match) (horizon, bool) {
	if !sel.pattern.plain {
		sel.setBoundTo(m, true)
		defer sel.setBoundTo(m, false)
	}
	horizon := sel.horizon()
	if path := sel.detour(horizon, false); path != nil {
		sel.decline(NotConvex, path, "a path leaves it and enters it again: ")
		sel.retreat = sel.farApart(path[0], path[len(path)-1])
		return horizon, false
	}
	if sel.selected.index >= sel.floor {
		if path := sel.detour(horizon.union(sel.selected), true); path != nil {
			sel.decline(JointCycle, path, "together with earlier matches it would close a cycle: ")
			return horizon, false
		}
	}
	return horizon, sel.err == nil
}

// setBoundTo enters or erases the nodes that m replaces, as VF2 does by itself.
func (sel *selector) setBoundTo(m Match, bound bool) {
	for v := range m.replaced().all() {
		for _, node := range m.span(v) {
			sel.boundTo[node] = 0
			if bound && sel.spend() {
				sel.boundTo[node] = uint8(v + 1)
			}
		}
	}
}

// choose adds a match to the selection.
func (sel *selector) choose(m Match) {
	members := m.Indexes()
	sel.Matches = append(sel.Matches, m)
	sel.membersOf = append(sel.membersOf, members)
	for _, node := range members {
		sel.owners[node] = int32(len(sel.Matches))
	}
	for v := range (m.bound & sel.pattern.context).all() {
		for _, node := range m.span(v) {
			sel.owners[node] = -int32(len(sel.Matches))
		}
	}
	// Another order of the same nodes may have failed a guard.
	rest := slices.DeleteFunc(sel.Declined[sel.firstDeclined:], func(d Declined) bool { return d.Match.within(m) })
	sel.Declined = sel.Declined[:sel.firstDeclined+len(rest)]
}

// noteComparison declines the first match if it fails a comparison.
func (sel *selector) noteComparison() {
	if c := sel.match().failedComparison(); c != nil {
		sel.decline(GuardFailed, nil, "it fails the guard: ", c.description)
	}
	sel.retreat = everything
}

// noteOverlap declines the first match that lost a node to another.
func (sel *selector) noteOverlap() {
	m := sel.match()
	node, lost := sel.lostNode(m)
	switch {
	case !lost:
		sel.retreat = sel.knownFarApart()
	case sel.alreadyChosen(m) || m.failedGuard() != nil:
	default:
		owner := max(sel.owners[node], -sel.owners[node])
		sel.decline(Overlap, nil, "it shares ", m.id(node), " with the earlier match ", sel.Matches[owner-1].String())
		sel.retreat = everything
	}
	if sel.pattern.chains != 0 {
		sel.retreat = everything // a note is not worth trying every length
	}
}

// lostNode returns the first node of m that a selected match keeps from it.
func (sel *selector) lostNode(m Match) (dag.Index, bool) {
	for v := range m.named().all() {
		for _, node := range m.span(v) {
			if taken(sel.owners[node], sel.pattern.context.has(v)) {
				return node, true
			}
		}
	}
	return 0, false
}

// alreadyChosen reports whether one selected match replaces all that m would.
func (sel *selector) alreadyChosen(m Match) bool {
	owner := sel.owners[sel.floor]
	return owner > 0 && !slices.ContainsFunc(m.Indexes(), func(node dag.Index) bool { return sel.owners[node] != owner })
}

func (sel *selector) decline(reason Reason, path []dag.Index, detail ...string) {
	if slices.ContainsFunc(sel.Declined[sel.firstDeclined:], func(d Declined) bool { return d.Reason == reason }) {
		return
	}
	d := Declined{Match: sel.match().Clone(), Reason: reason, detail: strings.Join(detail, "")}
	for _, node := range path {
		d.Path = append(d.Path, sel.graph.Node(node).ID)
	}
	sel.Declined = append(sel.Declined, d)
}

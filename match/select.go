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
// acyclic. No two share a node; of two that would, the one that begins earlier
// in the graph's order wins.
//
// It does not list all matches first. It visits each node in order, and stops at
// the first acceptable match that begins there.
func (p *Pattern) Select(ctx context.Context, g *dag.Graph) (Selection, error) {
	sel := &selector{search: newSearch(ctx, p, g), owners: make([]int32, g.Len())}
	var roots varSet
	for v := range p.vars {
		if p.vars[v].parents == 0 && !slices.ContainsFunc(sel.plans, func(plan []step) bool { return p.twins(plan[0].v, v) }) {
			sel.plans = append(sel.plans, sel.plan(v, true))
			roots |= only(v)
		}
	}
	consider, noteOverlap := sel.consider, sel.noteOverlap
	for node := range dag.Index(g.Len()) {
		if sel.admitted[g.ClassOf(node)]&roots == 0 {
			continue
		}
		sel.floor, sel.firstDeclined, sel.accepted = node, len(sel.Declined), Match{}
		sel.run(consider, sel.owners)
		sel.run(noteOverlap, nil)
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
	plans  [][]step // one for each root of the pattern
	owners []int32  // by node: the place of its match in Matches plus one, or 0
	paths

	firstDeclined int   // where Declined reaches the matches in hand
	accepted      Match // the one of them that was selected, if any
}

// run searches the matches that begin at the floor, until found ends the search.
func (sel *selector) run(found func(), owner []int32) {
	sel.found, sel.owner, sel.retreat = found, owner, 0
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
	if sel.retreat = sel.knownFarApart(); sel.retreat != 0 {
		return
	}
	horizon := sel.horizon()
	if path := sel.detour(horizon, false); path != nil {
		sel.decline(NotConvex, path, "a path leaves it and enters it again: ")
		sel.retreat = sel.farApart(path[0], path[len(path)-1])
		return
	}
	if sel.selected.index >= sel.floor {
		if path := sel.detour(horizon.union(sel.selected), true); path != nil {
			sel.decline(JointCycle, path, "together with earlier matches it would close a cycle: ")
			return
		}
	}
	if sel.err != nil {
		return
	}
	sel.accepted, sel.selected, sel.retreat = m.Clone(), sel.selected.union(horizon), everything
	sel.Matches = append(sel.Matches, sel.accepted)
	for _, node := range m.nodes {
		sel.owners[node] = int32(len(sel.Matches))
	}
	// Another order of the same nodes may have failed a guard.
	rest := slices.DeleteFunc(sel.Declined[sel.firstDeclined:], func(d Declined) bool { return d.Match.sameNodes(m) })
	sel.Declined = sel.Declined[:sel.firstDeclined+len(rest)]
}

// noteOverlap declines the first match that lost a node to another.
func (sel *selector) noteOverlap() {
	m := sel.match()
	shared := slices.IndexFunc(m.nodes, func(node dag.Index) bool { return sel.owners[node] != 0 })
	if shared < 0 {
		sel.retreat = sel.knownFarApart()
		return
	}
	if m.sameNodes(sel.accepted) || m.failedGuard() != nil {
		return
	}
	node := m.nodes[shared]
	sel.decline(Overlap, nil, "it shares ", sel.graph.Node(node).ID, " with the earlier match ", sel.Matches[sel.owners[node]-1].String())
	sel.retreat = everything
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

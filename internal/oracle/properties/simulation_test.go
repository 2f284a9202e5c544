package properties

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// The simulation follows Airflow's scheduler, and uses nothing of package flow.
// A task is decided once all its parents are, so it shows one outcome of each race.

type state uint8

const (
	success state = iota
	failed
	skipped
	upstreamFailed
)

func (s state) String() string {
	return [...]string{"success", "failed", "skipped", "upstream_failed"}[s]
}

func (s state) bad() bool { return s == failed || s == upstreamFailed }

// A fate is what a task does if it gets to run.
type fate struct {
	ends    state    // success, failed or skipped
	follows []string // the ids that it returns, if it is a branch
}

// A run is the end of one run of a graph.
type run struct {
	states []state
	ran    []bool
	failed bool
	// raced tells that a task had a setup that did not succeed, and another cause to
	// end otherwise, and so ends as whichever the scheduler sees first.
	raced bool
}

// A simulator runs one graph.
type simulator struct {
	g        *dag.Graph
	below    [][]bool      // below[i][j]: a path leads from i to j
	setups   [][]dag.Index // by task: the setups beyond its parents that it needs
	deciders []dag.Index   // the tasks whose states decide the run's
}

func newSimulator(g *dag.Graph) *simulator {
	s := &simulator{g: g, below: descendants(g), setups: make([][]dag.Index, g.Len())}
	isTeardown := func(i dag.Index) bool { return g.Node(i).Role.Has(dag.Teardown) }
	counts := func(i dag.Index) bool { return !isTeardown(i) || g.Node(i).Role.Has(dag.FailsRun) }
	var leaves []dag.Index
	for i, n := range g.Nodes() {
		if len(g.Children(i)) == 0 {
			leaves = append(leaves, i)
		}
		if counts(i) && !slices.ContainsFunc(g.Children(i), counts) {
			s.deciders = append(s.deciders, i)
		}
		if !n.Role.Has(dag.Setup) {
			continue
		}
		for j := range g.Nodes() {
			inScope := !slices.ContainsFunc(g.Children(i), isTeardown) ||
				slices.ContainsFunc(g.Children(i), func(c dag.Index) bool { return isTeardown(c) && s.below[j][c] })
			if s.below[i][j] && !g.HasEdge(i, j) && !isTeardown(j) && inScope {
				s.setups[j] = append(s.setups[j], i)
			}
		}
	}
	if s.deciders == nil {
		s.deciders = leaves
	}
	return s
}

func descendants(g *dag.Graph) [][]bool {
	below := make([][]bool, g.Len())
	for i := dag.Index(g.Len()) - 1; i >= 0; i-- {
		below[i] = make([]bool, g.Len())
		for _, child := range g.Children(i) {
			for j, reached := range below[child] {
				below[i][j] = below[i][j] || reached
			}
			below[i][child] = true
		}
	}
	return below
}

func (s *simulator) run(fates []fate) run {
	r := run{states: make([]state, s.g.Len()), ran: make([]bool, s.g.Len())}
	passedOver := make([]bool, s.g.Len())
	for i, n := range s.g.Nodes() {
		if passedOver[i] {
			r.states[i] = skipped
			r.raced = r.raced || slices.ContainsFunc(s.g.Parents(i), func(p dag.Index) bool {
				return s.g.Node(p).Role.Has(dag.Setup) && r.states[p].bad()
			}) || slices.ContainsFunc(s.setups[i], func(p dag.Index) bool { return r.states[p].bad() })
			continue
		}
		r.raced = r.raced || tally(s.setups[i], r.states)[skipped] && byRule(dag.AllSuccess, tally(s.g.Parents(i), r.states)) == upstreamFailed
		r.states[i] = s.verdict(i, r.states)
		if r.states[i] != success {
			continue
		}
		r.ran[i] = true
		if !n.Role.Has(dag.Noop) {
			r.states[i] = fates[i].ends
		}
		if n.Role.Has(dag.Branch) && r.states[i] == success && !s.branch(i, fates[i].follows, passedOver) {
			r.states[i] = failed
		}
	}
	r.failed = slices.ContainsFunc(s.deciders, func(i dag.Index) bool { return r.states[i].bad() })
	return r
}

// branch passes over each child that is neither chosen nor below a chosen task.
// It fails if an id is not in the graph.
func (s *simulator) branch(i dag.Index, follows []string, passedOver []bool) bool {
	var chosen []dag.Index
	for _, id := range follows {
		j, ok := s.g.Index(id)
		if !ok {
			return false
		}
		chosen = append(chosen, j)
	}
	for _, child := range s.g.Children(i) {
		if !slices.ContainsFunc(chosen, func(j dag.Index) bool { return j == child || s.below[j][child] }) {
			passedOver[child] = true
		}
	}
	return true
}

// verdict returns success if the task is to run, and otherwise the state that it gets.
func (s *simulator) verdict(i dag.Index, states []state) state {
	rule, parents := s.g.Node(i).Trigger, s.g.Parents(i)
	if len(parents) == 0 || rule == dag.Always {
		return success
	}
	if v := byRule(dag.AllSuccess, tally(s.setups[i], states)); v != success {
		return v
	}
	if rule == dag.AllDoneSetupSuccess {
		setups := slices.DeleteFunc(slices.Clone(parents), func(p dag.Index) bool { return !s.g.Node(p).Role.Has(dag.Setup) })
		if len(setups) == 0 {
			return success
		}
		return byRule(dag.OneSuccess, tally(setups, states))
	}
	return byRule(rule, tally(parents, states))
}

func tally(tasks []dag.Index, states []state) (seen [4]bool) {
	for _, i := range tasks {
		seen[states[i]] = true
	}
	return seen
}

func byRule(rule dag.TriggerRule, seen [4]bool) state {
	good, bad, skip := seen[success], seen[failed] || seen[upstreamFailed], seen[skipped]
	var blocked, unwanted bool
	switch rule {
	case dag.AllSuccess:
		blocked, unwanted = bad, skip
	case dag.AllFailed:
		unwanted = good || skip
	case dag.AllDoneMinOneSuccess:
		blocked, unwanted = !skip && !good, skip
	case dag.AllSkipped:
		unwanted = good || bad
	case dag.OneSuccess:
		blocked, unwanted = !good && bad, !good
	case dag.OneFailed:
		unwanted = !bad
	case dag.OneDone:
		unwanted = !good && !seen[failed]
	case dag.NoneFailed:
		blocked = bad
	case dag.NoneFailedMinOneSuccess:
		blocked, unwanted = bad, !good
	case dag.NoneSkipped:
		unwanted = skip
	}
	switch {
	case blocked:
		return upstreamFailed
	case unwanted:
		return skipped
	}
	return success
}

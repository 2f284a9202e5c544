package flow

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// The bounds of a comparison.
const (
	maxMembers = 64
	maxCost    = 50e6 // cells visited
)

// A comparison runs a block and its fragment side by side, under every state of
// their parents, every choice of their branches, and each single failure.
type comparison struct {
	before, after *machine
	inputs        []input
	observers     []observer
}

// checkStates checks the trigger rules and the run state of a block of any shape.
func (c *checker) checkStates(b blockID) {
	cmp, ok := c.newComparison(b)
	if !ok {
		const message = "the fragment has too many states to check; give it one entry and one exit, with all_success within"
		c.violateIn(b, TriggerRules, message)
		return
	}
	var before, after []outcome
	var differs []Condition
	for more := true; more && len(differs) < 2; more = nextScenario(cmp.inputs) {
		for _, failures := range []bool{false, true} {
			before = cmp.before.outcomes(before[:0], cmp.inputs, cmp.observers, failures)
			after = cmp.after.outcomes(after[:0], cmp.inputs, cmp.observers, failures)
			if failures && (cmp.after.work == 0 || len(before) == 0 || len(after) == 0) {
				continue // nothing is left that could fail, or the clean runs differ already
			}
			if cond, problem := cmp.difference(before, after); problem != "" && !slices.Contains(differs, cond) {
				differs = append(differs, cond)
				c.violateIn(b, cond, "%s", problem)
			}
		}
	}
}

func (c *checker) newComparison(b blockID) (*comparison, bool) {
	s, t, block := &c.source, &c.target, &c.Blocks[b]
	if len(block.Source) > maxMembers {
		return nil, false
	}
	members := make([]dag.Index, len(block.Source))
	for k, m := range block.Source {
		members[k] = m.Node
	}
	cmp := &comparison{
		before:    newMachine(s, members, func(node dag.Index) bool { return s.block[node] == b }),
		after:     newMachine(t, slices.Clone(block.Target), func(node dag.Index) bool { return c.inFront(b, node) }),
		inputs:    c.inputs(b),
		observers: c.observers(b),
	}
	scenarios := 1.0
	for _, in := range cmp.inputs {
		scenarios *= float64(len(in.options))
	}
	affordable := func() bool { return scenarios*(cmp.before.cost()+cmp.after.cost()) <= maxCost }
	if len(cmp.observers) > maxObservers || !affordable() || !cmp.before.findChoices() || !cmp.after.findChoices() || !affordable() {
		return nil, false
	}
	for k, m := range block.Source {
		cmp.attach(k, m)
		n := s.Node(m.Node)
		twin, ok := t.Index(n.ID)
		if !ok || !c.inFront(b, twin) {
			continue
		}
		cmp.before.cell(m.Node).named, cmp.after.cell(twin).named = 1<<k, 1<<k
		if !n.Role.Has(dag.Noop) && same(n, t.Node(twin)) {
			cmp.before.cell(m.Node).kept, cmp.after.cell(twin).kept = 1<<k, 1<<k
		}
	}
	return cmp, true
}

// attach joins the k-th member and its images to the inputs and observers.
func (cmp *comparison) attach(k int, m Member) {
	var inputs, outputs uint64
	for i, in := range cmp.inputs {
		inputs |= in.members >> k & 1 << i
	}
	for i, o := range cmp.observers {
		outputs |= o.members >> k & 1 << i
	}
	own := cmp.before.cell(m.Node)
	own.inputs, own.outputs = inputs, outputs
	for _, node := range m.In {
		cmp.after.cell(node).inputs |= inputs
	}
	for _, node := range m.Out {
		cmp.after.cell(node).outputs |= outputs
	}
}

// difference describes an outcome of one side that the other cannot have.
func (cmp *comparison) difference(before, after []outcome) (Condition, string) {
	for _, cond := range []Condition{TriggerRules, RunState} {
		for _, old := range before {
			if !slices.ContainsFunc(after, func(now outcome) bool { return cmp.agree(cond, old, now) }) {
				return cond, cmp.scenario(cmp.before, old) + cmp.contrast(cond, old, after[0])
			}
		}
		for _, now := range after {
			if !slices.ContainsFunc(before, func(old outcome) bool { return cmp.agree(cond, old, now) }) {
				return cond, cmp.scenario(cmp.after, now) + cmp.contrast(cond, before[0], now)
			}
		}
	}
	return "", ""
}

func (cmp *comparison) agree(cond Condition, old, now outcome) bool {
	if old.children != now.children || old.kept != now.kept || old.passedOver != now.passedOver ||
		old.worked != now.worked && cmp.before.work > 0 && cmp.after.work > 0 {
		return false
	}
	return cond != RunState || (!old.leaf || now.reports) && (!now.leaf || old.reports)
}

// scenario says in words what leads to an outcome of m.
func (cmp *comparison) scenario(m *machine, o outcome) string {
	var events []string
	for _, in := range cmp.inputs {
		if now := in.now(); now == notChosen {
			events = append(events, "a branch skips it")
		} else if now&anyState&^success != 0 {
			events = append(events, fmt.Sprintf("%s ends %v", cmp.before.side.id(in.parent), now))
		}
	}
	if o.failing >= 0 {
		events = append(events, m.side.id(o.failing)+" fails")
	}
	if len(events) == 0 {
		return "with no failure, "
	}
	return "if " + strings.Join(events, " and ") + ", "
}

// contrast says in words how two outcomes differ.
func (cmp *comparison) contrast(cond Condition, old, now outcome) string {
	s := cmp.before.side
	fares := func(state states) string {
		if state&heldBack != 0 {
			return "is held back by a setup"
		}
		return choose(state&success != 0, "runs", "ends "+state.String()) + choose(state&notChosen != 0, ", unless a branch skips it,", "")
	}
	for k, o := range cmp.observers {
		if old.children[k] != now.children[k] {
			return fmt.Sprintf("%s (%s) %s in the source but %s in the target", s.id(o.child), o.rule, fares(old.children[k]), fares(now.children[k]))
		}
	}
	if changed := old.kept ^ now.kept; changed != 0 {
		bit := uint64(1) << bits.TrailingZeros64(changed)
		at := slices.IndexFunc(cmp.before.cells, func(c cell) bool { return c.kept == bit })
		return fmt.Sprintf("%s runs only in the %s", s.id(cmp.before.cells[at].node), choose(old.kept&bit != 0, "source", "target"))
	}
	if old.passedOver != now.passedOver {
		return "a branch's choice has another effect in the target"
	}
	if cond == TriggerRules {
		return "work is done only in the " + choose(old.worked, "source", "target")
	}
	return "the run is sure to fail only in the " + choose(old.leaf && !now.reports, "source", "target")
}

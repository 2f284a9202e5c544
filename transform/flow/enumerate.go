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
	maxInputs = 64
	maxTies   = 64
	maxCost   = 50e6 // cells visited
)

// A comparison runs a block and its fragment side by side, under every state of
// their parents, every choice of their branches, and each single failure.
type comparison struct {
	before, after *machine
	ties          []tie
	inputs        []input
	observers     []observer
	tied          []dag.Index // by bit of cell.kept: the source node that it names
}

// checkStates checks the trigger rules and the run state of a block of any shape.
func (c *checker) checkStates(b blockID, cmp *comparison) {
	if !c.prepare(b, cmp) {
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
			if failures && (!cmp.after.works || len(before) == 0 || len(after) == 0) {
				continue // nothing is left that could fail, or the clean runs differ already
			}
			if cond, problem := cmp.difference(before, after); problem != "" && !slices.Contains(differs, cond) {
				differs = append(differs, cond)
				c.violateIn(b, cond, "%s", problem)
			}
		}
	}
}

// newComparison cuts out a block and its fragment, each with its chains contracted.
func (c *checker) newComparison(b blockID) *comparison {
	s, t, block := &c.source, &c.target, &c.Blocks[b]
	members := make([]dag.Index, len(block.Source))
	for k, m := range block.Source {
		members[k] = m.Node
	}
	cmp := &comparison{
		before: newMachine(s, members, func(node dag.Index) bool { return s.block[node] == b }),
		after:  newMachine(t, slices.Clone(block.Target), func(node dag.Index) bool { return c.inFront(b, node) }),
	}
	for _, m := range block.Source {
		if s.hasOutside(m.Node, s.Parents(m.Node)) {
			cmp.atEnds(m.Node, m.In, func(c *cell) { c.entered = true })
		}
		if s.hasOutside(m.Node, s.Children(m.Node)) {
			oneDone := slices.ContainsFunc(s.Children(m.Node), func(child dag.Index) bool { return s.block[child] != b && s.rule[child] == dag.OneDone })
			cmp.atEnds(m.Node, m.Out, func(c *cell) { c.watched, c.beforeOneDone = true, c.beforeOneDone || oneDone })
		}
	}
	cmp.before.contract()
	cmp.after.contract()
	cmp.ties = c.findTies(b, cmp)
	return cmp
}

// atEnds visits the cell of a member, and those of its images.
func (cmp *comparison) atEnds(member dag.Index, images []dag.Index, visit func(*cell)) {
	visit(cmp.before.cell(member))
	for _, node := range images {
		visit(cmp.after.cell(node))
	}
}

// prepare makes a comparison ready to run, and reports false if that would cost too much.
func (c *checker) prepare(b blockID, cmp *comparison) bool {
	members := c.Blocks[b].Source
	cmp.inputs, cmp.observers = c.inputs(b), c.observers(b)
	if len(cmp.inputs) > maxInputs || len(cmp.observers) > maxObservers {
		return false
	}
	scenarios := 1.0
	for i, in := range cmp.inputs {
		scenarios *= float64(len(in.options))
		for _, k := range in.members {
			cmp.atEnds(members[k].Node, members[k].In, func(c *cell) { c.inputs |= 1 << i })
		}
	}
	for i, o := range cmp.observers {
		for _, k := range o.members {
			cmp.atEnds(members[k].Node, members[k].Out, func(c *cell) { c.outputs |= 1 << i })
		}
	}
	cmp.trimTwins()
	affordable := func() bool { return scenarios*(cmp.before.cost()+cmp.after.cost()) <= maxCost }
	return cmp.nameTies() && affordable() && cmp.before.findChoices() && cmp.after.findChoices() && affordable()
}

// nameTies gives a bit to each tie that can show in an outcome, and reports false
// if there are too many.
func (cmp *comparison) nameTies() bool {
	for _, t := range cmp.ties {
		old, now := &cmp.before.cells[t.before], &cmp.after.cells[t.after]
		if !t.kept && !cmp.before.belowBranch(old) && !cmp.after.belowBranch(now) {
			continue
		}
		if len(cmp.tied) == maxTies {
			return false
		}
		bit := uint64(1) << len(cmp.tied)
		cmp.tied = append(cmp.tied, t.node)
		if t.kept {
			old.kept |= bit
			now.kept |= bit
		}
		if t.leadsBefore {
			old.named |= bit
		}
		if t.leadsAfter {
			now.named |= bit
		}
	}
	return true
}

// difference describes an outcome of one side that the other cannot have.
func (cmp *comparison) difference(before, after []outcome) (Condition, string) {
	for _, cond := range []Condition{TriggerRules, RunState} {
		for _, old := range before {
			// A fragment may add work that answers a failure, but must lose none.
			standsForOld := func(now outcome) bool { return cmp.agree(cond, old, now) && (now.recovered || !old.recovered) }
			if !slices.ContainsFunc(after, standsForOld) {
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
		old.worked != now.worked && cmp.before.works && cmp.after.works {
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
		switch before, after := old.children[k], now.children[k]; {
		case before == after:
		case fares(before) == fares(after):
			return fmt.Sprintf("%s (%s) follows a setup on only one side", s.id(o.child), o.rule)
		default:
			return fmt.Sprintf("%s (%s) %s in the source but %s in the target", s.id(o.child), o.rule, fares(before), fares(after))
		}
	}
	if changed := old.kept ^ now.kept; changed != 0 {
		k := bits.TrailingZeros64(changed)
		return fmt.Sprintf("%s runs only in the %s", s.id(cmp.tied[k]), choose(old.kept&(1<<k) != 0, "source", "target"))
	}
	if old.passedOver != now.passedOver {
		return "a branch's choice has another effect in the target"
	}
	if old.recovered && !now.recovered {
		return "the work that follows it is done only in the source"
	}
	if cond == TriggerRules {
		return "work is done only in the " + choose(old.worked, "source", "target")
	}
	return "the run is sure to fail only in the " + choose(old.leaf && !now.reports, "source", "target")
}

package rulefile

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/control"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// This file checks that the tasks which a matched one skips stay skipped. The flow
// check knows only branches.

const skipRemedy = `If that is meant, add waive: {reason: ..., conditions: [branches]} to the rule at %v.`

// checkSkips refuses to part a short circuit from the tasks that it skips, and warns
// where code that skips its own task is replaced.
func (p replacement) checkSkips(m member) error {
	maySkip := shortCircuits(m.Node) || raisesSkip(m.Node)
	if !maySkip || p.waives(flow.Branches) {
		return nil
	}
	hasChildren := len(p.rw.Source().Children(p.index(m))) > 0
	isCopied := slices.ContainsFunc(p.tasks, func(t task) bool { return t.copies(m) && t.class == "" })
	keepsCode := slices.ContainsFunc(p.nodes, func(n dag.Node) bool { return n.Code == m.Code })
	stillSkips := slices.ContainsFunc(p.nodes, shortCircuits)
	switch {
	case shortCircuits(m.Node) && stillSkips:
		return p.checkStillSkipped(m)
	case shortCircuits(m.Node) && hasChildren:
		return dag.Errorf(dag.Pos{}, "rule-skip-lost", "task %q may skip the tasks below it, and what the rule %q makes of it does not", m.ID, p.name).At(m.Node).
			WithRemedy("Decide that in a task of its own. "+skipRemedy, p.start)
	case raisesSkip(m.Node) && !isCopied && !keepsCode && !stillSkips:
		p.rw.Report(dag.Warningf(dag.Pos{}, "rule-skip-lost", "the code of task %q may raise AirflowSkipException, and the rule %q replaces that code", m.ID, p.name).At(m.Node).
			WithRemedy("Decide the skip in a task of its own. "+skipRemedy, p.start))
	}
	return nil
}

// checkStillSkipped returns an error if a child of a short circuit is now out of its
// reach, and has a trigger rule under which a skip does not pass down to it.
func (p replacement) checkStillSkipped(m member) error {
	if slices.ContainsFunc(p.nodes, skipsAllBelow) {
		return nil
	}
	g := p.rw.Source()
	for _, i := range g.Children(p.index(m)) {
		child := g.Node(i)
		followsSoleParent := len(g.Parents(i)) == 1 && control.NeedsNoSkip(child.Trigger, 1)
		followsSkips := child.Trigger == dag.AllSuccess || child.Trigger == dag.NoneSkipped || followsSoleParent
		if followsSkips || child.Role.Has(dag.Teardown) {
			continue
		}
		isSkipped := slices.ContainsFunc(p.parentsOf(child, m), func(place int) bool { return shortCircuits(p.nodes[place]) })
		isGone := p.isMatched(child) && p.placeOf(child.ID) < 0
		if !isSkipped && !isGone {
			return dag.Errorf(dag.Pos{}, "rule-skip-lost", "task %q skips only its own children, and the rule %q parts it from %q, which has the trigger rule %v and may then run", m.ID, p.name, child.ID, child.Trigger).At(m.Node).
				WithRemedy("Put the new task before the short circuit, or leave that out of the match. "+skipRemedy, p.start)
		}
	}
	return nil
}

// parentsOf returns the new tasks that come directly before what was a child of m.
func (p replacement) parentsOf(child dag.Node, m member) (places []int) {
	if !p.isMatched(child) {
		return p.exits(m)
	}
	for _, e := range p.edges {
		if p.nodes[e[1]].ID == child.ID {
			places = append(places, e[0])
		}
	}
	return places
}

func shortCircuits(n dag.Node) bool {
	operator, _ := catalog.Of(n.Class)
	return operator.Skips && !n.Role.Has(dag.Branch)
}

// skipsAllBelow reports whether n is a short circuit that is known to reach past its children.
func skipsAllBelow(n dag.Node) bool {
	const flag = "ignore_downstream_trigger_rules"
	if !shortCircuits(n) {
		return false
	}
	if n.Attrs.Get(flag) == nil {
		operator, _ := catalog.Of(n.Class)
		return strings.Contains(operator.Name, "ShortCircuit") // the flag is off by default for an approval
	}
	isSet, _ := model.Flag(n, flag)
	return isSet
}

func raisesSkip(n dag.Node) bool {
	return n.Code != nil && slices.ContainsFunc(n.Code.Calls, func(call string) bool { return strings.HasSuffix(call, ".AirflowSkipException") })
}

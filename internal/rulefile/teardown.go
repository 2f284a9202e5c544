package rulefile

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// This file keeps an inserted task from standing in the way of a teardown. The flow
// check takes the failure of any new task for that of the matched one, but a cleanup
// is due as soon as the setup's own work has succeeded.

// keepTeardowns gives a setup that has new tasks after it an edge to each of its teardowns.
func (p replacement) keepTeardowns(m member) {
	if !m.Role.Has(dag.Setup) || !p.isSealed(p.members) {
		return
	}
	heir, ok := p.successor(m)
	if !ok || slices.Contains(p.exits(m), heir) {
		return
	}
	g, setup := p.rw.Source(), p.nodes[heir]
	for _, i := range g.Children(p.index(m)) {
		teardown := g.Node(i)
		switch {
		case !teardown.Role.Has(dag.Teardown) || p.isMatched(teardown):
		case setup.Role.Has(dag.Setup):
			p.rw.Depend(dag.Edge{From: setup.ID, To: teardown.ID}, "a teardown runs once its setup has succeeded")
		default:
			p.rw.Report(dag.Warningf(dag.Pos{}, "rule-teardown", "the teardown %q no longer runs if %q succeeds and what the rule %q puts after it fails", teardown.ID, setup.ID, p.name).At(m.Node).
				WithRemedy(`Start the setup from "copy", which may have another "class", in the rule at %v.`, p.start))
		}
	}
}

// checkTeardown returns an error if a teardown would wait for the success of a new task.
func (p replacement) checkTeardown(m member) error {
	isInsertion := len(p.members) == 1 && p.wires == nil
	if !m.Role.Has(dag.Teardown) || !isInsertion || p.waives(flow.TriggerRules) {
		return nil
	}
	heir, ok := p.successor(m)
	if !ok || p.nodes[heir].Trigger == dag.AllDone {
		return nil
	}
	for _, e := range p.edges {
		if e[1] == heir {
			return dag.Errorf(dag.Pos{}, "rule-teardown", "the rule %q puts %q before the teardown %q, which would not clean up if that fails", p.name, p.nodes[e[0]].ID, m.ID).At(m.Node).
				WithRemedy(`Leave teardowns out of the match, with not: {trigger_rule: all_done_setup_success}. If it is meant, add waive: {reason: ..., conditions: [trigger-rules]} to the rule at %v.`, p.start)
		}
	}
	return nil
}

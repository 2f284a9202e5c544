package flow

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// checkBackground requires that a block's background work starts only if the
// block has run, and that its failure does not fail the run of itself.
// Teardowns may start regardless, since that is what they are for.
func (c *checker) checkBackground(b blockID) {
	t, nodes := &c.target, c.Blocks[b].Background
	if len(nodes) == 0 {
		return
	}
	guarded := make(map[dag.Index]bool, len(nodes)) // the nodes that run only after the block
	isGuarded := func(node dag.Index) bool { return c.inFront(b, node) || guarded[node] }
	for _, node := range slices.Sorted(slices.Values(nodes)) {
		parents := t.Parents(node)
		switch t.rule[node] {
		case dag.AllSuccess:
			guarded[node] = slices.ContainsFunc(parents, isGuarded)
		case dag.OneSuccess, dag.OneDone, dag.NoneFailedMinOneSuccess, dag.AllDoneMinOneSuccess:
			guarded[node] = len(parents) > 0 && !slices.ContainsFunc(parents, func(p dag.Index) bool { return !isGuarded(p) })
		}
		if !guarded[node] && t.role[node]&(dag.Noop|dag.Teardown) == 0 {
			c.violateIn(b, TriggerRules, "the background node %s, with the rule %s, may run although the block has not", t.id(node), t.rule[node])
		}
		if t.leaf[node] && (!t.role[node].Has(dag.Noop) || decide(t.rule[node], failed) == upstreamFailed) {
			c.violateIn(b, RunState, "the background node %s is a leaf, so a failure that nothing waited for now fails the run", t.id(node))
		}
	}
}

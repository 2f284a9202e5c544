package flow

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// sealed reports whether a block is one node whose fragment has one entry with
// its rule, one exit, and all_success within. Such a fragment runs exactly when
// the node did and passes every state on to its exit, so it needs no search.
func (c *checker) sealed(b blockID) bool {
	s, t, block := &c.source, &c.target, &c.Blocks[b]
	m := &block.Source[0]
	if len(block.Source) != 1 || len(m.In) != 1 || len(m.Out) != 1 {
		return false
	}
	entry, exit := m.In[0], m.Out[0]
	if t.rule[entry] != s.rule[m.Node] || t.role[exit].Has(dag.Setup) != s.role[m.Node].Has(dag.Setup) {
		return false
	}
	if len(block.Target) == 1 {
		return true
	}
	inside := func(node dag.Index) bool { return c.inFront(b, node) }
	for _, node := range block.Target {
		if node != entry && (t.rule[node] != dag.AllSuccess || !slices.ContainsFunc(t.Parents(node), inside)) ||
			node != exit && (t.role[node].Has(dag.Branch) || !slices.ContainsFunc(t.Children(node), inside)) {
			return false
		}
	}
	return true
}

// checkSealed checks the two ways in which a sealed fragment can still differ.
func (c *checker) checkSealed(b blockID) {
	s, t, block := &c.source, &c.target, &c.Blocks[b]
	node, exit := block.Source[0].Node, block.Source[0].Out[0]
	c.compareLeaves(node, exit, block.Target)

	// Only one_done tells a failure from being blocked by one.
	child := slices.IndexFunc(s.Children(node), func(child dag.Index) bool { return s.rule[child] == dag.OneDone })
	if child < 0 {
		return
	}
	for _, inner := range block.Target {
		if inner != exit && !t.role[inner].Has(dag.Noop) ||
			slices.ContainsFunc(t.Parents(inner), func(parent dag.Index) bool { return c.background[parent] }) {
			c.violateIn(b, TriggerRules, "%s has the rule one_done: it ran when %s failed, and is now skipped if the failure comes before %s",
				s.id(s.Children(node)[child]), s.id(node), t.id(exit))
			return
		}
	}
}

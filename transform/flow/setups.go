package flow

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A setup that does not succeed holds back nodes at any depth below it, whatever
// their rules, except teardowns and those that always run. A comparison of one
// block with its neighbours does not show that, so this file checks it apart.

// A setupReach holds, by source node, what lies beyond its neighbours. Each
// entry is a node plus one, or 0.
type setupReach struct {
	setupAbove    []dag.Index
	tolerantBelow []dag.Index // a descendant that may run after an ordinary failure
}

// findSetupReach returns nil if the graph has no setup.
func (s *side) findSetupReach() *setupReach {
	if !slices.ContainsFunc(s.role, func(role dag.Role) bool { return role.Has(dag.Setup) }) {
		return nil
	}
	n := dag.Index(s.Len())
	r := &setupReach{make([]dag.Index, n), make([]dag.Index, n)}
	for node := range n {
		setup := r.setupAbove[node]
		if s.role[node].Has(dag.Setup) {
			setup = node + 1
		}
		for _, child := range s.Children(node) {
			r.setupAbove[child] = max(r.setupAbove[child], setup)
		}
	}
	for node := n - 1; node >= 0; node-- {
		tolerant := r.tolerantBelow[node]
		if s.rule[node] != dag.AllSuccess && (!s.role[node].Has(dag.Teardown) || len(s.Children(node)) > 0) {
			tolerant = node + 1
		}
		for _, parent := range s.Parents(node) {
			r.tolerantBelow[parent] = max(r.tolerantBelow[parent], tolerant)
		}
	}
	return r
}

func (s *side) ignoresSetups(node dag.Index) bool {
	return s.role[node].Has(dag.Teardown) || s.rule[node] == dag.Always
}

func (c *checker) checkSetups(b blockID) {
	if c.reach == nil {
		return
	}
	for _, m := range c.Blocks[b].Source {
		if c.source.role[m.Node].Has(dag.Setup) {
			c.checkStillSetup(b, m)
		}
		if c.source.ignoresSetups(m.Node) && !c.source.role[m.Node].Has(dag.Noop) && c.reach.setupAbove[m.Node] != 0 {
			c.checkStillIgnoresSetups(b, m)
		}
	}
}

// checkStillSetup requires that a setup stays one, where a node below it minds.
func (c *checker) checkStillSetup(b blockID, m Member) {
	s, t := &c.source, &c.target
	images := m.Out
	if twin, ok := t.Index(s.id(m.Node)); ok && c.inFront(b, twin) && !s.hasOutside(m.Node, s.Children(m.Node)) {
		images = []dag.Index{twin}
	}
	for _, image := range images {
		if t.role[image].Has(dag.Setup) {
			continue
		}
		minds := ""
		if below := c.reach.tolerantBelow[m.Node]; below != 0 {
			minds = s.id(below - 1)
		} else if i := slices.IndexFunc(t.Children(image), func(child dag.Index) bool { return t.rule[child] == dag.AllDoneSetupSuccess }); i >= 0 {
			minds = t.id(t.Children(image)[i])
		}
		if minds != "" {
			c.violateIn(b, TriggerRules, "%s was a setup and %s is none, so %s may run after it has failed", s.id(m.Node), t.id(image), minds)
			return
		}
	}
}

// checkStillIgnoresSetups requires that work which no setup held back stays so.
func (c *checker) checkStillIgnoresSetups(b blockID, m Member) {
	s, t := &c.source, &c.target
	for _, node := range c.Blocks[b].Target {
		old, kept := s.Index(t.id(node))
		if t.ignoresSetups(node) || t.role[node].Has(dag.Noop) && !slices.ContainsFunc(t.Children(node), func(child dag.Index) bool { return c.inFront(b, child) }) ||
			kept && s.block[old] == b && !s.ignoresSetups(old) {
			continue
		}
		c.violateIn(b, TriggerRules, "%s did not depend on the setup %s above it, and %s does",
			s.id(m.Node), s.id(c.reach.setupAbove[m.Node]-1), t.id(node))
		return
	}
}

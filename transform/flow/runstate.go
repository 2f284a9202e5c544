package flow

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// findLeaves fills in s.leaf and s.reports. A run fails if a leaf fails or is
// blocked by a failure. Teardowns are left out when the leaves are found, unless
// there is nothing else.
func (s *side) findLeaves() {
	s.leaf, s.reports = make([]bool, s.Len()), make([]bool, s.Len())
	decides := func(role dag.Role) bool { return !role.Has(dag.Teardown) || role.Has(dag.FailsRun) }
	onlyTeardowns := !slices.ContainsFunc(s.role, decides)
	counts := func(node dag.Index) bool { return onlyTeardowns || decides(s.role[node]) }
	for node := dag.Index(s.Len()) - 1; node >= 0; node-- {
		s.leaf[node] = counts(node) && !slices.ContainsFunc(s.Children(node), counts)
		s.reports[node] = s.reports[node] || s.leaf[node]
		if !s.reports[node] || !passesOnFailure(s.rule[node]) {
			continue
		}
		// A branch may skip the node before it learns of another parent's failure.
		parents, branches := s.Parents(node), 0
		for _, parent := range parents {
			if s.role[parent].Has(dag.Branch) {
				branches++
			}
		}
		for _, parent := range parents {
			if branches == 0 || branches == 1 && s.role[parent].Has(dag.Branch) {
				s.reports[parent] = true
			}
		}
	}
}

func (c *checker) checkUntouchedLeaves() {
	for node := range dag.Index(c.source.Len()) {
		if c.members[node] == nil {
			c.compareLeaves(node, c.twin[node], c.twin[node:node+1])
		}
	}
}

// compareLeaves checks the run state for a source node that ends as the target
// node exit does, when a failure of any of the nodes in all reaches exit.
func (c *checker) compareLeaves(node, exit dag.Index, all []dag.Index) {
	s, t := &c.source, &c.target
	var problem string
	switch {
	case s.leaf[node] && !t.reports[exit]:
		problem = "a failure of %s failed the run, and now the run may succeed"
	case !s.reports[node] && slices.ContainsFunc(all, func(n dag.Index) bool { return t.leaf[n] }):
		problem = "the run could succeed despite a failure of %s, and now it fails"
	default:
		return
	}
	causes := []blockID{s.block[node]}
	for _, child := range t.Children(exit) {
		causes = append(causes, t.block[child])
	}
	c.violate(RunState, s.Node(node), causes, problem, s.id(node))
}

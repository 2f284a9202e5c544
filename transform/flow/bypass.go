package flow

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// onlyBypasses reports whether each block is one node with an empty fragment.
func (c *checker) onlyBypasses() bool {
	return len(c.Blocks) > 0 && !slices.ContainsFunc(c.Blocks, func(b Block) bool {
		return len(b.Source) != 1 || len(b.Target) > 0 || len(b.Background) > 0
	})
}

// A bypass is what the children of a removed no-op follow in its place.
type bypass struct {
	parents []dag.Index // in the source, and not removed
	sole    bool        // whether just one edge leads from them
	out     string      // the port of that edge
}

// checkBypasses checks a pass that takes out no-ops. It judges them one after the
// other, each in the graph without those before it, and objects at each that must stay.
func (c *checker) checkBypasses() {
	s := &c.source
	bypasses := map[dag.Index]bypass{}
	for node := range dag.Index(s.Len()) {
		if s.block[node] == untouched {
			continue
		}
		around := c.bypassOf(node, bypasses)
		if cond, problem := c.whyNeeded(node, around); problem != "" {
			c.violateIn(s.block[node], cond, "%s", problem)
		} else {
			bypasses[node] = around
		}
	}
	if len(bypasses) < len(c.Blocks) {
		return
	}
	for node := range dag.Index(s.Len()) {
		if s.block[node] == untouched {
			c.checkBypassedEdges(node, bypasses)
		}
	}
	c.checkValues()
	c.checkUntouchedLeaves()
}

func (c *checker) bypassOf(noop dag.Index, bypasses map[dag.Index]bypass) bypass {
	s := &c.source
	var around bypass
	if inputs := s.Inputs(noop); len(inputs) == 1 {
		if earlier, ok := bypasses[s.Parents(noop)[0]]; ok {
			return earlier
		}
		around.sole, around.out = true, inputs[0].Out
	}
	for _, parent := range s.Parents(noop) {
		if earlier, ok := bypasses[parent]; ok {
			around.parents = append(around.parents, earlier.parents...)
		} else {
			around.parents = append(around.parents, parent)
		}
	}
	slices.Sort(around.parents)
	around.parents = slices.Compact(around.parents)
	return around
}

// whyNeeded says what a node does for the flow that its parents would not do.
func (c *checker) whyNeeded(noop dag.Index, around bypass) (Condition, string) {
	s := &c.source
	n := s.Node(noop)
	setting := slices.IndexFunc(n.Attrs, func(e dag.Entry) bool { return e.Value != dag.Value(dag.Null{}) })
	switch {
	case n.Role != dag.Noop:
		return Cover, fmt.Sprintf("%s is more than a no-op", n.ID)
	case setting >= 0:
		return Cover, fmt.Sprintf("%s holds the setting %s", n.ID, n.Attrs[setting].Key)
	case n.Trigger != dag.AllSuccess:
		return TriggerRules, fmt.Sprintf("%s has the rule %s", n.ID, n.Trigger)
	}
	afterSetup := false
	for _, parent := range around.parents {
		if s.role[parent].Has(dag.Branch) {
			return Branches, fmt.Sprintf("the branch %s chooses %s by its id", s.id(parent), n.ID)
		}
		if s.leaf[noop] && s.block[parent] == untouched && !c.target.reports[c.twin[parent]] {
			return RunState, fmt.Sprintf("without %s, the run may succeed after a failure of %s", n.ID, s.id(parent))
		}
		afterSetup = afterSetup || s.role[parent].Has(dag.Setup)
	}
	for _, child := range s.Children(noop) {
		rule := s.rule[child]
		if rule != dag.AllSuccess && (afterSetup || !decidesAlike(rule, len(around.parents))) {
			return TriggerRules, fmt.Sprintf("%s has the rule %s, and would run in other cases without %s", s.id(child), rule, n.ID)
		}
		for e := range s.EdgesBetween(noop, child) {
			if carries := e.In != "" || e.Out != "" || e.Slot != 0; carries && !around.sole {
				return Operands, fmt.Sprintf("%s would not have one producer", describeOperand(e))
			}
		}
	}
	return "", ""
}

// decidesAlike reports whether a node with a rule fares the same after so many
// parents as after a no-op that joins them, whatever its other parents do.
func decidesAlike(rule dag.TriggerRule, parents int) bool {
	for joined := range anyState + 1 {
		if bits.OnesCount16(uint16(joined)) > parents || joined == 0 && parents > 0 {
			continue
		}
		for others := range anyState + 1 {
			if decide(rule, joined|others) != decide(rule, decide(dag.AllSuccess, joined)|others) {
				return false
			}
		}
	}
	return true
}

// checkBypassedEdges requires that a node has its old edges, with each from a
// removed no-op leaving that one's parents instead.
func (c *checker) checkBypassedEdges(node dag.Index, bypasses map[dag.Index]bypass) {
	s, t := &c.source, &c.target
	want := map[dag.Edge]bool{}
	for _, parent := range s.Parents(node) {
		around, isRemoved := bypasses[parent]
		for e := range s.EdgesBetween(parent, node) {
			if !isRemoved {
				want[e] = true
			}
			for _, from := range around.parents {
				e.From = s.id(from)
				e.Out = around.out
				want[e] = true
			}
		}
	}
	twin := c.twin[node]
	for _, e := range t.Inputs(twin) {
		if !want[e] {
			c.violate(Edges, t.Node(twin), nil, "the edge %s -> %s is new, and not declared", e.From, e.To)
		}
		delete(want, e)
	}
	for _, e := range slices.SortedFunc(maps.Keys(want), compareEdges) {
		from, _ := t.Index(e.From)
		if isImplied := e == (dag.Edge{From: e.From, To: e.To}) && t.HasEdge(from, twin); !isImplied {
			c.violate(Edges, t.Node(twin), nil, "the edge %s -> %s is missing", e.From, e.To)
		}
	}
}

package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// Check judges target against source. It returns an error for each violated
// condition, and a warning for each waiver. Its time is linear in the size of
// the graphs, for blocks of bounded size.
func Check(source, target *dag.Graph, cert Certificate) (Verdict, dag.Diagnostics) {
	c := &checker{Certificate: cert, source: newSide(source), target: newSide(target)}
	if !cert.Values {
		c.source.readFlow()
		c.target.readFlow()
	}
	if c.checkCover() {
		c.checkConditions()
	}
	switch {
	case c.found.Has(dag.Error):
		return Broken, c.found
	case len(c.found) > 0:
		return Waived, c.found
	}
	return Isomorphic, nil
}

func (c *checker) checkConditions() {
	switch {
	case c.Values:
		c.checkRoutes()
		c.checkValues()
		for i := range c.Blocks {
			c.reportWaivers(blockID(i))
		}
	case c.onlyBypasses():
		c.indexMembers()
		c.checkBypasses()
	default:
		c.indexMembers()
		c.reach = c.source.findSetupReach()
		c.checkEdges()
		c.checkOperands()
		c.checkBranches()
		c.checkValues()
		c.checkUntouchedLeaves()
		for i := range c.Blocks {
			c.checkBlock(blockID(i))
		}
	}
}

// A blockID is a place in Certificate.Blocks, or untouched.
type blockID int32

const untouched blockID = -1

type checker struct {
	Certificate
	source, target side
	twin           []dag.Index     // by untouched source node: the target node with its id
	members        []*Member       // by source node; nil if it is untouched
	background     []bool          // by target node
	dangling       map[string]bool // the missing nodes that Refs of the source name; made on demand
	reach          *setupReach
	found          dag.Diagnostics
}

// A side is one of the two graphs, with what the checks ask of every node.
type side struct {
	*dag.Graph
	rule  []dag.TriggerRule
	role  []dag.Role
	block []blockID
	// leaf marks the nodes whose states decide that of the run, and reports those
	// whose failure is sure to reach a leaf.
	leaf, reports []bool
	// mark is scratch space for the checks of one block.
	mark []int32
}

func newSide(g *dag.Graph) side {
	return side{Graph: g, block: slices.Repeat([]blockID{untouched}, g.Len())}
}

// readFlow fills in the rest of the side, which a graph of values does not need.
func (s *side) readFlow() {
	n := s.Len()
	s.rule, s.role, s.mark = make([]dag.TriggerRule, n), make([]dag.Role, n), make([]int32, n)
	for i, node := range s.Nodes() {
		s.rule[i], s.role[i] = node.Trigger, node.Role
	}
	s.findLeaves()
}

func (s *side) id(node dag.Index) string { return s.Node(node).ID }

// together reports whether two nodes are in one block or fragment.
func (s *side) together(a, b dag.Index) bool {
	return s.block[a] == s.block[b] && s.block[a] != untouched
}

// hasOutside reports whether any of a node's neighbours is not together with it.
func (s *side) hasOutside(node dag.Index, neighbours []dag.Index) bool {
	return slices.ContainsFunc(neighbours, func(other dag.Index) bool { return !s.together(node, other) })
}

// in and out return where the edges of a source node attach in the target.
func (c *checker) in(node dag.Index) []dag.Index {
	if m := c.members[node]; m != nil {
		return m.In
	}
	return c.twin[node : node+1]
}

func (c *checker) out(node dag.Index) []dag.Index {
	if m := c.members[node]; m != nil {
		return m.Out
	}
	return c.twin[node : node+1]
}

// inFront reports whether a target node is in the fragment, not as background.
func (c *checker) inFront(b blockID, node dag.Index) bool {
	return c.target.block[node] == b && !c.background[node]
}

func (c *checker) reportWaivers(b blockID) {
	for _, w := range c.Blocks[b].Waivers {
		c.found = append(c.found, dag.Warningf(dag.Pos{}, "waived", "%s: %s", c.describe(b), w.Reason).
			At(c.source.Node(c.Blocks[b].Source[0].Node)))
	}
}

func (c *checker) checkBlock(b blockID) {
	c.reportWaivers(b)
	c.checkBackground(b)
	c.checkSetups(b)
	if c.sealed(b) {
		c.checkSealed(b)
		return
	}
	if cmp := c.newComparison(b); !c.mirrors(b, cmp) {
		c.checkPaths(b)
		c.checkStates(b, cmp)
	}
}

func (c *checker) describe(b blockID) string {
	var ids []string
	for _, m := range c.Blocks[b].Source {
		ids = append(ids, c.source.id(m.Node))
	}
	return fmt.Sprintf("%s rewrites %s", c.Blocks[b].Rule, strings.Join(ids, ", "))
}

// violate records a violation at a node, unless one of the blocks that may have
// caused it waives the condition. It blames the first of them.
func (c *checker) violate(cond Condition, at dag.Node, causes []blockID, format string, args ...any) {
	causes = slices.DeleteFunc(causes, func(b blockID) bool { return b == untouched })
	for _, b := range causes {
		if slices.ContainsFunc(c.Blocks[b].Waivers, func(w Waiver) bool { return slices.Contains(w.Conditions, cond) }) {
			return
		}
	}
	d := dag.Errorf(dag.Pos{}, "flow-"+string(cond), format, args...).At(at)
	if len(causes) > 0 {
		d.Message = c.describe(causes[0]) + ": " + d.Message
		d.Remedy = fmt.Sprintf("Change the rewrite, keep it from matching here, or have it waive %s with a reason.", cond)
	}
	if cond == Operands && !c.Values {
		d.Remedy = "Keep the rule from matching here, or set Values in the template, where each operand and each use is routed."
	}
	c.found = append(c.found, d)
}

// violateIn records a violation that concerns one block alone.
func (c *checker) violateIn(b blockID, cond Condition, format string, args ...any) {
	c.violate(cond, c.source.Node(c.Blocks[b].Source[0].Node), []blockID{b}, format, args...)
}

package flow

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// This file checks the edges that carry values in a graph that is not declared to
// be one of values. There all the edges of a block attach at its members' In and
// Out, with their old ports and slots, which is right only in simple cases.

// A socket is the place of one operand.
type socket struct {
	node, port string
	slot       int
}

func socketOf(e dag.Edge) socket { return socket{e.To, e.In, e.Slot} }

// describeOperand returns, for example, "the operand arg[1] of add (from div.rem)".
func describeOperand(e dag.Edge) string {
	from := e.From
	if e.Out != "" {
		from += "." + e.Out
	}
	return fmt.Sprintf("the operand %s[%d] of %s (from %s)", e.In, e.Slot, e.To, from)
}

// operands returns the edges into a node that carry values. A plain edge does if
// it is slot 0 beside further slots of the unnamed port.
func (s *side) operands(node dag.Index) []dag.Edge {
	edges := s.Inputs(node)
	if slices.ContainsFunc(edges, func(e dag.Edge) bool { return e.In == "" && e.Slot != 0 }) {
		return edges
	}
	return slices.DeleteFunc(edges, func(e dag.Edge) bool { return e.In == "" && e.Out == "" })
}

func (c *checker) checkOperands() {
	s := &c.source
	if s.Plain() {
		return
	}
	uses := map[dag.Index]dag.Edge{}       // by replaced node: one use outside its block
	entering := map[dag.Index][]dag.Edge{} // by replaced node: its operands from outside
	for consumer := range dag.Index(s.Len()) {
		for _, e := range s.operands(consumer) {
			producer, _ := s.Index(e.From)
			if s.together(producer, consumer) {
				continue
			}
			if s.block[producer] != untouched {
				uses[producer] = e
			}
			if s.block[consumer] != untouched {
				entering[consumer] = append(entering[consumer], e)
			}
		}
	}
	for b := range blockID(len(c.Blocks)) {
		isUsed := c.checkUses(b, uses)
		c.checkEntering(b, entering, isUsed)
		c.checkKeptOperands(b)
	}
}

// checkUses requires that one node stands for each value that is used outside a
// block, and for no other value. It reports whether there is such a use.
func (c *checker) checkUses(b blockID, uses map[dag.Index]dag.Edge) (isUsed bool) {
	s, t := &c.source, &c.target
	members := c.Blocks[b].Source
	// An exit stands for the last of the members that leave there, and for any
	// other that has no child in the block.
	standsFor := map[dag.Index][]dag.Index{}
	for _, m := range slices.SortedFunc(slices.Values(members), func(a, b Member) int { return int(b.Node - a.Node) }) {
		for _, exit := range m.Out {
			if standsFor[exit] == nil || s.insideCount(m.Node, s.Children(m.Node)) == 0 {
				standsFor[exit] = append(standsFor[exit], m.Node)
			}
		}
	}
	for _, m := range members {
		use, ok := uses[m.Node]
		if !ok {
			continue
		}
		isUsed = true
		if len(m.Out) != 1 {
			c.violateIn(b, Operands, "%s would have %d producers", describeOperand(use), len(m.Out))
			continue
		}
		exit := m.Out[0]
		rival := slices.IndexFunc(standsFor[exit], func(other dag.Index) bool { return other != m.Node })
		switch {
		case rival >= 0 && !c.isAllThatStays(b, m.Node):
			c.violateIn(b, Operands, "%s would be bound to the new %s, which stands for the old %s",
				describeOperand(use), t.id(exit), s.id(standsFor[exit][rival]))
		case t.role[exit].Has(dag.Noop) && !s.role[m.Node].Has(dag.Noop) && t.insideCount(exit, t.Parents(exit)) > 1:
			c.violateIn(b, Operands, "%s would be bound to the no-op %s, which joins several values", describeOperand(use), t.id(exit))
		}
	}
	return isUsed
}

// isAllThatStays reports whether a block's fragment is just one of its members.
func (c *checker) isAllThatStays(b blockID, member dag.Index) bool {
	fragment := c.Blocks[b].Target
	old, now := c.source.Node(member), c.target.Node(fragment[0])
	return len(fragment) == 1 && old.ID == now.ID && same(old, now) && reflect.DeepEqual(old.Payload, now.Payload)
}

// checkEntering requires that each operand from outside a block has a place of its own.
func (c *checker) checkEntering(b blockID, entering map[dag.Index][]dag.Edge, isUsed bool) {
	s, t := &c.source, &c.target
	held := map[socket]dag.Edge{}
	for _, node := range c.Blocks[b].Target {
		for _, e := range t.operands(node) {
			if from, _ := t.Index(e.From); t.together(from, node) {
				held[socketOf(e)] = e
			}
		}
	}
	passed := map[dag.Index]dag.Edge{} // by no-op: the operand that it passes on
	for _, m := range c.Blocks[b].Source {
		for _, e := range entering[m.Node] {
			if len(m.In) == 0 {
				c.violateIn(b, Operands, "%s would be dropped", describeOperand(e))
			}
			for _, entry := range m.In {
				place := socket{t.id(entry), e.In, e.Slot}
				other, isHeld := held[place]
				first, isSecond := passed[entry]
				switch {
				case isHeld && !c.sharedSocket(e, other):
					c.violateIn(b, Operands, "%s and %s would both be %s[%d] of %s",
						describeOperand(other), describeOperand(e), e.In, e.Slot, place.node)
				case isSecond:
					c.violateIn(b, Operands, "the no-op %s cannot pass on both %s and %s", place.node, describeOperand(first), describeOperand(e))
				}
				held[place] = e
				isNewNoop := t.role[entry].Has(dag.Noop) && !s.role[m.Node].Has(dag.Noop)
				if isNewNoop && (isUsed || t.insideCount(entry, t.Children(entry)) > 0) {
					passed[entry] = e
				}
			}
		}
	}
}

// sharedSocket reports whether two edges fill one socket of the source.
func (c *checker) sharedSocket(a, b dag.Edge) bool {
	return socketOf(a) == socketOf(b) && c.source.hasEdge(a) && c.source.hasEdge(b)
}

// checkKeptOperands requires that a node which is put back unchanged has lost no operand.
func (c *checker) checkKeptOperands(b blockID) {
	s, t := &c.source, &c.target
	for _, m := range c.Blocks[b].Source {
		old := s.Node(m.Node)
		twin, ok := t.Index(old.ID)
		if !ok || !same(old, t.Node(twin)) {
			continue
		}
		if before, now := s.operands(m.Node), t.Inputs(twin); len(now) < len(before) {
			c.violateIn(b, Operands, "%s is unchanged, but has only %d inputs, and would lack %s", old.ID, len(now), describeOperand(before[len(now)]))
		}
	}
}

func (s *side) hasEdge(e dag.Edge) bool {
	from, fromOK := s.Index(e.From)
	to, toOK := s.Index(e.To)
	if !fromOK || !toOK {
		return false
	}
	for other := range s.EdgesBetween(from, to) {
		if other == e {
			return true
		}
	}
	return false
}

// insideCount returns how many of a node's neighbours are together with it.
func (s *side) insideCount(node dag.Index, neighbours []dag.Index) (count int) {
	for _, other := range neighbours {
		if s.together(node, other) {
			count++
		}
	}
	return count
}

package flow

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// checkPaths compares, for each way into a block and each way out, whether the
// one leads to the other. A node that all of the block waited for, or that waited
// for all of it, must stand so to all of the fragment.
func (c *checker) checkPaths(b blockID) {
	s, t, block := &c.source, &c.target, &c.Blocks[b]
	inBlock := func(node dag.Index) bool { return s.block[node] == b }
	inFragment := func(node dag.Index) bool { return c.inFront(b, node) }
	for _, m := range block.Source {
		if s.hasOutside(m.Node, s.Parents(m.Node)) {
			members, nodes := closure(s.Children, inBlock, m.Node), closure(t.Children, inFragment, m.In...)
			if len(m.In) == 0 || len(members) == len(block.Source) && len(nodes) < len(block.Target) {
				c.violateIn(b, Paths, "part of the fragment no longer waits for the parents of %s", s.id(m.Node))
				continue
			}
			for _, exit := range block.Source {
				before, now := members[exit.Node], slices.ContainsFunc(exit.Out, func(node dag.Index) bool { return nodes[node] })
				if before != now && s.hasOutside(exit.Node, s.Children(exit.Node)) {
					c.violateIn(b, Paths, "the children of %s %s wait for the parents of %s",
						s.id(exit.Node), choose(now, "now", "no longer"), s.id(m.Node))
				}
			}
		}
	}
	for _, m := range block.Source {
		if s.hasOutside(m.Node, s.Children(m.Node)) && (len(m.Out) == 0 ||
			len(closure(s.Parents, inBlock, m.Node)) == len(block.Source) && len(closure(t.Parents, inFragment, m.Out...)) < len(block.Target)) {
			c.violateIn(b, Paths, "the children of %s no longer wait for all of its fragment", s.id(m.Node))
		}
	}
}

// closure returns the nodes that starts reach through nodes that are within.
func closure(next func(dag.Index) []dag.Index, within func(dag.Index) bool, starts ...dag.Index) map[dag.Index]bool {
	reached := map[dag.Index]bool{}
	for stack := slices.Clone(starts); len(stack) > 0; {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if within(node) && !reached[node] {
			reached[node] = true
			stack = append(stack, next(node)...)
		}
	}
	return reached
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

package dag

import (
	"slices"
	"strings"
)

// topologicalRanks returns each node's place in a topological order, or else a
// cycle. It is a depth-first search towards the roots that numbers a node after
// its parents, so nodes keep their given order where the edges allow it. The rows
// must be sorted, which makes the order independent of the order of the edges.
func topologicalRanks(parents adjacency) (rank, cycle []Index) {
	const unseen, open = -1, -2
	type frame struct {
		node Index
		rest []Index // the parents still to visit
	}
	rank = slices.Repeat([]Index{unseen}, len(parents.start)-1)
	var stack []frame
	visit := func(i Index) {
		rank[i] = open
		stack = append(stack, frame{i, parents.of(i)})
	}
	next := Index(0)
	for start := range Index(len(rank)) {
		if rank[start] == unseen {
			visit(start)
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if len(top.rest) == 0 {
				rank[top.node] = next
				next++
				stack = stack[:len(stack)-1]
				continue
			}
			parent := top.rest[0]
			top.rest = top.rest[1:]
			switch rank[parent] {
			case unseen:
				visit(parent)
			case open:
				cycle = []Index{parent}
				for _, f := range slices.Backward(stack) {
					cycle = append(cycle, f.node)
					if f.node == parent {
						return nil, cycle
					}
				}
			}
		}
	}
	return rank, nil
}

// cycleError names a cycle, whose first node is also its last.
func (g *Graph) cycleError(cycle []Index) Diagnostic {
	const shownAtEachEnd = 10
	ids := make([]string, len(cycle))
	for i, node := range cycle {
		ids[i] = g.nodes[node].ID
	}
	if len(ids) > 2*shownAtEachEnd+1 {
		ids = slices.Replace(ids, shownAtEachEnd, len(ids)-shownAtEachEnd, "...")
	}
	return Errorf(Pos{}, "cycle", "the dependencies form a cycle: %s", strings.Join(ids, " -> ")).
		At(*g.nodes[cycle[0]]).WithRemedy("Remove one of these dependencies.")
}

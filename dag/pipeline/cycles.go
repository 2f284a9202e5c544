package pipeline

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// disjointCycles returns cycles that share no node, such that no cycle is left
// once their nodes are taken away. A [dag.Builder] names only one, and a user
// should learn of all in one go.
//
// It is a depth-first search that, on meeting an open node, takes the cycle off
// its stack and goes on. Each edge is followed once.
func disjointCycles(nodes int, wires []wire) (cycles [][]int) {
	const unseen, done = 0, -1
	first := make([]int, nodes) // each node's next wire, counting from 1
	next := make([]int, len(wires))
	for i, w := range slices.Backward(wires) {
		next[i], first[w.from] = first[w.from], i+1
	}
	depth := make([]int, nodes) // for an open node, its place in stack, counting from 1
	var stack []int
	for start := range nodes {
		if depth[start] == unseen {
			stack = append(stack, start)
			depth[start] = 1
		}
		for len(stack) > 0 {
			top := stack[len(stack)-1]
			if first[top] == 0 {
				stack = stack[:len(stack)-1]
				depth[top] = done
				continue
			}
			to := wires[first[top]-1].to
			first[top] = next[first[top]-1]
			if depth[to] == unseen {
				stack = append(stack, to)
				depth[to] = len(stack)
			} else if depth[to] != done {
				cycle := slices.Clone(stack[depth[to]-1:])
				stack = stack[:depth[to]-1]
				cycles = append(cycles, cycle)
				for _, node := range cycle {
					depth[node] = done
				}
			}
		}
	}
	return cycles
}

// reportCycles reports the cycles among parts, whose addresses start with prefixOf.
func (f *findings) reportCycles(parts []part, wires []wire, prefixOf func(node int) string) {
	for _, cycle := range disjointCycles(len(parts), wires) {
		// Start where the user can see it: stored definitions have no position.
		start := max(0, slices.IndexFunc(cycle, func(node int) bool { return parts[node].origin.Pos != nowhere }))
		cycle = slices.Concat(cycle[start:], cycle[:start+1])
		p, prefix, before := parts[cycle[0]], prefixOf(cycle[0]), parts[cycle[len(cycle)-2]]
		crossesFeeds := slices.ContainsFunc(cycle, func(node int) bool { return prefixOf(node) != prefix })
		names := make([]string, len(cycle))
		for i, node := range cycle {
			names[i] = parts[node].id
			if crossesFeeds {
				names[i] = prefixOf(node) + names[i]
			}
		}
		path := ""
		if i := slices.IndexFunc(p.inputs(), func(in input) bool { return in.id == before.id }); i >= 0 {
			path = p.pathOf(p.inputs()[i])
		}
		f.add(prefix, p, path, dag.Errorf(nowhere, "cycle", "it depends on itself through a cycle: %s", abridge(names, " -> ")).
			WithRemedy("Remove one of these dependencies."))
	}
}

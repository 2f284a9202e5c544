package transform

import (
	"iter"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
)

// contractedOrder yields each match with its nodes in ascending order, and each
// node that is in no match alone, such that everything follows its ancestors.
// The graph's own order will not do: a match may have a parent that stands
// after its first node.
func contractedOrder(g *dag.Graph, matches []match.Match) iter.Seq2[[]dag.Index, *match.Match] {
	return func(yield func([]dag.Index, *match.Match) bool) {
		const unseen, open, done = 0, 1, 2
		matchOf := make([]int32, g.Len()) // by node: its place in matches plus one, or 0
		state := make([]uint8, g.Len())
		for i := range matches {
			for _, node := range matches[i].Indexes() {
				matchOf[node] = int32(i + 1)
			}
		}
		var stack, unit []dag.Index
		for start := range dag.Index(g.Len()) {
			for stack = append(stack, start); len(stack) > 0; {
				top := stack[len(stack)-1]
				was := state[top]
				if was != unseen {
					stack = stack[:len(stack)-1]
				}
				if was == done {
					continue
				}
				var m *match.Match
				unit = append(unit[:0], top)
				if matchOf[top] != 0 {
					m = &matches[matchOf[top]-1]
					unit = append(unit[:0], m.Indexes()...)
					slices.Sort(unit)
				}
				for _, node := range unit {
					state[node] = was + 1
				}
				if was == open {
					if !yield(unit, m) {
						return
					}
					continue
				}
				for _, node := range unit {
					for _, parent := range slices.Backward(g.Parents(node)) {
						if state[parent] == unseen {
							stack = append(stack, parent)
						}
					}
				}
			}
		}
	}
}

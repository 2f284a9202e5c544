package match

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// paths is what a selector needs to find paths around the match in hand.
type paths struct {
	level    []int32     // by node: the length of the longest path to it
	seen     []int32     // by node: the last walk that reached it
	cameFrom []dag.Index // by node: from where that walk reached it
	walk     int32
	queue    []dag.Index

	selected horizon               // that of all selected matches
	far      map[[2]dag.Index]bool // for pairs of nodes: whether no convex match holds both
}

// A horizon bounds the nodes from which a path leads into a match. Two measures
// grow along every edge; each cuts off walks that the other would let run on.
type horizon struct {
	index dag.Index
	level int32
}

func (h horizon) union(other horizon) horizon {
	return horizon{max(h.index, other.index), max(h.level, other.level)}
}

// horizon returns that of the match in hand.
func (sel *selector) horizon() horizon {
	sel.prepare()
	h := horizon{index: -1}
	for _, node := range sel.members {
		h.level = max(h.level, sel.level[node]-1)
		for _, parent := range slices.Backward(sel.graph.Parents(node)) {
			if sel.boundTo[parent] == 0 {
				h.index = max(h.index, parent)
				break
			}
		}
	}
	return h
}

func (sel *selector) prepare() {
	if sel.level != nil {
		return
	}
	n := sel.graph.Len()
	sel.level = make([]int32, n)
	sel.far = map[[2]dag.Index]bool{}
	for node := range dag.Index(n) {
		for _, parent := range sel.graph.Parents(node) {
			sel.level[node] = max(sel.level[node], sel.level[parent]+1)
		}
	}
}

// detour returns a shortest path that leaves the match in hand and enters it
// again, or nil. If contracted is set, a path that reaches a node of a selected
// match may go on from any node of that match.
func (sel *selector) detour(h horizon, contracted bool) []dag.Index {
	if h.index < sel.floor {
		return nil
	}
	if sel.seen == nil {
		sel.seen = make([]int32, sel.graph.Len())
		sel.cameFrom = make([]dag.Index, sel.graph.Len())
	}
	sel.walk++
	sel.queue = append(sel.queue[:0], sel.members...)
	reach := func(node, from dag.Index) {
		if sel.seen[node] != sel.walk {
			sel.seen[node], sel.cameFrom[node] = sel.walk, from
			sel.queue = append(sel.queue, node)
		}
	}
	for next := 0; next < len(sel.queue); next++ {
		from := sel.queue[next]
		for _, node := range sel.graph.Children(from) {
			switch {
			case !sel.spend():
				return nil
			case sel.boundTo[node] != 0:
				if sel.boundTo[from] == 0 {
					return sel.pathTo(node, from)
				}
			case sel.seen[node] == sel.walk:
			case contracted && sel.owners[node] > 0:
				reach(node, from)
				for _, other := range sel.membersOf[sel.owners[node]-1] {
					reach(other, node)
				}
			case node <= h.index && sel.level[node] <= h.level:
				reach(node, from)
			}
		}
	}
	return nil
}

// pathTo returns the path of the last walk from the match to last, through from.
func (sel *selector) pathTo(last, from dag.Index) []dag.Index {
	path := []dag.Index{last, from}
	for sel.boundTo[from] == 0 {
		from = sel.cameFrom[from]
		path = append(path, from)
	}
	slices.Reverse(path)
	return path
}

// farApart returns the variables of two nodes of the match in hand, if more
// nodes lie between them than any match has room for. Then no match with both
// is convex, and the search need not try the other ways to complete one.
func (sel *selector) farApart(first, last dag.Index) varSet {
	if sel.pattern.chains != 0 {
		return 0 // a chain has room for any number
	}
	pair := [2]dag.Index{first, last}
	far, known := sel.far[pair]
	if !known {
		descendant := sel.flood(first, sel.graph.Children, func(node dag.Index) bool { return node <= last })
		sel.flood(last, sel.graph.Parents, func(node dag.Index) bool { return sel.seen[node] == descendant })
		far = len(sel.queue) > len(sel.nodes)
		sel.far[pair] = far
	}
	if !far {
		return 0
	}
	return only(int(sel.boundTo[first]-1)) | only(int(sel.boundTo[last]-1))
}

// knownFarApart returns what farApart has found of any pair in the match in hand.
func (sel *selector) knownFarApart() varSet {
	if len(sel.far) == 0 {
		return 0
	}
	replaced := sel.match().replaced()
	for v := range replaced.all() {
		for w := range replaced.all() {
			first, last := sel.nodes[v], sel.nodes[w]
			if first < last && sel.far[[2]dag.Index{first, last}] {
				return only(v) | only(w)
			}
		}
	}
	return 0
}

// flood leaves in the queue the nodes that start reaches through those that
// pass the test, and returns the walk with which it marked them.
func (sel *selector) flood(start dag.Index, next func(dag.Index) []dag.Index, test func(dag.Index) bool) int32 {
	if sel.seen == nil {
		sel.seen = make([]int32, sel.graph.Len())
		sel.cameFrom = make([]dag.Index, sel.graph.Len())
	}
	sel.walk++
	sel.seen[start] = sel.walk
	sel.queue = append(sel.queue[:0], start)
	for i := 0; i < len(sel.queue); i++ {
		for _, node := range next(sel.queue[i]) {
			if sel.spend() && sel.seen[node] != sel.walk && test(node) {
				sel.seen[node] = sel.walk
				sel.queue = append(sel.queue, node)
			}
		}
	}
	return sel.walk
}

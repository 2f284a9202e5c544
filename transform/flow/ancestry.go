package flow

import "github.com/dagmorph/dagmorph/dag"

// An ancestry tells whether one node reaches another. It answers at once along a
// spanning forest, in which each node hangs from its last parent. Otherwise it
// searches backwards, and remembers the answers for as long as the ancestor
// asked about stays the same.
type ancestry struct {
	graph *dag.Graph
	// The subtree of node i has the numbers from start[i] up to start[i]+size[i].
	start, size []int32
	// known[i] is a+1 if a reaches i, -(a+1) if it does not, and else stale.
	known []dag.Index
}

func newAncestry(g *dag.Graph) *ancestry {
	n := dag.Index(g.Len())
	a := &ancestry{g, make([]int32, n), make([]int32, n), make([]dag.Index, n)}
	// First, start holds each subtree's offset within its parent's.
	trees := int32(0)
	for i := n - 1; i >= 0; i-- {
		a.size[i]++
		if parents := g.Parents(i); len(parents) > 0 {
			parent := parents[len(parents)-1]
			a.start[i] = a.size[parent] + 1
			a.size[parent] += a.size[i]
		} else {
			a.start[i] = trees
			trees += a.size[i]
		}
	}
	for i := range n {
		if parents := g.Parents(i); len(parents) > 0 {
			a.start[i] += a.start[parents[len(parents)-1]]
		}
	}
	return a
}

func (a *ancestry) reaches(ancestor, node dag.Index) bool {
	type frame struct {
		node dag.Index
		rest []dag.Index // the parents still to visit
	}
	yes, no := ancestor+1, -(ancestor + 1)
	stack := []frame{{node, []dag.Index{node}}}
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if len(top.rest) == 0 || top.rest[len(top.rest)-1] < ancestor {
			a.known[top.node] = no
			stack = stack[:len(stack)-1]
			continue
		}
		next := top.rest[len(top.rest)-1]
		top.rest = top.rest[:len(top.rest)-1]
		offset := a.start[next] - a.start[ancestor]
		if a.known[next] == yes || 0 <= offset && offset < a.size[ancestor] || a.graph.HasEdge(ancestor, next) {
			for _, f := range stack {
				a.known[f.node] = yes
			}
			return true
		}
		if a.known[next] != no {
			stack = append(stack, frame{next, a.graph.Parents(next)})
		}
	}
	return false
}

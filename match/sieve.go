package match

import "github.com/dagmorph/dagmorph/dag"

// A sieve remembers the nodes that fit a step and have no edge to spare. Such a
// node fits again while the step's neighbours keep their nodes, whatever the other
// variables are bound to. On a wide fan-out that saves testing every pair.
type sieve struct {
	step       *step
	neighbours [maxVars]dag.Index // by variable
	round      int                // counts the changes of those two
	passed     []int              // by node: the last round in which it fitted so
}

// aim starts a new round unless st and its neighbours' nodes are as they were.
func (sv *sieve) aim(s *search, st *step) {
	if sv.passed == nil {
		sv.passed = make([]int, s.graph.Len())
	}
	same := sv.step == st
	for v := range (st.parents | st.children).all() {
		same, sv.neighbours[v] = same && sv.neighbours[v] == s.nodes[v], s.nodes[v]
	}
	if !same {
		sv.step, sv.round = st, sv.round+1
	}
}

// note records a node that has just been found to fit.
func (sv *sieve) note(g *dag.Graph, node dag.Index) {
	if len(g.Parents(node)) == sv.step.parents.len() && len(g.Children(node)) == sv.step.children.len() {
		sv.passed[node] = sv.round
	}
}

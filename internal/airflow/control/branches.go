package control

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// An arm is one child of a branch, with the nodes that run only if it is chosen.
type arm struct {
	branch dag.Index
	outer  *arm // that of the branch itself
	depth  int
}

// findArms returns the innermost arm of each node, or nil if it has none.
func findArms(g *dag.Graph, paths *ancestry) []*arm {
	arms := make([]*arm, g.Len())
	for i, n := range g.Nodes() {
		for at, parent := range g.Parents(i) {
			own := arms[parent]
			if isChosen(g, i) || isChosenAlone(g, paths, parent, i) {
				own = &arm{parent, own, own.level() + 1}
			}
			switch {
			case at == 0, n.Trigger == dag.AllSuccess && own.level() > arms[i].level():
				arms[i] = own
			case n.Trigger != dag.AllSuccess:
				arms[i], _ = meet(arms[i], own)
			}
		}
		if !NeedsNoSkip(n.Trigger, 1) && !isChosen(g, i) { // it runs when its arm is skipped
			arms[i] = nil
		}
	}
	return arms
}

// isChosen reports whether a task runs only if a branch chooses it. A join may run
// with any choice.
func isChosen(g *dag.Graph, i dag.Index) bool {
	parents := g.Parents(i)
	return len(parents) == 1 && g.Node(parents[0]).Role.Has(dag.Branch)
}

// isChosenAlone reports whether a task with further parents runs only if a branch names it and no
// other task. It does if the branch's code returns one id at a time, and no other parent follows the branch.
func isChosenAlone(g *dag.Graph, paths *ancestry, parent, i dag.Index) bool {
	branch := g.Node(parent)
	if !branch.Role.Has(dag.Branch) || branch.Code == nil || len(branch.Code.Returns) == 0 {
		return false
	}
	mayBeSeveral := func(v dag.Value) bool {
		_, isID := v.(dag.String)
		return !isID
	}
	followsBranch := func(other dag.Index) bool { return paths.reaches(parent, other) }
	return g.Node(i).Trigger == dag.AllSuccess &&
		!slices.ContainsFunc(branch.Code.Returns, mayBeSeveral) &&
		!slices.ContainsFunc(g.Parents(i), followsBranch)
}

func (a *arm) level() int {
	if a == nil {
		return 0
	}
	return a.depth
}

// meet returns the innermost arm that holds both a and b, and the branch at which
// they part there, or -1 if they do not lie in two arms of one branch.
func meet(a, b *arm) (common *arm, branch dag.Index) {
	for branch = -1; a != b; {
		switch {
		case a.level() > b.level():
			a = a.outer
		case a.level() < b.level():
			b = b.outer
		default:
			branch = -1
			if a.branch == b.branch {
				branch = a.branch
			}
			a, b = a.outer, b.outer
		}
	}
	return a, branch
}

// SameArm reports whether the same choices of branches lead to two tasks.
func (f *Flow) SameArm(a, b dag.Index) bool { return f.arms[a] == f.arms[b] }

// Exclusive reports whether a branch keeps two tasks from both running. A branch
// is taken to choose one child, unless its code shows that it may choose several.
func (f *Flow) Exclusive(a, b dag.Index) bool {
	_, branch := meet(f.arms[a], f.arms[b])
	if branch < 0 {
		return false
	}
	code := f.g.Node(branch).Code
	return code == nil || !slices.ContainsFunc(code.Returns, func(v dag.Value) bool {
		chosen, isList := v.(dag.List)
		return isList && len(chosen) > 1
	})
}

// Alternatives reports whether each of the tasks excludes the next.
func (f *Flow) Alternatives(tasks []dag.Index) bool {
	for i := 1; i < len(tasks); i++ {
		if !f.Exclusive(tasks[i-1], tasks[i]) {
			return false
		}
	}
	return true
}

package flow

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// findChoices fills in what each branch of the machine may skip, and reports
// false if there are too many ways.
func (m *machine) findChoices() bool {
	const maxUnknownChildren = 10
	for i := range m.cells {
		branch := &m.cells[i]
		if !branch.role.Has(dag.Branch) {
			continue
		}
		var children []int32
		for j := range m.cells {
			if slices.Contains(m.cells[j].parents, int32(i)) {
				children = append(children, int32(j))
			}
		}
		if ids, known := returnedIDs(m.side.Graph, branch.node); known {
			for _, chosen := range ids {
				branch.choices = append(branch.choices, m.skippedBy(children, func(k int) bool {
					return slices.Contains(chosen, m.side.id(m.cells[children[k]].node))
				}))
			}
			continue
		}
		if len(children) > maxUnknownChildren {
			return false
		}
		// Code that is not known may choose any of the children, but some child.
		for chosen := range 1 << len(children) {
			if chosen != 0 || branch.open {
				branch.choices = append(branch.choices, m.skippedBy(children, func(k int) bool { return chosen&(1<<k) != 0 }))
			}
		}
	}
	return true
}

// skippedBy returns the children that neither are chosen nor descend from one that is.
func (m *machine) skippedBy(children []int32, chosen func(k int) bool) []int32 {
	follows := make([]bool, len(m.cells))
	for k, child := range children {
		follows[child] = chosen(k)
	}
	for i, c := range m.cells {
		follows[i] = follows[i] || slices.ContainsFunc(c.parents, func(parent int32) bool { return follows[parent] })
	}
	return slices.DeleteFunc(slices.Clone(children), func(child int32) bool { return follows[child] })
}

// returnedIDs returns each list of children that a branch's code may return, if
// they are all known.
func returnedIDs(g *dag.Graph, branch dag.Index) (choices [][]string, known bool) {
	code := g.Node(branch).Code
	if code == nil || len(code.Returns) == 0 {
		return nil, false
	}
	for _, returned := range code.Returns {
		var ids []string
		for v := range dag.Walk(returned) {
			switch v := v.(type) {
			case dag.String:
				if child, ok := g.Index(string(v)); !ok || !g.HasEdge(branch, child) {
					return nil, false // a group's id, perhaps
				}
				ids = append(ids, string(v))
			case dag.List, dag.Null:
			default:
				return nil, false
			}
		}
		choices = append(choices, ids)
	}
	return choices, true
}

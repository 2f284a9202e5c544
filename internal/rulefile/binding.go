package rulefile

import "github.com/dagmorph/dagmorph/dag"

// A binding gives the tasks that a variable matched: several for a chain, and none
// for an optional one that is absent.
type binding func(variable string) []dag.Node

// only binds every variable to n.
func only(n dag.Node) binding { return func(string) []dag.Node { return []dag.Node{n} } }

// first returns the task of a variable that is there, or the first of its chain.
func (b binding) first(variable string) dag.Node { return b(variable)[0] }

// A member is a task that a rule replaces.
type member struct {
	dag.Node
	variable string
	leads    bool // whether it is the variable's first task, which is what "copy" takes
	ends     bool // whether it is the last, which is what "outputs" speaks of
}

// members returns the tasks of the given variables.
func (b binding) members(variables []string) (all []member) {
	for _, variable := range variables {
		nodes := b(variable)
		for i, n := range nodes {
			all = append(all, member{n, variable, i == 0, i == len(nodes)-1})
		}
	}
	return all
}

// copies reports whether t starts from a matched task.
func (t task) copies(m member) bool { return m.leads && t.copy == m.variable }

// Package source lifts the tasks of Spark platforms to those of package queue. Each
// package below it describes one [Platform]: its operators, and how to read the
// arguments of each. This one does what they share. It follows the ids of clusters
// and steps from task to task, and checks who else has a hand on them.
package source

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/store"
)

// A Platform is one whose tasks can be lifted.
type Platform struct {
	Name  string // as in --from
	Title string // in messages
	// Place and Work are its words for a cluster and for a step.
	Place, Work string

	// Operators holds those that are lifted. Messages name the first of each role.
	Operators []Operator
	// Owns reports whether the name of a class is one of its own.
	// A task of such a class that is none of Operators is refused.
	Owns func(name string) bool
	// Existing is the policy of a cluster that the DAG does not create.
	Existing queue.Cluster
	// Lookups names the calls by which a task of the user's only finds the id of
	// such a cluster.
	Lookups []string
	// Remedies holds, by code, advice for the findings of package schedule that only
	// the arguments of its operators can mend.
	Remedies map[string]string
	// Stores holds those whose data moves with its jobs, unless the configuration keeps it.
	Stores []store.Store
}

// An Operator is a class of tasks, with its subclasses.
type Operator struct {
	Class string
	Role  Role
	// Takes, if not nil, picks the platform's tasks from a class that does other work too.
	Takes func(dag.Node) bool
	// ID is the argument that holds the id of its cluster, and Name one that may name
	// the cluster instead. With neither, Read must give the task its cluster.
	ID, Name string
	// Default is the id for a task that leaves those out.
	Default string
	// Reads, if not nil, lists the other arguments for which Read accounts. A task that
	// sets any further one gets a warning.
	Reads []string
	// Drops lists those of the rest that mean nothing off the platform, and get only a note.
	Drops []string
	// Pushes is the key of an XCom in which it passes that id on.
	Pushes string
	// Expands, if not nil, reports whether Read can take a task that is mapped.
	Expands func(dag.Node) bool
	// Read sets the task's Op, or refuses it. The task has its cluster by then, unless
	// it creates one. Tasks come in topological order.
	Read func(*Reading, *Task)
}

// A Role is what an [Operator] does with its cluster.
type Role uint8

// The roles.
const (
	Creates Role = iota + 1 // and returns its id
	Submits                 // steps, and returns their ids
	Senses
	Changes
	Deletes
)

// operatorOf returns the first of the operators that takes a task, or nil.
func (p *Platform) operatorOf(n dag.Node) *Operator {
	for i := range p.Operators {
		if o := &p.Operators[i]; n.Class.Is(o.Class) && (o.Takes == nil || o.Takes(n)) {
			return o
		}
	}
	return nil
}

// class returns that of the first operator with a role, or of the very first if none has it.
func (p *Platform) class(role Role) dag.Class {
	i := slices.IndexFunc(p.Operators, func(o Operator) bool { return o.Role == role })
	return dag.NewClass(p.Operators[max(i, 0)].Class)
}

// OwnsTask reports whether a task is the platform's, to be lifted or refused.
func (p *Platform) OwnsTask(n dag.Node) bool {
	return slices.ContainsFunc(n.Class.Lineage(), p.Owns) || p.operatorOf(n) != nil
}

// IsUsedIn reports whether g has a task of the platform's.
func (p *Platform) IsUsedIn(g *dag.Graph) bool {
	for c, class := range g.Classes() {
		if slices.ContainsFunc(class.Lineage(), p.Owns) {
			return true
		}
		isShared := slices.ContainsFunc(p.Operators, func(o Operator) bool { return class.Is(o.Class) })
		if isShared && slices.ContainsFunc(g.OfClass(c), func(i dag.Index) bool { return p.OwnsTask(g.Node(i)) }) {
			return true
		}
	}
	return false
}

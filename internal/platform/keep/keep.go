// Package keep tells which DAGs and tasks stay on their platform on purpose.
package keep

import (
	"path"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// A List holds the globs of the DAGs and tasks that stay on their platform on purpose.
type List []string

// DAG reports whether the DAG with an id stays as a whole.
func (k List) DAG(id string) bool {
	return slices.ContainsFunc(k, func(glob string) bool {
		matches, _ := path.Match(glob, id)
		return matches
	})
}

// Task reports whether a task of g stays: with its DAG, by its id, or as DAG.TASK.
func (k List) Task(g *dag.Graph, id string) bool {
	if len(k) == 0 {
		return false
	}
	name := g.Header().Name
	return k.DAG(name) || k.DAG(id) || k.DAG(name+"."+id)
}

// Validate returns an error for the first glob that is none.
func (k List) Validate() error {
	for _, glob := range k {
		if _, err := path.Match(glob, ""); err != nil || glob == "" {
			return dag.Errorf(dag.Pos{}, "invalid-value", "keep lists %q, which is no glob", glob).
				WithRemedy("Write the id of a DAG, that of a task, or DAG.TASK, with * for any text.")
		}
	}
	return nil
}

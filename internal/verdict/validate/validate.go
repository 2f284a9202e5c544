// Package validate judges a conversion by running its source and its result
// through the model of package sim: with no failure, with each step failing, and
// with each choice of a branch.
//
// It compares the steps that run, their order, the ends of the user's own tasks,
// the end of the run, and the clusters that are left running. Only a warning can
// excuse a difference, and only as excuse.go states for its code.
package validate

import (
	"context"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// A Translation is a source with the result of its conversion.
type Translation struct {
	Platform string // the source's, in messages
	Source   *sim.Program
	Result   *dag.Graph
	// Neutral gives the task of package spark for which a node of the result stands.
	Neutral func(dag.Index) (dag.Node, bool)
	// Findings holds those of the conversion.
	Findings dag.Diagnostics
	// Unknowable says that a rewrite of the user's has declared a difference of its
	// own, which may be any.
	Unknowable bool
}

// Validate returns the verdict on a translation. It tells of one difference that
// nothing excuses in an error, and of one for each warning that excuses any in a note.
func Validate(ctx context.Context, t Translation) transform.Validation {
	v := transform.Validation{Verdict: flow.Isomorphic}
	warnings := changingWarnings(t.Findings)
	if len(warnings) > 0 {
		v.Verdict = flow.Waived
	}
	if len(t.Source.Clusters) == 0 { // nothing has been scheduled
		return v
	}
	result, mismatches := t.Source.Result(t.Result, t.Neutral)
	mismatches = slices.DeleteFunc(mismatches, func(m sim.Mismatch) bool {
		return m.IsAbsent && failsInstead(t.Source.Graph.Node(m.Task), warnings)
	})
	if len(mismatches) > 0 {
		return broken(v, t.Source.Graph.Node(mismatches[0].Task), mismatches[0].Story)
	}

	c := newComparison(t.Platform, t.Source, result)
	scenarios, possible := plan(c.source)
	v.Possible = possible
	told := map[dag.Diagnostic]bool{}
	for _, s := range scenarios {
		if ctx.Err() != nil {
			break
		}
		v.Scenarios++
		for d := range c.differences(s) {
			excuser, excused := c.excuse(d, warnings)
			switch {
			case !excused && !t.Unknowable:
				return broken(v, t.Source.Graph.Node(d.task), c.story(d))
			case excused && !told[excuser]:
				told[excuser] = true
				note := dag.Notef(excuser.Pos, "run-differs", "%s; the warning %s excuses that", c.story(d), excuser.Code)
				note.Node = excuser.Node
				v.Diagnostics = append(v.Diagnostics, note)
			}
		}
	}
	if v.Scenarios < v.Possible {
		header := t.Source.Graph.Header()
		v.Diagnostics = append(v.Diagnostics,
			dag.Notef(header.Pos, "run-sampled", "the DAG %q was checked in %d of its %d scenarios", header.Name, v.Scenarios, v.Possible))
	}
	return v
}

func broken(v transform.Validation, at dag.Node, story string) transform.Validation {
	v.Verdict = flow.Broken
	v.Diagnostics = append(v.Diagnostics, dag.Errorf(at.Pos, "run-differs", "%s", story).At(at).
		WithRemedy("Give each task that adds steps wait_for_completion=True in place of its sensors, or simpler trigger rules. Please also report this DAG, which dagmorph should convert or warn of."))
	return v
}

// failsInstead reports whether a partial conversion has put a failing task in the place of a task's work.
func failsInstead(n dag.Node, warnings dag.Diagnostics) bool {
	return slices.ContainsFunc(warnings, func(w dag.Diagnostic) bool { return w.Code == "partial" && w.Node == n.ID })
}

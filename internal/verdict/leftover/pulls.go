package leftover

import (
	"context"
	"slices"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/transform"
)

// Tasks finds the tasks that any rewrite of a DAG leaves in doubt: those that pull
// from a task which has changed, and those whose operator no provider has any more.
func Tasks(_ context.Context, r *transform.Result) (v transform.Validation) {
	if r.Graph == nil {
		return v
	}
	replaced := sync.OnceValue(func() map[string]bool { return replacedTasks(r) })
	renamed := r.Graph.Header().Name != r.Source.Header().Name
	hasComputedPull := false
	for c, class := range r.Graph.Classes() {
		isGone := !catalog.Known(class.Name()) && catalog.Covers(class.Name())
		for _, i := range r.Graph.OfClass(c) {
			n := r.Graph.Node(i)
			if isGone {
				v.Diagnostics = append(v.Diagnostics,
					dag.Warningf(n.Pos, "unknown-operator", "the current %s has no %s", catalog.Provider(class.Name()), class).At(n).
						WithRemedy("Use its successor in the source, or install a version of the provider that has it."))
			}
			for pull := range templating.Pulls(n.Attrs) {
				v.Diagnostics = append(v.Diagnostics, strandedPull(n, pull, replaced(), renamed)...)
			}
			hasComputedPull = hasComputedPull || pullsByComputedID(n.Code)
		}
	}
	if hasComputedPull && len(replaced()) > 0 {
		v.Diagnostics = append(v.Diagnostics, pullsInCode(r, replaced())...)
	}
	return v
}

// pullsInCode reports the code that pulls by a computed id, if it runs below a task
// that is new, merged or of another class.
func pullsInCode(r *transform.Result, replaced map[string]bool) (found dag.Diagnostics) {
	reshaped := reshapedTasks(r)
	isBelowChange := make([]bool, r.Graph.Len())
	for i, n := range r.Graph.Nodes() {
		_, isOld := r.Source.Index(n.ID)
		isChanged := !isOld || replaced[n.ID] || reshaped[n.ID]
		for _, child := range r.Graph.Children(i) {
			isBelowChange[child] = isBelowChange[child] || isBelowChange[i] || isChanged
		}
		if isBelowChange[i] && pullsByComputedID(n.Code) {
			found = append(found, dag.Warningf(n.Pos, "opaque-pull", "the code of task %q pulls from a task that only the run knows, and the tasks above it have changed", n.ID).
				At(n).WithRemedy("Check that it still gets the task that is meant, or pull with a literal task id."))
		}
	}
	return found
}

// pullsByComputedID reports whether code calls xcom_pull and is not seen to name a task.
// The reader records only the pulls that do name one, so those hide any others.
func pullsByComputedID(code *dag.Code) bool {
	return code != nil && len(code.Reads) == 0 && slices.Contains(code.Calls, ".xcom_pull")
}

// reshapedTasks returns the tasks that a pass has made from several, or beside others.
func reshapedTasks(r *transform.Result) map[string]bool {
	reshaped := map[string]bool{}
	for _, pass := range r.Passes {
		for _, block := range pass.Certificate.Blocks {
			if len(block.Source) == 1 && len(block.Target) == 1 {
				continue
			}
			for _, i := range block.Target {
				reshaped[pass.Target.Node(i).ID] = true
			}
		}
	}
	return reshaped
}

// strandedPull reports a pull of n if it stays as written while its task does not.
func strandedPull(n dag.Node, pull templating.Pull, replaced map[string]bool, renamed bool) (found dag.Diagnostics) {
	const remedy = "Write the pull with a literal task id and no arguments but key, so that it can be redirected."
	switch i := slices.IndexFunc(pull.Tasks, func(id string) bool { return replaced[id] }); {
	case pull.OtherDAG && renamed:
		found = append(found, dag.Warningf(n.Pos, "cross-dag", "task %q pulls from a DAG by its id, and a new id is not followed there", n.ID).
			At(n).WithRemedy("If that DAG is renamed too, keep its id with dag.ids in the configuration."))
	case pull.OtherDAG, len(replaced) == 0:
	case i >= 0:
		found = append(found, dag.Warningf(n.Pos, "opaque-pull", "task %q pulls from %q, which is replaced and may give another value or none", n.ID, pull.Tasks[i]).
			At(n).WithRemedy(remedy))
	case pull.Tasks == nil:
		found = append(found, dag.Warningf(n.Pos, "opaque-pull", "task %q pulls from a task that only the run knows, and which may be replaced", n.ID).
			At(n).WithRemedy(remedy))
	}
	return found
}

package leftover

import (
	"context"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// States finds the code and the templates that look at the states of replaced tasks. A
// conversion keeps what trigger rules see, and not which task it is that fails.
func States(_ context.Context, r *transform.Result) (v transform.Validation) {
	if r.Graph == nil {
		return v
	}
	replaced := sync.OnceValue(func() map[string]bool { return replacedTasks(r) })
	told := map[dag.Pos]bool{} // many tasks may share a callback
	search := func(n dag.Node) {
		for _, c := range looksAtStates(r.Source, n) {
			if told[c.Pos] || len(replaced()) == 0 || c.Name != "" && !replaced()[c.Name] {
				continue
			}
			told[c.Pos] = true
			v.Verdict = flow.Waived
			v.Diagnostics = append(v.Diagnostics,
				dag.Warningf(n.Pos, "task-states", "%s reads the states of tasks in %s%s, and a failure may now show in another task", subject(n), c.part(n), c.place(n)).At(n).
					WithRemedy("A job now fails in its own task, even if nothing watched it, and leaves the task that waited for it upstream_failed. Check the code against the new tasks, or use a trigger rule in its place."))
		}
	}
	for _, n := range r.Graph.Nodes() {
		search(n)
	}
	search(asNode(r.Graph))
	return v
}

// looksAtStates returns the places in which n asks how tasks have ended.
func looksAtStates(source *dag.Graph, n dag.Node) (found []clue) {
	for use, in := range usage.OfPython(source, n) {
		if use.Kind == usage.States {
			found = append(found, clue{use, in})
		}
	}
	for _, e := range n.Attrs {
		if usage.RendersStates(e.Value) {
			found = append(found, clue{dag.Use{Kind: usage.States, Pos: n.Pos}, e.Key})
		}
	}
	return found
}

package rulefile

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/transform"
)

// keepOwnSettings keeps on a copy of a task the settings that would move to a task
// inserted after it, but would not work there.
func (r *rewrite) keepOwnSettings(rw *transform.Rewriter, t task, old, now dag.Node) {
	keep := func(setting, why string) {
		if now.Attrs.Get(setting) == nil || t.sets(setting) {
			return
		}
		rw.Omit(now.ID, setting)
		rw.Report(dag.Warningf(dag.Pos{}, "rule-setting-stays", "task %q keeps its %s, since %s, and so does not wait for what the rule %q puts after it", old.ID, setting, why, r.name).At(old).
			WithRemedy(`If that is right, set %s under the copy's "args" in the rule at %v. To move it all the same, list it under "without".`, setting, r.start))
	}
	if fillsOutlets(old) {
		keep("outlets", "its code fills in their events")
	}
	const callback = "on_success_callback"
	if hook := old.Attrs.Get(callback); hook != nil {
		touches := usage.OfHook(rw.Source(), hook)
		if i := slices.IndexFunc(touches, func(use dag.Use) bool { return !usage.EveryOperatorHas(use.Name) }); i >= 0 {
			keep(callback, "that uses "+touches[i].Name+" of its operator")
		}
	}
}

// fillsOutlets reports whether a task's code is seen to say what its outlets emit.
func fillsOutlets(n dag.Node) bool {
	outlets := n.Attrs.Get("outlets")
	if outlets == nil {
		return false
	}
	for v := range dag.Walk(outlets) {
		if call, ok := v.(dag.Call); ok && (call.Func.Name == "AssetAlias" || call.Func.Name == "DatasetAlias") {
			return true
		}
	}
	isMetadata := func(call string) bool {
		return strings.HasPrefix(call, "airflow.") && strings.HasSuffix(call, ".Metadata")
	}
	if n.Code != nil && slices.ContainsFunc(n.Code.Calls, isMetadata) {
		return true
	}
	w := reader.WrapperOf(n)
	if w == nil {
		return false
	}
	takes, err := w.TakesFromContext("outlet_events")
	return takes || err != nil
}

// reportRenamed warns if a new task loses its id to the no-op that sealing puts first.
func (p replacement) reportRenamed() {
	g, m := p.rw.Source(), p.earliest()
	namesake, first := p.placeOf(m.ID), p.ends(1)
	if namesake < 0 || slices.Equal(first, []int{namesake}) || !p.isSealed(p.members) {
		return
	}
	isChosen := slices.ContainsFunc(g.Parents(p.index(m)), func(parent dag.Index) bool { return g.Node(parent).Role.Has(dag.Branch) })
	var why string
	switch {
	case isChosen:
		why = "a branch chooses that id"
	case p.nodes[namesake].Class != m.Class && slices.Contains(first, namesake):
		why = "several new tasks come first"
	default:
		return
	}
	p.rw.Report(dag.Warningf(dag.Pos{}, "rule-id-changed", "the id of task %q goes to a no-op, since %s, and its work gets an id with the suffix _run", m.ID, why).At(m.Node).
		WithRemedy(`Check what uses the old id: {{ task.task_id }}, sensors, and pulls by a computed id. To accept the change, give that task an "id" of its own in the rule at %v.`, p.start))
}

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

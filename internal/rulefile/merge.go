package rulefile

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/transform"
)

// reportMerge warns of what changes for the matched tasks if the new task at a place
// does the work of several.
func (p replacement) reportMerge(place int) {
	merged := p.workOf(place)
	if len(merged) < 2 {
		return
	}
	t, n := p.tasks[place], p.nodes[place]
	p.reportOwnIDs(n, merged)
	for _, m := range merged {
		if t.copies(m) {
			p.reportSpread(p.settled[place], m, merged)
		}
		keepsOutputs := n.Class == m.Class && (t.copies(m) && t.class == "" || n.ID == m.ID)
		if keepsOutputs {
			p.reportReaders(n, m, merged)
		}
	}
}

// reportSpread warns of the arguments of a copied task that now hold for the work of
// one that could have had them, and did not. The engine does so for the common settings.
func (p replacement) reportSpread(settled []string, copied member, merged []member) {
	for _, e := range argumentsOf(copied.Node) {
		if slices.Contains(settled, e.Key) || slices.Contains(p.ignored, e.Key) {
			continue
		}
		i := slices.IndexFunc(merged, func(m member) bool {
			couldHave := m.Class == copied.Class || takes(m.Node, e.Key)
			own := argumentsOf(m.Node).Get(e.Key)
			return couldHave && isEmpty(own) && !dag.Equal(own, e.Value)
		})
		if i >= 0 && airflow.Settings()[e.Key] == 0 {
			p.rw.Report(dag.Warningf(dag.Pos{}, "setting-conflict", "%s joins tasks that differ in %s: %.80v of %s now holds for the work of %s too", p.name, e.Key, e.Value.String(), copied.ID, merged[i].ID).At(merged[i].Node).
				WithRemedy(`Match only tasks that agree in it. To accept the change, set it or list it under "ignore" in the rule at %v.`, p.start))
		}
	}
}

// isEmpty reports whether an argument is missing, None, or an empty list or mapping.
func isEmpty(v dag.Value) bool {
	entries, isMapping := v.(dag.Dict)
	items, isList := model.Items(v)
	_, isNone := v.(dag.Null)
	return v == nil || isNone || isMapping && len(entries) == 0 || isList && len(items) == 0
}

// reportOwnIDs warns of the templates that read the id of their task, and now get that of n.
func (p replacement) reportOwnIDs(n dag.Node, merged []member) {
	if !rendersOwnID(n) {
		return
	}
	for _, m := range merged {
		if m.ID != n.ID && rendersOwnID(m.Node) {
			p.rw.Report(dag.Warningf(dag.Pos{}, "rule-id-changed", "a template of task %q reads the id of its task, which is %q once the rule %q has merged it", m.ID, n.ID, p.name).At(m.Node).
				WithRemedy("Write the id out in the template, or leave the task out of the match."))
		}
	}
}

func rendersOwnID(n dag.Node) bool {
	const key = "task_instance_key_str"
	for use := range templating.Uses(n.Attrs, "task", "ti", "task_instance", key) {
		if slices.Contains(use.Path, "task_id") || slices.Contains(use.Path, key) {
			return true
		}
	}
	return false
}

// reportReaders warns if other tasks read the result of m, and now get that of work
// which follows it or ran beside it.
func (p replacement) reportReaders(n dag.Node, m member, merged []member) {
	readers := slices.Clone(readersOfResults.Of(p.rw)[m.ID])
	if readers == nil || p.endsWith(merged, m) || p.saysResult(m) {
		return
	}
	readers = slices.DeleteFunc(readers, func(id string) bool {
		return slices.ContainsFunc(merged, func(other member) bool { return other.ID == id })
	})
	if len(readers) > 0 {
		p.rw.Report(dag.Warningf(dag.Pos{}, "rule-output-changed", "the result of task %q, which is read by %s, is now that of all the work that the rule %q merges into %q", m.ID, strings.Join(readers, ", "), p.name, n.ID).At(m.Node).
			WithRemedy(`Say what stands for it under "outputs" in the rule at %v, or leave the task out of the match.`, p.start))
	}
}

// endsWith reports whether all the other merged tasks come before m.
func (p replacement) endsWith(merged []member, m member) bool {
	isMerged := map[dag.Index]bool{}
	for _, other := range merged {
		isMerged[p.index(other)] = true
	}
	return !slices.ContainsFunc(merged, func(other member) bool {
		isFollowed := slices.ContainsFunc(p.rw.Source().Children(p.index(other)), func(child dag.Index) bool { return isMerged[child] })
		return other.ID != m.ID && !isFollowed
	})
}

// saysResult reports whether the rule's "outputs" say what stands for the result of m.
func (p replacement) saysResult(m member) bool {
	_, isForwarded := p.forwards[m.variable]
	isProvided := slices.ContainsFunc(p.outputs, func(o output) bool { return o.variable == m.variable && o.key == "" })
	return m.ends && (isForwarded || isProvided)
}

var readersOfResults = transform.Analysis[map[string][]string]{Run: resultReaders}

// resultReaders gives, by each task's id, the tasks that are given or pull its result.
func resultReaders(g *dag.Graph) map[string][]string {
	readers := map[string][]string{}
	for _, n := range g.Nodes() {
		var read []string
		for _, ref := range model.Inputs(n) {
			if ref.Key == "" {
				read = append(read, ref.Node)
			}
		}
		for pull := range templating.Pulls(n.Attrs) {
			if !pull.OtherDAG {
				read = append(read, pull.Tasks...)
			}
		}
		slices.Sort(read)
		for _, id := range slices.Compact(read) {
			readers[id] = append(readers[id], n.ID)
		}
	}
	return readers
}

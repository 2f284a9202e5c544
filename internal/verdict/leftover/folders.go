package leftover

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/transform"
)

// Folders finds the user's own tasks that name a folder outside the stores, such as one in
// HDFS, which the jobs have left. Moved returns such a folder within a text, or "". It
// reports each folder once.
func Folders(r *transform.Result, moved func(text.Text) string) (found dag.Diagnostics) {
	isKept := keptTasks(r)
	if r.Graph == nil || isKept("") {
		return nil
	}
	lowered, reported := loweredTasks(r), map[string]bool{}
	for _, n := range r.Graph.Nodes() {
		if lowered[n.ID] || isKept(n.ID) {
			continue
		}
		params := text.ParamsOf(r.Graph, n)
		search := func(v dag.Value) dag.Value {
			switch v.(type) {
			case dag.String, dag.Concat:
			default:
				return nil
			}
			if folder := moved(params.Text(v)); folder != "" && !reported[folder] {
				reported[folder] = true
				found = append(found, dag.Warningf(n.Pos, "unmapped-location", "%s still names %s, which the jobs no longer use", subject(n), folder).At(n).
					WithRemedy("If it shares files there with a job, change it in the source. Otherwise accept this with --allow unmapped-location."))
			}
			return v
		}
		for _, e := range n.Attrs {
			if !usage.IsProse(e.Key) {
				dag.Replace(e.Value, search)
			}
		}
	}
	return found
}

package reading

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/oracle/dagbag"
)

// differences lists how our graphs, read verbatim, differ from Airflow's DAGs.
func differences(ours []*dag.Graph, theirs []dagbag.DAG) (found []string) {
	ours = slices.SortedFunc(slices.Values(ours), func(a, b *dag.Graph) int { return strings.Compare(a.Header().Name, b.Header().Name) })
	if !slices.EqualFunc(ours, theirs, func(g *dag.Graph, d dagbag.DAG) bool { return g.Header().Name == d.ID }) {
		return []string{fmt.Sprintf("we find %d DAGs and Airflow %d, or their ids differ", len(ours), len(theirs))}
	}
	for i, g := range ours {
		if g.Len() != len(theirs[i].Tasks) {
			found = append(found, fmt.Sprintf("%s has %d tasks, not %d", theirs[i].ID, g.Len(), len(theirs[i].Tasks)))
		}
		for _, want := range theirs[i].Tasks {
			for _, difference := range taskDifferences(g, want) {
				found = append(found, theirs[i].ID+"/"+want.ID+": "+difference)
			}
		}
	}
	return found
}

func taskDifferences(g *dag.Graph, want dagbag.Task) (found []string) {
	i, ok := g.Index(want.ID)
	if !ok {
		return []string{"is missing"}
	}
	n := g.Node(i)
	check := func(what string, got, want any) {
		if !reflect.DeepEqual(got, want) {
			found = append(found, fmt.Sprintf("%s is %#v, not %#v", what, got, want))
		}
	}
	upstream := []string{}
	for _, parent := range g.Parents(i) {
		upstream = append(upstream, g.Node(parent).ID)
	}
	slices.Sort(upstream)
	check("upstream", upstream, want.Upstream)
	for _, e := range g.Inputs(i) {
		// Airflow shows a label to or from a group on the group's own edge.
		if from, _ := g.Lookup(e.From); want.Labels[e.From] != "" || from.Group == n.Group && n.Group == "" {
			check("the label from "+e.From, e.Label, want.Labels[e.From])
		}
	}
	check("the class", n.Class.ShortName(), dag.NewClass(canonicalClass(want.Class)).ShortName())
	check("the trigger rule", n.Trigger.String(), want.TriggerRule)
	check("the group", n.Group, want.Group)
	check("setup, teardown, fails run",
		[]bool{n.Role.Has(dag.Setup), n.Role.Has(dag.Teardown), n.Role.Has(dag.FailsRun)}, []bool{want.Setup, want.Teardown, want.FailsRun})

	given := n.Attrs
	if own, ok := n.Attrs.Get(model.Constructor).(dag.Dict); ok {
		given = own
	}
	operator, _ := catalog.Of(n.Class)
	args := maps.Clone(want.Args)
	for name, v := range want.Args {
		if current, ok := operator.Renamed(name); ok {
			args[current] = v
		}
	}
	for _, arg := range given {
		got, known := asJSON(arg.Value)
		v, has := args[arg.Key]
		switch {
		case !known || arg.Key == "params" || arg.Key == "task_id" || arg.Key == "default_args" || isConverted(got, v):
		case has || want.Expand == nil && arg.Key != "doc_md": // which is often set later, and then not recorded
			check(arg.Key, got, v)
		}
	}
	// Airflow's record also holds what constructors pass to each other, so the
	// other direction is checked for the settings that only users give.
	for _, name := range []string{"owner", "retries", "retry_delay", "depends_on_past", "email", "pool", "queue", "on_failure_callback"} {
		if v := args[name]; v != nil && n.Attrs.Get(name) == nil && want.Expand == nil {
			check(name, nil, v)
		}
	}
	return found
}

func canonicalClass(name string) string {
	if operator, ok := catalog.Lookup(name); ok {
		return operator.Name
	}
	return name
}

// isConverted reports whether Airflow has turned a number of seconds into a timedelta.
func isConverted(ours, theirs any) bool {
	_, number := ours.(float64)
	object, _ := theirs.(map[string]any)
	text, _ := object["$"].(string)
	return number && strings.Contains(text, "timedelta")
}

// asJSON returns a value as package dagbag has it, if all of it is literal or an output.
func asJSON(v dag.Value) (_ any, known bool) {
	known = true
	part := func(v dag.Value) any {
		result, ok := asJSON(v)
		known = known && ok
		return result
	}
	switch v := v.(type) {
	case dag.Null:
		return nil, true
	case dag.Bool:
		return bool(v), true
	case dag.Int:
		return float64(v), true
	case dag.Float:
		return float64(v), true
	case dag.String:
		return string(v), true
	case dag.Ref:
		if v.Key == "" {
			v.Key = "return_value"
		}
		return map[string]any{"$": "xcom(" + v.Node + "," + v.Key + ")"}, true
	case dag.List:
		items := []any{}
		for _, item := range v {
			items = append(items, part(item))
		}
		return items, known
	case dag.Dict:
		entries := map[string]any{}
		for _, e := range v {
			entries[e.Key] = part(e.Value)
		}
		return entries, known
	}
	return nil, false
}

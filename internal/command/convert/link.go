package convert

import (
	"context"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/templates"
	"github.com/dagmorph/dagmorph/transform"
)

// The classes whose tasks name another DAG.
const (
	triggerClass = "airflow.providers.standard.operators.trigger_dagrun.TriggerDagRunOperator"
	sensorClass  = "airflow.providers.standard.sensors.external_task.ExternalTaskSensor"
	markerClass  = "airflow.providers.standard.sensors.external_task.ExternalTaskMarker"
)

func namesOtherDAG(class dag.Class) bool {
	return class.Is(triggerClass) || class.Is(sensorClass) || class.Is(markerClass)
}

func refersToOtherDAGs(g *dag.Graph) bool { return slices.ContainsFunc(g.Classes(), namesOtherDAG) }

// An index holds the DAGs of a whole conversion, by their ids in the source.
type index struct {
	dags     map[string]DAG
	renames  bool // some DAG has a new id
	rewrites bool // the template may move tasks
}

// indexDAGs also reports each new id that two DAGs share.
func indexDAGs(files []*File, t *Template) index {
	x := index{dags: map[string]DAG{}, rewrites: t.title != templates.Identity}
	byNewID := map[string]DAG{}
	for _, f := range files {
		for _, d := range f.DAGs {
			switch first, taken := byNewID[d.ID]; {
			case !taken:
				byNewID[d.ID] = d
			case first.SourceID == d.SourceID:
				f.report(dag.Warningf(d.pos, "duplicate-dag", "%s and %s both make a DAG %q", first.file, d.file, d.ID).
					WithRemedy("Airflow keeps only one of the two. Rename one, or list its file in .airflowignore."))
			default:
				f.report(dag.Errorf(d.pos, "duplicate-dag", "the DAGs %q and %q would both be named %q", first.SourceID, d.SourceID, d.ID).
					WithRemedy("Use ${id} in the configuration's dag.id, or give each its own under dag.ids."))
			}
			if f.Status != Refused {
				x.dags[d.SourceID], x.renames = d, x.renames || d.ID != d.SourceID
			}
		}
	}
	return x
}

// link makes the sensors and triggers of a file follow the DAGs and tasks that they name.
func (x index) link(ctx context.Context, f *File) error {
	crossDAG := match.Func("names another DAG", func(n dag.Node) bool { return namesOtherDAG(n.Class) })
	follower := transform.Template{Name: "cross-DAG ids", Resolvers: []transform.Resolver{
		resolve.When(crossDAG, transform.Transformer{Name: "cross-DAG ids", Run: x.follow}),
	}}
	for i, g := range f.read.DAGs {
		result, err := transform.Apply(ctx, g, follower)
		if err != nil {
			return err
		}
		f.read.DAGs[i] = result.Graph
		f.report(result.Diagnostics...)
		if f.Status == Unchanged && rewroteTasks(result) {
			f.Status = Converted
		}
	}
	return nil
}

func (x index) follow(rw *transform.Rewriter, n dag.Node) error {
	argument := "external_dag_id"
	if n.Class.Is(triggerClass) {
		argument = "trigger_dag_id"
	}
	named, attrs := n.Attrs.Get(argument), n.Attrs
	if named != nil {
		attrs = attrs.With(argument, x.newID(rw, n, named))
	}
	if id, _ := named.(dag.String); !n.Class.Is(triggerClass) {
		if other, known := x.dags[string(id)]; known {
			attrs = followGroup(rw, n, attrs, other)
			attrs = followTasks(rw, n, attrs, other)
		} else if x.rewrites && (len(namedTasks(attrs)) > 0 || namedGroup(attrs) != nil) {
			rw.Report(dag.Notef(n.Pos, "cross-dag", "task %q names a task of the DAG %v, which is not among those converted", n.ID, named).
				WithRemedy("If that DAG is converted too, do both in one command, so that a task that becomes several is followed."))
		}
	}
	switch {
	case dag.Equal(attrs, n.Attrs):
		rw.Keep()
	case n.Attrs.Get(model.Constructor) != nil:
		return dag.Errorf(n.Pos, "cross-dag", "the DAG or task that %q names is changed, but the class %s works that name out by itself", n.ID, n.Class.ShortName()).
			WithRemedy("Use Airflow's own class for this task, or pass the names through __init__ unchanged.")
	default:
		n.Attrs = attrs
		rw.Add(n)
	}
	return nil
}

// newID returns the id that a DAG has now, or the ids over which a task is mapped.
func (x index) newID(rw *transform.Rewriter, n dag.Node, id dag.Value) dag.Value {
	switch id := id.(type) {
	case dag.String:
		if other, known := x.dags[string(id)]; known {
			return dag.String(other.ID)
		}
	case dag.List:
		ids := make(dag.List, len(id))
		for i := range id {
			ids[i] = x.newID(rw, n, id[i])
		}
		return ids
	case dag.Expr:
		if id.Lang == model.Expand {
			id.Holes = []dag.Value{x.newID(rw, n, id.Holes[0])}
			return id
		}
	}
	if x.renames {
		rw.Report(dag.Warningf(n.Pos, "cross-dag", "task %q names the DAG %v, which is not among those converted, so a new id is not followed", n.ID, id).
			WithRemedy("If that DAG is renamed too, convert both in one command, and write its id as plain text."))
	}
	return id
}

// namedTasks returns the tasks of another DAG that a sensor or a marker names.
func namedTasks(attrs dag.Dict) (tasks dag.List) {
	for _, key := range []string{"external_task_id", "external_task_ids"} {
		switch v := attrs.Get(key).(type) {
		case nil, dag.Null:
		default:
			items, several := model.Items(v)
			if !several {
				items = dag.List{v}
			}
			tasks = append(tasks, items...)
		}
	}
	return tasks
}

// followTasks points a sensor at the end of the work that it waits for, and a
// marker at the start of the work that it clears.
func followTasks(rw *transform.Rewriter, n dag.Node, attrs dag.Dict, other DAG) dag.Dict {
	isSensor, changed := n.Class.Is(sensorClass), false
	var tasks dag.List
	seen := map[string]bool{}
	add := func(ids ...string) {
		for _, id := range ids {
			if !seen[id] { // Airflow refuses a repeat
				seen[id], tasks = true, append(tasks, dag.String(id))
			}
		}
	}
	for _, task := range namedTasks(attrs) {
		id, plain := task.(dag.String)
		span, moved := other.Moved[string(id)]
		now := span.First
		if isSensor {
			now = span.Last
		}
		switch {
		case !plain || moved && (len(now) == 0 || len(now) > 1 && !isSensor):
			tasks = append(tasks, task)
			if len(other.Moved) > 0 {
				rw.Report(dag.Warningf(n.Pos, "cross-dag", "task %q names the task %v of the DAG %q, which cannot be followed through the conversion", n.ID, task, other.SourceID).
					WithRemedy("Name, as plain text, a task that the report does not list under moved_tasks."))
			}
		case !moved || len(now) == 1 && now[0] == string(id):
			add(string(id))
		default:
			add(now...)
			changed = true
			rw.Report(dag.Notef(n.Pos, "cross-dag", "task %q now names %s in place of %v, which is rewritten in the DAG %q", n.ID, strings.Join(now, ", "), task, other.SourceID))
		}
		failsEarlier := other.emptied[string(id)] || !slices.Equal(span.First, span.Last)
		if isSensor && failsEarlier {
			attrs = watchUpstreamFailures(rw, n, attrs)
		}
	}
	if !changed {
		return attrs
	}
	if _, one := attrs.Get("external_task_id").(dag.String); one && len(tasks) == 1 {
		return attrs.With("external_task_id", tasks[0])
	}
	return attrs.Without("external_task_id").With("external_task_ids", tasks)
}

// watchUpstreamFailures lets a sensor that looks for the state "failed" see a
// failure above the task that it names, which leaves that "upstream_failed".
func watchUpstreamFailures(rw *transform.Rewriter, n dag.Node, attrs dag.Dict) dag.Dict {
	const state = "upstream_failed"
	keys := []string{"allowed_states", "failed_states", "skipped_states"}
	mentions := func(key, word string) bool {
		for v := range dag.Walk(attrs.Get(key)) {
			if v != nil && strings.HasSuffix(strings.ToLower(strings.Trim(v.String(), `"`)), word) {
				return true
			}
		}
		return false
	}
	listed := slices.ContainsFunc(keys, func(key string) bool { return mentions(key, state) })
	for _, key := range keys {
		if states, ok := model.Items(attrs.Get(key)); ok && !listed && mentions(key, "failed") {
			attrs = attrs.With(key, append(slices.Clip(states), dag.String(state)))
			rw.Report(dag.Warningf(n.Pos, "cross-dag", "%q is added to the %s of task %q, since that is how most failures of the awaited work now show", state, key, n.ID).
				WithRemedy("The sensor now also reacts to a failure before that work. Add the state in the source to accept this."))
		}
	}
	return attrs
}

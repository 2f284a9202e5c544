package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file follows clusters and jobs to which the DAG itself gives their names.

// A givenName is one that tasks spell alike.
type givenName struct {
	platform *Platform
	spelling string
}

func (t *Task) spell(name dag.Value) givenName {
	return givenName{t.Platform, strings.ReplaceAll(text.Only(t.Usual(name)).String(), " ", "")}
}

// namesakes returns the tasks that create a cluster with a name, in topological order.
func (r *Reading) namesakes(t *Task, name dag.Value) []dag.Index {
	if r.creators == nil {
		r.creators = map[givenName][]dag.Index{}
		for i, n := range r.Nodes() {
			if other := r.newTask(i, n); other != nil && other.is(Creates) && other.operator.Name != "" {
				key := other.spell(cmp.Or(model.Argument(n, other.operator.Name), dag.Value(dag.Null{})))
				r.creators[key] = append(r.creators[key], i)
			}
		}
	}
	return r.creators[t.spell(name)]
}

// FindByName gives a task the cluster that has a name when it runs: the one that was
// created last before it, or else an existing one. A deletion that only clears the way
// for a creation gets no cluster, and is not refused.
func (r *Reading) FindByName(t *Task, name dag.Value) {
	if ref, _ := Pulled(name); len(ref.Path) == 1 && ref.Key == "" {
		if creator := r.tasks[ref.Node]; creator != nil && creator.is(Creates) && ref.Path[0] == dag.String(creator.operator.Name) {
			name = model.Argument(creator.Node, creator.operator.Name)
		}
	}
	name = cmp.Or(name, dag.Value(dag.Null{}))
	creators := r.namesakes(t, name)
	if len(creators) == 0 {
		r.FindCluster(t, name, false)
		return
	}
	creator, rival := r.lastBefore(t, creators)
	refuse := func(format string, args ...any) {
		t.Refuse(t.About(dag.Errorf(t.Pos, "emr-cluster-unknown", format, args...)).
			WithRemedy("Give each cluster a name of its own, and put the tasks that use it below the one that creates it."))
	}
	switch {
	case rival != "" && creator != nil:
		refuse("its cluster, %s, may be that of task %q or that of task %q", text.Show(name), creator.ID, rival)
	case rival != "" || creator == nil && !t.is(Deletes):
		refuse("its cluster, %s, is created by task %q, which need not run before it", text.Show(name), cmp.Or(rival, r.Node(creators[0]).ID))
	case creator == nil:
		t.Report(dag.Warningf(t.Pos, "source-deletion-dropped", "task %q deletes what an earlier run has left of a cluster before that is created, and becomes an empty task", t.ID).
			WithRemedy("Delete the cluster at the end, in a task with trigger_rule=\"all_done\"."))
	case creator.Cluster == nil:
		refuse("its cluster comes from task %q, which cannot be converted", creator.ID)
	default:
		t.Cluster = creator.Cluster
		if t.is(Deletes) {
			t.Cluster.deleters = append(t.Cluster.deleters, t)
		}
	}
}

// lastBefore returns the last of the tasks that run before t, or nil. The rival is the id
// of another that may take its place, or "".
func (r *Reading) lastBefore(t *Task, tasks []dag.Index) (last *Task, rival string) {
	for _, i := range slices.Backward(tasks) {
		switch {
		case i == t.Index, r.Flow.Precedes(t.Index, i), r.Flow.Exclusive(i, t.Index):
		case last == nil && r.Flow.Precedes(i, t.Index):
			last = r.tasks[r.Node(i).ID]
		case last == nil || !r.Flow.Precedes(i, last.Index):
			rival = r.Node(i).ID
		}
	}
	return last, rival
}

// CheckName refuses a creation that would find a cluster of its name which another task has created.
func (r *Reading) CheckName(t *Task, name dag.Value) {
	earlier, _ := r.lastBefore(t, r.namesakes(t, name))
	if earlier == nil || earlier.Cluster == nil {
		return
	}
	if !slices.ContainsFunc(earlier.Cluster.deleters, func(deleter *Task) bool { return r.precedes(deleter, t) }) {
		t.Unsupported("Create the cluster once, or give the second a name of its own.", "it creates the cluster of task %q again, which is still there", earlier.ID)
	}
}

// OwnCluster gives a task a cluster that starts and ends with its job.
func (t *Task) OwnCluster(description spark.Cluster) {
	described := t.Platform.Existing
	description.ID = t.ID
	description.Existing = true
	description.PerJob = true
	described.Description = description
	t.Cluster = &Cluster{Cluster: described, platform: t.Platform}
}

// NameJob enters the name that a task gives its job, if that is not nil.
func (r *Reading) NameJob(t *Task, name dag.Value) {
	if name != nil {
		r.jobs[t.spell(name)] = append(r.jobs[t.spell(name)], t)
	}
}

// AwaitJob lifts a sensor that fails with a job. Its argument holds the name that the job
// was given, or else comes from the result of the task that submits it.
func (r *Reading) AwaitJob(t *Task, argument string) {
	t.CheckSensor()
	id := StepID{
		Argument: argument, Value: cmp.Or(model.Argument(t.Node, argument), dag.Value(dag.Null{})),
		Remedy: "Take it from the task that submits the " + t.Platform.Work + " in this DAG, or give both tasks the same name.",
	}
	if named := r.jobs[t.spell(id.Value)]; len(named) == 1 {
		id.Value = dag.Ref{Node: named[0].ID}
	} else if refs := slices.Collect((dag.Node{Attrs: dag.Dict{{Key: argument, Value: id.Value}}}).Refs()); len(refs) == 1 {
		id.Value = refs[0]
	}
	ref, _ := Pulled(id.Value)
	if from := r.tasks[r.passedOn(ref).Node]; from != nil && from.Platform == t.Platform {
		t.Cluster = from.Cluster
	}
	if submitter, _ := r.Submitter(t, id); submitter != nil {
		t.Op = queue.AwaitStep{Cluster: t.Cluster.Cluster, Submitter: submitter.ID, Failed: queue.Fail, Cancelled: queue.Fail, Limit: t.TimeLimit()}
	}
}

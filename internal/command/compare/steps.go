package compare

import (
	"cmp"
	"context"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/schedule"
	"github.com/dagmorph/dagmorph/transform"
)

// A jobReader makes the work of the jobs in a workflow.
type jobReader struct {
	*workflow
	steps map[queue.Origin]int // their numbers in the model
	// blocking holds each job as a task that waits for it, with the settings that reach the job.
	blocking map[queue.Origin]dag.Node
	managed  []*managedCluster
	// lifetimes holds what happens to each cluster, by its platform and its id.
	lifetimes map[[2]string]*lifetime
	ids       map[string]bool // those that the jobs so far have on Dataproc
}

// A lifetime is what a DAG does with a cluster.
type lifetime struct {
	creates, deletes []dag.Index
	hasJobs          bool
	creation         dag.Node
}

func newJobReader(ctx context.Context, w *workflow, lifted *dag.Graph, managed []*managedCluster) *jobReader {
	r := &jobReader{
		workflow: w, steps: map[queue.Origin]int{}, blocking: map[queue.Origin]dag.Node{},
		managed: managed, lifetimes: map[[2]string]*lifetime{}, ids: map[string]bool{},
	}
	for s, step := range w.program.Steps {
		r.steps[queue.Origin{Task: w.graph.Node(step.Task).ID, Position: step.Position}] = s
	}
	scheduled, err := transform.Apply(ctx, lifted, schedule.Template(schedule.Options{Partial: true}))
	if err != nil {
		w.unread = append(w.unread, dag.DiagnosticsOf(err)...)
		return r
	}
	for _, d := range scheduled.Diagnostics {
		if d.Code == "emr-timeout-lost" { // the limit that the jobs are compared by does not act as the sensor's did
			w.uncompared = append(w.uncompared, d)
		}
	}
	for _, n := range scheduled.Graph.Nodes() {
		if origin, isJob := queue.OriginOf(n); isJob {
			r.blocking[origin] = n
		}
	}
	return r
}

func (r *jobReader) add(i dag.Index, task queue.Task) {
	cluster := task.On()
	key := [2]string{cluster.Platform, cluster.Description.ID}
	if r.lifetimes[key] == nil {
		r.lifetimes[key] = &lifetime{}
	}
	life := r.lifetimes[key]
	r.checkCall(i)
	r.checkPlace(i, life.creation, "cluster")
	var steps []queue.Step
	waits, limit := false, model.Argument(r.graph.Node(i), "execution_timeout")
	switch task := task.(type) {
	case queue.Create:
		steps, waits = task.Steps, task.Until == queue.Ended
		r.createsOn[cluster.Platform] = true
		life.creation = r.graph.Node(i)
		if !cluster.EndsWhenIdle {
			life.creates = append(life.creates, i)
		}
	case queue.Submit:
		steps, waits = task.Steps, task.Waits
		if r.limitsJob(r.graph.Node(i), task.Limit) {
			limit = cmp.Or(task.Limit, limit)
		}
	case queue.AwaitStep:
		submitter, _ := r.graph.Lookup(task.Submitter)
		r.checkPlace(i, submitter, "job")
	case queue.Delete:
		if !task.Resumes {
			life.deletes = append(life.deletes, i)
			r.deleters[cluster.Description.ID] = life.deletes
		}
	}
	for _, step := range steps {
		life.hasJobs = true
		r.addStep(i, step, cluster, waits, limit)
	}
}

// limitsJob reports whether the time for which a task waits is meant as its job's limit. Some
// operators need a number of polls, which a migration may drop, or set so high that it never counts.
func (r *jobReader) limitsJob(n dag.Node, limit dag.Value) bool {
	const week = 7 * 24 * 60 * 60
	countsPolls := model.Argument(n, "waiter_max_attempts") != nil || model.Argument(n, "max_polling_attempts") != nil
	seconds, _ := model.SecondsOf(limit)
	return !countsPolls || r.side == after && seconds < week
}

// checkPlace adds a signal if a task looks for its cluster or its job where creator has not made that. The lift leaves such places out.
func (r *jobReader) checkPlace(i dag.Index, creator dag.Node, sought string) {
	for _, key := range []string{"region", "region_name", "project_id"} {
		own, created := model.Argument(r.graph.Node(i), key), model.Argument(creator, key)
		if own != nil && created != nil && !dag.Equal(own, created) {
			r.addSignal(i, "a task with another "+key+" than its "+sought, nil, never)
		}
	}
}

func (r *jobReader) addStep(i dag.Index, step queue.Step, cluster queue.Cluster, waits bool, limit dag.Value) {
	n := r.graph.Node(i)
	origin := queue.Origin{Task: n.ID, Position: step.Position}
	number, isModelled := r.steps[origin]
	if step.Refusal != nil {
		return // the lift has said why
	}
	if step.Job.Steps != nil || !isModelled {
		r.unread = append(r.unread, dag.Errorf(n.Pos, "emr-steps-unknown", "the jobs of task %q are known only when the DAG loads or runs", n.ID).At(n).
			WithRemedy("Write them out, or give what they depend on with --var."))
		return
	}
	j := &job{Job: step.Job, step: number, cluster: cluster, waits: waits, limit: limit, settings: r.blocking[origin].Attrs}
	j.Cluster = cluster.Description
	for _, m := range r.managed {
		if m.isNamedIn(n) {
			j.managed, m.hasJobs = m, true
		}
	}
	program := j.programName()
	fs := slices.Concat(j.facets(), r.reusedID(n), r.nonText(n), twoPrograms(n), commandFaults(n, j))
	r.workflow.add(&work{Node: n, task: i, job: j, title: "job " + program, program: program, facets: fs})
}

// finish adds a signal for each task that starts or ends a cluster for other DAGs.
func (r *jobReader) finish() {
	var all []*lifetime
	for _, life := range r.lifetimes {
		all = append(all, life)
	}
	for _, m := range r.managed {
		all = append(all, m.lifetimeIn(r.graph))
	}
	var creates, deletes []dag.Index
	for _, life := range all {
		if !life.hasJobs && len(life.deletes) == 0 {
			creates = append(creates, life.creates...)
		}
		if !life.hasJobs && len(life.creates) == 0 {
			deletes = append(deletes, life.deletes...)
		}
	}
	for _, i := range slices.Sorted(slices.Values(creates)) {
		r.addSignal(i, "the creation of a cluster that gets no job here", nil, onEachSuccess)
	}
	for _, i := range slices.Sorted(slices.Values(deletes)) {
		r.addSignal(i, "the deletion of a cluster that gets no job here", nil, onEachSuccess)
	}
}

package schedule

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/partial"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// An emitter hands the engine the fragment of each task in turn.
type emitter struct {
	*facts
	Options
	ids      map[condition]string // of the nodes that stand for conditions
	cleanups map[*cluster]string  // the ids of the teardowns
}

func newEmitter(f *facts, o Options) *emitter {
	return &emitter{facts: f, Options: o, ids: map[condition]string{}, cleanups: map[*cluster]string{}}
}

func (e *emitter) emit(rw *transform.Rewriter, n dag.Node) error {
	t := e.tasks[n.ID]
	for _, d := range t.findings {
		rw.Report(e.withRemedy(t, d))
	}
	if t.refusal != nil {
		e.ids[submitted(t)] = t.ID
		e.ids[finished(t)] = t.ID
		return partial.Refuse(rw, n, e.withRemedy(t, *t.refusal), e.Partial)
	}
	fr := &fragment{emitter: e, rw: rw, task: t, own: map[string]bool{}}
	switch op := t.op.(type) {
	case queue.Create:
		fr.create(op)
	case queue.Submit:
		fr.submit(op)
	case queue.Delete:
		fr.delete(op)
	default:
		fr.wait()
	}
	fr.keepLeaf()
	fr.checkHooks()
	fr.checkFailFast()
	fr.waiveOneDone()
	return nil
}

func (e *emitter) withRemedy(t *task, d dag.Diagnostic) dag.Diagnostic {
	if d.Remedy == "" {
		d.Remedy = e.Remedies[t.cluster.Platform][d.Code]
	}
	return d
}

func (fr *fragment) create(op queue.Create) {
	t := fr.task
	fr.begin(spark.CreateCluster{Cluster: t.cluster.Description}.Node(t.ID))
	fr.ids[submitted(t)] = fr.exit
	fr.addJobs()
	if t.blocks() {
		fr.extend(dag.NewNoop(t.ID + "_ended"))
		fr.follow(fr.exit, t.awaits...)
		fr.ids[finished(t)] = fr.exit
	}
	fr.rw.Forward(t.ID, t.ID)
	if t.cluster.cleanup != nil {
		fr.cleanUp(op.Users)
	}
}

func (fr *fragment) submit(op queue.Submit) {
	t := fr.task
	if t.inline == 0 || t.gated {
		fr.begin(dag.NewNoop(t.ID))
		fr.hold("_accepted")
		fr.ids[submitted(t)] = fr.exit
	}
	fr.addJobs()
	if t.result == finished(t) {
		fr.extend(dag.NewNoop(t.ID + "_finished"))
		fr.follow(fr.exit, t.checks...)
		fr.ids[finished(t)] = fr.exit
	}

	// A task that only picks the id of a step for a sensor needs a list to pick from.
	ids := slices.Repeat(dag.List{dag.String(t.ID)}, op.Listed)
	for _, j := range t.jobs {
		if !j.isGate {
			ids[j.Position] = dag.String(fr.idOfJob(j))
		}
	}
	fr.rw.Provide(dag.Ref{Node: t.ID}, ids)
}

// wait writes a task that only waits.
func (fr *fragment) wait() {
	t := fr.task
	if op, ok := t.op.(queue.AwaitStep); ok {
		if submitter := fr.tasks[op.Submitter]; submitter != nil && submitter.refusal == nil && submitter.runsBatch() {
			fr.checkBatch(op, submitter.jobs[0])
			return
		}
	}
	fr.notePool()
	noop := dag.NewNoop(t.ID)
	if t.pastSetting() != "" { // which no-ops do not inherit
		for _, name := range append(pastSettings(), "ignore_first_depends_on_past") {
			noop.Attrs = noop.Attrs.With(name, t.Attrs.Get(name))
		}
	}
	fr.begin(noop)
	fr.hold("_seen")
}

func (fr *fragment) delete(op queue.Delete) {
	t := fr.task
	deletion := spark.DeleteCluster{Cluster: t.cluster.Description}.Node(t.ID + "_delete")
	if op.Resumes {
		deletion = dag.NewNoop(t.ID + "_idle")
	}
	// These rules mean the same with further parents that always succeed.
	takesParents := t.Trigger == dag.AllSuccess || t.Trigger == dag.AllDone || t.Trigger == dag.AllDoneSetupSuccess
	if len(t.awaits) == 0 || takesParents {
		fr.begin(deletion)
	} else {
		fr.begin(dag.NewNoop(t.ID))
		fr.extend(deletion)
	}
	fr.follow(fr.exit, t.awaits...)
	if len(t.checks) > 0 {
		fr.extend(dag.NewNoop(t.ID + "_had_cluster"))
		fr.follow(fr.exit, t.checks...)
	}
	if teardown, ok := fr.cleanups[t.cluster]; ok && !op.Resumes {
		fr.link(fr.exit, teardown)
	}
}

// cleanUp writes the deletion of a cluster that ended without a task.
func (fr *fragment) cleanUp(users []string) {
	t, c := fr.task, fr.task.cluster
	deletion := spark.DeleteCluster{Cluster: c.Description}.Node(t.ID + "_cleanup")
	for _, name := range pastSettings() { // no earlier run may keep a cluster alive
		if t.Attrs.Get(name) != nil {
			deletion.Attrs = deletion.Attrs.With(name, dag.Bool(false))
		}
	}
	if c.cleanup.onFailure != nil {
		failed := fr.startNoop(t, t.ID+"_step_failed", dag.OneFailed)
		fr.follow(failed, c.cleanup.onFailure...)
		id := fr.start(deletion)
		fr.link(t.ID, id)
		fr.link(failed, id)
		fr.absorbFailure(t, id)
		return
	}
	deletion.Role = dag.Teardown
	deletion.Trigger = dag.AllDoneSetupSuccess
	id := fr.start(deletion)
	fr.cleanups[c] = id
	fr.link(t.ID, id)
	for _, l := range c.lanes {
		fr.follow(id, succeeded(l.last()))
	}
	for _, user := range users {
		fr.link(user, id)
	}
}

// keepLeaf keeps a task that was a leaf among those that decide the run's state.
func (fr *fragment) keepLeaf() {
	t := fr.task
	exit := t.result
	if t.inline > 0 {
		exit = succeeded(t.jobs[t.inline-1])
	}
	if fr.flow.IsLeaf(t.index) && fr.observed[exit] {
		fr.extend(dag.NewNoop(t.ID + "_result"))
	}
}

// checkHooks warns of the hooks that go to a no-op, which Airflow does not run.
func (fr *fragment) checkHooks() {
	if model.Argument(fr.task.Node, "pre_execute") != nil && !fr.entryWorks {
		fr.rw.Report(hookLost(fr.task, "pre_execute"))
	}
	if model.Argument(fr.task.Node, "post_execute") != nil && !fr.exitWorks {
		fr.rw.Report(hookLost(fr.task, "post_execute"))
	}
}

// checkFailFast refuses a fragment with trigger rules that its DAG does not allow.
func (fr *fragment) checkFailFast() {
	if fr.toleratesFailure && mayFailFast(fr.graph) {
		fr.rw.Report(fr.withRemedy(fr.task, failsFast(fr.task)))
	}
}

// mayFailFast reports whether a DAG sets fail_fast, which is fail_stop in Airflow 2, or computes it.
func mayFailFast(g *dag.Graph) bool {
	return slices.ContainsFunc([]string{"fail_fast", "fail_stop"}, func(name string) bool {
		set, known := model.Truth(g.Header().Attrs.Get(name))
		return set || !known
	})
}

// waiveOneDone declares the one way in which a child can tell that a job fails in
// place of the task.
func (fr *fragment) waiveOneDone() {
	t := fr.task
	_, awaitsStep := t.op.(queue.AwaitStep)
	tellsFailure := slices.ContainsFunc(fr.graph.Children(t.index), func(child dag.Index) bool {
		return fr.graph.Node(child).Trigger == dag.OneDone
	})
	if tellsFailure && (fr.blockable || awaitsStep) {
		reason := "a child with the rule one_done ran when a step made " + t.ID + " fail, and may now be skipped, since the job fails in its place"
		fr.rw.Waive(reason, flow.TriggerRules)
	}
}

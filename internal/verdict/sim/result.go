package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file is the model of a conversion's result, on any target.

// A Mismatch is a way in which a result lacks the source's work, whatever the scenario.
type Mismatch struct {
	Task  dag.Index // of the source
	Story string
	// IsAbsent says that no job claims one of the task's steps.
	IsAbsent bool
}

// Result returns the program of a graph to which p's has been converted. Neutral
// gives the task of package spark for which a node stands, if any does.
//
// Each job claims a step of the source as its origin. The mismatches are the
// claims that do not hold, and the steps that no job claims.
func (p *Program) Result(g *dag.Graph, neutral func(dag.Index) (dag.Node, bool)) (*Program, []Mismatch) {
	r := &resultReader{
		Program: newProgram(g), source: p, claimed: make([]bool, len(p.Steps)),
		steps: map[queue.Origin]int{}, created: map[string]int{}, existing: map[string]int{}, runners: map[string]*runSteps{},
	}
	r.Steps = slices.Clone(p.Steps)
	for s, step := range p.Steps {
		r.Steps[s].onFailure = goOn
		r.steps[queue.Origin{Task: p.Graph.Node(step.Task).ID, Position: step.Position}] = s
	}
	for c, cluster := range p.Clusters {
		r.Clusters = append(r.Clusters, Cluster{Creator: cluster.Creator, Slots: math.MaxInt})
		if cluster.Creator != "" {
			r.created[cluster.Creator] = c
		}
	}
	for i, n := range g.Nodes() {
		if twin, ok := p.Graph.Index(n.ID); ok {
			r.choices[i] = p.choices[twin]
		}
		if task, ok := neutral(i); ok {
			r.actions[i] = r.action(n, task)
		}
	}
	for s, claimed := range r.claimed {
		if !claimed {
			r.mismatch(s, "no task runs step %s here", p.Steps[s].Name)
		}
	}
	r.countParents()
	return r.Program, r.mismatches
}

type resultReader struct {
	*Program
	source     *Program
	steps      map[queue.Origin]int
	claimed    []bool
	created    map[string]int       // the clusters, by their ids in package spark
	existing   map[string]int       // as far as jobs have shown
	runners    map[string]*runSteps // by the ids of their jobs
	mismatches []Mismatch
}

func (r *resultReader) mismatch(step int, format string, args ...any) {
	r.mismatches = append(r.mismatches, Mismatch{r.Steps[step].Task, fmt.Sprintf(format, args...), !r.claimed[step]})
}

// action returns what the node n does, which stands for a neutral one.
func (r *resultReader) action(n, neutral dag.Node) action {
	task := spark.TaskOf(neutral)
	switch task := task.(type) {
	case spark.CreateCluster:
		if c, ok := r.created[task.Cluster.ID]; ok {
			return &createCluster{c}
		}
	case spark.DeleteCluster:
		if c, ok := r.created[task.Cluster.ID]; ok && !task.Cluster.Existing {
			return &deleteCluster{c}
		}
		if twin, ok := r.source.Graph.Index(neutral.ID); ok && task.Cluster.Existing {
			return r.deleteExisting(task.Cluster, r.source.actions[twin])
		}
		if c, ok := r.existing[task.Cluster.ID]; ok {
			return &deleteCluster{c}
		}
	}
	if check, ok := runner.CheckOf(neutral); ok && r.runners[check.Runner] != nil {
		return &checkSteps{check, r.runners[check.Runner]}
	}
	origin, claims := queue.OriginOf(neutral)
	if job, _ := task.(spark.Job); job.Steps != nil && !n.Role.Has(dag.Noop) {
		if submitter, ok := r.source.Graph.Index(origin.Task); ok {
			return r.claimAll(submitter, neutral.ID, job)
		}
	}
	s, known := r.steps[origin]
	if !claims || !known || n.Role.Has(dag.Noop) {
		return nil
	}
	if r.claimed[s] {
		r.mismatch(s, "step %s runs twice here", r.Steps[s].Name)
		return nil
	}
	r.claimed[s] = true
	if job, isJob := task.(spark.Job); isJob { // and no task that fails in its place
		r.checkJob(s, neutral.ID, job)
	}
	return &runJob{step: s, waits: waitsForJob(n)}
}

// deleteExisting returns the deletion of a cluster that the result does not create.
// If no job has shown which that is, it is the one that the source's task ends,
// provided that the source does not create that either.
func (r *resultReader) deleteExisting(cluster spark.Cluster, inSource action) action {
	if c, ok := r.existing[cluster.ID]; ok {
		return &deleteCluster{c}
	}
	if terminate, ok := inSource.(*terminateJobFlow); ok && r.Clusters[terminate.cluster].Creator == "" {
		return &deleteCluster{terminate.cluster}
	}
	return nil
}

func (r *resultReader) checkJob(s int, id string, job spark.Job) {
	step := r.Steps[s]
	if job.Steps == nil && !mayRun(job, step.written) {
		r.mismatch(s, "%s stands for step %s here, and runs something else", id, step.Name)
	}
	clusters := r.created
	if job.Cluster.Existing {
		clusters = r.existing
	}
	if _, known := clusters[job.Cluster.ID]; !known && job.Cluster.Existing && r.Clusters[step.Cluster].Creator == "" {
		r.existing[job.Cluster.ID] = step.Cluster
	}
	if c, known := clusters[job.Cluster.ID]; !known || c != step.Cluster {
		r.mismatch(s, "step %s goes to another cluster here", step.Name)
	}
}

// waitsForJob reports whether a target's operator waits until its job has ended.
// Several can be told to return once they have submitted it.
func waitsForJob(n dag.Node) bool {
	if model.MayBeSet(n, "deferrable") && n.Class.ShortName() != "DatabricksSubmitRunOperator" {
		return true
	}
	switch n.Class.ShortName() {
	case "DataprocSubmitJobOperator":
		return !model.MayBeSet(n, "asynchronous")
	case "DatabricksSubmitRunOperator":
		return n.Attrs.Get("wait_for_termination") == nil || model.MayBeSet(n, "wait_for_termination")
	case "LivyOperator":
		return model.MayBeSet(n, "polling_interval")
	}
	return true
}

type createCluster struct{ cluster int }

func (a *createCluster) start(r *Run, _ dag.Index) { r.startCluster(a.cluster) }
func (*createCluster) poll(*Run, dag.Index) State  { return Success }

type deleteCluster struct{ cluster int }

func (a *deleteCluster) start(r *Run, i dag.Index) {
	for _, s := range r.clusters[a.cluster].queue {
		r.steps[s].orphaned = r.steps[s].phase < stepCompleted
	}
	r.endCluster(a.cluster, i)
}

func (*deleteCluster) poll(*Run, dag.Index) State { return Success }

// runJob starts a job at once, even without its cluster, as platforms do that have none.
type runJob struct {
	step  int
	waits bool
}

func (a *runJob) start(r *Run, i dag.Index) {
	c := r.Steps[a.step].Cluster
	cluster := r.clusters[c]
	r.steps[a.step].orphaned = !cluster.up
	if cluster.ended {
		r.note(cluster.ender, CutWorkShort)
	}
	r.submit(i, c, []int{a.step})
}

func (a *runJob) poll(r *Run, i dag.Index) State {
	step := &r.steps[a.step]
	switch {
	case !a.waits || step.phase == stepCompleted:
		return Success
	case step.phase > stepCompleted:
		return Failed
	}
	step.watchers = append(step.watchers, i)
	return Running
}

package sim

import (
	"math"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// This file is the model of EMR Serverless and of EMR on EKS. An application, like a
// virtual cluster, starts each job at once, and nothing is left of it when it is idle.

// Serverless returns the platform EMR Serverless.
func Serverless() Platform { return readWith(nil, (*emrReader).serverlessAction) }

// EKS returns the platform EMR on EKS.
func EKS() Platform { return readWith(nil, (*emrReader).eksAction) }

func (r *emrReader) serverlessAction(i dag.Index, n dag.Node) action {
	const id = "application_id"
	forces := model.MayBeSet(n, "force_stop")
	switch {
	case n.Class.Is(operators + "EmrServerlessCreateApplicationOperator"):
		return r.createPlace(i, n)
	case n.Class.Is(operators + "EmrServerlessStartJobOperator"):
		return &startJob{r.jobRun(i, n, r.place(i, n, id), waitsByDefault(n))}
	case n.Class.Is(operators + "EmrServerlessDeleteApplicationOperator"):
		return &stopApplication{handle: r.place(i, n, id), forces: forces, deletes: true}
	case n.Class.Is(operators + "EmrServerlessStopApplicationOperator"):
		return &stopApplication{handle: r.place(i, n, id), forces: forces}
	case n.Class.Is(sensors + "EmrServerlessApplicationSensor"):
		return &applicationSensor{r.place(i, n, id)}
	case n.Class.Is(sensors + "EmrServerlessJobSensor"):
		return r.jobSensor(r.place(i, n, id), n.Attrs.Get("job_run_id"), jobWatch(model.Argument(n, "target_states")))
	}
	return nil
}

func (r *emrReader) eksAction(i dag.Index, n dag.Node) action {
	const id = "virtual_cluster_id"
	switch {
	case n.Class.Is(operators + "EmrEksCreateClusterOperator"):
		return r.createPlace(i, n)
	case n.Class.Is(operators + "EmrContainerOperator"):
		return r.jobRun(i, n, r.place(i, n, id), waitsByDefault(n) || model.MayBeSet(n, "deferrable"))
	case n.Class.Is(sensors + "EmrContainerSensor"):
		return r.jobSensor(r.place(i, n, id), n.Attrs.Get("job_id"), jobWatch(nil))
	}
	return nil
}

func waitsByDefault(n dag.Node) bool {
	return n.Attrs.Get("wait_for_completion") == nil || model.MayBeSet(n, "wait_for_completion")
}

func (r *emrReader) createPlace(i dag.Index, n dag.Node) action {
	c := len(r.Clusters)
	r.Clusters = append(r.Clusters, Cluster{Creator: n.ID, Slots: math.MaxInt, endsAfterRun: true})
	r.carried[i] = &handle{cluster: c}
	return &createCluster{c}
}

// place returns the application or the virtual cluster whose id an argument holds.
func (r *emrReader) place(i dag.Index, n dag.Node, argument string) handle {
	h := r.clusterWithID(i, n.Attrs.Get(argument))
	r.Clusters[h.cluster].Slots = math.MaxInt
	return h
}

func (r *emrReader) jobRun(i dag.Index, n dag.Node, h handle, waits bool) *addSteps {
	request := dag.List{dag.Dict{}.With("name", n.Attrs.Get("name")).With("config", n.Attrs.Get("config")).With("driver", n.Attrs.Get("job_driver"))}
	name := r.text(model.Argument(n, "name"))
	if name == "" {
		name = n.ID
	}
	a := &addSteps{handle: h, steps: []int{len(r.Steps)}}
	r.lists[i] = stepList{steps: a.steps}
	r.Steps = append(r.Steps, Step{Task: i, Name: name, Cluster: h.cluster, written: append(request, r.params.Resolve(request))})
	if waits {
		a.each = new(jobWatch(nil))
	}
	return a
}

func (r *emrReader) jobSensor(h handle, id dag.Value, w watch) action {
	a := &stepSensor{handle: h, watch: w}
	r.findSteps(a, id)
	if len(a.steps) == 0 {
		return nil
	}
	return a
}

// jobWatch returns the target_states of a job's sensor in the words of a step. The
// sensor looks for a failure first.
func jobWatch(targets dag.Value) watch {
	w := watch{failures: []string{"FAILED", "CANCELLED"}}
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(targets.String(), word) })
	}
	if targets == nil || isComputed(targets) || mentions("SUCCESS", "TERMINAL") {
		w.targets = append(w.targets, "COMPLETED")
	}
	if targets != nil && mentions("SUBMITTED", "QUEUED", "PENDING", "SCHEDULED", "RUNNING", "INTERMEDIATE") {
		w.targets = append(w.targets, "RUNNING")
	}
	return w
}

// isComputed reports whether a value is a variable of the DAG file.
func isComputed(v dag.Value) bool {
	symbol, isSymbol := v.(dag.Symbol)
	return isSymbol && symbol.Module == ""
}

// startJob is EmrServerlessStartJobOperator, which first starts a stopped application.
type startJob struct{ *addSteps }

func (a *startJob) start(r *Run, i dag.Index) {
	a.addSteps.start(r, i)
	if r.State(i) == Running {
		r.clusters[a.cluster].stopped = false
	}
}

// applicationSensor is EmrServerlessApplicationSensor.
type applicationSensor struct{ handle }

func (a *applicationSensor) start(r *Run, i dag.Index) { a.resolves(r, i) }

func (a *applicationSensor) poll(r *Run, i dag.Index) State {
	if c := r.clusters[a.cluster]; c.stopped || c.ended {
		r.note(i, AwaitedCluster)
		return r.failureOf(i)
	}
	return Success
}

// stopApplication is EmrServerlessStopApplicationOperator, or the one that also deletes.
type stopApplication struct {
	handle
	forces, deletes bool
}

func (a *stopApplication) start(r *Run, i dag.Index) {
	if !a.resolves(r, i) {
		return
	}
	c := &r.clusters[a.cluster]
	if c.busy() {
		r.note(i, CutWorkShort)
	}
	if c.ended {
		r.note(i, FoundClusterEnded)
	}
	if c.ended || c.busy() && !a.forces {
		r.end(i, Failed)
		return
	}
	r.cancelSteps(a.cluster)
	c.stopped = true
	if a.deletes {
		r.endCluster(a.cluster, i)
	}
}

func (*stopApplication) poll(*Run, dag.Index) State { return Success }

package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// This file reads the arguments of EMR's operators. It sees only tasks that a
// conversion has accepted, and so checks nothing.

// EMR returns the platform EMR. Connections holds the extras of each emr_conn_id.
func EMR(connections map[string]dag.Dict) Platform { return readWith(connections, (*emrReader).action) }

// The modules of the operators of every kind of EMR.
const (
	operators = "airflow.providers.amazon.aws.operators.emr."
	sensors   = "airflow.providers.amazon.aws.sensors.emr."
)

// readWith returns the platform whose tasks are those to which read gives an action.
func readWith(connections map[string]dag.Dict, read func(*emrReader, dag.Index, dag.Node) action) Platform {
	return func(p *Program, converted func(dag.Index) bool) {
		var r *emrReader // made for the first task that no earlier platform has taken
		for i := range dag.Index(p.Graph.Len()) {
			if !converted(i) || p.actions[i] != nil {
				continue
			}
			if r == nil {
				r = &emrReader{Program: p, connections: connections, named: map[string]handle{}, carried: map[dag.Index]*handle{}, namers: map[string][]dag.Index{}}
			}
			n := p.Graph.Node(i)
			r.params = text.ParamsOf(p.Graph, n)
			p.actions[i] = read(r, i, n)
		}
	}
}

type emrReader struct {
	*Program
	connections map[string]dag.Dict
	params      text.Params // of the task in hand

	named   map[string]handle      // the clusters, by the name or id that tasks give
	namers  map[string][]dag.Index // the tasks that give a cluster or a job each name
	carried map[dag.Index]*handle  // by task: the cluster whose id it may return
}

// What the operators wait for, unless they are told otherwise.
var (
	stepEnds    = watch{[]string{"COMPLETED"}, []string{"CANCELLED", "FAILED"}}
	clusterEnds = watch{[]string{"TERMINATED"}, []string{"TERMINATED_WITH_ERRORS"}}
)

func (r *emrReader) action(i dag.Index, n dag.Node) action {
	switch {
	case n.Class.Is(operators + "EmrCreateJobFlowOperator"):
		a := r.create(i, n)
		if policy := model.Argument(n, "wait_policy"); policy != nil && strings.Contains(strings.ToUpper(policy.String()), "STEPS") {
			a.until = &clusterEnds
		}
		return a
	case n.Class.Is(operators + "EmrAddStepsOperator"):
		a := &addSteps{handle: r.cluster(i, n)}
		a.steps = r.readSteps(i, a.cluster, r.literal(model.Argument(n, "steps")))
		if model.MayBeSet(n, "wait_for_completion") || model.MayBeSet(n, "deferrable") {
			a.each = &stepEnds
		}
		r.carried[i] = &handle{cluster: a.cluster}
		return a
	case n.Class.Is(operators + "EmrModifyClusterOperator"):
		a := &modifyCluster{r.clusterWithID(i, model.Argument(n, "cluster_id"))}
		r.Clusters[a.cluster].Slots, _ = strconv.Atoi(r.text(model.Argument(n, "step_concurrency_level")))
		r.carried[i] = &handle{cluster: a.cluster}
		return a
	case n.Class.Is(operators + "EmrTerminateJobFlowOperator"):
		return &terminateJobFlow{r.cluster(i, n)}
	case n.Class.Is(sensors + "EmrJobFlowSensor"):
		return &jobFlowSensor{r.cluster(i, n), readWatch(n, clusterEnds)}
	case n.Class.Is(sensors + "EmrStepSensor"):
		a := &stepSensor{handle: r.cluster(i, n), watch: readWatch(n, stepEnds)}
		r.findSteps(a, n.Attrs.Get("step_id"))
		if len(a.steps) > 0 {
			return a
		}
	}
	return nil
}

// literal returns the list or the dict that an argument is, or spells.
func (r *emrReader) literal(v dag.Value) dag.Value {
	if _, content, isFile := text.TemplateFile(v); isFile {
		v = content
	}
	v, _ = text.Literal(v)
	return v
}

func (r *emrReader) text(v dag.Value) string {
	return r.params.Text(v).String()
}

func (r *emrReader) create(i dag.Index, n dag.Node) *createJobFlow {
	overrides, _ := r.literal(model.Argument(n, "job_flow_overrides")).(dag.Dict)
	extras := r.connections[cmp.Or(r.text(n.Attrs.Get("emr_conn_id")), "emr_default")]
	field := func(name string) dag.Value {
		if v := overrides.Get(name); v != nil {
			return v
		}
		return extras.Get(name)
	}
	instances, described := field("Instances").(dag.Dict)
	keepAlive, _ := model.Truth(instances.Get("KeepJobFlowAliveWhenNoSteps"))
	// A cluster for which later runs look is meant to stay.
	keepAlive = keepAlive || !described && n.Attrs.Get("reuse_cluster") != nil
	slots, _ := strconv.Atoi(r.text(field("StepConcurrencyLevel")))

	c := len(r.Clusters)
	r.Clusters = append(r.Clusters, Cluster{Creator: n.ID, Slots: max(slots, 1), endsWhenIdle: !keepAlive})
	r.carried[i] = &handle{cluster: c}
	if name := field("Name"); name != nil {
		r.named["name "+name.String()] = handle{c, []dag.Index{i}}
	}
	return &createJobFlow{cluster: c, steps: r.readSteps(i, c, r.literal(field("Steps")))}
}

func (r *emrReader) readSteps(task dag.Index, cluster int, list dag.Value) (steps []int) {
	items, written := model.Items(list)
	listed := stepList{written: list, open: !written && list != nil && list != dag.Value(dag.Null{})}
	if listed.open {
		items = slices.Repeat(dag.List{list}, len(standIns))
	}
	for position, item := range items {
		fields, isDict := item.(dag.Dict)
		if r.onlyDebugs(fields) {
			listed.steps = append(listed.steps, None)
			continue
		}
		s := Step{Task: task, Position: position, Cluster: cluster, written: dag.List{item, r.params.Resolve(item)}}
		s.Name = cmp.Or(r.text(fields.Get("Name")), strconv.Itoa(position+1))
		if listed.open {
			s.Name, s.StandsIn = standIns[position], true
		}
		switch action := r.params.Text(fields.Get("ActionOnFailure")); {
		case r.Clusters[cluster].Slots > 1:
		case !isDict || !action.Complete():
			s.onFailure = byScenario
		default:
			s.onFailure = reactionOf(action.Known)
		}
		steps = append(steps, len(r.Steps))
		listed.steps = append(listed.steps, len(r.Steps))
		r.Steps = append(r.Steps, s)
	}
	r.lists[task] = listed
	return steps
}

// onlyDebugs reports whether a step only turns on EMR's console.
func (r *emrReader) onlyDebugs(step dag.Dict) bool {
	jarStep, _ := step.Get("HadoopJarStep").(dag.Dict)
	args, _ := model.Items(jarStep.Get("Args"))
	return len(args) > 0 && strings.Contains(r.text(args[0]), "state-pusher")
}

// cluster returns the cluster that a task names.
func (r *emrReader) cluster(i dag.Index, n dag.Node) handle {
	id := model.Argument(n, "job_flow_id")
	if id == nil {
		id = cmp.Or(model.Argument(n, "job_flow_name"), dag.Value(dag.Null{}))
		if h, created := r.named["name "+id.String()]; created {
			return h
		}
	}
	return r.clusterWithID(i, id)
}

// clusterWithID returns the cluster whose id task i is given.
func (r *emrReader) clusterWithID(i dag.Index, id dag.Value) handle {
	if ref, pulled := firstRef(id); pulled {
		from, _ := r.Graph.Index(ref.Node)
		h := r.carriedBy(from, i)
		if h == nil {
			h = new(r.existing("task " + r.origin(ref).Node))
		}
		return handle{h.cluster, append(slices.Clip(h.from), from)}
	}
	id = r.params.Resolve(id)
	if variable, ok := text.Variable(id); ok {
		return r.existing("Variable " + variable)
	}
	for pull := range templating.Pulls(id) {
		return r.existing(fmt.Sprint("pull ", pull.DAG, pull.Tasks))
	}
	return r.existing("id " + text.Only(id).String())
}

func (r *emrReader) existing(key string) handle {
	if _, known := r.named[key]; !known {
		r.named[key] = handle{cluster: len(r.Clusters)}
		r.Clusters = append(r.Clusters, Cluster{Slots: 1})
	}
	return r.named[key]
}

// carriedBy returns the cluster whose id a task before user may return, or nil. A
// task of the user's returns one that it is given.
func (r *emrReader) carriedBy(task, user dag.Index) *handle {
	if h, known := r.carried[task]; known || task >= user {
		return h
	}
	r.carried[task] = nil
	n := r.Graph.Node(task)
	inputs := model.Inputs(n)
	if returned, ok := returnedRef(n); ok {
		inputs = []dag.Ref{returned}
	}
	for _, input := range inputs {
		from, exists := r.Graph.Index(input.Node)
		if h := r.carriedBy(from, task); exists && h != nil {
			r.carried[task] = &handle{h.cluster, append(slices.Clip(h.from), from)}
			break
		}
	}
	return r.carried[task]
}

// origin follows a Ref through the tasks that only return what they pull.
func (r *emrReader) origin(ref dag.Ref) dag.Ref {
	for range r.Graph.Len() {
		n, _ := r.Graph.Lookup(ref.Node)
		returned, ok := returnedRef(n)
		if !ok || ref.Key != "" {
			break
		}
		returned.Path = slices.Concat(returned.Path, ref.Path)
		ref = returned
	}
	return ref
}

func returnedRef(n dag.Node) (dag.Ref, bool) {
	if n.Code == nil || len(n.Code.Returns) != 1 {
		return dag.Ref{}, false
	}
	return dag.AsRef(n.Code.Returns[0])
}

func firstRef(v dag.Value) (dag.Ref, bool) {
	for part := range dag.Walk(v) {
		if ref, ok := part.(dag.Ref); ok {
			return ref, true
		}
	}
	return dag.Ref{}, false
}

// findSteps gives a sensor the steps that its step_id names.
func (r *emrReader) findSteps(a *stepSensor, id dag.Value) {
	pulled, _ := firstRef(id)
	ref := r.origin(pulled)
	direct, _ := r.Graph.Index(pulled.Node)
	submitter, exists := r.Graph.Index(ref.Node)
	listed := r.lists[submitter]
	list := listed.steps
	if !exists || len(list) == 0 {
		return
	}
	a.from = append(slices.Clip(a.from), direct, submitter)
	code, _ := text.Only(id).(dag.Expr)
	switch filters := strings.Join(code.Text, ""); {
	case len(ref.Path) > 0:
		index, _ := ref.Path[0].(dag.Int)
		list = listed.at(int(index))
	case strings.Contains(filters, "first"):
		list = list[:1]
	case strings.Contains(filters, "last"):
		list = list[len(list)-1:]
	}
	a.steps = slices.DeleteFunc(slices.Clone(list), func(s int) bool { return s == None })
}

// readWatch returns the states of a sensor whose class has those defaults.
func readWatch(n dag.Node, defaults watch) watch {
	if deferred, _ := model.Flag(n, "deferrable"); deferred { // its trigger knows no others
		return defaults
	}
	states := func(name string, byDefault []string) (states []string) {
		for v := range dag.Walk(n.Attrs.Get(name)) {
			if s, ok := v.(dag.String); ok {
				states = append(states, strings.Fields(strings.ReplaceAll(string(s), ",", " "))...)
			}
		}
		if states == nil {
			return byDefault
		}
		return states
	}
	return watch{states("target_states", defaults.targets), states("failed_states", defaults.failures)}
}

package emr

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

const (
	createClass        = "airflow.providers.amazon.aws.operators.emr.EmrCreateJobFlowOperator"
	addClass           = "airflow.providers.amazon.aws.operators.emr.EmrAddStepsOperator"
	terminateClass     = "airflow.providers.amazon.aws.operators.emr.EmrTerminateJobFlowOperator"
	stepSensorClass    = "airflow.providers.amazon.aws.sensors.emr.EmrStepSensor"
	clusterSensorClass = "airflow.providers.amazon.aws.sensors.emr.EmrJobFlowSensor"
	userClass          = "airflow.providers.standard.operators.bash.BashOperator"
)

// A pipeline is a random DAG of EMR tasks in the making.
type pipeline struct {
	*rand.Rand
	dag.Builder
	ids      []string
	above    map[string]map[string]bool // each task's ancestors
	clusters []*randomCluster
	adds     []randomAdd
	steps    []string
	lines    []string // its description
	outputs  bool     // whether ids are passed as task.output, which adds an edge
	chosen   bool     // whether the next task is the first child of a branch
}

type randomCluster struct {
	creator                string // "" for an existing cluster
	id                     dag.Value
	concurrent, endsItself bool
	awaitedEnd             bool // whether a task has ended it, or waited for that
}

type randomAdd struct {
	id      string
	cluster *randomCluster
	steps   int
}

// randomPipeline returns a DAG of about size tasks. Most follow the task before
// them under the default rule, as people write them.
func randomPipeline(seed uint64, size int) *pipeline {
	p := &pipeline{Rand: rand.New(rand.NewPCG(seed, uint64(size))), above: map[string]map[string]bool{}, outputs: seed%3 == 0}
	for len(p.ids) < size {
		switch kind := p.IntN(20); {
		case kind < 3:
			p.user()
		case kind == 3 && p.IntN(2) == 0 && !p.chosen:
			p.branch()
		case len(p.clusters) == 0 || kind == 3:
			p.create()
		case kind < 10 || len(p.adds) == 0 && kind < 15:
			p.add()
		case kind < 16 && len(p.adds) > 0:
			p.watch()
		case kind == 16:
			p.sense()
		case len(p.ids) > size-3:
			c := pick(p, p.clusters...)
			c.awaitedEnd = true
			p.task("terminate", terminateClass, c.creator, dag.Dict{{Key: "job_flow_id", Value: c.id}}, c.creator)
		}
	}
	return p
}

func pick[T any](p *pipeline, choices ...T) T { return choices[p.IntN(len(choices))] }

// task adds a task somewhere below the task needed, if that is not "".
func (p *pipeline) task(kind, class, needed string, attrs dag.Dict, detail string) string {
	n := dag.Node{ID: fmt.Sprint(kind, len(p.ids)), Class: dag.NewClass(class), Attrs: attrs}
	if kind == "branch" {
		n.Role = dag.Branch
	}
	if p.IntN(5) == 0 || kind == "terminate" && p.IntN(2) == 0 {
		n.Trigger = pick(p, dag.AllDone, dag.AllDone, dag.AllDone, dag.AllDone, dag.OneFailed, dag.OneSuccess, dag.NoneFailed,
			dag.NoneFailedMinOneSuccess, dag.AllFailed, dag.NoneSkipped, dag.OneDone)
	}
	var parents []string
	if len(p.ids) > 0 && (p.chosen || p.IntN(4) > 0) {
		parents = append(parents, p.ids[len(p.ids)-1])
	}
	if len(p.ids) > 0 && !p.chosen && (parents == nil || p.IntN(6) == 0) {
		parents = append(parents, pick(p, p.ids...))
	}
	if needed != "" && !slices.ContainsFunc(parents, func(id string) bool { return id == needed || p.above[id][needed] }) {
		parents = append(parents[:p.IntN(len(parents)+1)], needed)
	}
	if needed != "" && p.outputs {
		parents = append(parents, needed)
	}
	p.Add(n)
	p.above[n.ID] = map[string]bool{}
	p.ids = append(p.ids, n.ID)
	p.chosen = false
	for _, parent := range parents {
		p.Chain(parent, n.ID)
		p.above[n.ID][parent] = true
		for id := range p.above[parent] {
			p.above[n.ID][id] = true
		}
	}
	p.lines = append(p.lines, fmt.Sprintf("%s(%s) %v after %v", n.ID, detail, n.Trigger, parents))
	return n.ID
}

func (p *pipeline) user() {
	switch p.IntN(12) {
	case 0:
		p.task("user", "airflow.providers.standard.operators.python.ShortCircuitOperator", "", nil, "short circuit")
	case 1:
		attrs := dag.Dict{{Key: "ignore_downstream_trigger_rules", Value: dag.Bool(false)}}
		p.task("user", "airflow.providers.standard.operators.python.ShortCircuitOperator", "", attrs, "skips its children")
	case 2:
		p.task("user", "airflow.providers.standard.sensors.bash.BashSensor", "", dag.Dict{{Key: "soft_fail", Value: dag.Bool(true)}}, "soft_fail")
	default:
		p.task("user", userClass, "", nil, "")
	}
}

func (p *pipeline) branch() {
	p.task("branch", "airflow.providers.standard.operators.python.BranchPythonOperator", "", nil, "")
	p.chosen = true
	p.task("user", userClass, "", nil, "")
}

func (p *pipeline) newSteps(c *randomCluster, count int) (list dag.List, detail string) {
	action := "CONTINUE"
	for i := range count {
		if !c.concurrent && (i == 0 || p.IntN(3) == 0) {
			action = pick(p, "CONTINUE", "CANCEL_AND_WAIT", "TERMINATE_CLUSTER")
		}
		name := fmt.Sprint("s", len(p.steps))
		list = append(list, sparkStep(name, action))
		p.steps = append(p.steps, name)
		detail = detail + " " + name + ":" + action
	}
	return list, detail
}

func sparkStep(name, action string) dag.Dict {
	return dag.Dict{
		{Key: "Name", Value: dag.String(name)}, {Key: "ActionOnFailure", Value: dag.String(action)},
		{Key: "HadoopJarStep", Value: dag.Dict{
			{Key: "Jar", Value: dag.String("command-runner.jar")},
			{Key: "Args", Value: dag.List{dag.String("spark-submit"), dag.String("s3://jobs/" + name + ".py")}},
		}},
	}
}

func (p *pipeline) create() {
	c := &randomCluster{id: dag.String(fmt.Sprint("j-", len(p.clusters)))}
	p.clusters = append(p.clusters, c)
	if p.IntN(6) == 0 {
		return
	}
	keepAlive := p.IntN(4) > 0
	c.concurrent = p.IntN(8) == 0
	c.endsItself = !keepAlive
	steps, detail := p.newSteps(c, pick(p, 0, 0, 0, 0, 1, 2))
	request := dag.Dict{{Key: "Instances", Value: dag.Dict{{Key: "KeepJobFlowAliveWhenNoSteps", Value: dag.Bool(keepAlive)}}}, {Key: "Steps", Value: steps}}
	if c.concurrent {
		request = request.With("StepConcurrencyLevel", dag.Int(2))
		detail += " two at once"
	}
	attrs := dag.Dict{{Key: "job_flow_overrides", Value: request}}
	if !keepAlive && len(steps) > 0 && p.IntN(4) == 0 {
		c.awaitedEnd = true
		attrs = attrs.With("wait_policy", dag.String("WAIT_FOR_STEPS_COMPLETION"))
		detail += " waits"
	}
	c.creator = p.task("create", createClass, "", attrs, fmt.Sprint("keep:", keepAlive, detail))
	c.id = dag.Concat{dag.Ref{Node: c.creator}}
}

func (p *pipeline) add() {
	c, waits := pick(p, p.clusters...), p.IntN(4) == 0
	if c.awaitedEnd && p.IntN(10) > 0 { // most such DAGs cannot work
		return
	}
	steps, detail := p.newSteps(c, pick(p, 1, 1, 1, 2, 2, 3))
	attrs := dag.Dict{{Key: "job_flow_id", Value: c.id}, {Key: "steps", Value: steps}, {Key: "wait_for_completion", Value: dag.Bool(waits)}}
	p.adds = append(p.adds, randomAdd{p.task("add", addClass, c.creator, attrs, fmt.Sprint(c.id, " waits:", waits, detail)), c, len(steps)})
}

func (p *pipeline) watch() {
	add := pick(p, p.adds[len(p.adds)-1], pick(p, p.adds...))
	id := dag.Ref{Node: add.id, Path: []dag.Value{dag.Int(pick(p, -1, p.IntN(add.steps)))}}
	attrs := dag.Dict{{Key: "job_flow_id", Value: add.cluster.id}, {Key: "step_id", Value: dag.Concat{id}}}
	if p.IntN(8) == 0 {
		attrs = attrs.With("target_states", stateList("COMPLETED FAILED CANCELLED"))
	}
	if p.IntN(10) == 0 {
		attrs = attrs.With("step_id", dag.Expr{Lang: model.Expand, Text: []string{"", ""}, Holes: []dag.Value{dag.Ref{Node: add.id}}})
	}
	if p.IntN(20) == 0 {
		attrs = attrs.With("never_fail", dag.Bool(true))
	}
	p.task("watch", stepSensorClass, add.id, attrs, attrs.Without("job_flow_id").String())
}

func (p *pipeline) sense() {
	c, targets := pick(p, p.clusters...), pick(p, "WAITING", "RUNNING WAITING")
	if c.endsItself {
		targets = pick(p, "TERMINATED", "TERMINATED", targets)
	}
	c.awaitedEnd = c.awaitedEnd || targets == "TERMINATED"
	attrs := dag.Dict{{Key: "job_flow_id", Value: c.id}, {Key: "target_states", Value: stateList(targets)}}
	p.task("sense", clusterSensorClass, c.creator, attrs, fmt.Sprint(c.id, " ", targets))
}

func stateList(states string) (list dag.List) {
	for state := range strings.FieldsSeq(states) {
		list = append(list, dag.String(state))
	}
	return list
}

package emr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/emr/internal/step"
)

// A task is an EMR task of the source, with the fragment that it becomes.
type task struct {
	dag.Node
	index   dag.Index
	kind    string // the class of EMR's own that it is or extends
	cluster *cluster

	steps    []step.Step // those that it submits
	blocking bool        // whether it waits for them, or, if it creates the cluster, for its end
	watched  *task       // for a step sensor: the task that submits its step
	position int         // and that step's place there

	refusal  *dag.Diagnostic // why the task as a whole cannot be converted
	findings dag.Diagnostics

	fragment
	lanes []*lane
	jobs  []*job // by step; nil for one that is dropped
	// Tasks with the same parents submit in the order of the file. The later ones
	// know the first, and that knows the last so far.
	eldest, youngest *task
	before           *queue // for a sensor that waits for the end: the queue when it starts

	limit     dag.Value // see timeLimit
	limitRead bool
}

func (t *task) report(d dag.Diagnostic) {
	if d = d.At(t.Node); len(t.findings) == 0 || t.findings[len(t.findings)-1] != d {
		t.findings = append(t.findings, d)
	}
}

func (t *task) refuse(d dag.Diagnostic) {
	if t.refusal == nil {
		d = d.At(t.Node)
		t.refusal = &d
	}
	if t.cluster != nil {
		t.cluster.refused = true
	}
}

// about returns a finding of package step as one about t.
func (t *task) about(d dag.Diagnostic) dag.Diagnostic {
	d.Message = fmt.Sprintf("task %q: %s", t.ID, d.Message)
	return d.At(t.Node)
}

// read fills in what a task's own arguments say. Tasks come in topological order.
func (p *plan) read(t *task) {
	if t.Class.Name() != t.kind {
		t.report(dag.Warningf(dag.Pos{}, "emr-subclass", "task %q is converted as a plain %[3]s; what its class %[2]s adds is lost",
			t.ID, t.Class.Name(), dag.NewClass(t.kind).ShortName()).WithRemedy("If that matters, write a rule for the class."))
	}
	if mapped(t.Node) && everyStep(t) == nil || p.inMappedGroup[t.Group] {
		t.refuse(dag.Errorf(dag.Pos{}, "emr-steps-unknown", "task %q is mapped, so its part in the cluster's queue is known only at run time", t.ID).
			WithRemedy("Make the tasks in a loop, or give one task all the steps."))
		return
	}
	if t.kind == createClass {
		p.readCreate(t)
		return
	}
	if p.findCluster(t); t.cluster == nil {
		return
	}
	switch t.kind {
	case addClass:
		t.blocking = t.flag("wait_for_completion") || t.flag("deferrable")
		p.readSteps(t, argument(t.Node, "steps"))
		if argument(t.Node, "execution_role_arn") != nil {
			t.report(dag.Warningf(dag.Pos{}, "emr-not-carried", "task %q loses its execution_role_arn", t.ID).
				WithRemedy("Give the new cluster's identity the same rights."))
		}
	case stepSensorClass:
		p.findStep(t)
	}
}

// flag returns an argument on which the shape of the result depends.
func (t *task) flag(name string) bool {
	set, known := flag(t.Node, name)
	if !known {
		t.refuse(unknownSetting(t, name))
	}
	return set
}

func unknownSetting(t *task, name string) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, "emr-setting-unknown", "the order of the steps depends on %s of task %q, which is known only later", name, t.ID).
		WithRemedy("Write the value out in the DAG file.")
}

func (p *plan) readCreate(t *task) {
	params := text.ParamsOf(p.Graph, t.Node)
	overrides, err := step.Literal(argument(t.Node, "job_flow_overrides"), params)
	if err != nil {
		t.refuse(t.about(dag.DiagnosticsOf(err)[0]))
	}
	connection := t.Attrs.Get("emr_conn_id")
	if connection == nil {
		connection = dag.String("emr_default")
	}
	request, given := p.config.Connections[text.Of(params.Resolve(connection)).Known]
	own, inSight := overrides.(dag.Dict)
	for _, e := range own {
		request = request.With(e.Key, e.Value)
	}
	d := describe(request, params)
	d.ID, d.Shared = t.ID, t.Attrs.Get(sharedAttr) != nil
	c := p.newCluster(d.Cluster, t)
	if t.cluster = c; !inSight && overrides != nil {
		c.hidden = "its job_flow_overrides, which are known only later"
	} else if !given && !d.described {
		c.hidden = fmt.Sprintf("the connection %v", text.Show(connection))
	}
	keepAlive, known := truth(d.keepAlive)
	if c.endsItself = !keepAlive && (d.described || !d.Shared); !known {
		t.refuse(unknownSetting(t, "KeepJobFlowAliveWhenNoSteps"))
	}
	if d.concurrency != nil {
		if c.concurrency, known = number(d.concurrency); !known || c.concurrency < 1 {
			c.concurrency = 1
			t.refuse(unknownSetting(t, "StepConcurrencyLevel"))
		}
	}
	if c.hidden != "" {
		t.report(dag.Warningf(dag.Pos{}, "emr-cluster-undescribed", "the cluster of task %q is described in %s: it gets the platform's default size, no steps of its own, and %s",
			t.ID, c.hidden, map[bool]string{true: "is deleted after its last job", false: "stays after the run"}[c.endsItself]).
			WithRemedy("Write the description out in job_flow_overrides, or copy the connection's extras to emr.connections in the configuration."))
	}
	if c.hidden == "" && d.Workers.Count == nil {
		t.report(dag.Notef(dag.Pos{}, "emr-size-default", "the source does not tell how many workers the cluster of task %q has, so it gets the platform's default", t.ID).
			WithRemedy("Write out InstanceCount or InstanceGroups, or set the size in the configuration."))
	}
	if len(d.lost) > 0 {
		t.report(dag.Warningf(dag.Pos{}, "emr-not-carried", "the cluster of task %q loses %s", t.ID, strings.Join(slices.Concat(d.lost, d.dropped), ", ")).
			WithRemedy("Set up on the new platform what its jobs need of these."))
	} else if len(d.dropped) > 0 {
		t.report(dag.Notef(dag.Pos{}, "emr-aws-settings", "the cluster of task %q loses settings that mean something only on AWS: %s", t.ID, strings.Join(d.dropped, ", ")).
			WithRemedy("Give the new cluster's identity and network access to the data."))
	}
	if policy := argument(t.Node, "wait_policy"); policy != nil {
		name := strings.ToUpper(policy.String())
		if t.blocking = strings.Contains(name, "WAIT_FOR_STEPS_COMPLETION"); !t.blocking && !strings.Contains(name, "WAIT_FOR_COMPLETION") {
			t.refuse(unknownSetting(t, "wait_policy"))
		}
	}
	p.readSteps(t, d.steps)
}

func (p *plan) readSteps(t *task, list dag.Value) {
	var err error
	if t.steps, err = step.List(list, text.ParamsOf(p.Graph, t.Node)); err != nil {
		t.refuse(t.about(dag.DiagnosticsOf(err)[0]))
	}
	for i := range t.steps {
		s := &t.steps[i]
		switch {
		case s.Debugging:
			t.report(dag.Notef(dag.Pos{}, "emr-debugging-dropped", "task %q: %s only turns on EMR's console, and is dropped", t.ID, s.Name))
			continue
		case t.cluster.concurrency > 1:
			if s.Action > step.Continue && t.kind == addClass {
				t.refuse(dag.Errorf(dag.Pos{}, "emr-step-invalid", "task %q: %s: EMR adds only CONTINUE steps to a cluster that runs several at once", t.ID, s.Name).
					WithRemedy("Set its ActionOnFailure to CONTINUE, or the StepConcurrencyLevel to 1."))
			}
			s.Action = step.Continue // no failure stops such a cluster
		case s.Action == step.Unset && !s.Findings.Has(dag.Error):
			s.Action = step.Terminate
			t.report(dag.Warningf(dag.Pos{}, "emr-action-assumed", "task %q: %s has no ActionOnFailure, and is taken to have TERMINATE_CLUSTER", t.ID, s.Name).
				WithRemedy("Set it: EMR's API does not document a default."))
		case s.Action == step.Unset:
			s.Action = step.Cancel
		}
		t.cluster.actions[s.Action]++
	}
}

// findStep finds the step that a sensor watches.
func (p *plan) findStep(t *task) {
	id := cmp.Or(everyStep(t), argument(t.Node, "step_id"))
	ref, _ := pulled(id)
	ref = p.passedOn(ref)
	submitter := p.tasks[ref.Node]
	fail := func(remedy, format string, args ...any) {
		t.refuse(dag.Errorf(dag.Pos{}, "emr-step-id", "the step_id of task %q %s", t.ID, fmt.Sprintf(format, args...)).WithRemedy("%s", remedy))
	}
	const pull = "Write it as {{ ti.xcom_pull(task_ids='add_steps')[0] }}, with the task that adds the step."
	for part := range dag.Walk(id) {
		if from, ok := part.(dag.Ref); ok && p.tasks[from.Node] != nil && p.tasks[from.Node].refusal != nil && p.precedes(p.tasks[from.Node], t) {
			return // it follows a task that fails
		}
	}
	if lostBraces(id) {
		fail(doubleBraces, neverRendered)
		return
	}
	if missing := p.missingTask(id); missing != "" {
		fail(p.nearest(missing, addClass), "comes from task %q, which does not exist", missing)
		return
	}
	if from, ok := p.Lookup(ref.Node); ok && submitter == nil && from.Code == nil {
		fail("If that class extends EmrAddStepsOperator, put its module in the DAG folder; otherwise add the steps with that operator.",
			"comes from %q, whose class %s is not known to add steps", from.ID, from.Class)
		return
	}
	if submitter == nil || submitter.kind != addClass || ref.Key != "" {
		fail(pull, "is %v, which is not the result of a task that adds steps", text.Show(id))
		return
	}
	position, indexed := dag.Int(0), len(ref.Path) == 1
	if indexed {
		position, indexed = ref.Path[0].(dag.Int)
	}
	count := dag.Int(len(submitter.steps))
	if everyStep(t) != nil {
		position, indexed = -1, len(ref.Path) == 0
		for position > -count && submitter.steps[count+position].Debugging {
			position--
		}
	}
	switch {
	case !indexed:
		fail(pull, "is not one item of the list of ids that %q returns", submitter.ID)
	case !p.precedes(submitter, t):
		fail("Add an edge from that task to the sensor.", "comes from %q, which need not run before it", submitter.ID)
	case submitter.refusal != nil:
	case submitter.cluster != t.cluster:
		fail("Give both tasks the same job_flow_id.", "comes from %q, which adds its steps to another cluster", submitter.ID)
	case position < -count || position >= count:
		fail("Correct the index; -1 is the last step.", "has the index %d, and the steps of %q number %d", position, submitter.ID, count)
	default:
		t.watched, t.position = submitter, int((position+count)%count)
	}
}

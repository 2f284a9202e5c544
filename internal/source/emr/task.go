package emr

import (
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/control"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/queue"
)

// A reading holds what the EMR tasks of a graph say. It is made for the whole
// graph at once, since an id may pass through several tasks.
type reading struct {
	*dag.Graph
	config Config
	flow   *control.Flow
	tasks  map[string]*task

	created   []*cluster
	byName    map[string][]*cluster // the created ones
	existing  map[string]*cluster
	passers   map[string]bool          // the user's tasks that only pass an id on
	stepUsers map[string]string        // those that are given the ids of steps, with the task that adds them
	known     map[dag.Index][]*cluster // see clustersKnownTo
}

// A task is an EMR task of the source.
type task struct {
	dag.Node
	index   dag.Index
	kind    string // the class of EMR's own that it is or extends
	kept    bool   // on EMR, by the configuration
	cluster *cluster
	op      queue.Task // what it is lifted to

	refusal  *dag.Diagnostic // why the task as a whole cannot be converted
	findings dag.Diagnostics
}

func read(g *dag.Graph, config Config) *reading {
	r := &reading{
		Graph: g, config: config, flow: control.Of(g, func(dag.Node) bool { return false }), tasks: map[string]*task{},
		byName: map[string][]*cluster{}, existing: map[string]*cluster{},
		passers: map[string]bool{}, stepUsers: map[string]string{}, known: map[dag.Index][]*cluster{},
	}
	mappedGroups := map[string]bool{}
	for _, group := range g.Header().Groups {
		expands := group.Attrs.Get(model.GroupArguments) != nil || group.Attrs.Get(model.ExpandKwargs) != nil
		mappedGroups[group.ID] = expands || mappedGroups[group.Parent]
	}
	var tasks []*task
	kinds := []string{createClass, addClass, terminateClass, stepSensorClass, clusterSensorClass}
	for i, n := range g.Nodes() {
		kind := slices.IndexFunc(kinds, n.Class.Is)
		if kind < 0 {
			continue
		}
		t := &task{Node: n, index: i, kind: kinds[kind], kept: config.keeps(g, n.ID)}
		r.tasks[n.ID] = t
		tasks = append(tasks, t)
		if mappedGroups[t.Group] || model.IsMapped(t.Attrs) && everyStep(t) == nil {
			t.refuse(dag.Errorf(t.Pos, "emr-steps-unknown", "task %q is mapped, so its part in the cluster's queue is known only at run time", t.ID).
				WithRemedy("Make the tasks in a loop, or give one task all the steps."))
			continue
		}
		r.readTask(t)
	}
	r.findUsers()
	r.checkKept(tasks)
	r.checkDeletions(tasks)
	return r
}

// readTask reads a task's arguments. Tasks come in topological order.
func (r *reading) readTask(t *task) {
	r.checkCode(t)
	if t.kind == createClass {
		r.readCreate(t)
		return
	}
	r.findCluster(t)
	if t.cluster == nil {
		return
	}
	switch t.kind {
	case addClass:
		r.readAdd(t)
	case stepSensorClass:
		r.readStepSensor(t)
	case clusterSensorClass:
		r.readClusterSensor(t)
	default:
		waits, _ := model.Flag(t.Node, "deferrable")
		t.op = queue.Delete{Cluster: t.cluster.Cluster, Waits: waits}
	}
}

func (t *task) report(d dag.Diagnostic) { t.findings = append(t.findings, d.At(t.Node)) }

func (t *task) refuse(d dag.Diagnostic) {
	if t.refusal == nil {
		d = d.At(t.Node)
		t.refusal = &d
	}
}

// about returns a finding that names no task as one about t.
func (t *task) about(d dag.Diagnostic) dag.Diagnostic {
	d.Message = fmt.Sprintf("task %q: %s", t.ID, d.Message)
	return d.At(t.Node)
}

// flag returns an argument on which the shape of the result depends.
func (t *task) flag(name string) bool {
	set, known := model.Flag(t.Node, name)
	if !known {
		t.refuseUnknown(name)
	}
	return set
}

func (t *task) refuseUnknown(setting string) {
	t.refuse(dag.Errorf(t.Pos, "emr-setting-unknown", "the order of the steps depends on %s of task %q, which is known only later", setting, t.ID).
		WithRemedy("Write the value out in the DAG file."))
}

func (r *reading) precedes(a, b *task) bool { return r.flow.Precedes(a.index, b.index) }

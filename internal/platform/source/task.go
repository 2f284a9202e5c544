package source

import (
	"fmt"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/control"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
)

// A Reading holds what the platforms' tasks in a graph say. It is made for the whole
// graph at once, since an id may pass through several tasks.
type Reading struct {
	*dag.Graph
	Options
	Flow *control.Flow

	platforms []*Platform
	tasks     map[string]*Task
	created   []*Cluster
	byName    map[string][]*Cluster // the created ones
	existing  map[string]*Cluster
	creators  map[givenName][]dag.Index // see namesakes
	jobs      map[givenName][]*Task     // those that have named their jobs
	known     map[dag.Index][]*Cluster  // see clustersKnownTo

	// These hold tasks of the user's, by id.
	passers   map[string]bool      // those that only pass an id on
	stepUsers map[string]*Task     // those that are given the ids of steps, with the task that adds them
	givers    map[string]*Platform // those that give the id of an existing cluster
	lookups   map[string]*Platform // those of the givers that are no longer needed
}

// A Task is one of a platform's.
type Task struct {
	dag.Node
	Index    dag.Index
	Platform *Platform
	Cluster  *Cluster
	Op       queue.Task // what it is lifted to; without one it becomes a no-op

	reading  *Reading
	operator *Operator
	kept     bool            // on its platform, by the configuration
	refusal  *dag.Diagnostic // why the task as a whole cannot be converted
	findings dag.Diagnostics
	omitted  []string // see Omit
}

func read(g *dag.Graph, o Options, platforms []*Platform) *Reading {
	r := &Reading{
		Graph: g, Options: o, Flow: control.Of(g, func(dag.Node) bool { return false }), platforms: platforms, tasks: map[string]*Task{},
		byName: map[string][]*Cluster{}, existing: map[string]*Cluster{}, jobs: map[givenName][]*Task{}, known: map[dag.Index][]*Cluster{},
		passers: map[string]bool{}, stepUsers: map[string]*Task{}, givers: map[string]*Platform{}, lookups: map[string]*Platform{},
	}
	mappedGroups := model.MappedGroups(g)
	var tasks []*Task
	for i, n := range g.Nodes() {
		t := r.newTask(i, n)
		if t == nil {
			continue
		}
		r.tasks[n.ID] = t
		tasks = append(tasks, t)
		expands := t.operator.Expands != nil && t.operator.Expands(n)
		if mappedGroups[t.Group] != "" || model.IsMapped(t.Attrs) && !expands {
			t.Refuse(dag.Errorf(t.Pos, "emr-steps-unknown", "task %q is mapped, so its part in the %s's queue is known only at run time", t.ID, t.Platform.Place).
				WithRemedy("Make the tasks in a loop."))
			continue
		}
		r.readTask(t)
	}
	r.findUsers()
	r.completeCreations()
	r.findLookups()
	r.checkKept(tasks)
	r.checkDeletions(tasks)
	return r
}

// newTask returns a node as a task of its platform, or nil if it is none.
func (r *Reading) newTask(i dag.Index, n dag.Node) *Task {
	for _, p := range r.platforms {
		if operator := p.operatorOf(n); operator != nil {
			if operator.Role == Submits && model.IsFromFile(n) {
				n.Attrs = replaceRequests(n.Attrs, text.WithoutFinalNewlines)
			}
			if native, _ := model.RendersNatively(r.Header(), n); native {
				n.Attrs = unquoted(n.Attrs, text.ParamsOf(r.Graph, n))
			}
			return &Task{Node: n, Index: i, Platform: p, reading: r, operator: operator, kept: r.Keep.Task(r.Graph, n.ID)}
		}
	}
	return nil
}

func (r *Reading) readTask(t *Task) {
	t.omitTargetHooks()
	r.checkCode(t)
	namesCluster := !t.is(Creates) && t.operator.ID+t.operator.Name != ""
	if namesCluster {
		id, byName := t.clusterArgument()
		r.FindCluster(t, id, byName)
	}
	if !namesCluster || t.Cluster != nil {
		t.operator.Read(r, t)
		t.checkArguments()
	}
}

func (t *Task) is(role Role) bool { return t.operator.Role == role }

// Argument returns one of the task's, or nil if it is missing or None.
func (t *Task) Argument(name string) dag.Value { return model.Argument(t.Node, name) }

// Usual returns v as it is in a run that overrides no parameter.
func (t *Task) Usual(v dag.Value) dag.Value {
	if v == nil {
		return nil
	}
	return text.ParamsOf(t.reading.Graph, t.Node).Resolve(v)
}

// KeepsOwn is [Options.KeepsOwn].
func (t *Task) KeepsOwn() bool { return t.reading.KeepsOwn }

// Refused reports whether the task cannot be converted.
func (t *Task) Refused() bool { return t.refusal != nil }

// Report adds a finding on the task.
func (t *Task) Report(d dag.Diagnostic) { t.findings = append(t.findings, d.At(t.Node)) }

// Refuse says why the task cannot be converted. The first reason counts.
func (t *Task) Refuse(d dag.Diagnostic) {
	if !t.Refused() {
		d = d.At(t.Node)
		t.refusal = &d
	}
}

// About returns a finding that names no task as one about t.
func (t *Task) About(d dag.Diagnostic) dag.Diagnostic {
	d.Message = fmt.Sprintf("task %q: %s", t.ID, d.Message)
	return d.At(t.Node)
}

// Flag returns an argument on which the shape of the result depends.
func (t *Task) Flag(name string) bool {
	set, known := model.Flag(t.Node, name)
	if text, isText := t.Attrs.Get(name).(dag.String); isText && !known {
		t.Refuse(dag.Errorf(t.Pos, "emr-setting-unknown", "the %s of task %q is the text %v, and not true or false", name, t.ID, text).
			WithRemedy("Write True or False. Python takes any text but the empty one for true."))
	}
	if !known {
		t.RefuseUnknown(name)
	}
	return set
}

// RefuseUnknown refuses the task for a setting that is not written out.
func (t *Task) RefuseUnknown(setting string) {
	t.Refuse(dag.Errorf(t.Pos, "emr-setting-unknown", "the order of the %ss depends on %s of task %q, which is known only later", t.Platform.Work, setting, t.ID).
		WithRemedy("Write the value out in the DAG file or, if a condition on a Variable gives it, supply that with --var."))
}

func (r *Reading) precedes(a, b *Task) bool { return r.Flow.Precedes(a.Index, b.Index) }

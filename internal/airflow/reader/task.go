package reader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/key"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A task is an instance of an operator.
type task struct {
	r        *reader
	class    *class
	id       string // in full; "" until BaseOperator.__init__ has run
	workflow *workflow
	index    int // among the workflow's tasks
	group    *group
	// args holds what the library's operator received, and what it took from
	// default_args. Like the operator, it shares lists and dicts with the caller.
	args    arguments
	own     int // how many of args were given rather than taken
	trigger dag.TriggerRule
	role    dag.Role
	// isMapped says that Airflow holds it as a MappedOperator, which is no instance of its class.
	isMapped bool

	upstream, downstream       []*task // with repetitions
	upstreamIDs, downstreamIDs *record // nil until they are asked for

	pos   eval.Pos
	site  Site
	made  eval.Clock
	style model.TaskStyle
	sub   *subclassed // nil unless the user's __init__ runs on it
}

func (r *reader) newTask(c *class) *task {
	r.t.Act()
	t := &task{r: r, class: c, role: c.Role, pos: r.t.Pos(), site: r.newSite()}
	if stmt, module := r.t.Statement(); stmt != nil {
		if assign, ok := stmt.(*syntax.Assign); ok && assign.Value.Extent().Start == t.pos.Offset {
			if name, ok := assign.Targets[len(assign.Targets)-1].(*syntax.Name); ok {
				t.style.Variable = name.ID
			}
		}
		if !r.commented[stmt] {
			r.commented[stmt] = true
			t.style.Comment = strings.Join(module.File.CommentsAbove(stmt), "\n")
		}
	}
	return t
}

// init is the __init__ of the library's operator. It changes args and keeps them, so the caller passes a copy.
func (t *task) init(args arguments) {
	r := t.r
	if t.id != "" {
		r.t.Unsupported("a second call of the operator's __init__")
	}
	if len(r.tasks) == r.Limits.Tasks {
		r.t.PastLimit("tasks")
	}
	if len(r.tasks) < r.Limits.paidTasks() {
		r.t.Grant(stepsPerTask)
	}
	t.site.Keywords = args.names()
	t.site.class = t.class
	w, g := r.placement(args.take("dag"), args.take("task_group"))
	ownDefaults := args.take("default_args")
	id := args.take("task_id")
	if id == nil {
		r.reject("%s has no task_id", t.class.Describe())
	}
	label := r.t.String(id, "the task's id")
	if t.class.Decorator != "" && w != nil && w.byID[g.childID(label)] != nil {
		stem, _ := cutSuffix(label)
		label = fmt.Sprintf("%s__%d", stem, w.suffixes[g.childID(stem)]+1)
	}
	t.id = g.childID(label)
	t.group = g
	r.checkID(key.Task, t.id)

	t.receive(args)
	t.inherit(r.defaultsOf(w, g, ownDefaults))
	if rule := t.args.get("trigger_rule"); rule != nil {
		t.setTrigger(rule)
	}
	t.made = r.t.Now()
	r.tasks = append(r.tasks, t)
	if w != nil {
		g.add(t)
		w.add(t)
	}
	if scope := last(r.openSetups); scope != nil {
		scope.work = append(scope.work, t)
	}
}

// receive sets the arguments that the task is given, under their current names.
func (t *task) receive(args arguments) {
	r, c := t.r, t.class
	t.args = args[:0]
	for _, arg := range args {
		arg.Name = c.current(arg.Name)
		switch {
		case arg.Name == "params":
			arg.Value = r.t.CopyShared(arg.Value)
		case arg.Name == "subdag":
			if nested, ok := eval.Native(arg.Value).(*workflow); ok {
				nested.nested = true
			} else if c.name == model.SubDAGOperator {
				r.mistyped(arg.Value, "the subdag", "a DAG")
			}
		case arg.Name == "executor" && c.name == model.SubDAGOperator && !isScalar(arg.Value):
			r.report(t.finding(dag.Warningf(r.here(), "old-argument", "SubDagOperator no longer takes an executor object, so it is left out").
				WithRemedy("Remove it from the source.")))
			continue
		case c.Takes(arg.Name) || c.partly || arg.Name == model.ExpandKwargs || c.heir != nil && t.sub == nil:
		case arg.Name == "provide_context":
			continue
		case c.Removed(arg.Name) || r.era.version() == 1:
			r.report(t.finding(dag.Warningf(r.here(), "old-argument", "%s no longer takes %s, so it is left out", shortName(c.name), arg.Name).
				WithRemedy("Remove it from the source, or use what has taken its place.")))
			continue
		default:
			r.report(t.finding(dag.Warningf(r.here(), "unknown-argument", "the current %s does not take %s", shortName(c.name), arg.Name).
				WithRemedy("Correct its name, or remove it unless your provider's version has it.")))
		}
		t.args = append(t.args, arg)
	}
	t.own = len(t.args)
}

// finding returns d as a finding about the task.
func (t *task) finding(d dag.Diagnostic) dag.Diagnostic {
	d.Node = t.id
	return d
}

// defaultsOf returns the default_args that apply, the strongest first. Each argument may be nil.
func (r *reader) defaultsOf(w *workflow, g *group, own eval.Value) (layers []*eval.Dict) {
	if own != nil {
		layers = append(layers, r.t.Mapping(own, "default_args"))
	}
	if g != nil && g.defaults != nil {
		layers = append(layers, g.defaults)
	}
	if w != nil {
		layers = append(layers, w.defaults)
	}
	return layers
}

func (t *task) inherit(layers []*eval.Dict) {
	c := t.class
	for _, defaults := range layers {
		shared := t.group != nil && defaults == t.group.workflow.defaults
		t.r.t.Spend(defaults.Len())
		for key, v := range defaults.All() {
			name, _ := key.(eval.Str)
			current := string(name)
			if t.r.era.version() < 3 { // Airflow 3 passes over a default that has an old name
				current = c.current(current)
			}
			arg, takes := c.Arg(current)
			switch {
			case takes && arg.FromDefaults && t.args.index(arg.Name) < 0 && !isPlacement(arg.Name) && !(shared && name == "params"):
				t.args = append(t.args, eval.Named{Name: arg.Name, Value: v})
				switch {
				case current == string(name):
				case isGeneral(t.r, current) && (v == eval.None || defaults.Lookup(current) == v): // nothing is lost with it
				case isGeneral(t.r, current):
					t.r.noteRelic(3, "the default "+string(name))
				case t.r.Airflow >= 3: // the key cannot be renamed where it stands, since other operators may take it
					t.site.Implied = append(t.site.Implied, arg.Name)
				}
			case !takes && !shared && (c.partly || c.heir != nil && t.sub == nil):
				// Only the operator knows whether it takes this, and the DAG will not offer it.
				own := t.r.merged("default_args", t.r.dictOf(arguments{{Name: string(name), Value: v}}), t.args.take("default_args"))
				t.args.set("default_args", own)
			}
		}
	}
	for _, implied := range c.Implied {
		if t.args.index(implied.Key) < 0 {
			t.site.Implied = append(t.site.Implied, implied.Key)
			t.args.set(implied.Key, eval.Str(implied.Value.(dag.String)))
		}
	}
}

// isPlacement reports whether an argument says where a task goes rather than what it does.
func isPlacement(name string) bool {
	return name == "task_id" || name == "dag" || name == "task_group" || name == "default_args"
}

func triggerRuleNames() []string {
	names := []string{"dummy", "none_failed_or_skipped"}
	for rule := dag.AllSuccess; rule <= dag.Always; rule++ {
		names = append(names, rule.String())
	}
	return names
}

func (t *task) setTrigger(v eval.Value) {
	name := t.r.t.String(v, "the trigger rule")
	current := catalog.CurrentRule(name)
	t.site.HasOldRule = current != name
	rule, err := dag.ParseTriggerRule(current)
	if err != nil {
		t.r.reject("%v", err)
	}
	t.trigger = rule
}

// followOutputs adds the edges that the outputs among the task's arguments imply.
func (t *task) followOutputs() {
	for _, arg := range t.args {
		if isScalar(arg.Value) {
			continue
		}
		if isExpanded(arg) || arg.Name == model.ExpandKwargs || t.class.renders(arg.Name) {
			t.follow(arg.Value)
		}
	}
}

func (t *task) follow(v eval.Value) {
	for _, producer := range t.r.producers(nil, v) {
		t.r.link(producer, t, nil)
	}
}

// value returns the task as the user's code sees it.
func (t *task) value() eval.Value {
	if t.sub != nil {
		return t.sub.self
	}
	return t
}

// taskOf returns the task that v is, or is the output of.
func (r *reader) taskOf(v eval.Value) *task {
	if o, ok := v.(*output); ok && o.task != nil {
		return o.task
	}
	t, ok := eval.Native(v).(*task)
	if !ok {
		r.mistyped(v, "the task", "an operator")
	}
	return t
}

// listOf returns the tasks as a list, each once.
func (r *reader) listOf(tasks []*task) *eval.List {
	r.t.Spend(len(tasks))
	items, seen := make([]eval.Value, 0, len(tasks)), map[*task]bool{}
	for _, t := range tasks {
		if !seen[t] {
			seen[t], items = true, append(items, t.value())
		}
	}
	return r.t.NewList(items)
}

func (t *task) Type() string     { return "operator" }
func (t *task) Describe() string { return fmt.Sprintf("the task %q", t.id) }

func (t *task) Enter(*eval.Thread) eval.Value { return t.r.enterSetup(t) }
func (t *task) Exit(*eval.Thread)             { t.r.exitSetup() }

func (t *task) Binary(_ *eval.Thread, op string, other eval.Value, reflected bool) eval.Value {
	return t.r.shift(t, op, other, reflected)
}

func (t *task) Attr(thread *eval.Thread, name string) eval.Value {
	r := t.r
	switch name {
	case "__init__":
		return method(t, name, t.initBase)
	case "log":
		return thread.Call(thread.Symbol("logging", "getLogger"), eval.Args{})
	case "template_fields", "template_ext":
		return t.class.Attr(thread, name)
	}
	if t.id == "" {
		return nil
	}
	switch name {
	case "task_id", "node_id":
		return eval.Str(t.id)
	case "label":
		return eval.Str(strings.TrimPrefix(t.id, t.group.childID("")))
	case "task_type":
		return eval.Str(t.class.Describe())
	case "output":
		return &output{r: r, task: t}
	case "trigger_rule":
		return eval.Str(t.trigger.String())
	case "is_setup":
		return eval.Bool(t.role.Has(dag.Setup))
	case "is_teardown":
		return eval.Bool(t.role.Has(dag.Teardown))
	case "upstream_list":
		return r.listOf(t.upstream)
	case "downstream_list":
		return r.listOf(t.downstream)
	case "get_direct_relatives":
		return r.relativesMethod(t, &t.upstream, &t.downstream)
	case "upstream_task_ids", "downstream_task_ids":
		return t.neighbourIDs(name == "upstream_task_ids")
	case "get_direct_relative_ids", "get_flat_relative_ids", "get_flat_relatives":
		return method(t, name, func(a eval.Args) eval.Value {
			return t.relatives(name, r.flag(thread.Unpack(a, 0, "upstream")[0], "upstream", false))
		})
	case "roots", "leaves":
		return r.listOf([]*task{t})
	case "dag", "dag_id", "task_group":
		if t.workflow != nil {
			return map[string]eval.Value{"dag": t.workflow, "dag_id": eval.Str(t.workflow.id), "task_group": t.group}[name]
		}
	}
	if arg, _ := t.class.Arg(name); arg.DefaultConnection != "" && t.args.get(name) == nil {
		return eval.Str(arg.DefaultConnection)
	}
	return cmp.Or(r.edgeMethod(t, name), r.roleMethod(t.value(), []*task{t}, name), t.args.get(name))
}

func (t *task) SetAttr(thread *eval.Thread, name string, v eval.Value) {
	r := t.r
	thread.Act()
	constructing := t.sub != nil && !t.sub.ready
	if t.id == "" {
		return // the instance keeps it
	}
	takes := t.class.Takes(name)
	switch {
	case name == "dag":
		r.workflowOf(v).add(t)
	case name == "trigger_rule":
		t.setTrigger(v)
		t.changed(name, v)
	case name == "is_setup":
		t.setRole(dag.Setup, thread.Truth(v, name))
	case name == "is_teardown":
		t.setRole(dag.Teardown, thread.Truth(v, name))
	case name == "on_failure_fail_dagrun":
		t.setRole(dag.FailsRun, thread.Truth(v, name))
	case name == "task_id" && v == eval.Str(t.id):
	case isPlacement(name) || name == "upstream_task_ids" || name == "downstream_task_ids":
		thread.Unsupported("setting %s after the task is made", name)
	case takes || t.args.get(name) != nil || !constructing && t.sub != nil && t.sub.given.get(name) != nil:
		t.args.set(name, v)
		t.changed(name, v)
		t.made = thread.Now()
		if !constructing && t.class.renders(name) {
			t.follow(v)
		}
	case constructing:
	case name == "template_ext" && t.narrowExtensions(v):
	case slices.Contains([]string{"template_fields", "template_ext", "execute", "poke"}, name):
		thread.Fail(dag.Errorf(r.here(), "unsupported-python", "setting %s on one task is not understood here", name).
			WithRemedy("Set it in a subclass of %s, and make the task of that.", t.class.Describe()))
	default:
		severity := dag.Warningf
		if strings.HasPrefix(name, "ui_") {
			severity = dag.Notef
		}
		r.report(t.finding(severity(r.here(), "attribute-dropped", "%s is not an argument of %s, so setting it is left out", name, t.class.Describe()).
			WithRemedy("If the task needs it, set it in a subclass.")))
	}
}

// narrowExtensions sets the task's template_ext if that only takes some away, and reports
// whether it did. Strings with those endings are then plain text, which needs no such setting.
func (t *task) narrowExtensions(v eval.Value) bool {
	own := *t.class
	own.Extensions = nil
	for _, item := range t.r.t.Items(v) {
		extension := t.r.t.String(item, "template_ext")
		if !slices.Contains(t.class.Extensions, extension) {
			return false
		}
		own.Extensions = append(own.Extensions, extension)
	}
	own.narrows = cmp.Or(t.class.narrows, t.class)
	t.class = &own
	return true
}

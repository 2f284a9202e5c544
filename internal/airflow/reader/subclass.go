package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// subclassed is what a task has besides if its class is the user's.
type subclassed struct {
	self *eval.Instance
	// given holds the arguments that make the task again, but for those that place it.
	given  arguments
	label  eval.Value // the task_id among them, or nil
	offers []offer
	// alters says that the library's operator does not receive just what is given.
	alters bool
	ready  bool // the outermost __init__ has returned
	// inits holds the calls of the user's __init__ methods, the outermost first.
	inits []eval.Partial
	// constructed holds the attributes as the outermost __init__ left them.
	constructed arguments

	effects, opaque, tasks int // how many there were at the start
}

func (c *class) New(thread *eval.Thread, self *eval.Instance, a *eval.Args) eval.Value {
	c.r.refuseOverrides(self.Class, edgeHooks()...)
	t := c.r.newTask(c.extendedBy(self.Class))
	given := c.r.keywords(self.Class.Name, *a)
	t.sub = &subclassed{
		self: self, label: given.get("task_id"),
		effects: len(thread.Effects), opaque: len(thread.Opaque), tasks: len(c.r.tasks),
	}
	t.sub.given = slices.DeleteFunc(given, func(arg eval.Named) bool { return isPlacement(arg.Name) })
	return t
}

// refuseOverrides stops at a class that has one of some members, which Airflow itself uses while it builds a DAG.
func (r *reader) refuseOverrides(c *eval.Class, members ...string) {
	for _, name := range members {
		if c.Member(name) != nil {
			r.t.Fail(dag.Errorf(r.here(), "unsupported-airflow", "%s overrides %s, which Airflow uses as it builds the DAG, and dagmorph does not", c.Name, name).
				WithRemedy("Give it another name, and call it where it is needed."))
		}
	}
}

// BeforeInit fills the parameters of the user's __init__ from default_args, as
// the operators' metaclass does.
func (t *task) BeforeInit(_ *eval.Thread, init *eval.Function, a eval.Args) eval.Args {
	r, args := t.r, arguments(slices.Clone(a.Named))
	peek := slices.Clone(args)
	w, g := r.placement(peek.take("dag"), peek.take("task_group"))
	layers := r.defaultsOf(w, g, peek.take("default_args"))
	for _, p := range init.Params[min(len(a.Pos), len(init.Params)):] {
		if p.Kind == syntax.VarPositional || p.Kind == syntax.VarKeyword || args.get(p.Name) != nil {
			continue
		}
		if i := slices.IndexFunc(layers, func(d *eval.Dict) bool { return d.Lookup(p.Name) != nil }); i >= 0 {
			args.set(p.Name, layers[i].Lookup(p.Name))
			if eval.Value(init) == t.class.heir.Member("__init__") {
				t.sub.given.set(p.Name, args.get(p.Name))
			}
		}
	}
	t.sub.inits = append(t.sub.inits, eval.Partial{Func: init, Args: eval.Args{Pos: slices.Clone(a.Pos), Named: slices.Clone(args)}})
	t.offerInherited(init, w, g, &args)
	return eval.Args{Pos: a.Pos, Named: args}
}

// Ignores reports whether an attribute is the subclass's own, and cannot come to imply an edge.
func (t *task) Ignores(attribute string) bool {
	takes := t.class.Takes(attribute)
	outputs := t.class.IsTemplated(attribute) && slices.ContainsFunc(t.sub.given, func(arg eval.Named) bool { return t.r.producers(nil, arg.Value) != nil })
	return !takes && !outputs && !strings.HasPrefix(attribute, "template_") && !strings.HasPrefix(attribute, "is_")
}

// initBase is the library's __init__, as the user's calls it.
func (t *task) initBase(a eval.Args) eval.Value {
	if t.sub == nil {
		t.r.t.Unsupported("a second call of the operator's __init__")
	}
	args := t.r.keywords(t.class.Describe(), a)
	t.withdrawOffers(&args)
	if args.get("task_id") != t.sub.label {
		t.sub.alters = true
	} else {
		t.sub.label = nil
	}
	t.init(args)
	return eval.None
}

// checkMappedDefaults warns of a default in the user's __init__ that only Airflow 3 gives to a mapped task.
func (t *task) checkMappedDefaults() {
	r := t.r
	if t.class.heir == nil {
		return
	}
	init, _ := t.class.heir.Member("__init__").(*eval.Function)
	if init == nil {
		return
	}
	upgrades := r.era.version() < 3 && r.Airflow >= 3
	for i, p := range init.Params {
		isLeftOut := init.Default(i) != nil && init.Default(i) != eval.None && t.args.get(p.Name) == nil && !isPlacement(p.Name)
		matters := upgrades && isGeneral(r, p.Name) || r.era.version() >= 3 && p.Name == "trigger_rule"
		if isLeftOut && matters {
			r.report(t.finding(dag.Warningf(r.here(), "mapped-default", "Airflow 3 gives this mapped task the %s that %s.__init__ has by default; "+
				"Airflow 2 and dagmorph do not", p.Name, t.class.Describe()).WithRemedy("Give %s to partial().", p.Name)))
		}
	}
}

// changed notes that an attribute was set.
func (t *task) changed(name string, v eval.Value) {
	if t.sub == nil {
		return
	}
	if t.sub.ready {
		if t.sub.alters && name != "trigger_rule" && !isGeneral(t.r, name) {
			t.r.t.Unsupported("setting %s after %s has computed its arguments", name, t.class.Describe())
		}
		t.sub.given.set(name, v)
	} else if t.sub.given.get(name) != v {
		t.sub.alters = true
	}
}

// isGeneral reports whether every operator takes the argument.
func isGeneral(r *reader, name string) bool {
	return r.catalogued(catalog.BaseOperator).Takes(name)
}

// AfterInit compares what the class was given with what came of it.
func (t *task) AfterInit(thread *eval.Thread) {
	s := t.sub
	s.ready = true
	if t.id == "" {
		t.r.reject("%s.__init__ does not call that of its base class", t.class.Describe())
	}
	// What the constructor does, it does again in the output.
	thread.Effects, thread.Opaque = thread.Effects[:s.effects], thread.Opaque[:s.opaque]
	if len(t.r.tasks) != s.tasks+1 {
		thread.Unsupported("an operator whose __init__ makes other tasks")
	}
	t.updateGiven()
	for _, arg := range t.args[:t.own] {
		s.alters = s.alters || s.given.get(arg.Name) != arg.Value
	}
	for _, arg := range s.given {
		if t.class.Takes(arg.Name) {
			s.alters = s.alters || t.args.get(arg.Name) != arg.Value
		} else if t.args.get(arg.Name) == nil {
			t.args.set(arg.Name, arg.Value)
		}
	}
	for _, name := range t.class.Templated {
		v := s.self.Field(name)
		if v == nil {
			v = t.args.get(name)
		}
		if given := s.given.get(name); v != nil {
			t.follow(v)
			s.alters = s.alters || given != nil && given != v
		}
	}
	t.followOutputs()
	t.made = thread.Now()
	for _, field := range s.self.Fields() {
		s.constructed = append(s.constructed, eval.Named{Name: field.Name, Value: field.Value})
	}
	t.reportOverrides()
}

// updateGiven gives their current names to the arguments that the user's constructor only passes on.
func (t *task) updateGiven() {
	init, _ := t.class.heir.Member("__init__").(*eval.Function)
	var updated arguments
	for _, arg := range t.sub.given {
		named := init != nil && slices.ContainsFunc(init.Params, func(p *syntax.Param) bool { return p.Name == arg.Name })
		if current := t.class.current(arg.Name); !named && t.args.get(current) == arg.Value {
			arg.Name = current
		}
		if named || arg.Name != "provide_context" {
			updated = append(updated, arg)
		}
	}
	t.sub.given = updated
}

// constructorArguments returns what to call the class with, to make the task again.
func (t *task) constructorArguments() arguments {
	args := slices.Clone(t.sub.given)
	if t.sub.label != nil {
		args.set("task_id", t.sub.label)
	}
	init, _ := t.class.heir.Member("__init__").(*eval.Function)
	if init == nil || slices.ContainsFunc(init.Params, func(p *syntax.Param) bool { return p.Kind == syntax.VarKeyword }) {
		for _, inherited := range t.args[t.own:] {
			if args.get(inherited.Name) == nil && t.sub.self.Field(inherited.Name) == nil {
				args.set(inherited.Name, inherited.Value)
			}
		}
	}
	return args
}

// reportOverrides tells of a subclass that does other work than its base, since
// a template that replaces the base's tasks cannot carry that over.
func (t *task) reportOverrides() {
	c := t.class
	if c.Name == catalog.BaseOperator || c.Name == catalog.BaseSensor {
		return
	}
	var overridden []string
	for _, name := range []string{"execute", "execute_complete", "pre_execute", "post_execute", "poke", "on_kill", "get_emr_response", "state_from_response"} {
		if c.heir.Member(name) != nil {
			overridden = append(overridden, name)
		}
	}
	if overridden == nil {
		return
	}
	severity := dag.Notef
	if strings.HasPrefix(c.Name, "airflow.providers.amazon.") {
		severity = dag.Warningf
	}
	t.r.report(t.finding(severity(t.r.position(eval.Pos{Module: c.heir.Module, Offset: c.heir.Node.Extent().Start}), "overrides-behaviour",
		"%s overrides %s of %s; a template that replaces such tasks does not carry that over", c.Describe(), strings.Join(overridden, " and "), shortName(c.Name)).
		WithRemedy("Check whether the converted task needs it, and if so move it into a task of its own.")))
}

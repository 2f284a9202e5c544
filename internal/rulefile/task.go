package rulefile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/key"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/files/yamlfile"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

type taskSpec struct {
	ID          yamlfile.Node `yaml:"id"`
	Class       yamlfile.Node `yaml:"class"`
	Copy        yamlfile.Node `yaml:"copy"`
	Args        yamlfile.Node `yaml:"args"`
	Without     yamlfile.Node `yaml:"without"`
	TriggerRule yamlfile.Node `yaml:"trigger_rule"`
	After       yamlfile.Node `yaml:"after"`
	Pos         dag.Pos
}

// A task is one task of a replacement.
type task struct {
	pos     dag.Pos
	label   string // its id as written, by which the rest of the rule names it
	id      text
	copy    string // the variable whose task it starts from, if any
	class   string
	args    []argument
	reads   []reference // those in its arguments
	without []string
	trigger *dag.TriggerRule
}

type argument struct {
	name  string
	value value
}

func (c *compiler) task(spec taskSpec) task {
	t := task{pos: spec.Pos}
	if spec.Copy.Kind != yamlfile.Absent {
		t.copy = c.oneOf(spec.Copy, "matched task", c.variables)
		if copied := c.specs[t.copy]; copied.Optional || copied.Context && spec.ID.Kind == yamlfile.Absent {
			c.report(dag.Errorf(spec.Copy.Pos(), "rule-invalid", "%q cannot be copied, since it may be absent or stays where it is", t.copy).
				WithRemedy(`For an optional task, write one rule with it and one without. Give a copy of context an "id".`))
		}
	} else if spec.ID.Kind == yamlfile.Absent || spec.Class.Kind == yamlfile.Absent {
		c.report(dag.Errorf(spec.Pos, "rule-invalid", `a new task needs an "id" and a "class"`).
			WithRemedy(`Add what is missing, or start from a matched task with "copy".`))
	}
	if spec.ID.Kind != yamlfile.Absent {
		t.label = c.text(spec.ID)
		t.id = c.interpolated(spec.ID.Pos(), t.label)
	} else {
		t.label = "${" + t.copy + ".id}"
		t.id = text{spec.Pos, []string{"", ""}, []reference{{variable: t.copy, field: "id"}}}
	}
	if spec.Class.Kind != yamlfile.Absent {
		t.class = c.class(spec.Class)
	}
	if spec.TriggerRule.Kind != yamlfile.Absent {
		t.trigger = new(c.triggerRule(spec.TriggerRule))
	}
	for _, name := range several(spec.Without) {
		t.without = append(t.without, c.text(name))
	}
	earlier := len(c.read)
	c.arguments(&t, spec)
	t.reads = slices.Clone(c.read[earlier:])
	return t
}

// class compiles the class of a new task. One of Airflow's needs no module.
func (c *compiler) class(n yamlfile.Node) string {
	name := c.text(n)
	if name == "" || isImportPath(name) {
		return name
	}
	switch known := catalog.Named(name); len(known) {
	case 0:
		c.report(n.Mismatch("the class with its module, such as airflow.providers.standard.operators.bash.BashOperator"))
	case 1:
		return known[0]
	default:
		c.report(n.Mismatch("the class with its module").WithRemedy("Use one of: %s.", strings.Join(known, ", ")))
	}
	return name
}

// arguments compiles a task's arguments, and checks them if its class is known.
func (c *compiler) arguments(t *task, spec taskSpec) {
	before := len(c.problems)
	operator, known := catalog.Lookup(t.class)
	for _, e := range c.entries(spec.Args) {
		name := e.Key
		if current, renamed := operator.Renamed(name); renamed {
			name = current
		}
		if !isIdentifier(name) || slices.Contains([]string{"task_id", "trigger_rule", "dag", "task_group", model.Constructor}, name) {
			c.report(dag.Errorf(e.Pos, "rule-invalid", `%q cannot stand in "args"`, name).
				WithRemedy(`Name an argument of the class. A task's "id" and "trigger_rule" stand beside "args".`))
		} else if known {
			c.known(e.Pos, name, operator.Class().ShortName()+" argument", argumentNames(operator))
		}
		if known && !operator.IsTemplated(name) {
			c.refuseFlagWord(e.Value)
		}
		t.args = append(t.args, argument{name, c.entryValue(e.Value)})
	}
	if known && t.copy == "" && len(c.problems) == before {
		for arg := range operator.Args() {
			if arg.IsNeeded() && operator.Implied.Get(arg.Name) == nil && !t.sets(arg.Name) {
				c.report(dag.Errorf(spec.Pos, "rule-invalid", "%s needs the argument %q", operator.Class().ShortName(), arg.Name).WithRemedy(`Add it to "args".`))
			}
		}
	}
}

func (t task) sets(name string) bool {
	return slices.ContainsFunc(t.args, func(a argument) bool { return a.name == name })
}

func argumentNames(operator catalog.Operator) (names []string) {
	for arg := range operator.Args() {
		names = append(names, arg.Name)
	}
	return names
}

func (t task) idFor(s scope) (string, error) {
	v, err := t.id.of(scope{binding: s.binding, report: s.report, first: s.first})
	if err != nil {
		return "", err
	}
	id, _ := dag.Join(v).(dag.String)
	if !key.Task.Accepts(string(id)) {
		return "", failure(t.id.pos, "%s gives %v, which Airflow does not take as a task id", t.label, v).
			WithRemedy("An id has %s, all known before the DAG runs.", key.Task.Rule())
	}
	return string(id), nil
}

// node makes the task for one match in source. It also returns the arguments that the
// rule has chosen to set or to leave out. The engine neither moves nor misses those.
func (t task) node(id string, s scope, source *dag.Graph) (n dag.Node, settled []string, _ error) {
	settled = slices.Clone(t.without)
	if t.copy != "" {
		n = s.binding.first(t.copy)
	}
	n.ID = id
	if t.class != "" {
		n = withClass(n, t.class, source)
	} else if err := t.checkConstructor(n); err != nil {
		return n, settled, err
	}
	if t.trigger != nil {
		n.Trigger = *t.trigger
	}
	n.Attrs = n.Attrs.Without(t.without...)
	operator, known := catalog.Lookup(n.Class.Name())
	if !known {
		operator, _ = catalog.Of(n.Class)
	}
	for _, e := range n.Attrs {
		if t.class != "" && operator.IsTemplated(e.Key) && !t.sets(e.Key) && t.copy != "" {
			old := s.binding.first(t.copy)
			v, err := withOwnAttributes(t.pos, old, s.asTemplate(old, e.Key, e.Value))
			if err != nil {
				return n, settled, err
			}
			n.Attrs = n.Attrs.With(e.Key, v)
		}
	}
	for _, arg := range t.args {
		_, inherited := operator.Arg(arg.name)
		s.certain = operator.IsTemplated(arg.name)
		s.templated = s.certain || !known && !inherited
		v, err := arg.value.of(s)
		if err != nil {
			return n, settled, err
		}
		if over := mappedWithin(arg.name, v); over != nil {
			return n, settled, failure(t.pos, "the task is mapped over %.80v, which would be only a part of the argument %q", over.String(), arg.name).
				WithRemedy("Airflow maps whole arguments. Make these tasks in a loop, or leave them out of the match.")
		}
		if v != nil {
			n.Attrs = n.Attrs.With(arg.name, v)
			settled = append(settled, arg.name)
		}
	}
	if known {
		return n, settled, t.check(n, operator, s.lifted)
	}
	if given, ok := n.Attrs.Get(model.Constructor).(dag.Dict); ok {
		given = given.Without(t.without...)
		for _, e := range n.Attrs {
			if t.sets(e.Key) {
				given = given.With(e.Key, e.Value)
			}
		}
		n.Attrs = n.Attrs.With(model.Constructor, given)
	}
	return n, settled, nil
}

// mappedWithin returns what some part of an argument is mapped over, or nil. The
// entries of op_kwargs are no such parts, since a @task maps those.
func mappedWithin(name string, v dag.Value) dag.Value {
	if entries, ok := v.(dag.Dict); ok && name == "op_kwargs" {
		for _, e := range entries {
			if over := mappedWithin("", e.Value); over != nil {
				return over
			}
		}
		return nil
	}
	if over := mappedOver(dag.Node{Attrs: dag.Dict{{Value: v}}}); over != nil && !isMapped(v) {
		return over[0]
	}
	return nil
}

func isMapped(v dag.Value) bool {
	e, ok := v.(dag.Expr)
	return ok && e.Lang == model.Expand
}

// checkConstructor returns an error if the rule changes an argument of n whose way
// through the user's __init__ is not known. That of a common argument mostly is.
func (t task) checkConstructor(n dag.Node) error {
	if n.Attrs.Get(model.Constructor) == nil {
		return nil
	}
	changed := slices.Clone(t.without)
	for _, arg := range t.args {
		changed = append(changed, arg.name)
	}
	for _, name := range changed {
		if !passes(n, name) {
			return failure(t.pos, "the __init__ of %s changes its arguments, so the effect of %q is not known", n.Class, name).
				WithRemedy(`Give the new task a "class".`)
		}
	}
	return nil
}

// withClass returns n as a task of the named class.
func withClass(n dag.Node, name string, source *dag.Graph) dag.Node {
	n.Class, n.Attrs = airflow.Class(name), argumentsOf(n)
	n.Role &^= dag.Noop | dag.Branch
	// Only the DAG that uses a class of the user's tells what that extends.
	if i := slices.IndexFunc(source.Classes(), func(c dag.Class) bool { return c.Name() == n.Class.Name() }); i >= 0 {
		n.Class = source.Classes()[i]
	}
	if operator, ok := catalog.Of(n.Class); ok {
		n.Role |= operator.Role
	}
	if operator, ok := catalog.Lookup(name); ok {
		for _, e := range operator.Implied {
			if n.Attrs.Get(e.Key) == nil {
				n.Attrs = n.Attrs.With(e.Key, e.Value)
			}
		}
	}
	return n
}

// check returns an error if the rule gave n arguments that its operator would
// refuse, or would not render. The arguments of a job that a platform converts are all rendered.
func (t task) check(n dag.Node, operator catalog.Operator, isLifted bool) error {
	class := n.Class.ShortName()
	for _, e := range n.Attrs {
		if t.class == "" && !t.sets(e.Key) || e.Key == model.ExpandKwargs {
			continue
		}
		if _, ok := operator.Arg(e.Key); !ok {
			remedy := `List it under "without".`
			if t.sets(e.Key) {
				remedy = suggest.Remedy(e.Key, argumentNames(operator))
			}
			return failure(t.pos, "%s has no argument %q", class, e.Key).WithRemedy("%s", remedy)
		}
		isOfJob := isLifted && !usage.IsEMR(n.Class.Name()) && !usage.EveryOperatorHas(e.Key)
		if !operator.IsTemplated(e.Key) && !isOfJob && needsRendering(e.Value) {
			return failure(t.pos, "%s does not render its argument %q, which would be %.80v", class, e.Key, e.Value.String()).
				WithRemedy("The arguments that it renders are: %s.", cmp.Or(strings.Join(operator.Templated, ", "), "none"))
		}
	}
	for arg := range operator.Args() {
		if arg.IsNeeded() && n.Attrs.Get(arg.Name) == nil && n.Attrs.Get(model.ExpandKwargs) == nil {
			return failure(t.pos, "%s would lack the argument %q, which %s needs", n.ID, arg.Name, class).WithRemedy(`Add it to "args".`)
		}
	}
	return nil
}

func needsRendering(v dag.Value) bool {
	if isMapped(v) {
		return false
	}
	for inner := range dag.Walk(v) {
		e, _ := inner.(dag.Expr)
		if _, isRef := inner.(dag.Ref); isRef || slices.Contains([]string{model.Jinja, model.JinjaTemplate, model.TemplateFile, model.Param}, e.Lang) {
			return true
		}
	}
	return false
}

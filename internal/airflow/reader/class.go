package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A class is a class of tasks.
type class struct {
	r *reader
	// Operator is the class itself or, for the user's and for one that the catalogue
	// lacks, the nearest that it has. Templated and Extensions are always the class's own.
	catalog.Operator
	name    string      // qualified; for the user's, that of the library's class which it extends
	partly  bool        // it or an ancestor is not in the catalogue, so it may take and render more
	heir    *eval.Class // if it is the user's
	narrows *class      // the true class, if this is one task's view of it with fewer Extensions
	lineage dag.Class   // set when the first graph needs it
}

// catalogued returns the catalogue's class with a canonical name, or nil.
func (r *reader) catalogued(name string) *class {
	return r.classOf(catalog.Resolve(name))
}

// classOf returns the class with a canonical name, and makes it of a copy of the catalogue's
// operator at its first use. It returns nil if there is no such class and no operator.
func (r *reader) classOf(name string, operator *catalog.Operator) *class {
	c := r.classes[name]
	if c == nil && operator != nil {
		c = &class{r: r, Operator: *operator, name: operator.Name}
		r.classes[name] = c
	}
	return c
}

// uncatalogued returns a class of which we know only that it extends BaseOperator.
func (r *reader) uncatalogued(name string) *class {
	if r.classes[name] == nil {
		c := *r.catalogued(catalog.BaseOperator)
		c.name = name
		c.partly = true
		c.lineage = dag.Class{}
		r.classes[name] = &c
		if name != model.SubDAGOperator {
			r.report(dag.Notef(r.here(), "unknown-operator", "dagmorph does not know %s, and takes it for an operator that neither branches nor adds tasks", name))
		}
	}
	return r.classes[name]
}

// extendedBy returns the class of the tasks that one of the user's classes makes.
func (c *class) extendedBy(heir *eval.Class) *class {
	r := c.r
	if r.heirs[heir] == nil {
		own := *c
		own.heir, own.lineage = heir, dag.Class{}
		for name, list := range map[string]*[]string{"template_fields": &own.Templated, "template_ext": &own.Extensions} {
			switch v := heir.Member(name).(type) {
			case nil:
			case eval.Str:
				*list = []string{string(v)}
			case *eval.Unknown:
				own.partly = true
			default:
				*list = nil
				for _, item := range r.t.Items(v) {
					*list = append(*list, r.t.String(item, name))
				}
			}
		}
		if heir.Member("choose_branch") != nil || slices.ContainsFunc(heir.Lineage(), extendsBranchMixIn) {
			own.Role |= dag.Branch
		}
		if heir.Member("execute") != nil {
			own.Role &^= dag.Noop
		}
		r.heirs[heir] = &own
	}
	return r.heirs[heir]
}

func extendsBranchMixIn(c *eval.Class) bool {
	return slices.ContainsFunc(c.Bases, func(base eval.Value) bool {
		u, ok := base.(*eval.Unknown)
		return ok && catalog.Canonical(u.Qualified()) == "airflow.sdk.BranchMixIn"
	})
}

// current returns the name that an argument has today.
func (c *class) current(name string) string {
	if renamed, ok := c.Renamed(name); ok && !c.Takes(name) {
		return renamed
	}
	return name
}

// renders reports whether Airflow may render an argument.
func (c *class) renders(name string) bool {
	return c.IsTemplated(name) || c.partly && !c.Takes(name)
}

func (*class) Type() string { return "type" }

func (c *class) Describe() string {
	if c.heir != nil {
		return c.heir.Name
	}
	return shortName(c.name)
}

func (c *class) Has(v eval.Value) bool {
	t, ok := v.(*task)
	return ok && !t.isMapped && (t.class.name == c.name || t.class.Name == c.name || slices.Contains(t.class.Ancestors, c.name))
}

func (c *class) Call(_ *eval.Thread, a eval.Args) eval.Value {
	t := c.r.newTask(c)
	t.init(c.r.keywords(c.Describe(), a))
	t.followOutputs()
	return t
}

func (c *class) Attr(t *eval.Thread, name string) eval.Value {
	tuple := func(list []string) eval.Value {
		items := make([]eval.Value, len(list))
		for i, s := range list {
			items[i] = eval.Str(s)
		}
		return eval.NewTuple(items...)
	}
	switch {
	case name == "__name__":
		return eval.Str(c.Describe())
	case name == "template_fields" && !c.partly:
		return tuple(c.Templated)
	case name == "template_ext" && !c.partly:
		return tuple(c.Extensions)
	case name == "partial":
		return method(c, name, c.partial)
	case name == "__init__":
		return method(c, name, func(a eval.Args) eval.Value {
			self := c.r.taskOf(t.Unpack(eval.Args{Pos: a.Pos}, 1, "self")[0])
			return t.Call(self.Attr(t, name), eval.Args{Named: a.Named})
		})
	}
	return t.Symbol(symbolOf(c.name).Module, shortName(c.name)+"."+name)
}

// SetAttr changes one of Airflow's classes. Only its colours can go without a trace.
func (c *class) SetAttr(t *eval.Thread, name string, _ eval.Value) {
	t.Act()
	if !strings.HasPrefix(name, "ui_") {
		c.r.t.Fail(dag.Errorf(c.r.here(), "unsupported-airflow", "setting %s on %s changes that class for all DAGs, in a way that dagmorph does not follow", name, c.Describe()).
			WithRemedy("Set it in a subclass instead."))
	}
	c.r.report(dag.Notef(c.r.here(), "attribute-dropped", "the %s of %s is left out", name, c.Describe()))
}

func (c *class) Inherit(t *eval.Thread, heir *eval.Class, name string) eval.Value {
	return c.extendedBy(heir).Attr(t, name)
}

// A partial is the result of an operator's partial().
type partial struct {
	class *class
	args  arguments
}

func (c *class) partial(a eval.Args) eval.Value { return &partial{c, c.r.keywords("partial", a)} }

func (*partial) Type() string       { return "OperatorPartial" }
func (p *partial) Describe() string { return p.class.Describe() + ".partial(...)" }

func (p *partial) Attr(_ *eval.Thread, name string) eval.Value {
	if name != "expand" && name != "expand_kwargs" {
		return nil
	}
	return method(p, name, func(a eval.Args) eval.Value {
		r := p.class.r
		t := r.newTask(p.class)
		t.isMapped = true
		t.init(p.args.with(r.expansion(name, a)))
		t.checkMappedDefaults()
		t.followOutputs()
		return t
	})
}

// expanded marks the values over which an argument is mapped.
type expanded struct{ over eval.Value }

func (*expanded) Type() string { return "mapped argument" }

func isExpanded(arg eval.Named) bool {
	_, ok := arg.Value.(*expanded)
	return ok
}

// expansion returns the arguments that a call of expand or expand_kwargs adds to a task.
func (r *reader) expansion(name string, a eval.Args) arguments {
	if name == "expand_kwargs" {
		return arguments{{Name: name, Value: r.t.Unpack(a, 1, "kwargs")[0]}}
	}
	args := r.keywords(name, a)
	if len(args) == 0 {
		r.reject("expand() needs an argument to map over")
	}
	for i := range args {
		args[i].Value = &expanded{args[i].Value}
	}
	return args
}

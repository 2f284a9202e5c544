package usage

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds what hooks and callbacks do with the operator in their context, and
// what an operator's methods do with their own.

// AnyAttribute is the name of a [Touch] whose attribute the code computes.
const AnyAttribute = "any attribute"

// RunsBefore reports whether an argument is code that Airflow calls before the task's work.
func RunsBefore(argument string) bool {
	return argument == "pre_execute" || argument == "on_execute_callback"
}

// IsHook reports whether an argument is code that Airflow calls with the task's context.
func IsHook(argument string) bool {
	return argument == "pre_execute" || argument == "post_execute" || strings.HasSuffix(argument, "_callback")
}

// HookKey returns the key for the touches of the code in a value.
func HookKey(v dag.Value) string { return "hook" + Key(v) }

// OfHook returns the touches of the code in a hook or a callback of one of g's tasks.
func OfHook(g *dag.Graph, v dag.Value) []dag.Use { return g.Header().Uses[HookKey(v)] }

// IsHookState reports whether a hook of n sets an attribute. If the operator has none
// of that name, the hooks keep their own state there, and can do so on any operator.
func IsHookState(g *dag.Graph, n dag.Node, attribute string) bool {
	sets := func(use dag.Use) bool { return use.Sure && use.Name == attribute }
	return slices.ContainsFunc(n.Attrs, func(e dag.Entry) bool { return IsHook(e.Key) && slices.ContainsFunc(OfHook(g, e.Value), sets) })
}

// Touches returns a [Touch] for each attribute of the context's operator that the
// code changes, and for each that it reads and not every operator has.
func (s *Survey) Touches(roots Roots) []dag.Use {
	x := &tracer{host: s.host, code: s.explore(s.startOf(roots)).reached, holds: map[variable][]string{}}
	return x.trace()
}

// ownChanges returns a [Touch] for each attribute of their own operator that the
// methods of the classes change, in the code that is reached.
func (s *Survey) ownChanges(classes, reached []Definition) []dag.Use {
	x := &tracer{host: s.host, code: reached, holds: map[variable][]string{}}
	for _, class := range classes {
		for _, method := range methodsOf(class) {
			if len(method.Params) > 0 && method.Params[0].Name == "self" && method.Name.ID != "__init__" {
				x.add(variable{method, "self"}, []string{theOperator})
			}
		}
	}
	return slices.DeleteFunc(x.trace(), func(use dag.Use) bool { return !use.Sure })
}

func (x *tracer) trace() []dag.Use {
	for x.grown = true; x.grown; {
		x.grown = false
		for _, x.within = range x.code {
			syntax.Inspect(x.within.Node, x.visit)
		}
	}
	return x.touches
}

// A tracer follows an operator and its attributes through variables, parameters and
// results, until they reach no further. It ignores the order of statements, and takes
// a call to run each function of that name.
type tracer struct {
	host    Host
	code    []Definition
	within  Definition
	holds   map[variable][]string // the attributes of which each may be a part, or theOperator
	grown   bool
	touches []dag.Use
}

// theOperator stands among names of attributes for the operator itself.
const theOperator = ""

// A variable is a name in a definition. Without a name, it is what that returns.
type variable struct {
	in   syntax.Node
	name string
}

func (x *tracer) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Assign:
		for _, target := range n.Targets {
			x.assign(target, n.Value)
		}
	case *syntax.AnnAssign:
		x.assign(n.Target, n.Value)
	case *syntax.Named:
		x.assign(n.Target, n.Value)
	case *syntax.AugAssign:
		x.note(x.origins(n.Target), true, n)
	case *syntax.Delete:
		for _, target := range n.Targets {
			x.assign(target, nil)
		}
	case *syntax.For:
		x.bind(n.Target, x.origins(n.Iter))
	case *syntax.Return:
		x.add(variable{in: x.within.Node}, x.origins(n.Value))
	case *syntax.Attribute:
		if x.isOperator(n.X) {
			x.note(x.origins(n), false, n)
		}
	case *syntax.Call:
		x.call(n)
	}
	return true
}

func (x *tracer) assign(target, value syntax.Expr) {
	switch target := target.(type) {
	case *syntax.Name:
		x.bind(target, x.origins(value))
	case *syntax.Attribute:
		if x.isOperator(target.X) {
			x.note(x.origins(target), true, target)
		}
		x.note(x.origins(target.X), true, target)
	case *syntax.Subscript:
		x.note(x.origins(target.X), true, target)
	case *syntax.Tuple:
		values, isTuple := value.(*syntax.Tuple)
		for i, part := range target.Elts {
			if isTuple && len(values.Elts) == len(target.Elts) {
				value = values.Elts[i]
			}
			x.assign(part, value)
		}
	}
}

func (x *tracer) call(c *syntax.Call) {
	name := syntax.LastName(c.Func)
	method, isMethod := c.Func.(*syntax.Attribute)
	switch {
	case isMethod && changesReceiver(name):
		x.note(x.origins(method.X), true, c)
	case !isMethod && slices.Contains([]string{"getattr", "hasattr", "setattr", "delattr", "vars"}, name):
		x.note(x.reflected(c), name == "setattr" || name == "delattr", c)
	}
	for _, f := range x.functions(name) {
		params := f.Params
		if len(params) > 0 && (params[0].Name == "self" || params[0].Name == "cls") {
			params = params[1:]
		}
		for i, argument := range c.Args[:min(len(c.Args), len(params))] {
			x.add(variable{f, params[i].Name}, x.origins(argument))
		}
		for _, k := range c.Keywords {
			if k.Name != "" {
				x.add(variable{f, k.Name}, x.origins(k.Value))
			}
		}
	}
}

// origins returns the attributes of which a value may be a part, or theOperator.
func (x *tracer) origins(e syntax.Expr) []string {
	switch e := e.(type) {
	case *syntax.Name:
		held := x.holds[variable{x.within.Node, e.ID}]
		if x.takesFromContext(e.ID) {
			return append(slices.Clip(held), theOperator)
		}
		return held
	case *syntax.Subscript:
		return x.item(e.X, e.Index)
	case *syntax.Attribute:
		origins := x.origins(e.X)
		switch {
		case e.Name == "task": // of a task instance
			return []string{theOperator}
		case !slices.Contains(origins, theOperator):
			return origins
		case e.Name == "__dict__":
			return []string{AnyAttribute}
		}
		return []string{e.Name}
	case *syntax.Named:
		return x.origins(e.Value)
	case *syntax.IfExpr:
		return slices.Concat(x.origins(e.Then), x.origins(e.Else))
	case *syntax.Call:
		return x.result(e)
	}
	return nil
}

// takesFromContext reports whether a name is the parameter task of a function, which
// gets the operator when it is called with **context.
func (x *tracer) takesFromContext(name string) bool {
	f, isFunction := x.within.Node.(*syntax.FuncDef)
	has := func(test func(*syntax.Param) bool) bool { return slices.ContainsFunc(f.Params, test) }
	return name == "task" && isFunction &&
		has(func(p *syntax.Param) bool { return p.Name == name }) && has(func(p *syntax.Param) bool { return p.Kind == syntax.VarKeyword })
}

func (x *tracer) item(of, key syntax.Expr) []string {
	if text, ok := key.(*syntax.String); ok && text.Value == "task" {
		return []string{theOperator}
	}
	return x.origins(of)
}

func (x *tracer) result(c *syntax.Call) (origins []string) {
	name := syntax.LastName(c.Func)
	method, isMethod := c.Func.(*syntax.Attribute)
	switch {
	case isMethod && (name == "items" || name == "values"):
		return x.origins(method.X)
	case len(c.Args) == 0:
	case isMethod && (name == "get" || name == "setdefault"):
		return x.item(method.X, c.Args[0])
	case isMethod && name == "get_task" && slices.Contains(dotted(c.Args[0]), "task_id"):
		return []string{theOperator}
	case name == "getattr" || name == "vars":
		return x.reflected(c)
	case name == "enumerate" || name == "reversed" || name == "cast":
		return x.origins(c.Args[len(c.Args)-1])
	}
	for _, f := range x.functions(name) {
		origins = append(origins, x.holds[variable{in: f}]...)
	}
	return origins
}

// reflected returns the attribute of the operator that a call such as getattr names.
func (x *tracer) reflected(c *syntax.Call) []string {
	if len(c.Args) == 0 || !x.isOperator(c.Args[0]) {
		return nil
	}
	if len(c.Args) > 1 {
		if name, ok := c.Args[1].(*syntax.String); ok {
			return []string{name.Value}
		}
	}
	return []string{AnyAttribute}
}

func (x *tracer) isOperator(e syntax.Expr) bool { return slices.Contains(x.origins(e), theOperator) }

func (x *tracer) functions(name string) (named []*syntax.FuncDef) {
	for _, d := range x.code {
		if f, ok := d.Node.(*syntax.FuncDef); ok && f.Name.ID == name {
			named = append(named, f)
		}
	}
	return named
}

func (x *tracer) bind(target syntax.Expr, origins []string) {
	switch target := target.(type) {
	case *syntax.Name:
		x.add(variable{x.within.Node, target.ID}, origins)
	case *syntax.Tuple:
		for _, part := range target.Elts {
			x.bind(part, origins)
		}
	}
}

func (x *tracer) add(v variable, origins []string) {
	for _, origin := range origins {
		if !slices.Contains(x.holds[v], origin) {
			x.holds[v] = append(x.holds[v], origin)
			x.grown = true
		}
	}
}

func (x *tracer) note(attributes []string, changes bool, at syntax.Node) {
	for _, name := range attributes {
		isNoted := slices.ContainsFunc(x.touches, func(use dag.Use) bool { return use.Name == name && use.Sure == changes })
		if name != theOperator && !isNoted && (changes || !EveryOperatorHas(name)) {
			x.touches = append(x.touches, dag.Use{Kind: Touch, Name: name, Sure: changes, Pos: x.host.Position(x.within.Path, at.Extent().Start)})
		}
	}
}

// changesReceiver reports whether a method is one that changes a list, a dict or a set.
func changesReceiver(method string) bool {
	switch method {
	case "add", "append", "clear", "discard", "extend", "insert", "pop", "popitem", "remove", "reverse", "setdefault", "sort", "update":
		return true
	}
	return false
}

// EveryOperatorHas reports whether an attribute is one of BaseOperator's, in Airflow 2 or 3.
func EveryOperatorHas(name string) bool {
	base, _ := catalog.Lookup(catalog.BaseOperator)
	_, isArgument := base.Arg(name)
	return isArgument || slices.Contains(operatorMembers, name)
}

// operatorMembers holds the attributes of BaseOperator that are none of its arguments.
var operatorMembers = strings.Fields("" +
	"__class__ dag_id downstream_list downstream_task_ids extra_links get_dag get_direct_relative_ids " +
	"get_direct_relatives get_extra_links get_flat_relative_ids get_flat_relatives get_task_instances get_template_env has_dag " +
	"is_setup is_teardown label leaves log node_id on_failure_fail_dagrun operator_class operator_extra_links operator_name output " +
	"priority_weight_total render_template roots task_type template_ext template_fields ui_color ui_fgcolor " +
	"upstream_list upstream_task_ids xcom_pull xcom_push")

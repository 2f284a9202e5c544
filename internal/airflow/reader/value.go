package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// An export is a value as graphs hold it, with the number of values within.
type export struct {
	value dag.Value
	size  int
}

// argument returns the value of an argument, whose name may serve to name its parts.
func (ex *exporter) argument(arg eval.Named) dag.Value {
	ex.hint, ex.size = arg.Name, 0
	return ex.value(arg.Value)
}

// scalar returns None, a number, a truth value or a string as graphs hold it, and nil for any other value.
func scalar(v eval.Value) dag.Value {
	switch v := v.(type) {
	case eval.NoneType:
		return dag.Null{}
	case eval.Bool:
		return dag.Bool(v)
	case eval.Int:
		return dag.Int(v)
	case eval.Float:
		return dag.Float(v)
	case eval.Str:
		return dag.String(v)
	}
	return nil
}

// value returns v as graphs hold it, and sees to the definitions that it needs.
func (ex *exporter) value(v eval.Value) dag.Value {
	ex.grow(1)
	v = eval.Current(v)
	if known := scalar(eval.Plain(v)); known != nil {
		if text, isText := known.(dag.String); isText {
			ex.grow(len(text) / 16)
		}
		return known
	}
	if known, ok := ex.exports[v]; ok {
		if name := ex.nameIfShared(v, known); name != "" {
			return dag.Symbol{Name: name}
		}
		ex.grow(known.size)
		return known.value
	}
	defer ex.t.Descend()()
	before := ex.size
	result := ex.named(v)
	if result == nil {
		result = ex.spelled(v)
	}
	ex.exports[v] = export{result, ex.size - before}
	return result
}

// grow counts shared parts each time that they occur, as whatever walks the value will.
func (ex *exporter) grow(n int) {
	ex.size += n
	if ex.size > ex.r.Limits.ValueSize {
		ex.t.PastLimit("value-size")
	}
	ex.t.Spend(1 + n/4)
}

func (ex *exporter) values(list []eval.Value) []dag.Value {
	items := make([]dag.Value, len(list))
	for i, v := range list {
		items[i] = ex.value(v)
	}
	return items
}

// spelled returns v written out, rather than by a name of its own.
func (ex *exporter) spelled(v eval.Value) dag.Value {
	switch v := v.(type) {
	case *eval.List:
		return dag.List(ex.values(v.Items))
	case *eval.Tuple:
		if v.Class() != nil {
			return ex.call(ex.value(v.Class()), eval.Args{Pos: v.Items})
		}
		if len(v.Items) == 1 {
			return python("($,)", ex.value(v.Items[0]))
		}
		return python("("+repeated("$", len(v.Items))+")", ex.values(v.Items)...)
	case *eval.Dict:
		return ex.dict(v)
	case *eval.Text:
		defer func(hint string) { ex.hint = hint }(ex.hint)
		ex.hint = "" // a part is not what the whole is given as
		return dag.Join(ex.values(v.Parts)...)
	case *eval.Unknown:
		return ex.unknown(v)
	case *eval.Function:
		return ex.withFields(v, ex.closure(&v.Closure, v, v.Name))
	case *eval.Class:
		return ex.class(v)
	case *eval.Instance:
		if eval.Native(v) == eval.Value(v) {
			return ex.instance(v)
		}
	case *eval.Method:
		return attribute(ex.value(v.Self), v.Name)
	case *eval.Partial:
		return ex.call(dag.Symbol{Module: "functools", Name: "partial"}, eval.Args{Pos: append([]eval.Value{v.Func}, v.Args.Pos...), Named: v.Args.Named})
	case *eval.Module:
		return dag.Symbol{Module: v.Name}
	case *eval.Builtin:
		if v.Self == nil {
			return dag.Symbol{Module: v.Module, Name: v.Name}
		}
		return attribute(ex.value(v.Self), v.Name)
	}
	if own := ex.airflow(eval.Native(v)); own != nil {
		return own
	}
	return ex.value(ex.t.Equivalent(v))
}

// airflow returns one of our own values, or nil for any other.
func (ex *exporter) airflow(v eval.Value) dag.Value {
	switch v := v.(type) {
	case *output:
		if v.task == nil {
			return ex.call(attribute(ex.value(v.source), v.method), v.args)
		}
		return dag.Ref{Node: v.task.id, Key: v.key}
	case *expanded:
		return holding(model.Expand, ex.value(v.over))
	case *parameter:
		return holding(model.Param, dag.String(v.name))
	case *skipRule:
		return ex.skipRule(v)
	case *groupArgument:
		return holding(model.GroupArgument, dag.String(v.group.id), dag.String(v.name))
	case *workflow:
		if v.nested {
			return holding(model.SubDAG, dag.String(v.id))
		}
		return dag.Symbol{Name: ex.workflowVariable(v)}
	case *task:
		ex.r.report(dag.Warningf(ex.r.here(), "task-as-value", "task %q is used as a value, and the output keeps only its task_id there", v.id).
			WithRemedy("Use its task_id in the source too."))
		return dag.Call{Func: dag.Symbol{Module: "types", Name: "SimpleNamespace"}, Kwargs: dag.Dict{{Key: "task_id", Value: dag.String(v.id)}}}
	case *class:
		return symbolOf(v.name)
	case workflowClass:
		return symbolOf("airflow.sdk.DAG")
	case groupClass:
		return symbolOf("airflow.sdk.TaskGroup")
	case *function:
		if catalog.Known(v.name) {
			return symbolOf(v.name)
		}
	case *taskDecorator:
		decorator := dag.Symbol{Module: "airflow.sdk", Name: v.name}
		if v.function == nil {
			return decorator
		}
		return ex.call(decorator, eval.Args{Pos: []eval.Value{v.function}})
	}
	return nil
}

func (ex *exporter) dict(d *eval.Dict) dag.Value {
	switch {
	case d.IsSet && d.Len() == 0:
		return dag.Call{Func: dag.Symbol{Name: "set"}}
	case d.IsSet:
		return python("{"+repeated("$", d.Len())+"}", ex.values(d.Keys())...)
	case !hasTextKeys(d):
		return python("{"+repeated("$: $", d.Len())+"}", ex.values(slices.Collect(eval.Contents(d)))...)
	}
	entries, hint := make(dag.Dict, 0, d.Len()), ex.hint
	for key, v := range d.All() {
		name := string(eval.Plain(key).(eval.Str))
		ex.hint = name
		entries = append(entries, dag.Entry{Key: name, Value: ex.value(v)})
	}
	ex.hint = hint
	return entries
}

func hasTextKeys(d *eval.Dict) bool {
	for key := range d.All() {
		if eval.Plain(key).Type() != "str" {
			return false
		}
	}
	return true
}

func (ex *exporter) unknown(u *eval.Unknown) dag.Value {
	ex.use(u)
	switch u.Kind {
	case eval.Symbol:
		return dag.Symbol{Module: u.Module, Name: u.Name}
	case eval.Location:
		if u.Module == "" {
			return dag.Symbol{Name: "__file__"}
		}
		return python("$.__file__", dag.Symbol{Module: u.Module})
	case eval.Hidden:
		ex.t.MoveTo(u.Pos)
		ex.t.Undecided(u, "an argument of a task or a DAG")
	case eval.Kept:
		return ex.block(u)
	case eval.Formula:
		if len(u.Operands) == 1 && u.Form[0] == "" && strings.HasPrefix(u.Form[1], ".") {
			return attribute(ex.value(u.Operands[0]), u.Form[1][1:])
		}
		return dag.Expr{Lang: model.Python, Text: u.Form, Holes: ex.values(u.Operands)}
	}
	callee := u.Operands[0]
	ex.checkSettled(callee, u)
	if method, ok := callee.(*eval.Unknown); ok && method.Kind == eval.Formula && method.Label == "" {
		return ex.call(ex.unknown(method), u.Arguments())
	}
	return ex.call(ex.value(callee), u.Arguments())
}

func (ex *exporter) call(callee dag.Value, a eval.Args) dag.Value {
	call := dag.Call{Args: ex.values(a.Pos)}
	for _, n := range a.Named {
		call.Kwargs = append(call.Kwargs, dag.Entry{Key: n.Name, Value: ex.value(n.Value)})
	}
	if symbol, ok := callee.(dag.Symbol); ok {
		call.Func = symbol
		return call
	}
	forms, holes := slices.Repeat([]string{"$"}, len(call.Args)), call.Args
	if slices.ContainsFunc(a.Named, func(n eval.Named) bool { return identifier(n.Name) != n.Name }) {
		forms = append(forms, "**$")
		holes = append(holes, call.Kwargs)
	} else {
		for _, e := range call.Kwargs {
			forms = append(forms, e.Key+"=$")
			holes = append(holes, e.Value)
		}
	}
	return suffixed(callee, python("("+strings.Join(forms, ", ")+")", holes...))
}

func attribute(owner dag.Value, name string) dag.Value {
	if symbol, ok := owner.(dag.Symbol); ok {
		symbol.Name = strings.TrimPrefix(symbol.Name+"."+name, ".")
		return symbol
	}
	return suffixed(owner, python("."+name))
}

// suffixed returns an operand followed by an attribute or by arguments.
func suffixed(operand dag.Value, suffix dag.Expr) dag.Value {
	e, ok := operand.(dag.Expr)
	if !ok || e.Lang != model.Python || len(e.Holes) != 1 || e.Text[0] != "" || !strings.HasPrefix(e.Text[1], ".") {
		e = python("$", operand)
	}
	text := slices.Concat(e.Text[:1], []string{e.Text[1] + suffix.Text[0]}, suffix.Text[1:])
	return dag.Expr{Lang: model.Python, Text: text, Holes: slices.Concat(e.Holes, suffix.Holes)}
}

// python returns an expression that has a "$" for each hole.
func python(form string, holes ...dag.Value) dag.Expr {
	return dag.Expr{Lang: model.Python, Text: strings.SplitN(form, "$", len(holes)+1), Holes: holes}
}

func holding(lang string, holes ...dag.Value) dag.Expr {
	return dag.Expr{Lang: lang, Text: make([]string, len(holes)+1), Holes: holes}
}

func repeated(form string, n int) string { return strings.Join(slices.Repeat([]string{form}, n), ", ") }

func symbolOf(qualified string) dag.Symbol {
	name := shortName(qualified)
	return dag.Symbol{Module: strings.TrimSuffix(strings.TrimSuffix(qualified, name), "."), Name: name}
}

// symbol returns a name for v.
func (ex *exporter) symbol(v eval.Value) dag.Symbol {
	if symbol, ok := ex.value(v).(dag.Symbol); ok {
		return symbol
	}
	return dag.Symbol{Name: ex.bind(v, eval.Describe(v))}
}

// withFields returns a function as it is once its attributes are set. Airflow
// looks through __wrapped__ for the arguments that a callable takes.
func (ex *exporter) withFields(f *eval.Function, bare dag.Value) dag.Value {
	for _, field := range f.Fields() {
		if field.Name == "__wrapped__" {
			return dag.Call{Func: dag.Symbol{Module: "functools", Name: "update_wrapper"}, Args: []dag.Value{bare, ex.value(field.Value)}}
		} else if !strings.HasPrefix(field.Name, "__") {
			ex.t.Unsupported("the function %s, whose attribute %s is set,", f.Name, field.Name)
		}
	}
	return bare
}

func (ex *exporter) class(c *eval.Class) dag.Value {
	switch {
	case c.Node != nil && c.Changed() > c.Born():
		ex.t.Unsupported("the class %s, which is changed after its definition,", c.Name)
	case c.Node != nil:
		return ex.closure(&c.Closure, c, c.Name)
	case c.Module != nil:
		return dag.Symbol{Module: c.Module.Name, Name: c.Name}
	}
	return ex.value(ex.t.Equivalent(c))
}

// instance returns an object of one of the user's classes: the call that made it
// or, if that would not give the same again, its attributes.
func (ex *exporter) instance(v *eval.Instance) dag.Value {
	if v.IsMember() {
		return attribute(ex.value(v.Class), string(v.Field("name").(eval.Str)))
	}
	made := eval.NewTuple(slices.Concat(v.Made.Pos, []eval.Value{ex.r.dictOf(v.Made.Named)})...)
	// What code that was passed over has set, only the constructor can set again.
	remade := !v.Acted || slices.ContainsFunc(v.Fields(), isHidden)
	if remade && ex.lastChange(v) <= v.Ready && !ex.holdsStructure(made) && !ex.holdsStructure(v) {
		ex.remade = append(ex.remade, v)
		return ex.call(ex.value(v.Class), v.Made)
	}
	var fields arguments
	for _, field := range v.Fields() {
		if !ex.holdsStructure(field.Value) {
			fields.set(field.Name, field.Value)
			continue
		}
		ex.r.report(dag.Warningf(ex.r.here(), "attribute-dropped", "the attribute %s of a %s holds a part of a DAG, so the output leaves it out", field.Name, v.Class.Name).
			WithRemedy("If the task's code reads it, take the DAG or the task from the task's context."))
	}
	const restore = `(cls, /, **attributes):
    """Return an instance of cls that has the attributes."""
    instance = object.__new__(cls)
    instance.__dict__.update(**attributes)
    return instance`
	return ex.call(ex.function("restore", restore, nil), eval.Args{Pos: []eval.Value{v.Class}, Named: fields})
}

func isHidden(field *eval.Var) bool {
	u, ok := eval.Current(field.Value).(*eval.Unknown)
	return ok && u.Kind == eval.Hidden
}

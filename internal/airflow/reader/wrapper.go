package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Wrapper is a task that runs the user's code, as a rule sees it: an instance
// of their operator, or a call of their function. The errors of its methods are
// diagnostics whose messages speak of the value asked for as "it".
type Wrapper struct {
	// Attrs holds the arguments with which the task was read.
	Attrs dag.Dict

	inquiry     *inquiry
	dag, task   string
	definitions []Definition
}

// WrapperOf returns the wrapper that n is, or nil.
func WrapperOf(n dag.Node) *Wrapper {
	if n.Code == nil {
		return nil
	}
	w, _ := n.Code.Origin.(*Wrapper)
	return w
}

func (w *Wrapper) in(r *Result) *task { return r.workflows[w.dag].byID[w.task] }

// inspect calls look with the task, which it must not change.
func (w *Wrapper) inspect(look func(*task)) error {
	_, err := w.inquiry.answer(question{compute: func(r *Result) eval.Value {
		look(w.in(r))
		return nil
	}})
	return err
}

// Attribute returns self.name as it is when the task starts, or nil if there is none.
// It is a template if the class lists it in template_fields, and otherwise plain.
func (w *Wrapper) Attribute(name string) (dag.Value, error) {
	return w.inquiry.answer(question{
		key:     strings.Join([]string{w.dag, w.task, "self", name}, "\x00"),
		compute: func(r *Result) eval.Value { return w.in(r).attribute(name) },
		export: func(r *Result, v eval.Value) dag.Value {
			return r.builder.templated(w.in(r), eval.Named{Name: name, Value: v})
		},
	})
}

func (t *task) attribute(name string) eval.Value {
	thread := t.r.t
	thread.MoveTo(t.pos)
	switch {
	case t.class.heir == nil:
		return nil
	case t.sub == nil:
		thread.Fail(dag.Errorf(t.r.here(), "unknown-structure", "the task is mapped, so its __init__ runs only when the DAG does").
			WithRemedy("Refer to its arguments instead."))
	case t.sub.self.Field(name) != nil:
		return t.sub.self.Field(name)
	case t.class.heir.Member(name) == nil:
		return t.args.get(name)
	}
	// A property runs after Airflow has rendered the fields that it reads.
	for _, field := range newFlow(t.class.heir).fieldsReadBy(name) {
		v := t.sub.self.Field(field)
		if v == nil {
			v = t.args.get(field)
		}
		if t.class.renders(field) && (holdsTags(v, map[eval.Value]bool{}) || t.r.producers(nil, v) != nil) {
			thread.Fail(dag.Errorf(t.r.here(), "unknown-structure", "it is computed from %s once Airflow has rendered that", field).
				WithRemedy("Put it together in the rule, from the attribute %s.", field))
		}
	}
	return thread.Attr(t.sub.self, name)
}

// ClassAttribute returns an attribute of the task's class, or nil if the user's code sets none.
func (w *Wrapper) ClassAttribute(name string) (dag.Value, error) {
	return w.inquiry.answer(question{
		key: strings.Join([]string{w.dag, w.task, "class", name}, "\x00"),
		compute: func(r *Result) eval.Value {
			heir := w.in(r).class.heir
			switch {
			case heir == nil:
				return nil
			case name == "__name__":
				return eval.Str(heir.Name)
			}
			return heir.Member(name)
		},
		export: asArgument(name),
	})
}

// asArgument returns the export of a value that Airflow does not render.
func asArgument(name string) func(*Result, eval.Value) dag.Value {
	return func(r *Result, v eval.Value) dag.Value { return r.builder.argument(eval.Named{Name: name, Value: v}) }
}

// holdsTags reports whether some text within v has a tag of Jinja's.
func holdsTags(v eval.Value, seen map[eval.Value]bool) bool {
	if s, ok := v.(eval.Str); ok {
		return strings.Contains(string(s), "{{") || strings.Contains(string(s), "{%")
	}
	if v == nil || seen[v] {
		return false
	}
	seen[v] = true
	return slices.ContainsFunc(slices.Collect(eval.Contents(v)), func(inner eval.Value) bool { return holdsTags(inner, seen) })
}

// An Outline names what a wrapper has.
type Outline struct {
	Attributes []string
	Assigned   []string // the attributes, other than arguments, that the DAG file sets on the finished task
	Parameters []string // of the function, or of each __init__
	Positional []string // those to which op_args go, in order
	Rest       string   // the one that takes the other op_args, or ""
}

// Outline returns the names of the wrapper's parts.
func (w *Wrapper) Outline() (o Outline, err error) {
	err = w.inspect(func(t *task) {
		if t.sub != nil {
			for _, field := range t.sub.self.Fields() {
				o.Attributes = append(o.Attributes, field.Name)
				if field.Value != t.sub.constructed.get(field.Name) && t.args.get(field.Name) == nil {
					o.Assigned = append(o.Assigned, field.Name)
				}
			}
		}
		for _, call := range t.calls() {
			o.add(call)
		}
	})
	return o, err
}

func (o *Outline) add(call eval.Partial) {
	for i, p := range call.Func.(*eval.Function).Params {
		switch {
		case p.Kind == syntax.VarPositional:
			o.Rest = p.Name
		case p.Kind == syntax.VarKeyword:
		case p.Kind == syntax.KeywordOnly || i < len(call.Args.Pos):
			o.Parameters = append(o.Parameters, p.Name)
		default:
			o.Parameters = append(o.Parameters, p.Name)
			o.Positional = append(o.Positional, p.Name)
		}
	}
}

// calls returns the functions that take the task's arguments, each with those that
// it is known to get: the callable that the source gives it, or else each __init__ of its class.
func (t *task) calls() []eval.Partial {
	callable := t.args.get("python_callable")
	if t.sub != nil && t.sub.given.get("python_callable") == nil {
		return t.sub.inits
	}
	var bound eval.Args
	for range t.r.Limits.Nesting {
		switch f := callable.(type) {
		case *eval.Function:
			i := slices.IndexFunc(f.Fields(), func(field *eval.Var) bool { return field.Name == "__wrapped__" })
			if i < 0 {
				return []eval.Partial{{Func: f, Args: bound}}
			}
			callable = f.Fields()[i].Value
		case *eval.Partial:
			bound = eval.Args{Pos: slices.Concat(f.Args.Pos, bound.Pos), Named: arguments(f.Args.Named).with(bound.Named)}
			callable = f.Func
		case *eval.Method:
			bound.Pos = slices.Concat([]eval.Value{f.Self}, bound.Pos)
			callable = f.Func
		default:
			return nil
		}
	}
	return nil
}

// Default returns the value of a parameter that the task's own arguments leave
// out, or nil if it has none.
func (w *Wrapper) Default(name string) (dag.Value, error) {
	return w.inquiry.answer(question{
		key:     strings.Join([]string{w.dag, w.task, "default", name}, "\x00"),
		compute: func(r *Result) eval.Value { return w.in(r).defaultOf(name) },
		export:  asArgument(name),
	})
}

func (t *task) defaultOf(name string) eval.Value {
	t.r.t.MoveTo(t.pos)
	if t.sub == nil && t.class.heir != nil && t.args.get("python_callable") == nil {
		t.r.t.Fail(dag.Errorf(t.r.here(), "unknown-structure", "the task is mapped and is not given it, and its __init__ runs only when the DAG does").
			WithRemedy(`Refer to it under "args", with a default.`))
	}
	for _, call := range t.calls() {
		f := call.Func.(*eval.Function)
		i := slices.IndexFunc(f.Params, func(p *syntax.Param) bool { return p.Name == name })
		switch {
		case call.Args.Get(-1, name) != nil:
			return call.Args.Get(-1, name)
		case i < 0:
		case i < len(call.Args.Pos) && f.Params[i].Kind <= syntax.Positional:
			return call.Args.Pos[i]
		default:
			return f.Default(i)
		}
	}
	return nil
}

// Sources returns the names of the arguments from which __init__ may compute one
// of its parameters or, given "self.name", an attribute.
func (w *Wrapper) Sources(name string) (names []string, err error) {
	err = w.inspect(func(t *task) {
		if t.class.heir != nil {
			names = newFlow(t.class.heir).sources(name)
		}
	})
	return names, err
}

// Mentions reports whether any code of the user's class names an attribute.
func (w *Wrapper) Mentions(attribute string) (mentions bool, err error) {
	err = w.inspect(func(t *task) {
		mentions = t.class.heir != nil && slices.ContainsFunc(t.class.heir.Lineage(), func(c *eval.Class) bool {
			return c.Node != nil && slices.Contains(variablesIn(c.Node), "self."+attribute)
		})
	})
	return mentions, err
}

// TakesFromContext reports whether the task's own function or class names a key of
// Airflow's context, as a variable or in quotes.
func (w *Wrapper) TakesFromContext(key string) (takes bool, err error) {
	look := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			takes = takes || n.ID == key
		case *syntax.String:
			takes = takes || n.Value == key
		}
		return !takes
	}
	err = w.inspect(func(t *task) {
		for _, call := range t.calls() {
			syntax.Inspect(call.Func.(*eval.Function).Node, look)
		}
		if t.class.heir == nil {
			return
		}
		for _, c := range t.class.heir.Lineage() {
			if c.Node != nil {
				syntax.Inspect(c.Node, look)
			}
		}
	})
	return takes, err
}

// Passes reports whether the class hands an argument to the operator that it
// extends, and does nothing else with it.
func (w *Wrapper) Passes(argument string) (passes bool, err error) {
	err = w.inspect(func(t *task) {
		passes = t.sub != nil && !slices.ContainsFunc(t.sub.inits, func(call eval.Partial) bool {
			return !onlyPasses(call.Func.(*eval.Function), argument)
		})
	})
	return passes, err
}

// Evaluate returns what the user's function returns for the call, or what their
// constant holds if the call has no arguments and names no function.
func (w *Wrapper) Evaluate(call dag.Call) (dag.Value, error) {
	later := standIns{}
	v, err := w.inquiry.answer(question{
		compute: func(r *Result) eval.Value {
			ex := r.builder.exporter
			ex.t.MoveTo(w.in(r).pos)
			return ex.evaluate(call, later)
		},
		export: asArgument(""),
	})
	return later.restore(v), err
}

func (ex *exporter) evaluate(call dag.Call, later standIns) eval.Value {
	callee := ex.resolve(call.Func)
	if callee == nil {
		ex.t.Fail(dag.Errorf(dag.Pos{}, "unknown-structure", "the DAG folder has no module with such a member that dagmorph can read").
			WithRemedy("Name a function or a constant of your own, with its module."))
	}
	var args eval.Args
	for _, v := range call.Args {
		args.Pos = append(args.Pos, ex.imports(v, later))
	}
	for _, e := range call.Kwargs {
		args.Named = append(args.Named, eval.Named{Name: e.Key, Value: ex.imports(e.Value, later)})
	}
	switch callee.(type) {
	case *eval.Function, *eval.Method, *eval.Partial:
	default:
		if args.Pos == nil && args.Named == nil {
			return callee
		}
	}
	result := ex.t.Call(callee, args)
	if u, ok := result.(*eval.Unknown); ok && u.Stop != nil && u.Kind == eval.Called && u.Operands[0] == callee {
		panic(u.Stop) // the call as a whole was left for later
	}
	return result
}

// resolve returns the value of a name in one of the user's modules, or nil.
func (ex *exporter) resolve(symbol dag.Symbol) eval.Value {
	name, members, _ := strings.Cut(symbol.Name, ".")
	module := ex.r.main
	if symbol.Module != "" {
		module = ex.t.Import(symbol.Module)
	}
	if module == nil || module.Variable(name) == nil {
		return nil
	}
	v := module.Variable(name).Value
	for member := range strings.FieldsFuncSeq(members, func(r rune) bool { return r == '.' }) {
		v = ex.t.Attr(v, member)
	}
	return v
}

// imports returns a value of a graph as Python code sees it.
func (ex *exporter) imports(v dag.Value, later standIns) eval.Value {
	t := ex.t
	switch v := v.(type) {
	case dag.Null:
		return eval.None
	case dag.Bool:
		return eval.Bool(v)
	case dag.Int:
		return eval.Int(v)
	case dag.Float:
		return eval.Float(v)
	case dag.String:
		return eval.Str(v)
	case dag.List:
		var items []eval.Value
		for _, item := range v {
			items = append(items, ex.imports(item, later))
		}
		return t.NewList(items)
	case dag.Dict:
		d := t.NewDict()
		for _, e := range v {
			t.Put(d, eval.Str(e.Key), ex.imports(e.Value, later))
		}
		return d
	case dag.Concat:
		var parts []eval.Value
		for _, part := range v {
			parts = append(parts, t.Str(ex.imports(part, later)))
		}
		return t.Call(t.Attr(eval.Str(""), "join"), eval.Args{Pos: []eval.Value{t.NewList(parts)}})
	case dag.Symbol:
		if own := ex.resolve(v); own != nil {
			return own
		}
	case dag.Expr:
		if items, ok := model.Items(v); ok && strings.HasPrefix(v.Text[0], "(") {
			return eval.NewTuple(t.Items(ex.imports(items, later))...)
		}
	}
	return t.Formula(later.add(v))
}

// standIns holds the values that are known only later, by the code that stands
// for each in an evaluation. That code is no Python, and reads well in a message.
type standIns map[string]dag.Value

func (s standIns) add(v dag.Value) string {
	code := "‹" + text.Show(v) + "›"
	for s[code] != nil && !dag.Equal(s[code], v) {
		code += "'"
	}
	s[code] = v
	return code
}

func (s standIns) restore(v dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		if e, ok := v.(dag.Expr); ok && len(e.Holes) == 0 {
			return s[e.Text[0]]
		}
		return nil
	})
}

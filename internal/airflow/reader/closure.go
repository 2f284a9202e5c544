package reader

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

const indent = "    "

// closure returns a function or a class of the user's. Its definition goes to the
// top level. If it was executed several times among different variables, it goes
// within a function that takes those.
func (ex *exporter) closure(c *eval.Closure, v eval.Value, name string) dag.Value {
	if f, ok := v.(*eval.Function); ok && f.Owner != nil && f.Owner.Member(f.Name) != nil && ex.t.Attr(f.Owner, f.Name) == v {
		return attribute(ex.value(f.Owner), f.Name)
	}
	e := ex.newExcerpt(c.Module, eval.Undecorated(c.Node))
	if def, ok := c.Node.(*syntax.FuncDef); ok && len(def.Decorators) > 0 {
		keyword := "def"
		if def.Async {
			keyword = "async"
		}
		e.start = strings.LastIndex(c.Module.File.Source[:def.Name.Start], keyword)
	}
	captured := ex.captured(c, v, e)
	_, lambda := c.Node.(*syntax.Lambda)
	switch {
	case lambda:
		ex.linkOthers(c, e, captured)
		return ex.expression(e, captured)
	case captured == nil:
		return ex.hoist(c, v, name, e)
	}
	ex.linkOthers(c, e, append(slices.Clip(captured), eval.Named{Name: name}))
	return ex.generated("make_"+strings.TrimLeft(name, "_"), e, captured, name)
}

// captured returns the variables that differ from one execution of a definition to another.
func (ex *exporter) captured(c *eval.Closure, self eval.Value, e *excerpt) (captured arguments) {
	assigns := e.usage.Outer
	for _, name := range e.reads {
		variable := c.Variable(name)
		if variable == nil || variable.Value == nil || variable.Value == self {
			continue
		}
		early := arguments(c.Early).get(name)
		switch local := c.Module.Variable(name) != variable; {
		case early != nil && (early != variable.Value || ex.lastChange(early) > c.Born() && !ex.holdsStructure(early) ||
			!c.Unique() && variable.Born < variable.Changed && !local && !readsLate(e, name)):
			if readsLate(e, name) && early != variable.Value {
				ex.t.Unsupported("a function that reads %s both before and after it changes", name)
			}
			captured.set(name, early)
		case local && slices.Contains(assigns, name),
			local && !c.Unique() && variable.Imports == nil && !isStructure(variable.Value):
			captured.set(name, variable.Value)
		}
	}
	return captured
}

// readsLate reports whether the body of a function reads an outer name.
func readsLate(e *excerpt, name string) bool {
	var body syntax.Node
	switch n := e.node.(type) {
	case *syntax.FuncDef:
		body = n.Body[0]
	case *syntax.Lambda:
		body = n.Body
	default:
		return false
	}
	return slices.ContainsFunc(e.occurrences(name), func(at *syntax.Name) bool { return at.Start >= body.Extent().Start })
}

func isStructure(v eval.Value) bool {
	switch eval.Native(v).(type) {
	case *workflow, *task, *output, *group:
		return true
	}
	return false
}

// linkOthers links all the names that a definition reads, but for the given ones.
func (ex *exporter) linkOthers(c *eval.Closure, e *excerpt, given arguments) {
	for _, name := range e.reads {
		if given.index(name) < 0 {
			e.link(name, c.Variable(name))
		}
	}
}

// hoist defines a function or a class at the top level.
func (ex *exporter) hoist(c *eval.Closure, v eval.Value, own string, e *excerpt) dag.Value {
	name := ex.names[v]
	if name == "" {
		// All executions of a definition are alike unless they see different tasks.
		alike := !slices.ContainsFunc(e.reads, func(read string) bool {
			variable := c.Variable(read)
			return variable != nil && isStructure(variable.Value) && c.Module.Variable(read) != variable
		})
		name = ex.hoisted[c.Node]
		if name != "" && alike {
			return dag.Symbol{Name: name}
		}
		name = own
		if ex.bound[name] != nil || !ex.givesWay(name, v) {
			name = ex.fresh(own)
		}
		ex.bound[name] = v
		ex.names[v] = name
		ex.hoisted[c.Node] = name
	}
	if name != own {
		switch n := c.Node.(type) {
		case *syntax.FuncDef:
			e.edits = append(e.edits, edit{n.Name.Span, name})
		case *syntax.ClassDef:
			e.edits = append(e.edits, edit{n.Name.Span, name})
		}
	}
	ex.linkOthers(c, e, nil)
	pos := ex.r.position(eval.Pos{Module: c.Module, Offset: e.start})
	ex.add(model.Definition{Binds: []string{name}, Uses: e.uses, Code: e.withComments(e.text("")), Pos: pos}, c.Born())
	return dag.Symbol{Name: name}
}

// givesWay reports whether a top-level variable leaves its name to f: it is what
// @task made of f, or a task, which the writer can name otherwise.
func (ex *exporter) givesWay(name string, f eval.Value) bool {
	v := ex.r.main.Variable(name)
	if v == nil {
		return false
	}
	_, isTask := eval.Native(v.Value).(*task)
	d, ok := v.Value.(*taskDecorator)
	return isTask || ok && d.function == f
}

// expression returns an expression of the user's, among the given variables.
func (ex *exporter) expression(e *excerpt, variables arguments) dag.Value {
	// Its top-level names become holes, so that the writer sees them. So do the
	// defaults of a lambda.
	const mark = "\x00"
	for _, name := range e.reads {
		if slices.Contains(e.uses, name) && !slices.ContainsFunc(e.edits, func(change edit) bool { return change.Start == e.occurrences(name)[0].Start }) {
			e.rename(name, name)
		}
	}
	var holes []dag.Value
	hole := func(v dag.Value) string {
		holes = append(holes, v)
		return mark + strconv.Itoa(len(holes)-1) + mark
	}
	for i, change := range e.edits {
		if root, _, _ := strings.Cut(change.text, "."); slices.Contains(e.uses, root) {
			e.edits[i].text = hole(dag.Symbol{Name: root}) + change.text[len(root):]
		}
	}
	variables = slices.DeleteFunc(variables, func(v eval.Named) bool {
		_, lambda := e.node.(*syntax.Lambda)
		at := e.occurrences(v.Name)
		isDefault := lambda && len(at) == 1 && !readsLate(e, v.Name) && !e.inFormatted(at[0].Start)
		if isDefault {
			e.edits = append(e.edits, edit{at[0].Span, hole(ex.value(v.Value))})
		}
		return isDefault
	})
	code := dag.Expr{Lang: model.Python}
	for i, piece := range strings.Split(e.text(""), mark) {
		if i%2 == 0 {
			code.Text = append(code.Text, piece)
		} else {
			n, _ := strconv.Atoi(piece)
			code.Holes = append(code.Holes, holes[n])
		}
	}
	if len(variables) == 0 {
		return code
	}
	var (
		names  []string
		values []eval.Value
	)
	for _, v := range variables {
		names = append(names, v.Name)
		values = append(values, v.Value)
	}
	code.Text[0] = "lambda " + strings.Join(names, ", ") + ": " + code.Text[0]
	return ex.call(code, eval.Args{Pos: values})
}

// generated returns the call of a function that runs a statement of the user's
// among the given variables, and returns the result.
func (ex *exporter) generated(wanted string, e *excerpt, variables arguments, result string) dag.Value {
	var params []string
	for _, v := range variables {
		params = append(params, v.Name)
	}
	rest := "(" + strings.Join(params, ", ") + "):\n" + e.text(indent) + "\n\n" + indent + "return " + result
	return ex.call(ex.function(wanted, rest, e), eval.Args{Named: variables})
}

// function defines, once, the function whose code after its name is rest. That
// holds the excerpt, unless it is nil.
func (ex *exporter) function(wanted, rest string, e *excerpt) dag.Symbol {
	if ex.functions[rest] == "" {
		name := ex.fresh(wanted)
		ex.functions[rest] = name
		ex.bound[name] = eval.None
		d := model.Definition{Binds: []string{name}, Code: "def " + name + rest, Pos: ex.r.here()}
		if e != nil {
			d.Uses, d.Code, d.Pos = e.uses, e.withComments(d.Code), ex.r.position(eval.Pos{Module: e.module, Offset: e.start})
		}
		ex.add(d, 0) // nothing in it runs before it is called, so it can come first
	}
	return dag.Symbol{Name: ex.functions[rest]}
}

// block returns the result of code that the evaluator left unread.
func (ex *exporter) block(u *eval.Unknown) dag.Value {
	e := ex.newExcerpt(u.Block.Module, u.Block.Node)
	var variables arguments
	for _, in := range u.Named {
		ex.checkSettled(in.Value, u)
		v := u.Block.Module.Variable(in.Name)
		if v == nil || v.Value != in.Value || v.Changed > u.Born() || slices.Contains(u.Block.Outputs, in.Name) {
			variables = append(variables, in)
		}
	}
	for _, name := range e.reads {
		if variables.index(name) < 0 && !slices.Contains(u.Block.Outputs, name) {
			e.link(name, u.Block.Module.Variable(name))
		}
	}
	if _, statement := u.Block.Node.(syntax.Stmt); statement {
		return ex.generated("compute_"+strings.ToLower(strings.Join(u.Block.Outputs[:min(1, len(u.Block.Outputs))], "")), e, variables, "locals()")
	}
	return ex.expression(e, variables)
}

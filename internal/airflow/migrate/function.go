package migrate

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// This file finds the functions of a piece of source, and who calls each.

// A function is a def or a lambda. The top level counts as one too.
type function struct {
	node   syntax.Node // nil at the top level
	name   string      // by which it is called, or ""
	params []*syntax.Param
	parent *function
	class  *syntax.ClassDef // if it is a method

	assigned map[string][]syntax.Expr // the values of its variables; nil for one that is not told
	holds    map[string]holding       // what its parameters and variables are found to hold

	tasks []taskCall // the ways in which Airflow calls it
	calls []site     // the ways in which the user's code does
}

// A taskCall is what a task passes to its function besides the context.
type taskCall struct {
	positional int
	keywords   []string
	open       bool // it may pass more
}

// A site is an expression with the function in which it stands.
type site struct {
	call *syntax.Call
	in   *function
}

// functions indexes those of a piece of source.
type functions struct {
	all     []*function // the top level first
	byNode  map[syntax.Node]*function
	byName  map[string][]*function // a method's name starts with a dot
	reads   map[string]int         // how often each of those names occurs outside a definition's head
	defined map[string]bool        // the attributes that the source sets or defines itself
	sites   []site
	handed  []handing
}

// A handing is a place where a function is given to Airflow.
type handing struct {
	function syntax.Expr
	taskCall
}

func findFunctions(body []syntax.Stmt) *functions {
	fs := &functions{byNode: map[syntax.Node]*function{}, byName: map[string][]*function{}, reads: map[string]int{}, defined: map[string]bool{}}
	top := fs.add(&function{})
	for _, stmt := range body {
		fs.scan(stmt, top, nil)
	}
	for _, s := range fs.sites {
		if f := fs.named(s.call.Func); f != nil && f.isTask() {
			f.tasks = append(f.tasks, callOfTask(s.call))
		} else if f != nil {
			f.calls = append(f.calls, s)
		}
	}
	for _, h := range fs.handed {
		if f := fs.named(h.function); f != nil {
			f.tasks = append(f.tasks, h.taskCall)
		}
	}
	return fs
}

func (fs *functions) add(f *function) *function {
	f.assigned, f.holds = map[string][]syntax.Expr{}, map[string]holding{}
	fs.all = append(fs.all, f)
	fs.byNode[f.node] = f
	return f
}

func (fs *functions) name(f *function, name string) {
	f.name = name
	fs.byName[name] = append(fs.byName[name], f)
	fs.reads[name]-- // the name in its head is visited like any other
}

// named returns the one function that an expression can stand for, or nil.
func (fs *functions) named(x syntax.Expr) *function {
	var candidates []*function
	switch x := x.(type) {
	case *syntax.Lambda:
		return fs.byNode[x]
	case *syntax.Name:
		candidates = fs.byName[x.ID]
	case *syntax.Attribute:
		if lastName(x.X) == "self" {
			candidates = fs.byName["."+x.Name]
		}
	}
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

// scan indexes a node that stands within a function, and directly within a class unless that is nil.
func (fs *functions) scan(root syntax.Node, in *function, class *syntax.ClassDef) {
	syntax.Inspect(root, func(n syntax.Node) bool {
		if n == in.node {
			return true
		}
		switch n := n.(type) {
		case *syntax.ClassDef:
			for _, stmt := range n.Body {
				fs.scan(stmt, in, n)
				for _, name := range syntax.Uses(stmt).Binds {
					fs.defined[name] = true
				}
			}
			return false
		case *syntax.FuncDef:
			fs.scanDefinition(n, in, class)
			return false
		case *syntax.Lambda:
			fs.scan(n, fs.add(&function{node: n, params: n.Params, parent: in}), nil)
			return false
		case *syntax.Assign:
			fs.scanAssignment(n.Targets, n.Value, in, class)
			return false
		case *syntax.AnnAssign:
			fs.scanAssignment([]syntax.Expr{n.Target}, n.Value, in, class)
			return false
		case *syntax.AugAssign:
			if name, ok := n.Target.(*syntax.Name); ok {
				in.assigned[name.ID] = append(in.assigned[name.ID], n.Value, nil)
			}
		case *syntax.For:
			in.bindUntold(n.Target)
		case *syntax.Clause:
			in.bindUntold(n.Target)
		case *syntax.WithItem:
			in.bindUntold(n.Target)
		case *syntax.Name:
			fs.reads[n.ID]++
		case *syntax.Attribute:
			fs.reads["."+n.Name]++
		case *syntax.Call:
			fs.sites = append(fs.sites, site{n, in})
			for _, k := range n.Keywords {
				fs.noteHanding(k.Name, k.Value, n)
			}
		case *syntax.Dict:
			for i, key := range n.Keys {
				if name, ok := key.(*syntax.String); ok && name.Value != "python_callable" {
					fs.noteHanding(name.Value, n.Values[i], nil)
				}
			}
		}
		return true
	})
}

func (fs *functions) scanDefinition(def *syntax.FuncDef, in *function, class *syntax.ClassDef) {
	f := fs.add(&function{node: def, params: def.Params, parent: in, class: class})
	if class == nil {
		fs.name(f, def.Name.ID)
	} else {
		f.name = "." + def.Name.ID
		fs.byName[f.name] = append(fs.byName[f.name], f)
		fs.reads[def.Name.ID]--
	}
	fs.scan(def, f, nil)
}

func (fs *functions) scanAssignment(targets []syntax.Expr, value syntax.Expr, in *function, class *syntax.ClassDef) {
	fs.scan(value, in, nil)
	for _, target := range targets {
		fs.scan(target, in, nil)
		switch target := target.(type) {
		case *syntax.Name:
			if class != nil {
				continue
			}
			in.assigned[target.ID] = append(in.assigned[target.ID], value)
			if lambda, ok := value.(*syntax.Lambda); ok {
				fs.name(fs.byNode[lambda], target.ID)
			}
		case *syntax.Attribute:
			fs.defined[target.Name] = true
		case *syntax.Tuple, *syntax.List:
			in.bindUntold(target)
		}
	}
}

// bindUntold notes that the names in a target get values that no expression gives.
func (f *function) bindUntold(target syntax.Expr) {
	syntax.Inspect(target, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok {
			f.assigned[name.ID] = append(f.assigned[name.ID], nil)
		}
		return true
	})
}

// noteHanding notes an argument, if Airflow calls it with the context. The call
// in which it stands is nil for an entry of a dict, such as default_args.
func (fs *functions) noteHanding(argument string, value syntax.Expr, call *syntax.Call) {
	switch {
	case argument == "python_callable":
		fs.handed = append(fs.handed, handing{value, callOfOperator(call)})
	case takesContext(argument):
		callbacks := []syntax.Expr{value}
		if list, ok := value.(*syntax.List); ok {
			callbacks = list.Elts
		}
		for _, callback := range callbacks {
			fs.handed = append(fs.handed, handing{callback, taskCall{positional: wholeContext}})
		}
	}
}

// wholeContext, as a number of positional arguments, says that the first is the context.
const wholeContext = -1

// takesContext reports whether an argument of a task or a DAG is a function that is given the context.
func takesContext(argument string) bool {
	return strings.HasPrefix(argument, "on_") && strings.HasSuffix(argument, "_callback") || argument == "pre_execute" || argument == "post_execute"
}

// callOfOperator returns what an operator passes to its python_callable.
func callOfOperator(call *syntax.Call) (c taskCall) {
	for _, k := range call.Keywords {
		switch k.Name {
		case "":
			c.open = true
		case "op_args":
			items, known := itemsOf(k.Value)
			c.positional, c.open = len(items), c.open || !known
		case "op_kwargs":
			keys, known := keysOf(k.Value)
			c.keywords, c.open = keys, c.open || !known
		}
	}
	return c
}

// callOfTask returns what the call of a @task function passes to it.
func callOfTask(call *syntax.Call) taskCall {
	_, known := itemsOf(&syntax.List{Elts: call.Args})
	c := taskCall{positional: len(call.Args), open: !known}
	for _, k := range call.Keywords {
		c.keywords, c.open = append(c.keywords, k.Name), c.open || k.Name == ""
	}
	return c
}

func itemsOf(x syntax.Expr) (items []syntax.Expr, known bool) {
	switch x := x.(type) {
	case *syntax.List:
		items = x.Elts
	case *syntax.Tuple:
		items = x.Elts
	default:
		return nil, false
	}
	return items, !slices.ContainsFunc(items, func(item syntax.Expr) bool {
		_, starred := item.(*syntax.Starred)
		return starred
	})
}

func keysOf(x syntax.Expr) (keys []string, known bool) {
	d, ok := x.(*syntax.Dict)
	if !ok {
		return nil, false
	}
	for _, key := range d.Keys {
		if text, ok := key.(*syntax.String); ok {
			keys = append(keys, text.Value)
		}
	}
	return keys, len(keys) == len(d.Keys)
}

// isTask reports whether f has a decorator such as @task or @task.branch(...).
func (f *function) isTask() bool {
	def, ok := f.node.(*syntax.FuncDef)
	return ok && slices.ContainsFunc(def.Decorators, func(decorator syntax.Expr) bool {
		if call, ok := decorator.(*syntax.Call); ok {
			decorator = call.Func
		}
		variant, _ := decorator.(*syntax.Attribute)
		return lastName(decorator) == "task" || variant != nil && lastName(variant.X) == "task"
	})
}

// isOperatorMethod reports whether f is a method of a class that extends an operator.
func (f *function) isOperatorMethod() bool { return f.class != nil && extendsOperator(f.class) }

func extendsOperator(class *syntax.ClassDef) bool {
	return slices.ContainsFunc(class.Bases, func(base syntax.Expr) bool { return looksLikeOperator(lastName(base)) })
}

func looksLikeOperator(class string) bool {
	return strings.HasSuffix(class, "Operator") || strings.HasSuffix(class, "Sensor")
}

// param returns the parameter with a name, or nil.
func (f *function) param(name string) *syntax.Param {
	return firstParam(f.params, func(p *syntax.Param) bool { return p.Name == name })
}

// rest returns the parameter that takes the other keyword arguments, or nil.
func (f *function) rest() *syntax.Param {
	return firstParam(f.params, func(p *syntax.Param) bool { return p.Kind == syntax.VarKeyword })
}

func firstParam(params []*syntax.Param, is func(*syntax.Param) bool) *syntax.Param {
	if i := slices.IndexFunc(params, is); i >= 0 {
		return params[i]
	}
	return nil
}

// arguments returns the parameters that a call fills, which leaves out self.
func (f *function) arguments() []*syntax.Param {
	if f.class != nil && len(f.params) > 0 && (f.params[0].Name == "self" || f.params[0].Name == "cls") {
		return f.params[1:]
	}
	return f.params
}

// argumentFor returns what a call passes for the parameter at an index of arguments, or nil.
func (f *function) argumentFor(i int, call *syntax.Call) syntax.Expr {
	p := f.arguments()[i]
	if p.Kind <= syntax.Positional && i < len(call.Args) {
		return call.Args[i]
	}
	name := p.Name
	if p.Kind == syntax.VarKeyword {
		name = ""
	}
	return keywordOf(call, name)
}

// keywordOf returns the value of a keyword argument, or nil. That of ** has no name.
func keywordOf(call *syntax.Call, name string) syntax.Expr {
	for _, k := range call.Keywords {
		if k.Name == name {
			return k.Value
		}
	}
	return nil
}

// lastName returns the word that ends a name or an attribute, or "".
func lastName(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Name:
		return x.ID
	case *syntax.Attribute:
		return x.Name
	}
	return ""
}

package migrate

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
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

	stored map[string][]string // the keys that it stores in what its variables hold

	tasks   []taskCall           // the ways in which Airflow calls it
	calls   []site               // the ways in which the code of its source does
	told    map[syntax.Expr]bool // the expressions of its source that name it for one of those
	foreign foreignUses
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

	targets           map[string]int // how many of the reads of a name bind it
	hasUntoldCallable bool           // some python_callable is not known as a function of the source
}

// A handing is a place where a function is given to Airflow.
type handing struct {
	function syntax.Expr
	in       *function
	taskCall
}

func findFunctions(body []syntax.Stmt) *functions {
	fs := &functions{byNode: map[syntax.Node]*function{}, byName: map[string][]*function{}, reads: map[string]int{}, defined: map[string]bool{}, targets: map[string]int{}}
	top := fs.add(&function{})
	for _, stmt := range body {
		fs.scan(stmt, top, nil)
	}
	for _, s := range fs.sites {
		f := fs.named(s.call.Func)
		switch {
		case f == nil:
			continue
		case f.isTask():
			f.tasks = append(f.tasks, callOfTask(s.call))
		default:
			f.calls = append(f.calls, s)
		}
		f.told[s.call.Func] = true
	}
	fs.resolveHandings()
	for _, h := range fs.handed {
		if f := fs.named(h.function); f != nil {
			f.tasks = append(f.tasks, h.taskCall)
			f.told[h.function] = true
		} else if h.positional != wholeContext {
			fs.hasUntoldCallable = true
		}
	}
	return fs
}

// resolveHandings replaces each choice by its branches, and each variable that
// serves only to hand functions to Airflow by its values.
func (fs *functions) resolveHandings() {
	times := map[string]int{}
	for _, h := range fs.handed {
		if name, ok := h.function.(*syntax.Name); ok {
			times[name.ID]++
		}
	}
	var resolved []handing
	for _, h := range fs.handed {
		values := []syntax.Expr{h.function}
		if name, ok := h.function.(*syntax.Name); ok && fs.byName[name.ID] == nil && h.in.param(name.ID) == nil {
			isOnlyHanded := fs.reads[name.ID] <= times[name.ID]+fs.targets[name.ID]
			if own := h.in.assigned[name.ID]; isOnlyHanded && own != nil {
				values = slices.Clone(own)
			}
		}
		for ; len(values) > 0; values = values[1:] {
			if choices := choicesOf(values[0]); choices != nil {
				values = append(values, choices...)
			} else {
				resolved = append(resolved, handing{values[0], h.in, h.taskCall})
			}
		}
	}
	fs.handed = resolved
}

// choicesOf returns the expressions of which x gives one, or nil if it is no choice.
func choicesOf(x syntax.Expr) []syntax.Expr {
	switch x := x.(type) {
	case *syntax.IfExpr:
		return []syntax.Expr{x.Then, x.Else}
	case *syntax.BoolOp:
		if x.Op == "or" {
			return x.Values
		}
		return x.Values[len(x.Values)-1:] // the others give only what is false
	case *syntax.Named:
		return []syntax.Expr{x.Value}
	}
	return nil
}

// describesFunction reports whether an attribute is one that leads to no call of its function.
func describesFunction(n *syntax.Attribute) bool { return n.Name == "__name__" || n.Name == "__doc__" }

func (f *function) isTopLevel() bool {
	return f.class == nil && f.parent != nil && f.parent.node == nil
}

func (fs *functions) add(f *function) *function {
	f.assigned, f.holds = map[string][]syntax.Expr{}, map[string]holding{}
	f.stored, f.told = map[string][]string{}, map[syntax.Expr]bool{}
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
		if syntax.LastName(x.X) == "self" {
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
				for _, name := range syntax.Binds(stmt) {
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
		case *syntax.Named:
			fs.bind(in, n.Target, n.Value)
		case *syntax.For:
			fs.bind(in, n.Target, elementsOf(n.Iter)...)
		case *syntax.Clause:
			fs.bind(in, n.Target, elementsOf(n.Iter)...)
		case *syntax.WithItem:
			fs.bind(in, n.Target, nil)
		case *syntax.Name:
			fs.reads[n.ID]++
		case *syntax.Attribute:
			fs.reads["."+n.Name]++
			if name, ok := n.X.(*syntax.Name); ok && describesFunction(n) {
				fs.reads[name.ID]--
			}
		case *syntax.Call:
			fs.sites = append(fs.sites, site{n, in})
			for _, k := range n.Keywords {
				fs.noteHanding(k.Name, k.Value, in, n)
			}
			in.noteUpdate(n)
		case *syntax.Dict:
			for i, key := range n.Keys {
				if name, ok := key.(*syntax.String); ok && name.Value != "python_callable" {
					fs.noteHanding(name.Value, n.Values[i], in, nil)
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
			fs.bind(in, target, value)
			if lambda, ok := value.(*syntax.Lambda); ok {
				fs.name(fs.byNode[lambda], target.ID)
			}
		case *syntax.Attribute:
			fs.defined[target.Name] = true
		case *syntax.Tuple, *syntax.List:
			fs.bind(in, target, value)
		case *syntax.Subscript:
			in.store(target.X, labelOf(target.Index))
		}
	}
}

// bind notes that a target gets each of some values. One is nil if no expression gives it.
func (fs *functions) bind(in *function, target syntax.Expr, values ...syntax.Expr) {
	switch target := target.(type) {
	case *syntax.Name:
		in.assigned[target.ID] = append(in.assigned[target.ID], values...)
		fs.targets[target.ID]++
	case *syntax.Starred:
		fs.bind(in, target.X, nil)
	}
	parts, plain := itemsOf(target)
	for i, part := range parts {
		column := make([]syntax.Expr, len(values))
		for j, value := range values {
			if items, known := itemsOf(value); known && plain && len(items) == len(parts) {
				column[j] = items[i]
			}
		}
		fs.bind(in, part, column...)
	}
}

// elementsOf returns what a loop over x takes in turn, or one nil if x does not show that.
func elementsOf(x syntax.Expr) []syntax.Expr {
	if items, known := itemsOf(x); known && len(items) > 0 {
		return items
	}
	return []syntax.Expr{nil}
}

func (f *function) store(in syntax.Expr, keys ...string) {
	if name, ok := in.(*syntax.Name); ok {
		f.stored[name.ID] = append(f.stored[name.ID], keys...)
	}
}

// noteUpdate notes the keys that a call stores, if it is one of a dict's update.
func (f *function) noteUpdate(call *syntax.Call) {
	method, ok := call.Func.(*syntax.Attribute)
	if !ok || method.Name != "update" {
		return
	}
	f.store(method.X, callOfTask(call).keywords...)
	for _, arg := range call.Args {
		keys, _ := keysOf(arg)
		f.store(method.X, keys...)
	}
}

// noteHanding notes an argument, if Airflow calls it with the context. The call
// in which it stands is nil for an entry of a dict, such as default_args.
func (fs *functions) noteHanding(argument string, value syntax.Expr, in *function, call *syntax.Call) {
	switch {
	case argument == "python_callable":
		fs.handed = append(fs.handed, handing{value, in, callOfOperator(call)})
	case takesContext(argument):
		callbacks := []syntax.Expr{value}
		if list, ok := value.(*syntax.List); ok {
			callbacks = list.Elts
		}
		for _, callback := range callbacks {
			fs.handed = append(fs.handed, handing{callback, in, taskCall{positional: wholeContext}})
		}
	}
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

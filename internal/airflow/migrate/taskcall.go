package migrate

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file tells which functions Airflow calls, and with what.

// A taskCall is what a task passes to its function besides the context.
type taskCall struct {
	positional int
	keywords   []string
	open       bool // it may pass more
}

// wholeContext, as a number of positional arguments, says that the first is the context.
const wholeContext = -1

// takesContext reports whether an argument of a task or a DAG is a function that is given the context.
func takesContext(argument string) bool {
	return strings.HasPrefix(argument, "on_") && strings.HasSuffix(argument, "_callback") || argument == "pre_execute" || argument == "post_execute"
}

// callOfOperator returns what an operator passes to its python_callable.
func callOfOperator(call *syntax.Call) (c taskCall) {
	c.open = isFactory(syntax.LastName(call.Func)) // which may add op_kwargs
	for _, k := range call.Keywords {
		switch k.Name {
		case "":
			c.open = true
		case "op_args":
			items, known := itemsOf(k.Value)
			c.positional = len(items)
			c.open = c.open || !known
		case "op_kwargs":
			keys, known := keysOf(k.Value)
			c.keywords, c.open = keys, c.open || !known
		}
	}
	return c
}

// isFactory reports whether a name is that of a function, rather than of a class or one of its constructors.
func isFactory(name string) bool {
	return name == strings.ToLower(name) && name != "partial" && name != "__init__"
}

// callOfTask returns what the call of a @task function passes to it.
func callOfTask(call *syntax.Call) taskCall {
	_, known := itemsOf(&syntax.List{Elts: call.Args})
	c := taskCall{positional: len(call.Args), open: !known}
	for _, k := range call.Keywords {
		c.keywords = append(c.keywords, k.Name)
		c.open = c.open || k.Name == ""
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
		return syntax.LastName(decorator) == "task" || variant != nil && syntax.LastName(variant.X) == "task"
	})
}

// isOperatorMethod reports whether f is a method of a class that extends an operator.
func (f *function) isOperatorMethod() bool { return f.class != nil && extendsOperator(f.class) }

func extendsOperator(class *syntax.ClassDef) bool {
	return slices.ContainsFunc(class.Bases, func(base syntax.Expr) bool { return catalog.HasOperatorSuffix(syntax.LastName(base)) })
}

package reader

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// This file adds the syntax of code to a digest.

// code adds the syntax of a definition.
func (d *digester) code(definition usage.Definition) {
	if !d.isNew(definition.Node) {
		return
	}
	isOutermost := len(d.roots.Code) == 0
	d.roots.Code = append(d.roots.Code, definition)
	d.setAside = map[syntax.Node]*[]string{}
	node := definition.Node
	if f, ok := node.(*syntax.FuncDef); ok && isOutermost { // what its decorators make of it is among the values
		d.setReturnsAside(f.Body)
		node = &syntax.FuncDef{Async: f.Async, Params: f.Params, Body: f.Body}
	} else if c, ok := node.(*syntax.ClassDef); ok && isOutermost {
		node = &syntax.ClassDef{Decorators: c.Decorators, Keywords: c.Keywords, Body: c.Body}
	}
	d.tree(reflect.ValueOf(node))
}

func (d *digester) setReturnsAside(body []syntax.Stmt) {
	for _, statement := range body {
		switch s := statement.(type) {
		case *syntax.Return:
			d.setStringsAside(s.Value, &d.Returned)
		case *syntax.FuncDef, *syntax.ClassDef:
		default:
			d.setReturnsAside(slices.Concat(syntax.Blocks(s)...))
		}
	}
}

// setStringsAside sees to it that the strings which an expression may be, or list, go into a list.
func (d *digester) setStringsAside(e syntax.Expr, list *[]string) {
	switch e := e.(type) {
	case *syntax.String:
		d.setAside[e] = list
	case *syntax.IfExpr:
		d.setStringsAside(e.Then, list)
		d.setStringsAside(e.Else, list)
	case *syntax.List:
		for _, item := range e.Elts {
			d.setStringsAside(item, list)
		}
	}
}

// tree adds a part of a syntax tree, field by field, so that no kind of node is missed.
func (d *digester) tree(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if v.IsNil() {
			d.write(nil)
		} else if n, isNode := v.Interface().(syntax.Node); v.Kind() == reflect.Interface || !isNode || d.enter(n) {
			d.tree(v.Elem())
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[syntax.Span]() {
			return
		}
		d.write(v.Type().Name())
		for i := range v.NumField() {
			d.tree(v.Field(i))
		}
	case reflect.Slice:
		for i := range v.Len() {
			if !isDocstring(v.Index(i).Interface()) {
				d.tree(v.Index(i))
			}
		}
		d.write("end")
	default:
		d.write(fmt.Sprint(v))
	}
}

func isDocstring(node any) bool {
	statement, ok := node.(*syntax.ExprStmt)
	if ok {
		_, ok = statement.X.(*syntax.String)
	}
	return ok
}

// enter notes what a node tells, and reports whether its fields are yet to be added.
func (d *digester) enter(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Int:
		d.write(n.Value, n.Big.String())
		return false
	case *syntax.String:
		d.write(n.Bytes)
		if list := d.setAside[n]; list != nil {
			*list = append(*list, n.Value)
			d.write("aside")
		} else {
			d.text(n.Value)
		}
		return false
	case *syntax.Attribute:
		d.attributes[n.Name] = true
	case *syntax.Call:
		d.setStringsAside(pulledBy(n), &d.Pulled)
	case *syntax.Import:
		d.needsSurvey = true
	case *syntax.ImportFrom:
		d.needsSurvey = true
		d.write(n.Level)
		for _, alias := range n.Names {
			d.write(catalog.Canonical(n.Module+"."+alias.Name), alias.Name, alias.As)
		}
		return false
	}
	return true
}

// pulledBy returns the task_ids of a call of xcom_pull for the same DAG, or nil.
func pulledBy(call *syntax.Call) (ids syntax.Expr) {
	if method, ok := call.Func.(*syntax.Attribute); !ok || method.Name != "xcom_pull" || len(call.Args) > 1 {
		return nil
	}
	if len(call.Args) == 1 {
		ids = call.Args[0]
	}
	for _, k := range call.Keywords {
		switch k.Name {
		case "task_ids":
			ids = k.Value
		case "dag_id", "":
			return nil
		}
	}
	return ids
}

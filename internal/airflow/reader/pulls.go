package reader

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds what a callable pulls and what it returns.

// pulls returns the outputs of the task's own DAG that a call of xcom_pull is known to fetch.
func (s *survey) pulls(sc scope, call *syntax.Call, depth int) (refs []dag.Ref) {
	argument := func(i int, name string) dag.Value {
		if e := call.Argument(i, name); e != nil {
			return s.constant(sc, e, depth)
		}
		return nil
	}
	key, known := cmp.Or(argument(2, "key"), dag.Value(dag.String(""))).(dag.String)
	if in := argument(1, "dag_id"); in != nil && !dag.Equal(in, dag.Null{}) && !dag.Equal(in, dag.String(s.task.workflow.id)) {
		return nil
	}
	if key == "return_value" || !known {
		key = ""
	}
	ids := argument(0, "task_ids")
	list, several := ids.(dag.List)
	if !several {
		list = dag.List{ids}
	}
	for _, id := range list {
		if id, ok := id.(dag.String); ok {
			refs = append(refs, dag.Ref{Node: string(id), Key: string(key)})
		}
	}
	return refs
}

func (s *survey) returns(sc scope) (values []dag.Value) {
	var add func(e syntax.Expr)
	add = func(e syntax.Expr) {
		if either, ok := e.(*syntax.IfExpr); ok {
			add(either.Then)
			add(either.Else)
		} else if v := s.constant(sc, e, 0); !slices.ContainsFunc(values, func(other dag.Value) bool { return dag.Equal(v, other) }) {
			values = append(values, v)
		}
	}
	s.r.t.Spend(len(sc.returns) * len(sc.returns))
	for _, e := range sc.returns {
		add(e)
	}
	return values
}

// constant returns the value of an expression as far as ids and pulls go.
func (s *survey) constant(sc scope, e syntax.Expr, depth int) dag.Value {
	const deepest = 8 // a local may be defined by itself
	s.r.t.Spend(1)
	if depth > deepest {
		return unknownResult()
	}
	var items []syntax.Expr
	join := false
	switch e := e.(type) {
	case nil, *syntax.None:
		return dag.Null{}
	case *syntax.String:
		return dag.String(e.Value)
	case *syntax.Int:
		return dag.Int(e.Value)
	case *syntax.Bool:
		return dag.Bool(e.Value)
	case *syntax.Name, *syntax.Attribute:
		if name, ok := e.(*syntax.Name); ok && sc.locals[name.ID] != nil {
			if v := s.constant(sc, sc.locals[name.ID], depth+1); !isList(v) { // which may have been changed since
				return v
			}
		}
		return s.outer(sc, dottedName(e))
	case *syntax.Call:
		if _, name := s.callee(sc, e.Func); name == ".xcom_pull" {
			if refs := s.pulls(sc, e, depth+1); len(refs) == 1 && isPlainPull(e) && s.task.workflow.byID[refs[0].Node] != nil {
				return refs[0]
			}
		}
		return unknownResult()
	case *syntax.Subscript:
		ref, ok := s.constant(sc, e.X, depth+1).(dag.Ref)
		switch index := s.constant(sc, e.Index, depth+1); index.(type) {
		case dag.Int, dag.String:
			ref.Path = append(slices.Clip(ref.Path), index)
			if ok {
				return ref
			}
		}
		return unknownResult()
	case *syntax.List:
		items = e.Elts
	case *syntax.Tuple:
		items = e.Elts
	case *syntax.FString:
		items, join = e.Parts, true
	case *syntax.Field:
		if e.Spec != nil || e.Conversion != 0 {
			return unknownResult()
		}
		return s.constant(sc, e.X, depth)
	case *syntax.Binary:
		x, xText := s.constant(sc, e.X, depth+1).(dag.String)
		if y, yText := s.constant(sc, e.Y, depth+1).(dag.String); xText && yText && e.Op == "+" {
			return x + y
		}
		return unknownResult()
	default:
		return unknownResult()
	}
	list := make(dag.List, len(items))
	for i, item := range items {
		list[i] = s.constant(sc, item, depth+1)
	}
	if !join {
		return list
	}
	if text, known := dag.Join(list...).(dag.String); known {
		return text
	}
	return unknownResult()
}

func isList(v dag.Value) bool { _, ok := v.(dag.List); return ok }

// isPlainPull reports whether a pull names one task, and at most a literal key.
func isPlainPull(call *syntax.Call) bool {
	for _, k := range call.Keywords {
		_, literal := k.Value.(*syntax.String)
		if _, list := k.Value.(*syntax.List); list || k.Name != "task_ids" && !(k.Name == "key" && literal) {
			return false
		}
	}
	if len(call.Args) == 1 {
		_, list := call.Args[0].(*syntax.List)
		return !list
	}
	return len(call.Args) == 0
}

// outer returns the value of a dotted name that starts with a parameter or with a variable around the function.
func (s *survey) outer(sc scope, dotted string) dag.Value {
	name, attribute, _ := strings.Cut(dotted, ".")
	v := sc.params.get(name)
	if _, local := sc.locals[name]; !local && name != "" {
		v = s.r.t.Resolve(&sc.function.Closure, name)
	}
	switch v := eval.Native(v).(type) {
	case *task:
		if attribute == "task_id" {
			return dag.String(v.id)
		}
	case *output:
		if v.task != nil && attribute == "operator.task_id" {
			return dag.String(v.task.id)
		} else if v.task != nil && attribute == "" {
			return dag.Ref{Node: v.task.id, Key: v.key}
		}
	case eval.Str:
		if attribute == "" && !strings.Contains(string(v), "{") {
			return dag.String(v)
		}
	case eval.Int:
		if attribute == "" {
			return dag.Int(v)
		}
	}
	return unknownResult()
}

package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// callables tells what the user's code that tasks run looks like from outside.
// That code is never evaluated.
type callables struct {
	r        *reader
	outlines map[syntax.Node]*outline
}

func newCallables(r *reader) *callables { return &callables{r, map[syntax.Node]*outline{}} }

// describe returns what is known of the code that a task runs, or nil if it runs none of the user's.
func (cs *callables) describe(t *task) *dag.Code {
	callable := t.args.get("python_callable")
	if callable == nil && t.class.heir == nil {
		return nil
	}
	s := survey{callables: cs, task: t, seen: map[eval.Value]bool{}}
	if callable != nil {
		s.code.Name = qualifiedName(callable)
		s.code.Returns = []dag.Value{unknownResult()}
		s.visit(callable)
		if f, ok := callable.(*eval.Function); ok {
			s.code.Returns = s.returns(s.scopeOf(f))
		}
	} else {
		s.code.Name, s.code.Returns = qualifiedName(t.class.heir), []dag.Value{unknownResult()}
		s.visit(t.class.heir)
	}
	slices.Sort(s.code.Calls)
	s.code.Calls = slices.Clip(slices.Compact(s.code.Calls))
	return &s.code
}

func unknownResult() dag.Value { return dag.Expr{Lang: model.Python, Text: []string{"..."}} }

// qualifiedName returns the name under which a function or a class is known, or "".
func qualifiedName(v eval.Value) string {
	switch v := v.(type) {
	case *eval.Function:
		return strings.TrimPrefix(v.Module.Name+"."+v.Name, ".")
	case *eval.Class:
		if v.Module != nil {
			return strings.TrimPrefix(v.Module.Name+"."+v.Name, ".")
		}
		return v.Name
	case *eval.Method:
		return qualifiedName(v.Func)
	case *eval.Partial:
		return qualifiedName(v.Func)
	case *eval.Builtin:
		return strings.TrimPrefix(v.Module+"."+v.Name, ".")
	case *eval.Unknown:
		return catalog.Canonical(v.Qualified())
	case *class:
		return v.name
	case *taskDecorator:
		return qualifiedName(v.function)
	}
	return ""
}

// A survey goes through the code of one task.
type survey struct {
	*callables
	task *task
	code dag.Code
	seen map[eval.Value]bool
}

// A scope gives meaning to the names of one function.
type scope struct {
	*outline
	function *eval.Function
	params   arguments // those that the task supplies
}

func (s *survey) scopeOf(f *eval.Function) scope {
	sc := scope{outline: s.outline(f), function: f}
	if eval.Value(f) != s.task.args.get("python_callable") {
		return sc
	}
	positional, _ := eval.Sequence(s.task.args.get("op_args"))
	named, _ := s.task.args.get("op_kwargs").(*eval.Dict)
	for i, p := range f.Params {
		if i < len(positional) && p.Kind <= syntax.Positional {
			sc.params.set(p.Name, positional[i])
		} else if named != nil && named.Lookup(p.Name) != nil {
			sc.params.set(p.Name, named.Lookup(p.Name))
		}
	}
	return sc
}

func (s *survey) visit(v eval.Value) {
	if v == nil || s.seen[v] {
		return
	}
	s.seen[v] = true
	defer s.r.t.Descend()()
	switch v := v.(type) {
	case *eval.Function:
		s.visitFunction(s.scopeOf(v))
	case *eval.Class:
		for _, c := range v.Lineage() {
			for _, member := range c.Members() {
				s.visit(member.Value)
			}
		}
	case *eval.Instance:
		s.visit(v.Class)
	case *eval.Method, *eval.Partial, *eval.Unknown:
		for inner := range eval.Contents(v) {
			s.visit(inner)
		}
	}
}

func (s *survey) visitFunction(sc scope) {
	s.r.t.Spend(4 * len(sc.calls))
	for _, call := range sc.calls {
		callee, name := s.callee(sc, call.Func)
		s.visit(callee)
		if name != "" {
			s.code.Calls = append(s.code.Calls, name)
		}
		if name != ".xcom_pull" {
			continue
		}
		for _, ref := range s.pulls(sc, call, 0) {
			if s.task.canPull(ref.Node) && !slices.ContainsFunc(s.code.Reads, func(other dag.Ref) bool { return dag.Equal(ref, other) }) {
				s.code.Reads = append(s.code.Reads, ref)
			}
		}
	}
}

// callee returns what an expression calls, as a value if it is the user's, and by name.
func (s *survey) callee(sc scope, e syntax.Expr) (eval.Value, string) {
	first, rest, _ := strings.Cut(dottedName(e), ".")
	if imported := sc.imports[first]; imported != "" {
		return nil, catalog.Canonical(strings.TrimSuffix(imported+"."+rest, "."))
	}
	var owner eval.Value
	if _, local := sc.locals[first]; !local && first != "" {
		owner = s.r.t.Resolve(&sc.function.Closure, first)
	}
	for m, ok := owner.(*eval.Module); ok && rest != ""; m, ok = owner.(*eval.Module) {
		first, rest, _ = strings.Cut(rest, ".")
		owner = nil
		if m.Variable(first) != nil {
			owner = m.Variable(first).Value
		}
	}
	if name := qualifiedName(owner); name != "" {
		return owner, catalog.Canonical(strings.TrimSuffix(name+"."+rest, "."))
	}
	if attribute, ok := e.(*syntax.Attribute); ok {
		return owner, "." + attribute.Name
	}
	return owner, ""
}

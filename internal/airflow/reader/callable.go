package reader

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/python/eval"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// callables tells what the user's code that tasks run looks like from outside.
// That code is never evaluated.
type callables struct {
	r        *reader
	outlines map[syntax.Node]*outline
}

func newCallables(r *reader) *callables { return &callables{r, map[syntax.Node]*outline{}} }

// An outline holds the parts of a function that matter to us.
type outline struct {
	calls   []*syntax.Call
	returns []syntax.Expr          // nil stands for None
	locals  map[string]syntax.Expr // each local name, with its value if it is assigned just once
	imports map[string]string      // the qualified names of the locals that it imports
}

func (cs *callables) outline(f *eval.Function) *outline {
	if o := cs.outlines[f.Node]; o != nil {
		return o
	}
	o := &outline{locals: map[string]syntax.Expr{}, imports: map[string]string{}}
	cs.outlines[f.Node] = o
	var body []syntax.Stmt
	switch n := f.Node.(type) {
	case *syntax.FuncDef:
		body = n.Body
	case *syntax.Lambda:
		body = []syntax.Stmt{&syntax.Return{Value: n.Body}}
	}
	for _, p := range f.Params {
		o.locals[p.Name] = nil
	}
	o.addBlock(body)
	if !leaves(body) {
		o.returns = append(o.returns, nil)
	}
	for _, s := range body {
		syntax.Inspect(s, func(n syntax.Node) bool {
			if call, ok := n.(*syntax.Call); ok {
				o.calls = append(o.calls, call)
			}
			return true
		})
	}
	return o
}

func (o *outline) addBlock(body []syntax.Stmt) {
	for _, s := range body {
		var value syntax.Expr
		switch s := s.(type) {
		case *syntax.Return:
			o.returns = append(o.returns, s.Value)
		case *syntax.Assign:
			if _, plain := s.Targets[0].(*syntax.Name); plain && len(s.Targets) == 1 {
				value = s.Value
			}
		case *syntax.Import:
			for _, alias := range s.Names {
				if o.imports[alias.Binds()] = alias.Binds(); alias.As != "" {
					o.imports[alias.As] = alias.Name
				}
			}
		case *syntax.ImportFrom:
			for _, alias := range s.Names {
				o.imports[alias.Binds()] = s.Module + "." + alias.Name
			}
		case *syntax.If, *syntax.Try, *syntax.With:
			// Only what their blocks bind can have a value that we know.
			for _, block := range syntax.Blocks(s) {
				o.addBlock(block)
			}
			continue
		case *syntax.For, *syntax.While, *syntax.Match:
			for _, block := range syntax.Blocks(s) {
				o.addBlock(block)
			}
		}
		for _, name := range syntax.Uses(s).Binds {
			if _, again := o.locals[name]; again {
				o.locals[name] = nil
			} else {
				o.locals[name] = value
			}
		}
	}
}

// leaves reports whether control never reaches the end of a block.
func leaves(body []syntax.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	switch s := body[len(body)-1].(type) {
	case *syntax.Return, *syntax.Raise:
		return true
	case *syntax.If:
		return leaves(s.Body) && leaves(s.Else)
	case *syntax.With:
		return leaves(s.Body)
	case *syntax.Try:
		return (leaves(s.Body) || leaves(s.Else)) && !slices.ContainsFunc(s.Handlers, func(h *syntax.Handler) bool { return !leaves(h.Body) })
	}
	return false
}

// describe returns what is known of the code that a task runs, or nil if it runs none of the user's.
func (cs *callables) describe(t *task) *dag.Code {
	s := survey{callables: cs, task: t, seen: map[eval.Value]bool{}, calls: map[string]bool{}}
	callable := t.args.get("python_callable")
	switch {
	case callable != nil:
		s.code.Name = qualifiedName(callable)
		s.code.Returns = []dag.Value{unknownResult()}
		s.visit(callable)
		if f, ok := callable.(*eval.Function); ok {
			s.code.Returns = s.returns(s.scopeOf(f))
		}
	case t.class.heir != nil:
		s.code.Name, s.code.Returns = qualifiedName(t.class.heir), []dag.Value{unknownResult()}
		s.visit(t.class.heir)
	default:
		return nil
	}
	s.code.Calls = slices.Sorted(maps.Keys(s.calls))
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
	task  *task
	code  dag.Code
	seen  map[eval.Value]bool
	calls map[string]bool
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
		if s.visit(callee); name != "" {
			s.calls[name] = true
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
		if owner = nil; m.Variable(first) != nil {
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

// pulls returns the outputs of the task's own DAG that a call of xcom_pull is known to fetch.
func (s *survey) pulls(sc scope, call *syntax.Call, depth int) (refs []dag.Ref) {
	argument := func(i int, name string) dag.Value {
		if i < len(call.Args) {
			return s.constant(sc, call.Args[i], depth)
		}
		if i := slices.IndexFunc(call.Keywords, func(k *syntax.Keyword) bool { return k.Name == name }); i >= 0 {
			return s.constant(sc, call.Keywords[i].Value, depth)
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
	if s.r.t.Spend(1); depth > deepest {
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
			if ref.Path = append(slices.Clip(ref.Path), index); ok {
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

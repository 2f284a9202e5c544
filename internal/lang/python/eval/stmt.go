package eval

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A flow says where control goes after a statement.
type flow uint8

const (
	proceeds flow = iota
	breaks
	continues
	returns
)

// Statement returns the innermost statement being executed, with its module.
func (t *Thread) Statement() (syntax.Stmt, *Module) { return t.frame.stmt, t.frame.module }

func (t *Thread) block(body []syntax.Stmt) flow {
	for _, s := range body {
		if next := t.exec(s); next != proceeds {
			return next
		}
	}
	return proceeds
}

func (t *Thread) exec(s syntax.Stmt) flow {
	t.Spend(1)
	t.at(s)
	f := t.frame
	outer := f.stmt
	f.stmt = s
	defer func() { f.stmt = outer }()
	if f.scope == t.main.scope && f.loops == 0 && (t.main.current == nil || !readsFile(t.main.current.Node)) {
		defer t.endStatement(t.beginStatement(s))
	}
	switch s.(type) {
	case *syntax.Pass, *syntax.Break, *syntax.Continue, *syntax.Return:
		return t.dispatch(s) // there is nothing to keep
	}
	run := func() flow { return t.attemptStmt(s, func() flow { return t.dispatch(s) }) }
	if t.Guess != nil {
		return t.survey(s, run)
	}
	return run()
}

// readsFile reports whether s is "with open(...)", whose body is of a piece with it.
func readsFile(s syntax.Stmt) bool {
	with, ok := s.(*syntax.With)
	return ok && len(with.Items) == 1 && rootName(with.Items[0].Context) == "open"
}

func (t *Thread) dispatch(s syntax.Stmt) flow {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		t.exprStmt(s)
	case *syntax.Assign:
		v := t.eval(s.Value)
		for _, target := range s.Targets {
			t.assign(target, v)
		}
	case *syntax.AnnAssign:
		if s.Value != nil {
			t.assign(s.Target, t.eval(s.Value))
		}
	case *syntax.AugAssign:
		t.augment(s)
	case *syntax.Import, *syntax.ImportFrom:
		t.importStmt(s)
	case *syntax.FuncDef:
		decorators := t.evalAll(s.Decorators)
		t.store(s.Name.ID, t.decorate(t.newFunction(s, s.Name.ID, s.Params), decorators, s.Decorators))
	case *syntax.ClassDef:
		decorators := t.evalAll(s.Decorators)
		t.store(s.Name.ID, t.decorate(t.newClass(s), decorators, s.Decorators))
	case *syntax.If:
		return t.ifStmt(s)
	case *syntax.For:
		return t.forLoop(s)
	case *syntax.While:
		return t.whileLoop(s)
	case *syntax.With:
		return t.with(s.Items, s.Body)
	case *syntax.Try:
		return t.try(s)
	case *syntax.Match:
		return t.match(s)
	case *syntax.Return:
		t.frame.result = None
		if s.Value != nil {
			t.frame.result = t.eval(s.Value)
		}
		return returns
	case *syntax.Raise:
		t.raiseStmt(s)
	case *syntax.Assert:
		if !t.condition(s.Cond) {
			t.failAssertion(s)
		}
	case *syntax.Delete:
		for _, target := range s.Targets {
			t.delete(target)
		}
	case *syntax.Break:
		return breaks
	case *syntax.Continue:
		return continues
	case *syntax.Pass, *syntax.Global:
	default:
		t.Unsupported("this statement")
	}
	return proceeds
}

func (t *Thread) decorate(v Value, decorators []Value, sources []syntax.Expr) Value {
	for i, decorator := range slices.Backward(decorators) {
		t.at(sources[i])
		v = t.Call(decorator, Args{Pos: []Value{v}})
	}
	return v
}

// exprStmt keeps a library call whose result is dropped, since it is made for
// what it does.
func (t *Thread) exprStmt(s *syntax.ExprStmt) {
	start := t.now
	call, isCall := s.X.(*syntax.Call)
	if !isCall {
		t.eval(s.X)
		return
	}
	f, a := t.eval(call.Func), t.arguments(call)
	callee, unknown := f.(*Unknown)
	if unknown && callee.logs() {
		return
	}
	t.at(call)
	u, ok := t.Call(f, a).(*Unknown)
	if !ok || u.Pure || u.born <= start {
		return
	}
	if unknown {
		for _, v := range a.values() {
			if isOlderCollection(v, start) && t.mayChangeArguments(callee) {
				t.handOver(s, v, f)
			}
		}
		if owner := callee.owner(); owner != callee {
			t.mutate(&owner.stamp)
		}
	}
	t.effect(u)
}

// mayChangeArguments reports whether a function whose result is dropped may be there to change its
// arguments, as random.shuffle is. Methods and the host's library change themselves instead.
func (t *Thread) mayChangeArguments(f *Unknown) bool {
	name := f.Qualified()
	if IsStandard(name) {
		return worksInPlace(shortName(name)) || strings.HasPrefix(name, "operator.") || strings.HasPrefix(name, "builtins.")
	}
	return f.Kind == Symbol && !t.isInstalled(f.Module)
}

// handOver deals with a collection that the statement s gives to a function which may change it.
func (t *Thread) handOver(s syntax.Stmt, collection, f Value) {
	stop := t.changedBy(collection, f)
	if !t.mayPassOver(s, stop) {
		panic(stop)
	}
	for _, part := range t.parts(collection) {
		t.loseIfCollection(part, stop)
	}
}

func (t *Thread) changedBy(collection, f Value) *Refusal {
	return &Refusal{Reason: Escape, Pos: t.pos, Receiver: f, Message: "a " + collection.Type() + " may be changed by " + Describe(f)}
}

func isOlderCollection(v Value, than Clock) bool {
	switch v := v.(type) {
	case *List:
		return v.born <= than
	case *Dict:
		return v.born <= than
	}
	return false
}

func (t *Thread) forLoop(s *syntax.For) flow {
	source := t.eval(s.Iter)
	t.at(s.Iter)
	f := t.frame
	f.loops++
	defer func() { f.loops-- }()
	for item := range t.iterate(source, "the loop") {
		t.assign(s.Target, item)
		switch t.block(s.Body) {
		case breaks:
			return proceeds
		case returns:
			return returns
		}
	}
	return t.block(s.Else)
}

func (t *Thread) whileLoop(s *syntax.While) flow {
	f := t.frame
	f.loops++
	defer func() { f.loops-- }()
	for t.condition(s.Cond) {
		switch t.block(s.Body) {
		case breaks:
			return proceeds
		case returns:
			return returns
		}
	}
	return t.block(s.Else)
}

func (t *Thread) assign(target syntax.Expr, v Value) {
	switch target := target.(type) {
	case *syntax.Name:
		t.store(target.ID, v)
	case *syntax.Attribute:
		x := t.eval(target.X)
		t.at(target)
		t.assignAttr(x, target.Name, v)
	case *syntax.Subscript:
		x, key := t.eval(target.X), t.eval(target.Index)
		t.at(target)
		t.setItem(x, key, v)
	case *syntax.Tuple:
		t.unpack(target.Elts, v)
	case *syntax.List:
		t.unpack(target.Elts, v)
	default:
		t.Unsupported("this target of an assignment")
	}
}

func (t *Thread) unpack(targets []syntax.Expr, v Value) {
	items := t.Items(v)
	star := slices.IndexFunc(targets, func(e syntax.Expr) bool { _, ok := e.(*syntax.Starred); return ok })
	if star < 0 && len(items) != len(targets) || len(items) < len(targets)-1 {
		t.Raise("ValueError", "cannot unpack %d values into %d targets", len(items), len(targets))
	}
	if star >= 0 {
		end := len(items) - (len(targets) - star - 1)
		items = slices.Concat(items[:star], []Value{t.NewList(slices.Clone(items[star:end]))}, items[end:])
	}
	for i, target := range targets {
		if i == star {
			target = target.(*syntax.Starred).X
		}
		t.assign(target, items[i])
	}
}

func (t *Thread) augment(s *syntax.AugAssign) {
	update := func(old Value) Value {
		operand := t.eval(s.Value)
		t.at(s)
		switch x := old.(type) {
		case *List:
			if x.view != nil {
				break
			}
			if s.Op == "+" {
				t.extend(x, operand)
				return x
			}
			if s.Op == "*" {
				items, _ := Sequence(t.known(t.binary("*", x, operand)))
				t.mutate(&x.stamp)
				x.Items = items
				return x
			}
		case *Dict:
			if isFrozen(x) {
				break
			}
			if s.Op == "|" {
				t.update(x, operand)
				return x
			}
			result := t.known(t.binary(s.Op, x, operand)).(*Dict)
			t.mutate(&x.stamp)
			x.entries = result.entries
			x.index = result.index
			x.removed = result.removed
			return x
		case *Instance:
			if method := t.special(x, "__i"+operatorName(s.Op)+"__"); method != nil {
				return t.call1(method, operand)
			}
		case *Unknown:
			result := t.binary(s.Op, x, operand)
			switch {
			case IsEnviron(x):
				t.Unsupported("this change of the environment")
			case !mayBeInPlace(s) || isString(operand):
			case s.Op == "+" || s.Op == "*":
				t.changeAliases(x, change{}, "list")
			default:
				t.changeAliases(x, change{}, "dict", "set")
			}
			return result
		}
		return t.binary(s.Op, old, operand)
	}
	switch target := s.Target.(type) {
	case *syntax.Attribute:
		x := t.eval(target.X)
		t.assignAttr(x, target.Name, update(t.Attr(x, target.Name)))
	case *syntax.Subscript:
		x, key := t.eval(target.X), t.eval(target.Index)
		t.setItem(x, key, update(t.index(x, key)))
	default:
		t.assign(target, update(t.eval(target)))
	}
}

func (t *Thread) delete(target syntax.Expr) {
	switch target := target.(type) {
	case *syntax.Name:
		t.load(target.ID)
		t.store(target.ID, nil)
	case *syntax.Subscript:
		t.setItem(t.eval(target.X), t.eval(target.Index), nil)
	case *syntax.Tuple:
		for _, part := range target.Elts {
			t.delete(part)
		}
	default:
		t.Unsupported("this del statement")
	}
}

package eval

import (
	"iter"
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Named is a value with a name.
type Named struct {
	Name  string
	Value Value
}

// Args holds the arguments of a call. The callee may keep and change them.
type Args struct {
	Pos   []Value
	Named []Named
}

// Get returns the argument at position i or with the given name, or nil.
func (a Args) Get(i int, name string) Value {
	if 0 <= i && i < len(a.Pos) {
		return a.Pos[i]
	}
	for _, n := range a.Named {
		if n.Name == name {
			return n.Value
		}
	}
	return nil
}

func (a Args) values() []Value {
	values := slices.Clone(a.Pos)
	for _, n := range a.Named {
		values = append(values, n.Value)
	}
	return values
}

func (a Args) prepend(v ...Value) Args { return Args{slices.Concat(v, a.Pos), a.Named} }

// Unpack returns an argument for each name, of which the first few are
// required; the others are nil if left out. Any further argument is refused.
func (t *Thread) Unpack(a Args, required int, names ...string) []Value {
	values, given := make([]Value, len(names)), 0
	for i, name := range names {
		values[i] = a.Get(i, name)
		if values[i] != nil {
			given++
		} else if i < required {
			t.Raise("TypeError", "missing the argument '%s'", name)
		}
	}
	if given != len(a.Pos)+len(a.Named) {
		t.Unsupported("a call with these arguments")
	}
	return values
}

// only returns the one argument, which must be positional. Any other call is refused.
func (t *Thread) only(a Args) Value {
	if len(a.Pos) != 1 || len(a.Named) > 0 {
		t.Unsupported("a call with these arguments")
	}
	return a.Pos[0]
}

// A Closure is the definition of a function or a class, with the variables around it.
type Closure struct {
	stamp
	Node   syntax.Node // a *syntax.FuncDef, *syntax.Lambda or *syntax.ClassDef
	Module *Module
	// Early holds the variables that executing the definition read, as they were then.
	Early []Named

	scope *scope
	code  *code
}

func (t *Thread) newClosure(n syntax.Node) Closure {
	c := Closure{stamp: t.newStamp(), Node: n, Module: t.frame.module, scope: t.frame.scope.forClosure(), code: t.codeOf(n)}
	if c.code.instances == 0 {
		c.code.early = EarlyReads(n, false)
	}
	c.code.instances++
	for _, name := range c.code.early {
		if v := t.variable(name); v != nil && v.Value != nil {
			c.Early = append(c.Early, Named{name, v.Value})
		}
	}
	return c
}

// Born returns when the definition was executed.
func (c *Closure) Born() Clock { return c.born }

// Variable returns the variable that a name means just outside the definition, or nil.
func (c *Closure) Variable(name string) *Var { return c.scope.resolve(name) }

// IsGlobal reports whether the variables around the definition are those of its module.
func (c *Closure) IsGlobal() bool { return c.scope == c.Module.scope }

// Unique reports whether the definition was executed only once.
func (c *Closure) Unique() bool { return c.code.instances == 1 }

// Reads returns the outer names that a definition reads, but for a function's decorators.
func (t *Thread) Reads(c *Closure) []string { return t.factsOf(c.Node).reads }

// A Function is a function that the user defined.
type Function struct {
	Closure
	Name   string
	Params []*syntax.Param
	// Owner is the class in whose body it was defined, or nil.
	Owner *Class

	defaults []Value // by parameter
	members  *scope
	abstract bool
}

// Default returns that of the parameter at i, or nil if it has none.
func (f *Function) Default(i int) Value { return f.defaults[i] }

// A Method is a function bound to an object, of which it is the attribute Name.
type Method struct {
	Self, Func Value
	Name       string
}

// A Partial is the result of functools.partial.
type Partial struct {
	Func Value
	Args Args
}

func (*Function) Type() string { return "function" }
func (*Method) Type() string   { return "method" }
func (*Partial) Type() string  { return "partial" }

func (t *Thread) newFunction(n syntax.Node, name string, params []*syntax.Param) *Function {
	f := &Function{Closure: t.newClosure(n), Name: name, Params: params, Owner: t.frame.class, defaults: make([]Value, len(params))}
	for i, p := range params {
		if p.Default != nil {
			f.defaults[i] = t.eval(p.Default)
		}
	}
	return f
}

// Doc returns the docstring of a module's, class's or function's body, or None.
func Doc(body []syntax.Stmt) Value {
	if len(body) > 0 {
		if s, ok := body[0].(*syntax.ExprStmt); ok {
			if doc, ok := s.X.(*syntax.String); ok && !doc.Bytes {
				return Str(doc.Value)
			}
		}
	}
	return None
}

func (t *Thread) call1(f, argument Value) Value { return t.Call(f, Args{Pos: []Value{argument}}) }

// Call calls f. If the call cannot be followed, but can be left for later, its
// result is an Unknown.
func (t *Thread) Call(f Value, a Args) (result Value) {
	defer t.Descend()()
	pos := t.pos
	switch f.(type) {
	case *Function, *Builtin, *Method, *Class:
		t.attempt(func() { result = t.invoke(f, a) }, func(r *Refusal) bool {
			u := t.keepCall(f, a, r)
			result = u
			return u != nil
		})
	default:
		result = t.invoke(f, a)
	}
	t.pos = pos
	return result
}

func (t *Thread) invoke(f Value, a Args) Value {
	switch f := f.(type) {
	case *Function:
		return t.run(f, a)
	case *Builtin:
		return f.Func(t, a)
	case *Method:
		defer t.Descend()()
		return t.invoke(f.Func, a.prepend(f.Self))
	case *Partial:
		named := slices.DeleteFunc(slices.Clone(f.Args.Named), func(n Named) bool { return a.Get(-1, n.Name) != nil })
		return t.Call(f.Func, Args{slices.Concat(f.Args.Pos, a.Pos), append(named, a.Named...)})
	case *Class:
		return t.instantiate(f, a)
	case *descriptor:
		if f.kind == "staticmethod" {
			return t.Call(f.function, a)
		}
	case Callable:
		return f.Call(t, a)
	case *Unknown:
		if v := t.host.Call(t, f, a); v != nil {
			return v
		}
		return t.callUnknown(f, a)
	}
	if method := t.special(f, "__call__"); method != nil {
		return t.Call(method, a)
	}
	t.Raise("TypeError", "'%s' object is not callable", f.Type())
	return nil
}

// Bind returns the value that each parameter of f takes in a call with a.
func (t *Thread) Bind(f *Function, a Args) []Value {
	values := make([]Value, len(f.Params))
	rest := a.Pos
	var extra *Dict
	for i, p := range f.Params {
		switch {
		case p.Kind == syntax.VarPositional:
			values[i] = NewTuple(rest...)
			rest = nil
		case p.Kind == syntax.VarKeyword:
			extra = t.NewDict()
			values[i] = extra
		case p.Kind != syntax.KeywordOnly && len(rest) > 0:
			values[i], rest = rest[0], rest[1:]
		}
	}
	if len(rest) > 0 {
		t.Raise("TypeError", "%s() takes %d positional arguments but %d were given", f.Name, len(a.Pos)-len(rest), len(a.Pos))
	}
	for _, n := range a.Named {
		t.Spend(1 + len(f.Params)/bytesPerStep)
		i := slices.IndexFunc(f.Params, func(p *syntax.Param) bool {
			return p.Name == n.Name && (p.Kind == syntax.Positional || p.Kind == syntax.KeywordOnly)
		})
		switch {
		case i >= 0 && values[i] != nil:
			t.Raise("TypeError", "%s() got multiple values for argument '%s'", f.Name, n.Name)
		case i >= 0:
			values[i] = n.Value
		case extra != nil:
			t.put(extra, Str(n.Name), n.Value)
		default:
			t.Raise("TypeError", "%s() got an unexpected keyword argument '%s'", f.Name, n.Name)
		}
	}
	for i, p := range f.Params {
		if values[i] == nil {
			values[i] = f.defaults[i]
			if values[i] == nil {
				t.Raise("TypeError", "%s() is missing the argument '%s'", f.Name, p.Name)
			}
		}
	}
	return values
}

func (t *Thread) run(f *Function, a Args) Value {
	if native, ok := initializer(f, a.Get(0, "")); ok {
		a = native.BeforeInit(t, f, a)
	}
	inner := &frame{module: f.Module, function: f, scope: t.newScope(f.scope, f.code.prepare(f.Node)), result: None}
	for i, v := range t.Bind(f, a) {
		inner.scope.own(f.Params[i].Name).Value = v
	}
	if t.frame != nil {
		inner.guard = t.frame.guard
	}
	if !f.code.generator {
		inner.caller, inner.called = t.frame, t.Pos()
	}
	body := func() {
		outer := t.frame
		t.frame = inner
		switch n := f.Node.(type) {
		case *syntax.Lambda:
			inner.result = t.eval(n.Body)
		case *syntax.FuncDef:
			if n.Async {
				t.Unsupported("calling an async function")
			}
			if t.block(n.Body) != returns {
				inner.result = None
			}
		}
		t.frame = outer
	}
	if f.code.generator {
		return t.newIterator(func(yield func(Value) bool) {
			inner.yield = yield
			body()
		})
	}
	body()
	return inner.result
}

// abandoned unwinds a generator that will not be resumed.
type abandoned struct{}

func (t *Thread) yield(e *syntax.Yield) Value {
	emit := t.frame.yield
	if emit == nil {
		t.Unsupported("this yield")
	}
	v := t.evalOrNone(e.Value)
	items := slices.Values([]Value{v})
	if e.From {
		items = t.iterate(v, "the loop")
	}
	for item := range items {
		emit(item)
	}
	return None
}

// generatorSteps is the cost of a coroutine, whose stack may live to the end.
const generatorSteps = 512

func (t *Thread) newIterator(source iter.Seq[Value]) *iterator {
	return &iterator{stamp: t.newStamp(), source: source}
}

func (t *Thread) next(it *iterator) (Value, bool) {
	if it.running {
		t.Raise("ValueError", "generator already executing")
	}
	if it.lent && !t.lending {
		t.Unsupported("the rest of an iterator that a library was given")
	}
	it.lent = t.lending
	if it.pull == nil {
		t.Spend(generatorSteps)
		var stop func()
		it.pull, stop = iter.Pull(t.resumable(it.source))
		t.stops = append(t.stops, stop)
	}
	t.Spend(1)
	t.mutate(&it.stamp)
	outer, leave := t.frame, t.Descend()
	it.running = true
	defer func() {
		t.frame, it.running = outer, false
		leave()
	}()
	return it.pull()
}

// resumable makes source find its own frame again after each yield.
func (t *Thread) resumable(source iter.Seq[Value]) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		defer func() {
			if r := recover(); r != nil && r != (abandoned{}) {
				panic(r)
			}
		}()
		source(func(v Value) bool {
			own := t.frame
			if !yield(v) {
				panic(abandoned{})
			}
			t.frame = own
			return true
		})
	}
}

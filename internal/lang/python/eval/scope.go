package eval

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Var is a variable.
type Var struct {
	Name  string
	Value Value // nil while it is unbound
	// Born and Changed are when it was first and last bound.
	Born, Changed Clock
	// Statement is the top-level statement that last bound it, if one did.
	Statement *Statement
	// Imports holds the imports that bound it: several for "import a.b, a.c".
	Imports []Import

	// lost is the unread code that may have changed it. Value is what it held before.
	lost *Unknown
}

// An Import is a name as an import statement binds it. For "import a.b", As is "a.b".
type Import struct{ As, Module, Member string }

// A scope holds the variables of a module, a call, a class body or a comprehension.
type scope struct {
	parent *scope // nil for a module
	vars   []*Var
	index  map[string]int // into vars, or nil if those are few; for a function, shared with its code
	class  bool           // functions within do not see its variables
}

// fewVariables is how many are found sooner by a scan than by an index.
const fewVariables = 32

func (s *scope) own(name string) *Var {
	if s.index != nil {
		if i, ok := s.index[name]; ok {
			return s.vars[i]
		}
		return nil
	}
	for _, v := range slices.Backward(s.vars) {
		if v.Name == name {
			return v
		}
	}
	return nil
}

// values returns what the variables hold, with nil for one that is unbound.
func (s *scope) values() []Value {
	values := make([]Value, len(s.vars))
	for i, v := range s.vars {
		values[i] = v.Value
	}
	return values
}

// declare returns the variable of a module or a class body, adding it if need be.
func (t *Thread) declare(s *scope, name string) *Var {
	if v := s.own(name); v != nil {
		return v
	}
	t.Spend(recordSteps)
	v := &Var{Name: name}
	s.vars = append(s.vars, v)
	if len(s.vars) > fewVariables {
		t.Spend(indexSteps)
		s.updateIndex()
	}
	return v
}

// updateIndex adds the variables that the index lacks, which are the last ones.
func (s *scope) updateIndex() {
	if s.index == nil {
		s.index = map[string]int{}
	}
	for i := len(s.index); i < len(s.vars); i++ {
		s.index[s.vars[i].Name] = i
	}
}

func (t *Thread) newScope(parent *scope, c *code) *scope {
	t.Spend(objectSteps + len(c.locals))
	s := &scope{parent: parent.forClosure(), index: c.index, vars: make([]*Var, len(c.locals))}
	vars, now := make([]Var, len(c.locals)), t.Now()
	for i, name := range c.locals {
		vars[i] = Var{Name: name, Changed: now}
		s.vars[i] = &vars[i]
	}
	return s
}

func (s *scope) forClosure() *scope {
	for s.class {
		s = s.parent
	}
	return s
}

// resolve returns the variable that a name means in s, or nil.
func (s *scope) resolve(name string) *Var {
	for ; s != nil; s = s.parent {
		if v := s.own(name); v != nil && (v.Value != nil || !s.class) {
			return v
		}
	}
	return nil
}

// A frame is a running module, call or class body.
type frame struct {
	module   *Module
	scope    *scope
	function *Function // nil outside a call
	caller   *frame    // of the function, unless that is a generator
	called   Pos       // where the caller stands
	class    *Class    // in a class body
	result   Value
	yield    func(Value) bool // in a generator
	stmt     syntax.Stmt
	loops    int    // how many loops are open
	guard    *guard // the innermost, or nil
}

// A code is what is worked out once about a function, class or comprehension.
type code struct {
	// What running it needs; see [code.prepare].
	isPrepared bool
	locals     []string
	index      map[string]int
	globals    []string // declared global
	nonlocals  []string
	generator  bool

	early     []string // the names read when the definition is executed
	instances int      // how often it was executed
	facts     *facts
	usage     *usage
	// changesOlder says of an import that the module it first ran changed what was there before.
	changesOlder bool
}

func (t *Thread) codeOf(n syntax.Node) *code {
	c := t.codes[n]
	if c == nil {
		c = new(code)
		t.codes[n] = c
	}
	return c
}

// prepare finds the variables of c, the code of n, and returns c. It is called only
// when n runs, since most functions never do.
func (c *code) prepare(n syntax.Node) *code {
	if c.isPrepared {
		return c
	}
	c.isPrepared = true
	switch n := n.(type) {
	case *syntax.FuncDef:
		c.locals = syntax.Locals(n.Params, n.Body)
		c.scan(n.Body)
	case *syntax.Lambda:
		c.locals = syntax.Locals(n.Params, []syntax.Stmt{&syntax.ExprStmt{X: n.Body}})
	case *syntax.Comprehension:
		for _, clause := range n.Clauses {
			c.locals = append(c.locals, syntax.Binds(&syntax.Assign{Targets: []syntax.Expr{clause.Target}, Value: &syntax.None{}})...)
		}
	}
	if len(c.locals) > fewVariables {
		c.index = make(map[string]int, len(c.locals))
		for i, name := range c.locals {
			c.index[name] = i
		}
	}
	return c
}

// scan finds the declarations and yields of a function's own body.
func (c *code) scan(body []syntax.Stmt) {
	for _, s := range body {
		syntax.Inspect(s, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.FuncDef, *syntax.ClassDef, *syntax.Lambda:
				return false
			case *syntax.Yield:
				c.generator = true
			case *syntax.Global:
				list := &c.globals
				if n.Nonlocal {
					list = &c.nonlocals
				}
				for _, name := range n.Names {
					*list = append(*list, name.ID)
				}
			}
			return true
		})
	}
}

// variable returns the variable that the running code means by a name, or nil.
func (t *Thread) variable(name string) *Var {
	f := t.frame
	if f.function != nil && slices.Contains(f.function.code.globals, name) {
		return f.module.scope.own(name)
	}
	return f.scope.resolve(name)
}

func (t *Thread) load(name string) Value {
	v := t.variable(name)
	switch {
	case v != nil && v.lost != nil:
		t.Undecided(v.lost, "the variable "+name)
	case v != nil && v.Value != nil:
		return v.Value
	case v != nil && t.frame.module.scope.own(name) != v:
		t.Raise("UnboundLocalError", "the variable '%s' has no value yet", name)
	}
	if value := t.implicit(t.frame.module, name); value != nil {
		return value
	}
	if value := t.python2Builtin(name); value != nil {
		return value
	}
	t.Raise("NameError", "name '%s' is not defined", name)
	return nil
}

// target returns the variable that an assignment to name changes.
func (t *Thread) target(name string) *Var {
	f := t.frame
	if f.function != nil && slices.Contains(f.function.code.globals, name) {
		return t.declare(f.module.scope, name)
	}
	// A name that a comprehension lacks is the target of ":=", and one that a
	// function lacks is nonlocal.
	s := f.scope
	for s.parent != nil && !s.class && s.own(name) == nil {
		s = s.parent
	}
	return t.declare(s, name)
}

func (t *Thread) store(name string, value Value) { t.set(t.target(name), value) }

func (t *Thread) set(v *Var, value Value) {
	if v.Changed < t.start {
		t.trail = append(t.trail, undo{v, *v})
	}
	var statement *Statement
	if top := t.main.current; top != nil && t.main.scope.own(v.Name) == v {
		if t.frame.function == nil {
			statement = top
		} else {
			top.Repeatable = false // a function assigns a global
		}
	}
	if u, ok := value.(*Unknown); ok && u.Label == "" && u.Kind != Symbol {
		u.Label = v.Name
	}
	t.history.remember(v)
	now := t.Now()
	*v = Var{Name: v.Name, Value: value, Born: cmp.Or(v.Born, now), Changed: now, Statement: statement}
}

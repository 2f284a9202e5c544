package syntax

import (
	"slices"
	"strings"
)

// A Usage says how a statement or an expression depends on, and changes, the
// scope in which it stands.
type Usage struct {
	// Reads holds, in source order, each occurrence of a name that is looked up
	// in that scope or beyond it, also from within functions and classes.
	Reads []*Name
	// Binds holds each name that it binds or deletes in that scope, once.
	Binds []string
	// Outer holds each name that it declares global or nonlocal, at any depth,
	// once. Running one of its functions may bind those.
	Outer []string
}

// Uses resolves the names of n.
func Uses(n Node) Usage {
	s := newScope(nil)
	Inspect(n, s.visit)
	reads := append(s.reads, s.skipped...)
	slices.SortFunc(reads, func(a, b *Name) int { return a.Start - b.Start })
	slices.Sort(s.outer)
	return Usage{Reads: reads, Binds: s.binds, Outer: slices.Compact(s.outer)}
}

// Binds is the Binds of [Uses], without the cost of the rest.
func Binds(n Node) []string {
	s := newScope(nil)
	s.onlyBinds = true
	Inspect(n, s.visit)
	return s.binds
}

// Locals returns the local names of a function: its parameters, and the names
// that its body binds without declaring them global or nonlocal.
func Locals(params []*Param, body []Stmt) []string {
	s := newScope(nil)
	s.onlyBinds = true
	s.bindParams(params)
	s.visit.block(body)
	return slices.DeleteFunc(s.binds, func(name string) bool { return s.declared[name] })
}

// A scope collects the names of a module, function, class or comprehension.
type scope struct {
	parent        *scope
	visit         inspector // the method resolve
	comprehension bool
	onlyBinds     bool    // no more is wanted of it
	reads         []*Name // by its own code
	skipped       []*Name // by the scopes within it, which skip it if it is a class
	binds         []string
	bound         map[string]bool // the same, once they are more than a few
	declared      map[string]bool // global or nonlocal
	outer         []string        // of the outermost: those declared at any depth
}

func newScope(parent *scope) *scope {
	s := &scope{parent: parent}
	s.visit = s.resolve
	return s
}

func (s *scope) outermost() *scope {
	for s.parent != nil {
		s = s.parent
	}
	return s
}

func (s *scope) has(name string) bool {
	if s.bound != nil {
		return s.bound[name]
	}
	return slices.Contains(s.binds, name)
}

func (s *scope) bind(name string) {
	if s.has(name) {
		return
	}
	s.binds = append(s.binds, name)
	if len(s.binds) <= few {
		return
	}
	if s.bound == nil {
		s.bound = map[string]bool{}
	}
	for _, name := range s.binds[len(s.bound):] {
		s.bound[name] = true
	}
}

func (s *scope) bindParams(params []*Param) {
	for _, p := range params {
		s.bind(p.Name)
	}
}

// close hands the names that a function does not bind to the scope around it.
func (s *scope) close() {
	for _, name := range append(s.reads, s.skipped...) {
		if !s.has(name.ID) || s.declared[name.ID] {
			s.parent.skipped = append(s.parent.skipped, name)
		}
	}
}

// closeClass is close for a class. Its methods do not see its names, and its
// own code finds a name outside until it has bound it, as in "x = x".
func (s *scope) closeClass(body []Stmt) {
	for _, stmt := range body {
		known := len(s.binds)
		s.reads = s.reads[:0]
		Inspect(stmt, s.visit)
		for _, name := range s.reads {
			if !s.has(name.ID) || s.declared[name.ID] || slices.Contains(s.binds[known:], name.ID) {
				s.parent.skipped = append(s.parent.skipped, name)
			}
		}
	}
	for _, name := range s.skipped {
		if name.ID != "__class__" {
			s.parent.skipped = append(s.parent.skipped, name)
		}
	}
}

// generic returns the scope in which type parameters are visible, and a
// function that closes it.
func (s *scope) generic(params []*Param) (*scope, func()) {
	if params == nil {
		return s, func() {}
	}
	g := newScope(s)
	g.bindParams(params)
	inspectParts(g.visit, params)
	return g, g.close
}

func (s *scope) resolve(n Node) bool {
	switch n := n.(type) {
	case *Name:
		if !s.onlyBinds {
			s.reads = append(s.reads, n)
		}
	case *Assign:
		s.visit.exprs(n.Value)
		s.assign(n.Targets...)
	case *AugAssign:
		s.visit.exprs(n.Target, n.Value)
		if name, ok := n.Target.(*Name); ok {
			s.bind(name.ID)
		}
	case *AnnAssign:
		s.visit.exprs(n.Annotation, n.Value)
		s.assign(n.Target)
	case *Delete:
		for _, target := range n.Targets {
			if name, ok := target.(*Name); ok {
				s.visit(name)
			}
			s.assign(target)
		}
	case *For:
		s.visit.exprs(n.Iter)
		s.assign(n.Target)
		s.visit.block(n.Body)
		s.visit.block(n.Else)
	case *WithItem:
		s.visit.exprs(n.Context)
		s.assign(n.Target)
	case *Handler:
		s.visit.exprs(n.Type)
		if n.Name != nil {
			s.bind(n.Name.ID)
		}
		s.visit.block(n.Body)
	case *Case:
		Inspect(n.Pattern, s.visitPattern)
		s.visit.exprs(n.Guard)
		s.visit.block(n.Body)
	case *Alias:
		if name := n.Binds(); name != "*" {
			s.bind(name)
		}
	case *Global:
		if s.declared == nil {
			s.declared = map[string]bool{}
		}
		top := s.outermost()
		for _, name := range n.Names {
			s.declared[name.ID] = true
			top.outer = append(top.outer, name.ID)
		}
	case *Named:
		s.visit.exprs(n.Value)
		owner := s
		for owner.comprehension {
			owner = owner.parent
		}
		owner.bind(n.Target.ID)
	case *TypeAlias:
		g, done := s.generic(n.TypeParams)
		g.visit.exprs(n.Value)
		done()
		s.bind(n.Name.ID)
	case *FuncDef:
		s.visit.exprs(n.Decorators...)
		g, done := s.generic(n.TypeParams)
		g.visit.exprs(n.Returns)
		inspectParts(g.visit, n.Params) // their defaults and annotations
		if !s.onlyBinds {
			f := g.function(n.Params)
			f.visit.block(n.Body)
			f.close()
		}
		done()
		s.bind(n.Name.ID)
	case *Lambda:
		inspectParts(s.visit, n.Params)
		f := s.function(n.Params)
		f.visit.exprs(n.Body)
		f.close()
	case *ClassDef:
		s.visit.exprs(n.Decorators...)
		g, done := s.generic(n.TypeParams)
		g.visit.exprs(n.Bases...)
		inspectParts(g.visit, n.Keywords)
		if !s.onlyBinds {
			newScope(g).closeClass(n.Body)
		}
		done()
		s.bind(n.Name.ID)
	case *Comprehension:
		c := newScope(s)
		c.comprehension = true
		for i, clause := range n.Clauses {
			if i == 0 {
				s.visit.exprs(clause.Iter)
			} else {
				c.visit.exprs(clause.Iter)
			}
			c.assign(clause.Target)
			c.visit.exprs(clause.Ifs...)
		}
		c.visit.exprs(n.Key, n.Elt)
		c.close()
	default:
		return true
	}
	return false
}

// function returns the scope of the body of a function within s.
func (s *scope) function(params []*Param) *scope {
	f := newScope(s)
	f.bindParams(params)
	return f
}

// assign binds the names among the targets, and visits the other targets.
func (s *scope) assign(targets ...Expr) {
	for _, target := range targets {
		switch target := target.(type) {
		case *Name:
			s.bind(target.ID)
		case *Tuple:
			s.assign(target.Elts...)
		case *List:
			s.assign(target.Elts...)
		case *Starred:
			s.assign(target.X)
		default:
			s.visit.exprs(target)
		}
	}
}

func (s *scope) visitPattern(n Node) bool {
	switch n := n.(type) {
	case *Name:
		if n.ID != "_" {
			s.bind(n.ID)
		}
	case *Attribute:
		Inspect(n, s.visit)
	case *Call:
		s.visit.exprs(n.Func)
		inspector(s.visitPattern).exprs(n.Args...)
		inspectParts(s.visitPattern, n.Keywords)
	default:
		return true
	}
	return false
}

// Binds returns the name that the import binds: "a" for "import a.b".
func (a *Alias) Binds() string {
	if a.As != "" {
		return a.As
	}
	name, _, _ := strings.Cut(a.Name, ".")
	return name
}

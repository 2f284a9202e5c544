package usage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds what a dotted name means.

// A scope is a file of the user's or a function in one, with the statements that
// bind its variables.
type scope struct {
	path   string
	body   []syntax.Stmt
	outer  *scope            // nil for a module
	def    *syntax.FuncDef   // likewise
	inner  []*syntax.FuncDef // nil until they are asked for
	locals []string
	source string    // of a module
	bound  *bindings // nil until they are asked for
}

// bindings holds what gives values to the variables of a scope.
type bindings struct {
	statements map[string][]syntax.Stmt
	imports
}

func (m *scope) bindings() *bindings {
	if m.bound == nil {
		m.bound = &bindings{statements: map[string][]syntax.Stmt{}, imports: newImports()}
		m.bound.addBlock(m.body)
		if strings.Contains(m.source, "global ") {
			m.bound.addGlobals(m.body)
		}
	}
	return m.bound
}

// module returns the one in a file, or nil.
func (s *Survey) module(path string) *scope {
	if m, known := s.modules[path]; known {
		return m
	}
	var m *scope
	if file := s.host.Source(path); file != nil {
		m = &scope{path: path, body: file.Body, source: file.Source}
	}
	s.modules[path] = m
	return m
}

func (b *bindings) addBlock(body []syntax.Stmt) {
	for _, statement := range body {
		switch s := statement.(type) {
		case *syntax.Import, *syntax.ImportFrom:
			b.imports.add(s)
		case *syntax.FuncDef:
			b.bind(s.Name, s)
		case *syntax.ClassDef:
			b.bind(s.Name, s)
		case *syntax.Assign:
			for _, target := range s.Targets {
				b.bind(target, s)
			}
		case *syntax.AnnAssign:
			b.bind(s.Target, s)
		case *syntax.AugAssign:
			b.bind(s.Target, s)
		case *syntax.ExprStmt:
			b.bind(filled(s.X), s)
		default:
			for _, block := range syntax.Blocks(s) {
				b.addBlock(block)
			}
		}
	}
}

// filled returns the collection to which a call adds, or nil.
func filled(e syntax.Expr) syntax.Expr {
	call, isCall := e.(*syntax.Call)
	if !isCall {
		return nil
	}
	method, isMethod := call.Func.(*syntax.Attribute)
	if !isMethod || !slices.Contains([]string{"update", "setdefault", "append", "extend", "insert", "add", "register"}, method.Name) {
		return nil
	}
	return method.X
}

// addGlobals adds the statements by which functions assign variables of a module.
func (b *bindings) addGlobals(body []syntax.Stmt) {
	for _, statement := range body {
		declared := syntax.Uses(statement).Outer
		syntax.Inspect(statement, func(n syntax.Node) bool {
			a, assigns := n.(*syntax.Assign)
			if assigns && n != statement && slices.ContainsFunc(declared, func(id string) bool { return isName(a.Targets[0], id) }) {
				b.bind(a.Targets[0], a)
			}
			return len(declared) > 0
		})
	}
}

// scopeAround returns the innermost scope that holds a definition, or nil.
func (s *Survey) scopeAround(d Definition) *scope {
	around := s.module(d.Path)
	if around == nil {
		return nil
	}
	span := d.Node.Extent()
	for {
		inner := around.functions()
		i, _ := slices.BinarySearchFunc(inner, span.End, func(f *syntax.FuncDef, end int) int { return f.End - end })
		if i == len(inner) || syntax.Node(inner[i]) == d.Node || inner[i].Start > span.Start {
			return around
		}
		around = s.function(inner[i], around)
	}
}

// functions returns those that a scope defines itself or in its classes, in order.
func (m *scope) functions() []*syntax.FuncDef {
	if m.inner != nil {
		return m.inner
	}
	m.inner = []*syntax.FuncDef{}
	visit := func(n syntax.Node) bool {
		f, isFunction := n.(*syntax.FuncDef)
		if isFunction {
			m.inner = append(m.inner, f)
		}
		return !isFunction && holdsStatements(n)
	}
	for _, statement := range m.body {
		syntax.Inspect(statement, visit)
	}
	return m.inner
}

func (s *Survey) function(f *syntax.FuncDef, outer *scope) *scope {
	if s.functions[f] == nil {
		s.functions[f] = &scope{path: outer.path, body: f.Body, outer: outer, def: f, locals: syntax.Locals(f.Params, f.Body)}
	}
	return s.functions[f]
}

// of returns the scope whose variable a name is.
func (m *scope) of(name string) *scope {
	for m.outer != nil && !slices.Contains(m.locals, name) {
		m = m.outer
	}
	return m
}

// bind notes that a statement gives a value to a target, or to an item of it.
func (b *bindings) bind(target syntax.Expr, s syntax.Stmt) {
	switch target := target.(type) {
	case *syntax.Name:
		b.statements[target.ID] = append(b.statements[target.ID], s)
	case *syntax.Subscript:
		b.bind(target.X, s)
	case *syntax.Tuple:
		for _, part := range target.Elts {
			b.bind(part, s)
		}
	}
}

// A target is what a dotted name may mean.
type target struct {
	code       []Definition
	attributes []string // the rest of the name, after that code
	module     *scope   // if the name is that of a whole module
	library    string   // the qualified name, if it lies outside the DAG folder
}

func (t *target) merge(other target) {
	t.code = append(t.code, other.code...)
	t.attributes = append(t.attributes, other.attributes...)
	t.module = cmp.Or(t.module, other.module)
	t.library = cmp.Or(t.library, other.library)
}

// deepest bounds the modules through which one name is followed, which may go round.
const deepest = 8

// variable returns the meaning of a name in m, with the attributes that follow it.
func (s *Survey) variable(m *scope, name string, rest []string, depth int) (t target) {
	if m == nil || depth > deepest {
		return t
	}
	m = m.of(name)
	if m.outer == nil {
		code, isStructure := s.host.Global(m.path, name)
		if isStructure { // a task's code takes no more from it than an id
			return t
		}
		t.code = code
	}
	bound := m.bindings()
	for _, statement := range bound.statements[name] {
		t.code = append(t.code, Definition{Path: m.path, Node: statement})
	}
	t.attributes = slices.Clip(rest)
	for _, r := range bound.names[name] {
		t.merge(s.imported(m, r.level, r.with(rest...), depth+1))
	}
	if len(t.code) > 0 || t.library != "" || t.module != nil || syntax.IsBuiltin(name) {
		return t
	}
	for _, r := range bound.stars {
		t.merge(s.imported(m, r.level, append(r.with(name), rest...), depth+1))
	}
	return t
}

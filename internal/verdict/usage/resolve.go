package usage

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds what a dotted name means.

// A scope is a file of the user's or a function in one, with the statements that
// bind its variables.
type scope struct {
	path       string
	body       []syntax.Stmt
	outer      *scope            // nil for a module
	def        *syntax.FuncDef   // likewise
	inner      []*syntax.FuncDef // nil until they are asked for
	locals     []string
	statements map[string][]syntax.Stmt
	imports
}

// imports holds what the import statements of a scope bind.
type imports struct {
	names map[string][]reference
	stars []reference
}

// A reference is a dotted name in an import, after so many leading dots.
type reference struct {
	level int
	parts []string
}

func (im *imports) add(s syntax.Node) {
	bind := func(name string, r reference) {
		if im.names == nil {
			im.names = map[string][]reference{}
		}
		im.names[name] = append(im.names[name], r)
	}
	switch s := s.(type) {
	case *syntax.Import:
		for _, alias := range s.Names {
			parts := strings.Split(alias.Name, ".")
			if alias.As == "" {
				parts = parts[:1]
			}
			bind(alias.Binds(), reference{0, parts})
		}
	case *syntax.ImportFrom:
		from := strings.FieldsFunc(s.Module, func(r rune) bool { return r == '.' })
		for _, alias := range s.Names {
			if alias.Name == "*" {
				im.stars = append(im.stars, reference{s.Level, from})
			} else {
				bind(alias.Binds(), reference{s.Level, append(slices.Clip(from), alias.Name)})
			}
		}
	}
}

// module returns the one in a file, or nil.
func (s *Survey) module(path string) *scope {
	if m, known := s.modules[path]; known {
		return m
	}
	var m *scope
	if file := s.host.Source(path); file != nil {
		m = &scope{path: path, body: file.Body, statements: map[string][]syntax.Stmt{}}
		m.addBlock(file.Body)
		if strings.Contains(file.Source, "global ") {
			m.addGlobals()
		}
	}
	s.modules[path] = m
	return m
}

func (m *scope) addBlock(body []syntax.Stmt) {
	for _, statement := range body {
		switch s := statement.(type) {
		case *syntax.Import, *syntax.ImportFrom:
			m.imports.add(s)
		case *syntax.FuncDef:
			m.bind(s.Name, s)
		case *syntax.ClassDef:
			m.bind(s.Name, s)
		case *syntax.Assign:
			for _, target := range s.Targets {
				m.bind(target, s)
			}
		case *syntax.AnnAssign:
			m.bind(s.Target, s)
		case *syntax.AugAssign:
			m.bind(s.Target, s)
		case *syntax.ExprStmt:
			m.bind(filled(s.X), s)
		default:
			for _, block := range syntax.Blocks(s) {
				m.addBlock(block)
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
func (m *scope) addGlobals() {
	for _, statement := range m.body {
		declared := syntax.Uses(statement).Outer
		syntax.Inspect(statement, func(n syntax.Node) bool {
			a, assigns := n.(*syntax.Assign)
			if assigns && n != statement && slices.ContainsFunc(declared, func(id string) bool { return isName(a.Targets[0], id) }) {
				m.bind(a.Targets[0], a)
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
	for _, statement := range m.body {
		syntax.Inspect(statement, func(n syntax.Node) bool {
			f, isFunction := n.(*syntax.FuncDef)
			if isFunction {
				m.inner = append(m.inner, f)
			}
			_, isExpression := n.(syntax.Expr)
			return !isFunction && !isExpression
		})
	}
	return m.inner
}

func (s *Survey) function(f *syntax.FuncDef, outer *scope) *scope {
	if s.functions[f] == nil {
		inner := &scope{path: outer.path, body: f.Body, outer: outer, def: f, locals: syntax.Locals(f.Params, f.Body), statements: map[string][]syntax.Stmt{}}
		inner.addBlock(f.Body)
		s.functions[f] = inner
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
func (m *scope) bind(target syntax.Expr, s syntax.Stmt) {
	switch target := target.(type) {
	case *syntax.Name:
		m.statements[target.ID] = append(m.statements[target.ID], s)
	case *syntax.Subscript:
		m.bind(target.X, s)
	case *syntax.Tuple:
		for _, part := range target.Elts {
			m.bind(part, s)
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

// variable returns the meaning of a dotted name in m.
func (s *Survey) variable(m *scope, parts []string, depth int) (t target) {
	if m == nil || depth > deepest {
		return t
	}
	name, rest := parts[0], parts[1:]
	m = m.of(name)
	if m.outer == nil {
		code, isStructure := s.host.Global(m.path, name)
		if isStructure { // a task's code takes no more from it than an id
			return t
		}
		t.code = code
	}
	for _, statement := range m.statements[name] {
		t.code = append(t.code, Definition{Path: m.path, Node: statement})
	}
	t.attributes = rest
	for _, r := range m.names[name] {
		t.merge(s.imported(m, r.level, slices.Concat(r.parts, rest), depth+1))
	}
	if len(t.code) > 0 || t.library != "" || t.module != nil || syntax.IsBuiltin(name) {
		return t
	}
	for _, r := range m.stars {
		t.merge(s.imported(m, r.level, slices.Concat(r.parts, parts), depth+1))
	}
	return t
}

// imported returns the meaning of a dotted name that starts with a module, as an
// import in from spells it.
func (s *Survey) imported(from *scope, level int, parts []string, depth int) target {
	if member, ok := s.pluginMember(parts, depth); ok && level == 0 {
		return member
	}
	folders := slices.Concat(s.host.Roots(), s.folders)
	switch {
	case level > 0:
		folders = []string{path.Join(path.Dir(from.path), strings.Repeat("../", level-1))}
	case !isUnseen(parts[0]) || IsAWS(parts[0]):
		folders = nil
	case parts[0] == "dags": // the folder's own name
		folders = append(folders, "")
	}
	for _, folder := range folders {
		within := parts
		if folder == "" {
			within = parts[1:]
		}
		// The longest prefix that is a module wins.
		for length := len(within); length > 0 || length == 0 && level > 0; length-- {
			base := path.Join(folder, path.Join(within[:length]...))
			m := s.module(path.Join(base, "__init__.py"))
			if m == nil && length > 0 {
				m = s.module(base + ".py")
			}
			switch {
			case m == nil, m.path == from.path && level == 0: // a file may be named like a library
			case length == len(within):
				return target{module: m}
			default:
				return s.variable(m, within[length:], depth)
			}
		}
	}
	if level > 0 {
		return target{}
	}
	return target{library: strings.Join(parts, ".")}
}

// isUnseen reports whether a library is neither Python's nor Airflow's own.
func isUnseen(name string) bool {
	top, _, _ := strings.Cut(name, ".")
	return top != "airflow" && !eval.IsStandard(top)
}

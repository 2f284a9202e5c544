package usage

import (
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/python/eval"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// This file finds what a dotted name means.

// A module is a file of the user's, with the statements that bind its globals.
type module struct {
	path       string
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
func (s *Survey) module(path string) *module {
	if m, known := s.modules[path]; known {
		return m
	}
	var m *module
	if file := s.host.Source(path); file != nil {
		m = &module{path: path, statements: map[string][]syntax.Stmt{}}
		m.addBlock(file.Body)
	}
	s.modules[path] = m
	return m
}

func (m *module) addBlock(body []syntax.Stmt) {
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
		default:
			for _, block := range syntax.Blocks(s) {
				m.addBlock(block)
			}
		}
	}
}

// bind notes that a statement gives a value to a target, or to an item of it.
func (m *module) bind(target syntax.Expr, s syntax.Stmt) {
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
	library    string   // the qualified name, if it lies outside the DAG folder
}

func (t *target) merge(other target) {
	t.code = append(t.code, other.code...)
	t.attributes = append(t.attributes, other.attributes...)
	if t.library == "" {
		t.library = other.library
	}
}

// deepest bounds the modules through which one name is followed, which may go round.
const deepest = 8

// global returns the meaning of a dotted name that starts with a global of m.
func (s *Survey) global(m *module, parts []string, depth int) (t target) {
	if m == nil || depth > deepest {
		return t
	}
	name, rest := parts[0], parts[1:]
	code, isStructure := s.host.Global(m.path, name)
	if isStructure { // a task's code takes no more from it than an id
		return t
	}
	t.code = code
	for _, statement := range m.statements[name] {
		t.code = append(t.code, Definition{Path: m.path, Node: statement})
	}
	t.attributes = rest
	for _, r := range m.names[name] {
		t.merge(s.imported(m, r.level, slices.Concat(r.parts, rest), depth+1))
	}
	if len(t.code) > 0 || t.library != "" || syntax.IsBuiltin(name) {
		return t
	}
	for _, r := range m.stars {
		t.merge(s.imported(m, r.level, slices.Concat(r.parts, parts), depth+1))
	}
	return t
}

// imported returns the meaning of a dotted name that starts with a module, as an
// import in from spells it.
func (s *Survey) imported(from *module, level int, parts []string, depth int) target {
	folders := s.host.Roots()
	switch {
	case level > 0:
		folders = []string{path.Join(path.Dir(from.path), strings.Repeat("../", level-1))}
	case !isUnseen(parts[0]) || IsAWS(parts[0]):
		folders = nil
	case parts[0] == "dags": // the folder's own name
		folders = append(slices.Clip(folders), "")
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
			case m == nil, m == from && level == 0: // a file may be named like a library
			case length == len(within):
				return target{}
			default:
				return s.global(m, within[length:], depth)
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

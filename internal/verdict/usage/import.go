package usage

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds the modules that imports name.

// imports holds what the import statements of a scope bind.
type imports struct {
	names map[string][]reference
	stars []reference
}

func newImports() imports { return imports{names: map[string][]reference{}} }

// A reference is a dotted name in an import, after so many leading dots.
type reference struct {
	level  int
	module string
	member string // or ""
}

// with returns the parts of the name, followed by others.
func (r reference) with(rest ...string) []string {
	parts := make([]string, 0, strings.Count(r.module, ".")+2+len(rest))
	if r.module != "" {
		for part := range strings.SplitSeq(r.module, ".") {
			parts = append(parts, part)
		}
	}
	if r.member != "" {
		parts = append(parts, r.member)
	}
	return append(parts, rest...)
}

// references yields the name that each part of an import statement binds, or "*", and
// what that stands for. Any other node has none.
func references(n syntax.Node) iter.Seq2[string, reference] {
	return func(yield func(string, reference) bool) {
		switch n := n.(type) {
		case *syntax.Import:
			for _, alias := range n.Names {
				r := reference{module: alias.Name}
				if alias.As == "" {
					r.module = alias.Binds()
				}
				if !yield(alias.Binds(), r) {
					return
				}
			}
		case *syntax.ImportFrom:
			for _, alias := range n.Names {
				r := reference{level: n.Level, module: n.Module}
				if alias.Name != "*" {
					r.member = alias.Name
				}
				if !yield(alias.Binds(), r) {
					return
				}
			}
		}
	}
}

func (im *imports) add(s syntax.Node) {
	for name, r := range references(s) {
		if name == "*" {
			im.stars = append(im.stars, r)
		} else {
			im.names[name] = append(im.names[name], r)
		}
	}
}

// imported returns the meaning of a dotted name that starts with a module, as an
// import in from spells it.
func (s *Survey) imported(from *scope, level int, parts []string, depth int) target {
	if member, ok := s.pluginMember(parts, depth); ok && level == 0 {
		return member
	}
	for _, folder := range s.foldersFor(from, level, parts) {
		within := parts
		if folder == "" {
			within = parts[1:]
		}
		// The longest prefix that is a module wins.
		for length := len(within); length > 0 || length == 0 && level > 0; length-- {
			switch m := s.moduleAt(folder, within[:length]); {
			case m == nil, m.path == from.path && level == 0: // a file may be named like a library
			case length == len(within):
				return target{module: m}
			default:
				return s.variable(m, within[length], within[length+1:], depth)
			}
		}
	}
	if level > 0 {
		return target{}
	}
	return target{library: strings.Join(parts, ".")}
}

// foldersFor returns the folders in which an import looks for a dotted name.
func (s *Survey) foldersFor(from *scope, level int, parts []string) []string {
	switch {
	case level > 0:
		return []string{path.Join(path.Dir(from.path), strings.Repeat("../", level-1))}
	case isNeverOwn(parts[0]):
		return nil
	case parts[0] == "dags": // the folder's own name
		return slices.Concat(s.host.Roots(), s.folders, []string{""})
	}
	return slices.Concat(s.host.Roots(), s.folders)
}

// isLibrary reports whether no name that starts with the parts of an import leads to the user's code.
func (s *Survey) isLibrary(level int, parts []string) bool {
	return level == 0 && isNeverOwn(parts[0]) && !s.mayLeadToPlugin(parts)
}

// isNeverOwn reports whether a package is a library, whatever the DAG folder holds.
func isNeverOwn(name string) bool { return !isUnseen(name) || IsAWS(name) }

// moduleAt returns the package or the module with a dotted name in a folder, or nil.
func (s *Survey) moduleAt(folder string, parts []string) *scope {
	base := path.Join(folder, path.Join(parts...))
	m := s.module(path.Join(base, "__init__.py"))
	if m == nil && len(parts) > 0 {
		m = s.module(base + ".py")
	}
	return m
}

// isUnseen reports whether a library is neither Python's nor Airflow's own.
func isUnseen(name string) bool {
	top, _, _ := strings.Cut(name, ".")
	return top != "airflow" && !eval.IsStandard(top)
}

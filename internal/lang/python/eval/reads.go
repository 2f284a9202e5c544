package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// Reads returns the names that n reads from the scope that it stands in, each once.
func Reads(n syntax.Node) []string { return Distinct(syntax.Uses(n).Reads) }

// Distinct returns the name of each occurrence, once.
func Distinct(occurrences []*syntax.Name) []string {
	var names []string
	seen := map[string]bool{}
	for _, name := range occurrences {
		if !seen[name.ID] {
			seen[name.ID] = true
			names = append(names, name.ID)
		}
	}
	return names
}

// EarlyReads returns the names that n reads when it is executed, leaving out
// the bodies of the functions that it defines, and their decorators unless asked.
func EarlyReads(n syntax.Node, decorators bool) []string {
	var parts []syntax.Expr
	var names []string
	defaults := func(params []*syntax.Param) {
		for _, p := range params {
			if p.Default != nil {
				parts = append(parts, p.Default)
			}
		}
	}
	switch n := n.(type) {
	case *syntax.FuncDef:
		defaults(n.Params)
		if decorators {
			parts = append(parts, n.Decorators...)
		}
	case *syntax.Lambda:
		defaults(n.Params)
	case *syntax.ClassDef:
		parts = slices.Concat(n.Decorators, n.Bases)
		for _, s := range n.Body {
			names = append(names, EarlyReads(s, true)...)
		}
		names = outerAmong(names, n)
	case *syntax.Comprehension:
	default:
		return Reads(n)
	}
	for _, part := range parts {
		names = append(names, Reads(part)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// outerAmong returns those of the names that a class reads from outside. It looks
// into the methods only for a name that it does not find without them.
func outerAmong(names []string, class *syntax.ClassDef) []string {
	if len(names) == 0 {
		return nil
	}
	outer := Reads(withoutMethodBodies(class))
	isInner := func(name string) bool { return !slices.Contains(outer, name) }
	if slices.ContainsFunc(names, isInner) {
		outer = Reads(class)
	}
	return slices.DeleteFunc(names, isInner)
}

func withoutMethodBodies(class *syntax.ClassDef) *syntax.ClassDef {
	bare := *class
	bare.Body = slices.Clone(class.Body)
	for i, s := range bare.Body {
		if def, ok := s.(*syntax.FuncDef); ok {
			header := *def
			header.Body = nil
			bare.Body[i] = &header
		}
	}
	return &bare
}

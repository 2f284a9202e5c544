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
		outer := Reads(n)
		names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(outer, name) })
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

package writer

import (
	"slices"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A pruner finds the constants, functions and imports that a module's edits leave unused.
type pruner struct {
	*module
	gone    []bool                 // for each byte of the source
	written func() map[string]bool // the words of the new code
}

// prune adds the edits that remove those, where that has no effect.
func (m *module) prune(mayDrop func(importedName) bool) {
	given := m.edits
	p := pruner{m, make([]bool, len(m.file.Source)), sync.OnceValue(func() map[string]bool {
		words := make(map[string]bool, 64)
		for _, e := range given {
			addWords(words, e.Text)
		}
		return words
	})}
	for _, e := range given {
		p.mark(e.Span)
	}
	for before := -1; before != len(m.edits); { // a function may use what stands below it
		before = len(m.edits)
		p.pruneBlock(m.file.Body, m.isMain) // other files may import a helper's names
	}
	left := p.providersLeft()
	isUnused := func(imp importedName) bool {
		isIdle := m.isMain && left[providerOf(imp)] && p.wasNeverUsed(imp.Binds())
		return (isIdle || p.fellOutOfUse(imp.Binds(), 0)) && mayDrop(imp)
	}
	for _, s := range m.file.Body {
		p.pruneImport(s, isUnused)
	}
}

// providersLeft returns the providers of which some import falls out of use. An
// import that was never used must not keep the output dependent on one of those.
func (p pruner) providersLeft() map[string]bool {
	left := map[string]bool{}
	for _, s := range p.file.Body {
		for _, imp := range importsOf(s) {
			if p.fellOutOfUse(imp.Binds(), 0) && providerOf(imp) != "" {
				left[providerOf(imp)] = true
			}
		}
	}
	return left
}

func (p pruner) wasNeverUsed(name string) bool {
	return name != "*" && len(p.index.occurrences[name]) == 0 && !p.index.quoted[name] && !p.written()[name]
}

func (p pruner) mark(span syntax.Span) {
	for i := span.Start; i < span.End; i++ {
		p.gone[i] = true
	}
}

// fellOutOfUse reports whether the edits leave a name no more than some occurrences, and it had more.
func (p pruner) fellOutOfUse(name string, own int) bool {
	occurrences := p.index.occurrences[name]
	if len(occurrences) <= own || p.index.quoted[name] {
		return false
	}
	for _, at := range occurrences {
		if !p.gone[at] {
			own--
			if own < 0 {
				return false
			}
		}
	}
	return !p.written()[name]
}

// pruneBlock goes backwards, since a constant is used by those below it.
func (p pruner) pruneBlock(block []syntax.Stmt, private bool) {
	left := 0
	for _, s := range block {
		if !p.gone[s.Extent().Start] {
			left++
		}
	}
	for _, s := range slices.Backward(block) {
		_, isFunction := s.(*syntax.FuncDef)
		if _, isClass := s.(*syntax.ClassDef); isClass {
			continue
		}
		for _, inner := range syntax.Blocks(s) {
			p.pruneBlock(inner, private || isFunction)
		}
		if p.gone[s.Extent().Start] || !private || left == 1 && !p.hasReplaced(block) {
			continue
		}
		if name, isInert := inertDefinition(s); isInert && p.fellOutOfUse(name, 1) && splice.StandsAlone(p.file, s) {
			left--
			p.deleted[s] = true
			p.mark(s.Extent())
			p.removeLines(p.withComments(s))
		}
	}
}

// hasReplaced reports whether a block has a statement in whose place new code stands.
func (p pruner) hasReplaced(block []syntax.Stmt) bool {
	return slices.ContainsFunc(block, func(s syntax.Stmt) bool { return p.gone[s.Extent().Start] && !p.deleted[s] })
}

// inertDefinition returns the name that a statement binds, if it does nothing else.
func inertDefinition(s syntax.Stmt) (string, bool) {
	if f, ok := s.(*syntax.FuncDef); ok {
		acts := func(p *syntax.Param) bool { return p.Default != nil && !hasNoEffect(p.Default) }
		return f.Name.ID, len(f.Decorators) == 0 && !slices.ContainsFunc(f.Params, acts)
	}
	name, value := assignedName(s)
	return name, name != "" && hasNoEffect(value)
}

// assignedName returns the one variable that a statement assigns, and its value.
func assignedName(s syntax.Node) (string, syntax.Expr) {
	var target, value syntax.Expr
	switch s := s.(type) {
	case *syntax.Assign:
		if len(s.Targets) == 1 {
			target, value = s.Targets[0], s.Value
		}
	case *syntax.AnnAssign:
		target, value = s.Target, s.Value
	}
	if name, ok := target.(*syntax.Name); ok && value != nil {
		return name.ID, value
	}
	return "", nil
}

// hasNoEffect reports whether x only builds a value of constants and variables.
func hasNoEffect(x syntax.Expr) bool {
	plain := true
	syntax.Inspect(x, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call:
			method, ok := n.Func.(*syntax.Attribute)
			if ok {
				_, ok = method.X.(*syntax.String)
			}
			plain = plain && ok
		case *syntax.Binary:
			plain = plain && n.Op != ">>" && n.Op != "<<"
		case *syntax.Await, *syntax.Yield, *syntax.Named:
			plain = false
		}
		return plain
	})
	return plain
}

func (p pruner) pruneImport(s syntax.Stmt, isUnused func(importedName) bool) {
	imports := importsOf(s)
	kept := slices.DeleteFunc(slices.Clone(imports), func(imp importedName) bool {
		return p.superseded[imp.Binds()] || isUnused(imp)
	})
	switch {
	case len(kept) == len(imports) || !splice.StandsAlone(p.file, s):
	case len(kept) == 0:
		p.replace(splice.Lines(p.file, s.Extent()), "")
	default:
		last := kept[len(kept)-1]
		for _, imp := range imports {
			switch {
			case slices.Contains(kept, imp):
			case imp.Start < last.Start || splice.StartsLine(p.file, imp.Start):
				p.edits = append(p.edits, splice.RemoveItem(p.file, imp.Span))
			default: // it takes the comma before it
				comma := strings.LastIndexByte(p.file.Source[:imp.Start], ',')
				p.replace(syntax.Span{Start: comma, End: imp.End}, "")
			}
		}
	}
}

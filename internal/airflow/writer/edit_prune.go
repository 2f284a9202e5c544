package writer

import (
	"slices"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A pruner finds the constants, functions and imports that a module's edits leave unused.
// Only a name that loses an occurrence can fall out of use, so it starts from the code that goes.
type pruner struct {
	*module
	cuts    cuts               // of the stage's edits; the statements that the pruner removes are in deleted
	lost    map[string]int     // how many occurrences of each name go
	written func() *wordSearch // in the new code
}

// prune adds the edits that remove what has fallen out of use, where that has no effect.
func (m *module) prune(mayDrop func(importedName) bool) {
	given := m.edits
	p := &pruner{module: m, cuts: cutsOf(given), lost: map[string]int{}}
	p.written = sync.OnceValue(func() *wordSearch { return newWordSearch(given) })
	for _, s := range m.file.Body {
		p.lose(s, p.cuts.touch)
	}
	for before := -1; before != len(m.edits); { // a function may use what stands below it
		before = len(m.edits)
		p.pruneBlock(m.file.Body, m.isMain) // other files may import a helper's names
	}
	if slices.ContainsFunc(m.file.Body, p.mayLoseImport) {
		p.pruneImports(mayDrop)
	}
}

// lose counts the names within s as lost. It passes over each name and statement for which goes is false.
func (p *pruner) lose(s syntax.Stmt, goes func(syntax.Node) bool) {
	syntax.Inspect(s, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok && goes(n) {
			p.lost[name.ID]++
		}
		_, isStatement := n.(syntax.Stmt)
		return !isStatement || goes(n)
	})
}

// remove takes out a definition, with the names that are still in it.
func (p *pruner) remove(s syntax.Stmt) {
	p.lose(s, func(n syntax.Node) bool { return !p.isLost(n) })
	p.deleted[s] = true
	p.removeLines(p.withComments(s))
}

// isLost reports whether a name or a statement has been counted already.
func (p *pruner) isLost(n syntax.Node) bool {
	if s, ok := n.(syntax.Stmt); ok {
		return p.deleted[s]
	}
	return p.cuts.touch(n)
}

// isMentioned reports whether new code, or a string, has a name that the module binds.
func (p *pruner) isMentioned(name string) bool {
	return p.index().hasString(name) || p.written().finds(name)
}

func (p *pruner) wasNeverUsed(name string) bool {
	return name != "*" && p.index().occurrences(name) == 0 && !p.isMentioned(name)
}

// fellOutOfUse reports whether the edits leave a name no more than some occurrences, and it had more.
func (p *pruner) fellOutOfUse(name string, own int) bool {
	lost := p.lost[name]
	if lost == 0 {
		return false
	}
	had := p.index().occurrences(name)
	return had > own && had-lost <= own && !p.isMentioned(name)
}

// pruneBlock goes backwards, since a constant is used by those below it.
func (p *pruner) pruneBlock(block []syntax.Stmt, private bool) {
	left := 0 // the statements that stay, or in whose place new code stands
	for _, s := range block {
		if !p.deleted[s] {
			left++
		}
	}
	for _, s := range slices.Backward(block) {
		_, isFunction := s.(*syntax.FuncDef)
		_, isClass := s.(*syntax.ClassDef)
		if isClass || p.deleted[s] {
			continue
		}
		for _, inner := range syntax.Blocks(s) {
			p.pruneBlock(inner, private || isFunction)
		}
		if private && left > 1 && p.isDead(s) {
			left--
			p.remove(s)
		}
	}
}

// isDead reports whether s only defines a name that has fallen out of use, and can be removed.
func (p *pruner) isDead(s syntax.Stmt) bool {
	name := definedName(s)
	if p.lost[name] == 0 || p.cuts.takeStart(s) {
		return false
	}
	return isInert(s) && p.fellOutOfUse(name, 1) && splice.StandsAlone(p.file, s)
}

// definedName returns the name of a function, or the one variable that a statement assigns, or "".
func definedName(s syntax.Stmt) string {
	if f, ok := s.(*syntax.FuncDef); ok {
		return f.Name.ID
	}
	name, _ := assignedName(s)
	return name
}

// isInert reports whether a statement defines a name, and does nothing else.
func isInert(s syntax.Stmt) bool {
	if f, ok := s.(*syntax.FuncDef); ok {
		acts := func(p *syntax.Param) bool { return p.Default != nil && !hasNoEffect(p.Default) }
		return len(f.Decorators) == 0 && !slices.ContainsFunc(f.Params, acts)
	}
	name, value := assignedName(s)
	return name != "" && hasNoEffect(value)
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
			plain = plain && isStringMethod(n.Func)
		case *syntax.Binary:
			plain = plain && n.Op != ">>" && n.Op != "<<"
		case *syntax.Await, *syntax.Yield, *syntax.Named:
			plain = false
		}
		return plain
	})
	return plain
}

func isStringMethod(x syntax.Expr) bool {
	method, ok := x.(*syntax.Attribute)
	if ok {
		_, ok = method.X.(*syntax.String)
	}
	return ok
}

// mayLoseImport reports whether s imports a name that has lost a use, or that the module now defines.
// If no statement does, no import goes.
func (p *pruner) mayLoseImport(s syntax.Stmt) bool {
	mayGo := func(a *syntax.Alias) bool { return p.lost[a.Binds()] > 0 || slices.Contains(p.superseded, a.Binds()) }
	return slices.ContainsFunc(syntax.Aliases(s), mayGo)
}

func (p *pruner) pruneImports(mayDrop func(importedName) bool) {
	imports := p.index().imports()
	providersLeft := sync.OnceValue(p.providersLeft)
	goes := func(imp topImport) bool {
		name := imp.Binds()
		if slices.Contains(p.superseded, name) {
			return true
		}
		isIdle := p.isMain && p.wasNeverUsed(name) && providersLeft()[imp.provider()]
		return (isIdle || p.fellOutOfUse(name, 0)) && mayDrop(imp.importedName)
	}
	for len(imports) > 0 {
		s := imports[0].statement
		count := len(syntax.Aliases(s))
		var kept []*syntax.Alias
		for _, imp := range imports[:count] {
			if !goes(imp) {
				kept = append(kept, imp.Alias)
			}
		}
		p.keepOnly(s, kept)
		imports = imports[count:]
	}
}

// providersLeft returns the providers of which some import falls out of use. An
// import that was never used must not keep the output dependent on one of those.
func (p *pruner) providersLeft() map[string]bool {
	left := map[string]bool{}
	for _, imp := range p.index().imports() {
		if p.fellOutOfUse(imp.Binds(), 0) && imp.provider() != "" {
			left[imp.provider()] = true
		}
	}
	return left
}

// keepOnly removes the other names of an import statement.
func (p *pruner) keepOnly(s syntax.Stmt, kept []*syntax.Alias) {
	imports := syntax.Aliases(s)
	switch {
	case len(kept) == len(imports) || !splice.StandsAlone(p.file, s):
	case len(kept) == 0:
		p.replace(splice.Lines(p.file, s.Extent()), "")
	default:
		last := kept[len(kept)-1]
		for _, imp := range imports {
			switch {
			case slices.Contains(kept, imp):
			case imp.Start < last.Start || p.file.StartsLine(imp.Start):
				p.edits = append(p.edits, splice.RemoveItem(p.file, imp.Span))
			default: // it takes the comma before it
				comma := strings.LastIndexByte(p.file.Source[:imp.Start], ',')
				p.replace(syntax.Span{Start: comma, End: imp.End}, "")
			}
		}
	}
}

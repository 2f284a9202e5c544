package writer

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A pruner finds the constants, functions and imports that a module's edits leave unused.
// It starts from the code that they take out, so edits that cost no such name a use need no index.
type pruner struct {
	*module
	cut     []syntax.Span  // what the edits take out, in order and apart
	lost    map[string]int // how many occurrences of each name go
	written wordSearch     // in the new code
}

// prune adds the edits that remove those, where that has no effect.
func (m *module) prune(mayDrop func(importedName) bool) {
	p := &pruner{module: m, cut: spansOf(m.edits), lost: map[string]int{}, written: wordSearch{edits: m.edits}}
	p.countLost()
	for before := -1; before != len(m.edits); { // a function may use what stands below it
		before = len(m.edits)
		p.pruneBlock(m.file.Body, m.isMain) // other files may import a helper's names
	}
	if slices.ContainsFunc(m.file.Body, p.mayLoseImport) {
		p.pruneImports(mayDrop)
	}
}

// spansOf returns what some edits take out, in order, with those joined that overlap.
func spansOf(edits []splice.Edit) []syntax.Span {
	spans := make([]syntax.Span, 0, len(edits))
	for _, e := range edits {
		if e.Start < e.End {
			spans = append(spans, e.Span)
		}
	}
	slices.SortFunc(spans, compareSpans)
	joined := spans[:0]
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && span.Start < joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// touches reports whether the edits take out any of a span.
func (p *pruner) touches(span syntax.Span) bool {
	i := sort.Search(len(p.cut), func(i int) bool { return p.cut[i].End > span.Start })
	return i < len(p.cut) && p.cut[i].Start < span.End
}

func (p *pruner) isCut(offset int) bool {
	return p.touches(syntax.Span{Start: offset, End: offset + 1})
}

func (p *pruner) isGone(s syntax.Stmt) bool { return p.isCut(s.Extent().Start) || p.deleted[s] }

// countLost counts the names that the edits take out.
func (p *pruner) countLost() {
	visit := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			if p.isCut(n.Start) {
				p.lost[n.ID]++
			}
		case *syntax.Assign, *syntax.ExprStmt, *syntax.FuncDef, *syntax.ClassDef, *syntax.ImportFrom: // which make up most of a file
			return p.touches(n.Extent())
		}
		return true
	}
	for _, s := range p.file.Body {
		syntax.Inspect(s, visit)
	}
}

// remove takes out a definition, with the names that are still in it.
func (p *pruner) remove(s syntax.Stmt) {
	syntax.Inspect(s, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			if !p.isCut(n.Start) {
				p.lost[n.ID]++
			}
		case *syntax.Assign, *syntax.AnnAssign, *syntax.FuncDef: // the kinds that it may have taken out before
			return !p.deleted[n.(syntax.Stmt)]
		}
		return true
	})
	p.deleted[s] = true
	p.removeLines(p.withComments(s))
}

// isMentioned reports whether new code, or a string, has a name that the module binds.
func (p *pruner) isMentioned(name string) bool {
	return p.index().hasString(name) || p.written.finds(name)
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
	left := -1 // how many statements stay, once one may go
	for _, s := range slices.Backward(block) {
		_, isFunction := s.(*syntax.FuncDef)
		if _, isClass := s.(*syntax.ClassDef); isClass || isFunction && p.deleted[s] {
			continue
		}
		for _, inner := range syntax.Blocks(s) {
			p.pruneBlock(inner, private || isFunction)
		}
		name := definedName(s)
		if !private || name == "" || p.lost[name] == 0 || p.isGone(s) || !isInert(s) {
			continue
		}
		if left < 0 {
			left = p.countLeft(block)
		}
		isLast := left == 1 && !p.hasReplaced(block)
		if !isLast && p.fellOutOfUse(name, 1) && splice.StandsAlone(p.file, s) {
			left--
			p.remove(s)
		}
	}
}

func (p *pruner) countLeft(block []syntax.Stmt) (left int) {
	for _, s := range block {
		if !p.isGone(s) {
			left++
		}
	}
	return left
}

// hasReplaced reports whether a block has a statement in whose place new code stands.
func (p *pruner) hasReplaced(block []syntax.Stmt) bool {
	return slices.ContainsFunc(block, func(s syntax.Stmt) bool { return p.isCut(s.Extent().Start) && !p.deleted[s] })
}

// definedName returns that of a function, or the one variable that a statement assigns, or "".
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
	if call, ok := x.(*syntax.Call); ok && !isStringMethod(call.Func) {
		return false // as for most statements of a DAG file
	}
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
	return slices.ContainsFunc(aliasesOf(s), func(a *syntax.Alias) bool { return p.lost[a.Binds()] > 0 || slices.Contains(p.superseded, a.Binds()) })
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
		count := len(aliasesOf(s))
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
	imports := aliasesOf(s)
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

package writer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

var (
	// jinjaTag finds a tag, or the start of one that another string ends. A format string doubles the braces.
	jinjaTag = regexp.MustCompile(`(?s)\{[{%].*?([%}]\}|$)`)
	// jinjaPath finds a name with its attributes. It also matches a string, an attribute of
	// something else and the name of an argument, so as to pass over those.
	jinjaPath = regexp.MustCompile(`\\?'[^']*'|\\?"[^"]*"|[.\\]\w+|\w+\s*=[^=]|\w+(\.\w+)?`)
)

// editTemplates edits the names that the upgrade changes in Jinja tags, in the strings where
// they stand: those may be constants, or parts that the source puts together. What it
// misses, or edits without need, editCalls finds.
//
// In another module it edits all such names, so that each of its users asks for the same edit.
func (e *editor) editTemplates() {
	if !e.upgrades() || !e.refresh() {
		return
	}
	for site := range e.allSites() {
		e.moduleOf(site)
	}
	isUsed := func(name string) bool { return e.successors[name] != "" }
	for _, path := range e.reading.Supporting {
		if e.findModule(path) != nil || !strings.HasSuffix(path, ".py") || len(e.successors) == 0 || !e.mayEdit(path) {
			continue
		}
		if file := e.reading.File(path); file != nil && renames(file, isUsed) != nil {
			e.moduleAt(path, e.reading.Name(path), file)
		}
	}
	for _, m := range e.modules {
		switch {
		case !m.isMain && e.mayEdit(m.path):
			m.edits = renames(m.file, func(string) bool { return true })
		case len(e.successors) > 0:
			m.edits = renames(m.file, isUsed)
		}
		m.commit()
	}
}

// renames returns the edits that put successors in the place of some names.
func renames(file *syntax.File, isWanted func(name string) bool) (edits []splice.Edit) {
	if !strings.Contains(file.Source, "{{") && !strings.Contains(file.Source, "{%") {
		return nil
	}
	own := ownTemplates(file)
	visit := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.FuncDef:
			return !rendersByItself(n)
		case *syntax.ExprStmt:
			_, isDoc := n.X.(*syntax.String)
			return !isDoc
		case *syntax.String:
			edits = append(edits, renamesInTags(file, n.Span, nil, isWanted)...)
		case *syntax.FString:
			edits = append(edits, renamesInTags(file, n.Span, n.Parts, isWanted)...)
			return false
		}
		return true
	}
	for _, s := range file.Body {
		if name, _ := assignedName(s); !own[name] {
			syntax.Inspect(s, visit)
		}
	}
	return edits
}

// rendersByItself reports whether a function fills a template in, which it may do with names of its own.
func rendersByItself(def *syntax.FuncDef) (renders bool) {
	syntax.Inspect(def, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.FuncDef:
			return n == def
		case *syntax.Attribute:
			renders = renders || n.Name == "render"
		}
		return !renders
	})
	return renders
}

// ownTemplates returns the names that such functions read.
func ownTemplates(file *syntax.File) map[string]bool {
	names := map[string]bool{}
	visit := func(n syntax.Node) bool {
		if def, ok := n.(*syntax.FuncDef); ok && rendersByItself(def) {
			for _, name := range syntax.Uses(def).Reads {
				names[name.ID] = true
			}
		}
		return true
	}
	for _, s := range file.Body {
		syntax.Inspect(s, visit)
	}
	return names
}

// renamesInTags returns the edits of a string literal, outside the fields among its parts.
func renamesInTags(file *syntax.File, span syntax.Span, parts []syntax.Expr, isWanted func(name string) bool) (edits []splice.Edit) {
	literal := file.Text(span)
	isInField := func(at int) bool {
		return slices.ContainsFunc(parts, func(part syntax.Expr) bool {
			field, ok := part.(*syntax.Field)
			return ok && field.Start <= at && at < field.End
		})
	}
	for _, tag := range jinjaTag.FindAllStringIndex(literal, -1) {
		code := literal[tag[0]:tag[1]]
		for _, found := range jinjaPath.FindAllStringIndex(code, -1) {
			name, successor := migrate.Successor(strings.Split(code[found[0]:found[1]], "."))
			start := span.Start + tag[0] + found[0]
			if successor == "" || !isWanted(name) || isInField(start) {
				continue
			}
			if strings.HasSuffix(literal, "'") {
				successor = strings.ReplaceAll(successor, "'", `"`)
			}
			edits = append(edits, splice.Edit{Span: syntax.Span{Start: start, End: start + len(name)}, Text: successor})
		}
	}
	return edits
}

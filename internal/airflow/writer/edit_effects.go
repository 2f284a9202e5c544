package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file tells whether an import that is no longer used may go.

// mayDrop reports whether an import does nothing that a DAG may rely on, besides binding its name.
func (e *editor) mayDrop(imp importedName) bool {
	if isHarmless(imp) {
		return true
	}
	module := e.usersModule(imp)
	return e.borrowed[module] || e.onlyDefines(module) // a borrowed one that does more has an import for that
}

// usersModule returns the name of the module of the user's that an import loads, or "".
func (e *editor) usersModule(imp importedName) string {
	name := strings.TrimLeft(imp.qualified, ".") // fileOf goes by the end of a path
	for _, module := range []string{name, strings.TrimSuffix(name, "."+imp.Name)} {
		if e.fileOf(module) != nil {
			return module
		}
	}
	return ""
}

// fileOf returns the source of one of the user's modules, or nil.
func (e *editor) fileOf(module string) *syntax.File {
	stem := "/" + strings.ReplaceAll(module, ".", "/")
	for _, path := range e.origin.Supporting {
		if strings.HasSuffix("/"+path, stem+".py") || strings.HasSuffix("/"+path, stem+"/__init__.py") {
			return e.origin.File(path)
		}
	}
	return nil
}

// onlyDefines reports whether importing one of the user's modules only binds that module's
// names. An import within it counts as doing more if nothing uses it.
func (e *editor) onlyDefines(module string) bool {
	if known, isSettled := e.inert[module]; isSettled {
		return known
	}
	file := e.fileOf(module)
	e.inert[module] = file != nil // also for a module that imports itself by way of others
	if file == nil {
		return false
	}
	index := fileIndex{file: file}
	importActs := func(imp importedName) bool {
		if inner := e.usersModule(imp); inner != "" {
			return !e.onlyDefines(inner)
		}
		return !isHarmless(imp) && (strings.HasPrefix(imp.qualified, ".") || index.occurrences(imp.Binds()) == 0)
	}
	acts := func(s syntax.Stmt) bool {
		if imports := importsOf(s); imports != nil {
			return slices.ContainsFunc(imports, importActs)
		}
		return !isDefinition(s)
	}
	parent := symbolOf(module).Module
	packageActs := parent != "" && e.fileOf(parent) != nil && !e.onlyDefines(parent)
	e.inert[module] = !packageActs && !slices.ContainsFunc(file.Body, acts)
	return e.inert[module]
}

// isDefinition reports whether a statement only binds a name, or is a docstring.
func isDefinition(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.ExprStmt:
		return hasNoEffect(s.X)
	case *syntax.ClassDef:
		isMember := func(s syntax.Stmt) bool {
			_, isMethod := s.(*syntax.FuncDef)
			return isMethod || isDefinition(s)
		}
		return len(s.Decorators) == 0 && !slices.ContainsFunc(s.Body, func(s syntax.Stmt) bool { return !isMember(s) })
	}
	return isInert(s)
}

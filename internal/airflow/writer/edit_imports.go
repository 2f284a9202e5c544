package writer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// afterImports returns the offset that follows the last import of a kind before the new code, or else otherwise.
func (m *module) afterImports(isKind func(qualified string) bool, otherwise int) int {
	for _, imp := range slices.Backward(m.early) {
		if imp.isFirst && isKind(imp.qualified) && splice.StandsAlone(m.file, imp.statement) {
			return splice.Lines(m.file, imp.statement.Extent()).End
		}
	}
	return otherwise
}

// An earlyImport is a name that a top-level statement imports before the new code.
type earlyImport struct {
	importedName
	statement syntax.Stmt
	isFirst   bool // of its statement
}

func (m *module) importsAbove(offset int) (early []earlyImport) {
	for _, s := range m.file.Body {
		if s.Extent().Start >= offset {
			break
		}
		for i, imp := range importsOf(s) {
			early = append(early, earlyImport{importedName: imp, statement: s, isFirst: i == 0})
		}
	}
	return early
}

// An importedName is one of those in an import statement.
type importedName struct {
	*syntax.Alias
	qualified string
	spelled   string // how code writes it
}

// isHarmless reports whether an import is one of Python's or Airflow's, which does nothing that a DAG relies on.
func isHarmless(imp importedName) bool {
	return migrate.IsAirflow(imp.qualified) || isStandard(root(imp.qualified))
}

// providerOf returns the provider that has what is imported today, or "".
func providerOf(imp importedName) string { return catalog.Provider(catalog.Canonical(imp.qualified)) }

func importsOf(s syntax.Stmt) (list []importedName) {
	switch s := s.(type) {
	case *syntax.Import:
		for _, a := range s.Names {
			list = append(list, importedName{a, a.Name, cmp.Or(a.As, a.Name)})
		}
	case *syntax.ImportFrom:
		list = make([]importedName, 0, len(s.Names))
		for _, a := range s.Names {
			list = append(list, importedName{a, strings.Repeat(".", s.Level) + s.Module + "." + a.Name, a.Binds()})
		}
	}
	return list
}

// goneImports returns the names that the module imports from Airflow, and that a version of it lacks.
func (m *module) goneImports(major int) (names []string) {
	for _, s := range m.file.Body {
		for _, imp := range importsOf(s) {
			if !migrate.IsAirflow(imp.qualified) || !migrate.Known(imp.qualified) {
				continue
			}
			if _, found := migrate.Home(imp.qualified, major); !found {
				names = append(names, imp.spelled)
			}
		}
	}
	return names
}

// importName returns how new code in the module writes s, and imports it if need be.
func (e *editor) importName(s dag.Symbol) string {
	m, qualified := e.module, qualifiedName(s)
	if m.imported[qualified] == "" {
		m.imported[qualified] = m.usersName(qualified)
	}
	if m.imported[qualified] == "" {
		m.imported[qualified] = e.addImport(s)
	}
	return m.imported[qualified]
}

// usersName writes a name through an import that the module has, or returns "".
func (m *module) usersName(qualified string) string {
	canonical := catalog.Canonical(qualified)
	for _, imp := range m.early {
		wanted, own := qualified, imp.qualified
		isAirflow := migrate.IsAirflow(own)
		if isAirflow {
			wanted = canonical
			own = catalog.Canonical(own)
		}
		member, isWithin := strings.CutPrefix(wanted, own)
		isWithin = isWithin && (member == "" || member[0] == '.')
		if isWithin && m.index.bindings[imp.Binds()] == 1 && (!isAirflow || migrate.Known(imp.qualified)) {
			return imp.spelled + member
		}
	}
	return ""
}

func (e *editor) addImport(s dag.Symbol) string {
	m, qualified := e.module, qualifiedName(s)
	if migrate.Known(qualified) {
		s, _ = e.home(qualified) // migrateModules puts a shim in the place of one that is gone
	} else if !isImportable(qualified) {
		return e.unwritable("%q is not a name that Python can import", qualified).text
	}
	line, rest := importLine{module: s.Module, name: root(s.Name)}, s.Name[len(root(s.Name)):]
	if isUsedThroughModule(s) {
		line.name, rest = "", qualifiedName(s)[len(s.Module):]
	}
	return m.addImport(line, &e.names) + rest
}

// addImport adds an import, under another name if its own is taken, and returns how code writes what it imports.
func (m *module) addImport(line importLine, names *names) string {
	i := slices.IndexFunc(m.imports, func(l importLine) bool { return l.module == line.module && l.name == line.name })
	if i >= 0 {
		line = m.imports[i]
	} else {
		if !names.isFree(line.binds()) {
			line.as = names.fresh(strings.ReplaceAll(cmp.Or(line.name, line.module), ".", "_") + "_")
		}
		names.taken[line.binds()] = true
		m.imports = append(m.imports, line)
	}
	return cmp.Or(line.as, line.name, line.module)
}

// airflowImports returns the first run of lines that each import names from Airflow, and have no comment.
func airflowImports(f *syntax.File) (run []*syntax.ImportFrom) {
	for _, s := range f.Body {
		from, ok := s.(*syntax.ImportFrom)
		ok = ok && from.Level == 0 && migrate.IsAirflow(from.Module) && from.Names[0].Name != "*"
		ok = ok && splice.StandsAlone(f, s) && len(splice.Comments(f, splice.Lines(f, from.Span))) == 0
		if len(run) > 0 && (!ok || run[len(run)-1].End+len("\n") != from.Start) {
			break
		}
		if ok {
			run = append(run, from)
		}
	}
	return run
}

func hasSortedImports(f *syntax.File) bool {
	return slices.IsSortedFunc(airflowImports(f), func(a, b *syntax.ImportFrom) int { return compareNatural(a.Module, b.Module) })
}

// sortImports puts the imports from Airflow back in order, where the edits have disturbed that.
func (e *editor) sortImports() {
modules:
	for _, m := range e.modules {
		if !m.isChanged || !m.wasSorted {
			continue
		}
		run := airflowImports(m.file)
		var lines []importLine
		bound, from := map[string]bool{}, map[string]bool{}
		for _, s := range run {
			from[s.Module] = true
			for _, a := range s.Names {
				if bound[a.Binds()] {
					continue modules // their order matters
				}
				bound[a.Binds()] = true
				lines = append(lines, importLine{s.Module, a.Name, a.As})
			}
		}
		if len(from) < len(run) || !hasSortedImports(m.file) {
			m.replace(syntax.Span{Start: run[0].Start, End: run[len(run)-1].End}, strings.TrimSpace(e.importBlock(lines)))
			m.commit()
		}
	}
}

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

// insertImports adds the imports that the new code needs, each below the module's own of its kind.
func (e *editor) insertImports() {
	m := e.module
	if len(m.imports) == 0 {
		return
	}
	afterAll := m.afterAllImports()
	afterAirflow := m.afterImports(migrate.IsAirflow, afterAll)
	places := map[int][]importLine{}
	for _, line := range m.imports {
		at := afterAll
		if migrate.IsAirflow(line.module) {
			at = afterAirflow
		} else if isStandard(root(line.module)) {
			at = m.afterImports(func(name string) bool { return isStandard(root(name)) }, afterAirflow)
		}
		places[at] = append(places[at], line)
	}
	for at, lines := range places {
		m.edits = append(m.edits, splice.Insert(at, importText(e.importStatements(lines))))
	}
}

// importText writes top-level imports, without gaps between their groups.
func importText(statements [][]importLine) string {
	p := newPrinter("")
	for _, names := range statements {
		p.printImport(names)
	}
	return p.String()
}

// afterImports returns the offset that follows the last import of a kind before the new code, or else otherwise.
func (m *module) afterImports(isKind func(qualified string) bool, otherwise int) int {
	for _, imp := range slices.Backward(m.index().importsAbove(m.first)) {
		if imp.isFirst && isKind(imp.qualified) && splice.StandsAlone(m.file, imp.statement) {
			return splice.Lines(m.file, imp.statement.Extent()).End
		}
	}
	return otherwise
}

func (m *module) afterAllImports() int {
	return m.afterImports(func(string) bool { return true }, splice.LineStart(m.file, m.first))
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

// provider returns the provider that today has what is imported, or "".
func (imp topImport) provider() string { return catalog.Provider(imp.canonical) }

func importOf(s syntax.Stmt, a *syntax.Alias) importedName {
	if from, ok := s.(*syntax.ImportFrom); ok {
		return importedName{a, strings.Repeat(".", from.Level) + from.Module + "." + a.Name, a.Binds()}
	}
	return importedName{a, a.Name, cmp.Or(a.As, a.Name)}
}

func importsOf(s syntax.Stmt) (list []importedName) {
	for _, a := range syntax.Aliases(s) {
		list = append(list, importOf(s, a))
	}
	return list
}

// goneImports returns the names that the module imports from Airflow, and that a version of it lacks.
func (m *module) goneImports(major int) (names []string) {
	for _, imp := range m.index().imports() {
		if !migrate.IsAirflow(imp.qualified) {
			continue
		}
		if _, found := migrate.Home(imp.qualified, major); !found && migrate.Known(imp.qualified) {
			names = append(names, imp.spelled)
		}
	}
	return names
}

// moveOperatorImports adds the edits that migrateModules would make to the imports of operators.
// Most files need no others from it, and then their text is parsed once less. It must follow
// completeEdits, which may remove those imports, and it leaves every doubtful one to migrateModules.
func (e *editor) moveOperatorImports(m *module) {
	if !e.upgrades() || !e.mayEdit(m.path) {
		return
	}
	edited := cutsOf(m.edits)
	for _, imp := range m.index().imports() {
		s := imp.statement
		if !imp.isOperator || edited.touch(s) || !splice.StandsAlone(m.file, s) {
			continue
		}
		moved := migrate.MovedOperator(s, e.settingOf(m))
		if moved != "" && m.index().bindings(imp.Binds()) == 1 {
			m.replace(s.Extent(), moved)
		}
	}
}

// importName returns how new code in the module writes s, and imports it if need be.
func (e *editor) importName(s dag.Symbol) string {
	m, qualified := e.module, qualifiedName(s)
	if spelled := m.imported[qualified]; spelled != "" {
		return spelled
	}
	spelled := m.usersName(qualified)
	if spelled == "" {
		spelled = e.addImport(s, qualified)
	}
	if m.imported == nil {
		m.imported = map[string]string{}
	}
	m.imported[qualified] = spelled
	return spelled
}

// usersName writes a name through an import that the module has, or returns "".
func (m *module) usersName(qualified string) string {
	canonical := catalog.Canonical(qualified)
	for _, imp := range m.index().importsAbove(m.first) {
		wanted, own := qualified, imp.qualified
		isAirflow := migrate.IsAirflow(own)
		if isAirflow {
			wanted = canonical
			own = imp.canonical
		}
		member, isWithin := strings.CutPrefix(wanted, own)
		isWithin = isWithin && (member == "" || member[0] == '.')
		if isWithin && m.index().bindings(imp.Binds()) == 1 && (!isAirflow || migrate.Known(imp.qualified)) {
			return imp.spelled + member
		}
	}
	return ""
}

func (e *editor) addImport(s dag.Symbol, qualified string) string {
	if migrate.Known(qualified) {
		s, _ = e.home(qualified) // migrateModules puts a shim in the place of one that is gone
	} else if !isImportable(qualified) {
		return e.unwritable("%q is not a name that Python can import", qualified).text
	}
	line, rest := importLine{module: s.Module, name: root(s.Name)}, s.Name[len(root(s.Name)):]
	if isUsedThroughModule(s) {
		line.name, rest = "", qualifiedName(s)[len(s.Module):]
	}
	return e.module.addImport(line, &e.names) + rest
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
		ok = ok && splice.StandsAlone(f, s) && len(f.CommentsIn(splice.Lines(f, from.Span))) == 0
		if len(run) > 0 && (!ok || splice.Lines(f, run[len(run)-1].Span).End != from.Start) {
			break
		}
		if ok {
			run = append(run, from)
		}
	}
	return run
}

func areSorted(run []*syntax.ImportFrom) bool {
	return slices.IsSortedFunc(run, func(a, b *syntax.ImportFrom) int { return compareNatural(a.Module, b.Module) })
}

// importsInOrder returns the edit that puts the imports from Airflow back in order, if the others have disturbed that.
func (e *editor) importsInOrder(m *module) []splice.Edit {
	if !m.wasSorted {
		return nil
	}
	run := airflowImports(m.file)
	lines := make([]importLine, 0, len(run))
	bound, from := map[string]bool{}, map[string]bool{}
	for _, s := range run {
		from[s.Module] = true
		for _, a := range s.Names {
			if bound[a.Binds()] {
				return nil // their order matters
			}
			bound[a.Binds()] = true
			lines = append(lines, importLine{s.Module, a.Name, a.As})
		}
	}
	if len(from) == len(run) && areSorted(run) {
		return nil
	}
	span := syntax.Span{Start: run[0].Start, End: run[len(run)-1].End}
	return []splice.Edit{{Span: span, Text: strings.TrimSpace(importText(e.importStatements(lines)))}}
}

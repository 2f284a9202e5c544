package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A binding is a name that is imported from Airflow.
type binding struct {
	qualified string
	statement *importStatement // nil if the import lies outside the source
	read      bool             // some use of it stays
	replaced  bool             // some use of it has gone
}

// An importStatement is an import from Airflow, with what has to join it.
type importStatement struct {
	syntax.Stmt
	prefix  string // what to put before each of its names to qualify it
	scope   map[string]*binding
	guarded bool              // it stands in a try block, so it may be meant to fail
	probe   bool              // it stands where the file tries for Airflow 3, and is right as it is
	added   map[string]string // local names by qualified name
}

// IsAirflow reports whether a qualified name is Airflow's or a provider's.
func IsAirflow(qualified string) bool {
	return qualified == "airflow" || strings.HasPrefix(qualified, "airflow.")
}

// findImports notes the classes too.
func (e *editor) findImports(body []syntax.Stmt, scope map[string]*binding, guarded bool) {
	for _, stmt := range body {
		switch stmt := stmt.(type) {
		case *syntax.Import, *syntax.ImportFrom:
			if importsAirflow(stmt) {
				e.addImport(&importStatement{Stmt: stmt, prefix: prefixOf(stmt), scope: scope, guarded: guarded})
			}
		case *syntax.FuncDef:
			e.findImports(stmt.Body, e.nested, guarded)
		case *syntax.ClassDef:
			e.classes[stmt.Name.ID] = stmt
			e.findImports(stmt.Body, e.nested, guarded)
		default:
			try, isTry := stmt.(*syntax.Try)
			for i, block := range syntax.Blocks(stmt) {
				found := len(e.imports)
				e.findImports(block, scope, guarded || isTry)
				for _, s := range e.imports[found:] {
					// The body of a probe fails on Airflow 2, and its handlers do not run on Airflow 3.
					s.probe = s.probe || isTry && isProbe(try) && (i == 0 || e.Major >= 3 && i <= len(try.Handlers))
				}
			}
		}
	}
}

// isProbe reports whether a try statement tells Airflow 3 from Airflow 2 by importing airflow.sdk.
func isProbe(try *syntax.Try) bool {
	return len(try.Handlers) > 0 && slices.ContainsFunc(try.Body, func(stmt syntax.Stmt) bool {
		aliases := aliasesOf(stmt)
		return aliases != nil && strings.HasPrefix(prefixOf(stmt)+aliases[0].Name+".", "airflow.sdk.")
	})
}

// aliasesOf returns the names that a statement imports, or nil.
func aliasesOf(stmt syntax.Stmt) []*syntax.Alias {
	switch stmt := stmt.(type) {
	case *syntax.Import:
		return stmt.Names
	case *syntax.ImportFrom:
		return stmt.Names
	}
	return nil
}

// prefixOf returns what to put before each of those to qualify it.
func prefixOf(stmt syntax.Stmt) string {
	if from, ok := stmt.(*syntax.ImportFrom); ok {
		return strings.Repeat(".", from.Level) + from.Module + "."
	}
	return ""
}

func importsAirflow(stmt syntax.Stmt) bool {
	if from, ok := stmt.(*syntax.ImportFrom); ok {
		return from.Level == 0 && IsAirflow(from.Module)
	}
	return slices.ContainsFunc(aliasesOf(stmt), func(a *syntax.Alias) bool { return IsAirflow(a.Name) })
}

func (e *editor) addImport(s *importStatement) {
	e.imports = append(e.imports, s)
	for _, a := range aliasesOf(s.Stmt) {
		if a.Name == "*" {
			e.stars = append(e.stars, s)
		}
		qualified := s.prefix + a.Name
		if s.prefix == "" && a.As == "" {
			qualified = a.Binds()
		}
		if IsAirflow(qualified) && s.scope[a.Binds()] == nil {
			s.scope[a.Binds()] = &binding{qualified: qualified, statement: s}
		}
	}
}

// resolve returns the import that a name refers to, or nil.
func (e *editor) resolve(name *syntax.Name) *binding {
	mayBeImported := e.top[name.ID] != nil || e.nested[name.ID] != nil || e.Imports[name.ID] != "" || len(e.stars) > 0
	if !mayBeImported {
		return nil
	}
	if !e.isFree(name) {
		return e.nested[name.ID]
	}
	if e.top[name.ID] == nil && e.Imports[name.ID] != "" {
		e.top[name.ID] = &binding{qualified: e.Imports[name.ID]}
	}
	for _, s := range e.stars {
		if e.top[name.ID] == nil && !e.inner()[name.ID] && Known(s.prefix+name.ID) {
			e.top[name.ID] = &binding{qualified: s.prefix + name.ID, statement: s}
		}
	}
	return e.top[name.ID]
}

// A step is one prefix of a dotted name such as airflow.utils.dates.days_ago.
type step struct {
	syntax.Span
	qualified string
}

// steps returns the prefixes of x, shortest first, if x is a dotted name that
// starts with an import from Airflow.
func (e *editor) steps(x syntax.Expr) (*binding, []step) {
	switch x := x.(type) {
	case *syntax.Name:
		if b := e.resolve(x); b != nil {
			return b, []step{{x.Span, b.qualified}}
		}
	case *syntax.Attribute:
		if b, steps := e.steps(x.X); b != nil {
			return b, append(steps, step{x.Span, steps[len(steps)-1].qualified + "." + x.Name})
		}
	}
	return nil, nil
}

// qualified returns the last of the steps of x, or "".
func (e *editor) qualified(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Name:
		if b := e.resolve(x); b != nil {
			return b.qualified
		}
	case *syntax.Attribute:
		if owner := e.qualified(x.X); owner != "" {
			return owner + "." + x.Name
		}
	}
	return ""
}

// canonical returns the catalogue's name for x, or "".
func (e *editor) canonical(x syntax.Expr) string { return catalog.Canonical(e.qualified(x)) }

func (e *editor) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.FuncDef:
		e.scopesEnd = max(e.scopesEnd, n.End)
		return e.dropApplyDefaults(n)
	case *syntax.ClassDef, *syntax.Lambda, *syntax.Comprehension, *syntax.TypeAlias:
		e.scopesEnd = max(e.scopesEnd, n.Extent().End)
	case *syntax.Call:
		if n.Start >= e.scopesEnd {
			e.called, _ = n.Func.(*syntax.Name)
		}
		e.adaptCall(n)
	case *syntax.Name:
		return e.visitDotted(n)
	case *syntax.Attribute:
		return e.visitDotted(n)
	}
	return true
}

// visitDotted adapts x if it starts with an import from Airflow. Otherwise it reports that its parts are still to be visited.
func (e *editor) visitDotted(x syntax.Expr) bool {
	b, steps := e.steps(x)
	if b != nil {
		e.adaptUse(x, b, steps)
	}
	return b == nil
}

// dropApplyDefaults removes the decorator whose work BaseOperator has done
// since Airflow 2.1. It reports whether f is still to be visited.
func (e *editor) dropApplyDefaults(f *syntax.FuncDef) bool {
	i := slices.IndexFunc(f.Decorators, func(d syntax.Expr) bool { return e.canonical(d) == applyDefaults })
	if i < 0 || e.Major < 3 {
		return true
	}
	b, _ := e.steps(f.Decorators[i])
	b.replaced = true
	span := f.Decorators[i].Extent()
	e.replace(syntax.Span{Start: splice.LineStart(e.file, span.Start), End: span.End + 1 + strings.IndexByte(e.file.Source[span.End:], '\n')}, "")
	rest := *f
	rest.Decorators = slices.Delete(slices.Clone(f.Decorators), i, i+1)
	syntax.Inspect(&rest, e.visit)
	return false
}

// adaptUse mends a use that reaches a moved name through its module. If the
// name itself is what was imported, mending the import is enough.
func (e *editor) adaptUse(n syntax.Node, b *binding, steps []step) {
	whole := steps[len(steps)-1].qualified
	if e.Major >= 3 && usesDatabase(whole) {
		e.report(dag.Warningf(e.posOf(n), "database-access", "%s uses Airflow's database, which tasks cannot reach in Airflow 3", whole).
			WithRemedy("Use the task's context or Airflow's REST API instead."))
	}
	if len(steps) == 1 {
		b.read = true
		return
	}
	i := slices.IndexFunc(steps, func(s step) bool { return Known(s.qualified) })
	if i == 0 && e.lostMember(steps[0].qualified, steps[1].qualified) {
		e.reportMissing(n, steps[1].qualified)
	}
	if i <= 0 {
		b.read = true
		return
	}
	qualified := steps[i].qualified
	home, found := Home(qualified, e.Major)
	switch {
	case found && home.String() == qualified:
		b.read = true
	case !found && Shim(qualified, "_") == "":
		b.read = true
		e.reportMissing(n, qualified)
	default:
		b.replaced = true
		e.replace(steps[i].Span, e.importAnew(b, qualified))
	}
}

// lostMember reports whether the chosen Airflow has a module, but not one of its former members.
func (e *editor) lostMember(module, member string) bool {
	_, hasModule := Home(module, e.Major)
	_, hasMember := Home(member, e.Major)
	return hasModule && !hasMember
}

// importAnew returns how to write a name that was reached through b.
func (e *editor) importAnew(b *binding, qualified string) string {
	if b.statement == nil {
		return e.Import(qualified, func(name string) bool { return e.inner()[name] })
	}
	local, ok := b.statement.added[qualified]
	if !ok {
		local = qualified[strings.LastIndexByte(qualified, '.')+1:]
		for e.inner()[local] || e.Imports[local] != "" {
			local += "_"
		}
		e.inner()[local] = true
		if b.statement.added == nil {
			b.statement.added = map[string]string{}
		}
		b.statement.added[qualified] = local
	}
	return local
}

func (e *editor) reportMissing(n syntax.Node, qualified string) {
	e.report(dag.Warningf(e.posOf(n), "import-missing", "Airflow %d and its providers have no %s, so this code will fail there", e.Major, qualified).
		WithRemedy("Replace it in the source with what took its place."))
}

// rewriteImport replaces an import of which any name has moved or fallen out of use.
func (e *editor) rewriteImport(s *importStatement) {
	if len(s.added) == 0 && (s.probe || e.worksAsWritten(s)) {
		return
	}
	var (
		lines, shims []string
		changed      = len(s.added) > 0
	)
	bind := func(qualified, local string) bool {
		home, found := Home(qualified, e.Major)
		if found {
			lines = append(lines, importLine(home, local))
		} else if shim := Shim(qualified, local); shim != "" {
			shims = append(shims, shim)
			found = true
		}
		changed = changed || found && home.String() != qualified
		return found
	}
	prefix := s.prefix
	for _, a := range aliasesOf(s.Stmt) {
		qualified, b := prefix+a.Name, s.scope[a.Binds()]
		inPlugin, isFromPlugin := e.FromPlugins[qualified]
		switch {
		case isFromPlugin:
			lines = append(lines, importLine(inPlugin, a.Binds()))
			changed = true
			continue
		case a.Name == "*" && e.bindStar(prefix, bind):
			continue
		case b != nil && b.replaced && !b.read:
			changed = true
			continue
		case prefix == "" && a.As == "" && IsAirflow(qualified) && Doubtful(qualified, e.Major):
			lines = append(lines, "import airflow")
			changed = true
			continue
		case e.staysStandard(qualified):
		case prefix != "" && Known(qualified) && bind(qualified, a.Binds()):
			continue
		case (Known(qualified) || Doubtful(qualified, e.Major) || LacksModule(prefix, a.Name, e.Major) || catalog.LacksClass(qualified)) && !s.guarded:
			e.reportMissing(a, qualified)
		}
		line := "import " + e.file.Text(a)
		if prefix != "" {
			line = "from " + strings.TrimSuffix(prefix, ".") + " " + line
		}
		lines = append(lines, line)
	}
	for _, qualified := range sortedKeys(s.added) {
		bind(qualified, s.added[qualified])
	}
	if changed {
		e.replaceStatement(s, lines, shims)
	}
}

// MovedOperator returns what [File] makes of a top-level statement that imports one operator from
// where Airflow 3 does not have it, provided that nothing else binds its name; or else "". File
// then treats the rest of the source as it would have, since it knows operators by their canonical names.
func MovedOperator(stmt syntax.Stmt, s Setting) string {
	from, ok := stmt.(*syntax.ImportFrom)
	if !ok || len(from.Names) != 1 || !s.losesContext() {
		return ""
	}
	qualified := prefixOf(from) + from.Names[0].Name
	_, isFromPlugin := s.FromPlugins[qualified]
	if _, isOperator := catalog.Lookup(qualified); !isOperator || isFromPlugin || !Known(qualified) {
		return ""
	}
	home, found := Home(qualified, s.Major)
	current := home.String()
	if !found || current == qualified || current != catalog.Canonical(qualified) {
		return ""
	}
	return importLine(home, from.Names[0].Binds())
}

// worksAsWritten reports whether s is a from statement whose names the chosen Airflow all has there, and none of which has lost a use.
func (e *editor) worksAsWritten(s *importStatement) bool {
	needsCare := func(a *syntax.Alias) bool {
		qualified := s.prefix + a.Name
		_, works := catalog.AsWritten(qualified, e.Major)
		_, isFromPlugin := e.FromPlugins[qualified]
		return !works || isFromPlugin || a.Name == "*" || s.scope[a.Binds()].replaced
	}
	return s.prefix != "" && !slices.ContainsFunc(aliasesOf(s.Stmt), needsCare)
}

// staysStandard reports whether a name is the standard provider's, and a source for Airflow 2 shows that its user has that.
func (e *editor) staysStandard(qualified string) bool {
	return e.Import == nil && e.Major == 2 && e.Era < 3 && strings.HasPrefix(qualified, "airflow.providers.standard.")
}

// LacksModule reports whether a major version of Airflow is without the module of
// "from prefix import name" or, if prefix is empty, of "import name".
func LacksModule(prefix, name string, major int) bool {
	return catalog.LacksModule(cmp.Or(strings.TrimSuffix(prefix, "."), name), major)
}

// bindStar imports by name what the code takes from a star import, if all of
// that has moved. It reports whether it did.
func (e *editor) bindStar(prefix string, bind func(qualified, local string) bool) bool {
	used := map[string]bool{}
	for i := range e.file.Body {
		for _, name := range e.readsOf(i) {
			if !e.inner()[name.ID] && Known(prefix+name.ID) {
				used[name.ID] = true
			}
		}
	}
	for name := range used {
		if home, _ := Home(prefix+name, e.Major); home.String() == prefix+name {
			return false
		}
	}
	for _, name := range sortedKeys(used) {
		bind(prefix+name, name)
	}
	return len(used) > 0
}

// replaceStatement puts simple statements in the place of s, and definitions below its block of imports.
func (e *editor) replaceStatement(s *importStatement, lines, definitions []string) {
	span := s.Extent()
	margin := e.file.Source[splice.LineStart(e.file, span.Start):span.Start]
	rest, _, _ := strings.Cut(e.file.Source[span.End:], "\n")
	if len(definitions) > 0 {
		if last := e.lastImportAfter(s); last != nil {
			e.defineAfter(last, definitions)
			definitions = nil
		}
	}
	if len(lines)+len(definitions) == 0 {
		lines = []string{"pass"}
		if margin == "" && rest == "" && span.End < len(e.file.Source) {
			e.replace(syntax.Span{Start: span.Start, End: span.End + 1}, "")
			return
		}
	}
	if strings.TrimSpace(margin) == "" && !strings.HasPrefix(strings.TrimSpace(rest), ";") {
		text := strings.Join(lines, "\n")
		for _, definition := range definitions {
			text += "\n\n" + definition + "\n\n"
		}
		e.replace(span, strings.ReplaceAll(text, "\n", "\n"+margin))
	} else if len(definitions) == 0 {
		e.replace(span, strings.Join(lines, "; "))
	} else {
		e.report(dag.Warningf(e.posOf(s), "import-missing", "this import will fail in Airflow %d", e.Major).
			WithRemedy("Put it on a line of its own, so that it can be replaced."))
	}
}

// lastImportAfter returns the last of the imports that directly follow a top-level one and
// bind none of its names again, or nil.
func (e *editor) lastImportAfter(s *importStatement) (last syntax.Stmt) {
	i := slices.Index(e.file.Body, s.Stmt)
	if i < 0 {
		return nil
	}
	for _, next := range e.file.Body[i+1:] {
		if aliasesOf(next) == nil || !splice.StandsAlone(e.file, next) || s.mayBeHiddenBy(next) {
			break
		}
		last = next
	}
	return last
}

// mayBeHiddenBy reports whether a later import may bind one of the names that s binds.
func (s *importStatement) mayBeHiddenBy(later syntax.Stmt) bool {
	for _, a := range aliasesOf(s.Stmt) {
		for _, other := range aliasesOf(later) {
			if a.Name == "*" || other.Name == "*" || a.Binds() == other.Binds() {
				return true
			}
		}
	}
	return false
}

// defineAfter adds definitions below a top-level statement.
func (e *editor) defineAfter(s syntax.Stmt, definitions []string) {
	at := splice.Lines(e.file, s.Extent()).End
	below := e.file.Source[at:]
	blankLines := len(below) - len(strings.TrimLeft(below, "\n"))
	text := "\n\n" + strings.Join(definitions, "\n\n\n") + "\n" + strings.Repeat("\n", max(0, 2-blankLines))
	e.edits = append(e.edits, splice.Insert(at, text))
}

func importLine(home dag.Symbol, local string) string {
	line := "from " + home.Module + " import " + home.Name
	if home.Name != local {
		line += " as " + local
	}
	return line
}

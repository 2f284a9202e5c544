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
		aliases := syntax.Aliases(stmt)
		return aliases != nil && strings.HasPrefix(prefixOf(stmt)+aliases[0].Name+".", "airflow.sdk.")
	})
}

// prefixOf returns what to put before each name that a statement imports to qualify it.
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
	return slices.ContainsFunc(syntax.Aliases(stmt), func(a *syntax.Alias) bool { return IsAirflow(a.Name) })
}

func (e *editor) addImport(s *importStatement) {
	e.imports = append(e.imports, s)
	for _, a := range syntax.Aliases(s.Stmt) {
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
	for _, a := range syntax.Aliases(s.Stmt) {
		qualified, b := prefix+a.Name, s.scope[a.Binds()]
		inPlugin, isFromPlugin := e.FromPlugins[qualified]
		switch {
		case isFromPlugin:
			lines = append(lines, importLine(inPlugin, a.Binds()))
			changed = true
			continue
		case a.Name == "*" && e.bindStar(prefix, bind):
			continue
		case a.Name == "*" && prefix == "airflow.models." && e.Major >= 3: // its __all__ lists a name that it lacks
			e.report(dag.Warningf(e.posOf(s), "import-missing", "this import will fail in Airflow %d", e.Major).
				WithRemedy("Import the names that the file uses."))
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

// MovedOperator returns the import that [File] puts in the place of a top-level statement, if that
// imports one operator which Airflow 3 has elsewhere. Otherwise it returns "". The caller makes sure
// that nothing else binds the name. It may then make this edit ahead of File, which finds the same
// in the rest of the source either way, since it knows operators by their canonical names.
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
	return s.prefix != "" && !slices.ContainsFunc(syntax.Aliases(s.Stmt), needsCare)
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
		if syntax.Aliases(next) == nil || !splice.StandsAlone(e.file, next) || s.mayBeHiddenBy(next) {
			break
		}
		last = next
	}
	return last
}

// mayBeHiddenBy reports whether a later import may bind one of the names that s binds.
func (s *importStatement) mayBeHiddenBy(later syntax.Stmt) bool {
	for _, a := range syntax.Aliases(s.Stmt) {
		for _, other := range syntax.Aliases(later) {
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
	blankLines := splice.BlankLinesFrom(e.file, at)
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

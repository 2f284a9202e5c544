package era

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// Of returns the signs in a file. Code that suits itself to the version gives none.
func Of(file *syntax.File, path string) Signs {
	s := scanner{file: file, path: path, ownMacros: strings.Contains(file.Source, "user_defined_macros")}
	for _, stmt := range file.Body {
		syntax.Inspect(stmt, s.visit)
	}
	return s.Signs
}

type scanner struct {
	Signs
	file      *syntax.File
	path      string
	ownMacros bool // the file may give templates the names that Airflow 3 removed
}

func (s *scanner) note(n syntax.Node, what string, means ...meaning) {
	for _, m := range means {
		if !s.has(m) {
			line, column := s.file.Position(n.Extent().Start)
			s.first[m] = Sign{dag.Pos{File: s.path, Line: line, Column: column}, what}
		}
	}
}

var (
	versionTest  = regexp.MustCompile(`(?i)version|airflow_?v?_?[123]|TYPE_CHECKING`)
	printedFirst = regexp.MustCompile(`\{\{-?\s*(\w+_(?:ds|date|nodash))\b`)
)

func (s *scanner) visit(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Try:
		return len(n.Handlers) == 0 || !slices.ContainsFunc(n.Body, isImport)
	case *syntax.If:
		return !versionTest.MatchString(s.file.Text(n.Cond))
	case *syntax.Import:
		for _, alias := range n.Names {
			s.noteImport(alias, alias.Name, alias.Name)
		}
	case *syntax.ImportFrom:
		for _, alias := range n.Names {
			if n.Level == 0 {
				s.noteImport(alias, n.Module, n.Module+"."+alias.Name)
			}
		}
	case *syntax.Call:
		s.noteArguments(n)
	case *syntax.String:
		s.noteTemplate(n)
	}
	return true
}

func isImport(stmt syntax.Stmt) bool {
	switch stmt.(type) {
	case *syntax.Import, *syntax.ImportFrom:
		return true
	}
	return false
}

func (s *scanner) noteImport(at syntax.Node, module, name string) {
	rest, ok := strings.CutPrefix(name, "airflow.")
	if !ok {
		return
	}
	switch folder, _, _ := strings.Cut(rest, "."); folder {
	case "sdk":
		s.note(at, "airflow.sdk", only3, since2)
	case "providers", "decorators", "datasets", "timetables":
		s.note(at, module, since2)
		if strings.HasPrefix(rest, "providers.standard.") {
			s.note(at, module, like3)
		}
	case "contrib":
		s.note(at, module, before3, like1)
	case "operators", "sensors", "hooks":
		s.noteCoreClass(at, module, name)
	case "utils":
		if _, in3 := catalog.Import(name, 3); !in3 {
			s.note(at, name, before3)
		}
	}
}

// noteCoreClass notes an import from the packages that Airflow 3 gave over to providers.
func (s *scanner) noteCoreClass(at syntax.Node, module, name string) {
	fromPackage := strings.Count(name, ".") == 2 && name != strings.ToLower(name)
	oldModule := strings.HasSuffix(module, "_operator") || strings.HasSuffix(module, "_sensor") || strings.HasSuffix(module, "_hook")
	_, in2 := catalog.AsWritten(name, 2)
	switch lacking := catalog.LacksModule(module, 3); {
	case fromPackage && !in2:
		s.note(at, name, only1, before3)
	case lacking && (oldModule || catalog.LacksModule(module, 2)):
		s.note(at, module, before3, like1)
	case lacking:
		s.note(at, module, before3)
	default:
		s.note(at, module, like2, since2)
	}
}

func (s *scanner) noteArguments(call *syntax.Call) {
	var callee string
	switch f := call.Func.(type) {
	case *syntax.Name:
		callee = f.ID
	case *syntax.Attribute:
		callee = f.Name
	}
	makesDAG := callee == "DAG" || callee == "dag"
	for _, k := range call.Keywords {
		switch {
		case makesDAG && (k.Name == "schedule_interval" || k.Name == "timetable" || k.Name == "concurrency"):
			s.note(k, k.Name, before3)
		case makesDAG && k.Name == "schedule":
			s.note(k, k.Name, since2)
		case k.Name == "provide_context" && strings.HasSuffix(callee, "PythonOperator"):
			s.note(k, k.Name, before3)
		}
	}
}

func (s *scanner) noteTemplate(text *syntax.String) {
	if s.ownMacros || s.has(before3) || !strings.Contains(text.Value, "{{") {
		return
	}
	for _, match := range printedFirst.FindAllStringSubmatch(text.Value, -1) {
		if catalog.Context.Removed(match[1]) {
			s.note(text, match[1], before3)
		}
	}
}

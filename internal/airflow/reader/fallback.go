package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// fallbacks returns, by the names that they bind for good, the top-level try
// statements that choose among imports other than Airflow's. Kept code that uses
// such a name needs the whole choice.
func fallbacks(m *eval.Module) map[string]*syntax.Try {
	found := map[string]*syntax.Try{}
	for _, s := range m.File.Body {
		try, ok := s.(*syntax.Try)
		if !ok || !slices.ContainsFunc(try.Body, isImport) || slices.ContainsFunc(slices.Concat(syntax.Blocks(s)...), doesMoreThanChoose) {
			continue
		}
		binds := syntax.Binds(s)
		rebound := func(name string) bool {
			v := m.Variable(name)
			return v != nil && v.Value != nil && (v.Statement == nil || v.Statement.Node.Extent().Start < try.Start || v.Statement.Node.Extent().End > try.End)
		}
		if !slices.ContainsFunc(binds, rebound) {
			for _, name := range binds {
				found[name] = try
			}
		}
	}
	return found
}

func isImport(s syntax.Stmt) bool {
	switch s.(type) {
	case *syntax.Import, *syntax.ImportFrom:
		return true
	}
	return false
}

func doesMoreThanChoose(s syntax.Stmt) bool {
	switch s := s.(type) {
	case *syntax.Import:
		return slices.ContainsFunc(s.Names, func(a *syntax.Alias) bool { return strings.HasPrefix(a.Name, "airflow") })
	case *syntax.ImportFrom:
		return strings.HasPrefix(s.Module, "airflow") || s.Names[0].Name == "*"
	case *syntax.Assign:
		return len(eval.Reads(s)) > 0
	case *syntax.Pass:
		return false
	}
	return true
}

// keepFallback keeps a try statement that chooses among imports.
func (ex *exporter) keepFallback(s *syntax.Try) {
	main := ex.r.main
	e := ex.newExcerpt(main, s)
	d := model.Definition{Binds: syntax.Binds(s), Code: e.withComments(e.text("")), Pos: ex.r.position(eval.Pos{Module: main, Offset: s.Start})}
	var at eval.Clock
	for _, name := range d.Binds {
		if v := main.Variable(name); v != nil && v.Value != nil {
			ex.bound[name] = v.Value
			at = max(at, v.Changed)
		}
	}
	ex.add(d, at)
}

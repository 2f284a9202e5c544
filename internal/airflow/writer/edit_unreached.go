package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// warnOfCallsNotRun warns of each call that would need an edit, and that the reading did not
// reach: it may run under other Variables, or for another row of a data file.
func (e *editor) warnOfCallsNotRun(m *module, ran map[syntax.Span][]*run) {
	callees := e.calleesToEdit(m, ran)
	uses, known := 0, 0
	for name, runs := range callees {
		uses += strings.Count(m.file.Source, name+"(")
		known += runs
	}
	if uses <= known {
		return
	}
	visit := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.FuncDef: // in another module, it may be for other files
			return m.isMain || holdsAny(n, ran)
		case *syntax.Call:
			_, needsEdit := callees[m.file.Text(n.Func)]
			if needsEdit && ran[n.Span] == nil && !e.forwarded[n] {
				line, column := m.file.Position(n.Start)
				line, _ = m.text.Origin(line)
				e.node = ""
				e.report(dag.Warningf(dag.Pos{File: m.name, Line: line, Column: column}, "call-not-converted",
					"this call of %s did not run when the file was read, so it stays as it is", m.file.Text(n.Func)).
					WithRemedy("If it runs under other Variables, data or conditions, convert the source with those too. Otherwise delete it."))
			}
		}
		return true
	}
	for _, s := range m.file.Body {
		syntax.Inspect(s, visit)
	}
}

func holdsAny(n syntax.Node, ran map[syntax.Span][]*run) bool {
	for span := range ran {
		if n.Extent().Start <= span.Start && span.End <= n.Extent().End {
			return true
		}
	}
	return false
}

// calleesToEdit returns how a module writes the classes whose calls need edits, each with the number of those that ran.
func (e *editor) calleesToEdit(m *module, ran map[syntax.Span][]*run) map[string]int {
	callees := map[string]int{}
	for _, imp := range m.index().imports() {
		class := imp.canonical
		if class == "airflow.sdk.DAG" && e.upgrades() || imp.isOperator && e.options.Replaces != nil && e.options.Replaces(class) {
			callees[imp.spelled] = 0
		}
	}
	calleeAt := func(span syntax.Span) string {
		name, _, _ := strings.Cut(m.file.Text(span), "(")
		return name
	}
	changesClass := func(r *run) bool { return !r.isDAG && r.want != nil && r.want.Class != r.have.Class }
	for span, runs := range ran {
		if slices.ContainsFunc(runs, changesClass) && syntax.IsIdentifier(calleeAt(span)) {
			callees[calleeAt(span)] = 0
		}
	}
	for span := range ran {
		if _, found := callees[calleeAt(span)]; found {
			callees[calleeAt(span)]++
		}
	}
	return callees
}

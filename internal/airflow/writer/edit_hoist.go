package writer

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// hoistTasks gives a statement of its own to each task that is made within the
// arguments of a call which is to be replaced, as in Operator(id=look_up()).
func (e *editor) hoistTasks() {
	if !e.refresh() || e.makesTasksInTheOpen() {
		return
	}
	nested := map[*module]map[syntax.Span]string{} // the ids of their tasks
	for _, p := range e.plans {
		for _, r := range e.runsOf(p) {
			if r.isDAG || !r.isReplaced() {
				continue
			}
			for ref := range r.have.Refs() {
				inner := r.sites.Task(ref.Node)
				if inner == nil || inner.File() != r.site.File() || inner.Span() == r.site.Span() || !splice.Holds(r.site.Span(), inner.Span()) {
					continue
				}
				m := e.moduleOf(inner)
				if nested[m] == nil {
					nested[m] = map[syntax.Span]string{}
				}
				nested[m][inner.Span()] = ref.Node
			}
		}
	}
	for m, ids := range nested {
		spans := sortedSpans(ids)
		e.enter(m, spans[0])
		for _, span := range spans {
			if statement := m.hoistPoint(span); statement != nil {
				m.hoist(span, statement, e.names.fresh(identifier(ids[span], "task")+"_task"))
			}
		}
		e.leave()
	}
}

// hoistValues gives a variable to each unknown value that a new call needs, and that the
// source computes as a mere part of another, as in NAME = "day_" + str(datetime.now()).
func (e *editor) hoistValues() {
	if !e.refresh() {
		return
	}
	wanted := map[*module]map[syntax.Span]string{} // the names that the graphs have for them
	for _, p := range e.plans {
		for _, r := range e.runsOf(p) {
			if r.isDAG || r.want == nil || !r.isReplaced() {
				continue
			}
			e.visit(r)
			for _, name := range e.namesOutOfReach(r) {
				span, found := r.site.Origin(name)
				if !found || !isInScope(span, r.site) {
					continue
				}
				m := e.moduleOf(r.site)
				if wanted[m] == nil {
					wanted[m] = map[syntax.Span]string{}
				}
				wanted[m][span] = cmp.Or(wanted[m][span], name)
			}
		}
	}
	e.run = nil
	for m, names := range wanted {
		spans := sortedSpans(names)
		e.enter(m, spans[0])
		end := 0 // of the last one, within which no other can be replaced
		for _, span := range spans {
			if statement := m.hoistPoint(span); statement != nil && span.Start >= end && e.names.isFree(names[span]) {
				m.hoist(span, statement, e.names.fresh(names[span]))
				end = span.End
			}
		}
		e.leave()
	}
}

// namesOutOfReach returns the names in the new arguments of the current run that its site cannot spell.
// It searches only the arguments that refer to a value which could be hoisted.
func (e *editor) namesOutOfReach(r *run) (names []string) {
	var search func(v dag.Value, at place)
	search = func(v dag.Value, at place) {
		dag.Replace(v, func(v dag.Value) dag.Value {
			if e.holding(v, at) != "" {
				return v
			}
			switch v := v.(type) {
			case dag.Concat:
				for _, part := range v {
					search(part, place{isText: true})
				}
				return v
			case dag.Call:
				search(v.Func, place{})
			case dag.Symbol:
				if name := root(v.Name); v.Module == "" && r.site.Spell(name) == "" && !r.wasComputedHere(name) {
					names = append(names, name)
				}
			}
			return nil
		})
	}
	for _, t := range append([]*task{r.want}, r.added...) {
		for _, arg := range t.Attrs {
			if refersToComputed(arg.Value, r.site) && !dag.Equal(arg.Value, r.have.Attrs.Get(arg.Key)) {
				search(arg.Value, place{})
			}
		}
	}
	return names
}

// refersToComputed reports whether v refers to a value that an expression of a site's module has computed.
func refersToComputed(v dag.Value, site *reader.Site) bool {
	for name := range localNames(v) {
		if _, found := site.Origin(name); found {
			return true
		}
	}
	return false
}

// isInScope reports whether a site would see a variable that is set beside an expression of its module.
func isInScope(span syntax.Span, site *reader.Site) bool {
	for _, n := range splice.Path(site.File(), span) {
		switch n.(type) {
		case *syntax.FuncDef:
			if !splice.Holds(n.Extent(), site.Span()) {
				return false
			}
		case *syntax.ClassDef:
			return false
		}
	}
	return true
}

// hoistPoint returns the statement above which an expression can be computed instead, or nil.
func (m *module) hoistPoint(span syntax.Span) syntax.Stmt {
	c := &callSite{path: splice.Path(m.file, span), statement: m.statementAround(span)}
	c.path = slices.DeleteFunc(c.path, func(n syntax.Node) bool { // only what is around it can defer it
		_, isExpression := n.(syntax.Expr)
		return isExpression && n.Extent() == span
	})
	if _, isDeferred := c.deferredParams(); isDeferred || !isSimple(c.statement) || !splice.StandsAlone(m.file, c.statement) {
		return nil
	}
	return c.statement
}

// hoist assigns an expression to a variable above its statement, and puts that in its place.
func (m *module) hoist(span syntax.Span, above syntax.Stmt, name string) {
	m.insertBefore(above, []*statement{{code: assignment(name, atom(m.file.Text(span)))}})
	m.replace(span, name)
}

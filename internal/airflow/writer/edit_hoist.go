package writer

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/python/splice"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// hoistTasks gives a statement of its own to each task that is made within the
// arguments of a call which is to be replaced, as in Operator(id=look_up()).
func (e *editor) hoistTasks() {
	if !slices.ContainsFunc(e.plans, takesOutputs) || !e.refresh() {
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
			c := &callSite{path: splice.Path(m.file, span)}
			c.statement = innermostStatement(c.path)
			if _, isDeferred := c.deferredParams(); isDeferred || !isSimple(c.statement) || !splice.StandsAlone(m.file, c.statement) {
				continue
			}
			name := e.names.fresh(identifier(ids[span], "task") + "_task")
			m.insertBefore(c.statement, []*statement{{code: assignment(name, atom(m.file.Text(span)))}})
			m.replace(span, name)
		}
		e.leave()
	}
}

// takesOutputs reports whether a task of the source takes a value from another.
func takesOutputs(p *plan) bool {
	for _, n := range p.original.Nodes() {
		for range n.Refs() {
			return true
		}
	}
	return false
}

package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// keepDefaults is planDefaults for a source whose default_args stay. It shields the
// new tasks from those that they must not inherit.
func (e *editor) keepDefaults(p *plan) {
	p.defaults = p.hint()
	for _, entry := range p.defaults {
		e.noteCallable(entry)
		if entry.Key == "trigger_rule" || migrate.Argument(catalog.BaseOperator, entry.Key, e.major) != entry.Key {
			continue
		}
		for i := range p.tasks {
			t := &p.tasks[i]
			if t.Attrs.Get(entry.Key) != nil || !t.operator.takesDefault(entry.Key) || t.original != nil && t.original.Attrs.Get(entry.Key) == nil && p.hadDefault(entry.Key) {
				continue
			}
			instead := unset(entry.Key)
			switch arg, _ := t.operator.base.Arg(entry.Key); {
			case arg.DefaultConnection != "":
				instead = dag.String(arg.DefaultConnection)
			case t.operator.name == emptyOperator && onlyAffectsWork(entry.Key), isPolicy(entry.Key):
				instead = entry.Value
			case entry.Key == "execution_timeout":
				instead = dag.Null{}
			case instead == nil:
				e.giveUp(t.Pos, "task %q must not take %s from default_args", t.ID, entry.Key)
				continue
			}
			t.Attrs = t.Attrs.With(entry.Key, instead)
		}
	}
}

func (p *plan) hadDefault(name string) bool {
	if p.original == nil {
		return false
	}
	defaults, _ := p.original.Header().Attrs.Get("default_args").(dag.Dict)
	return defaults.Get(name) != nil
}

// isPolicy reports whether a default is meant for any task that joins the DAG, and
// changes neither what that does nor how often.
func isPolicy(name string) bool {
	switch name {
	case "start_date", "end_date", "owner", "email_on_failure", "email_on_retry", "retry_delay", "retry_exponential_backoff", "max_retry_delay", "ignore_first_depends_on_past":
		return true
	}
	return false
}

func (e *editor) isChanged(r *run) bool {
	if r.isDAG {
		isStale := slices.ContainsFunc(r.site.Keywords, e.isStaleInDAG) || e.positionalNames(r) != nil
		return isStale || r.have.ID != r.plan.graph.Header().Name || !sameEntries(r.have.Attrs, r.plan.args)
	}
	return r.isReplaced() || r.isSuperseded || len(r.site.Implied) > 0 || r.want.Trigger != r.have.Trigger || !sameEntries(r.have.Attrs, r.want.Attrs) ||
		slices.ContainsFunc(r.site.Keywords, func(name string) bool { return e.keywordFor(r.want, r.site.Current(name)) != name })
}

// onlyGainsTasks reports whether a run's own task stays as it is, whatever is added beside it.
func (e *editor) onlyGainsTasks(r *run) bool {
	alone := *r
	alone.added = nil
	return !e.isChanged(&alone)
}

func sameEntries(a, b dag.Dict) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(e dag.Entry) bool { return !dag.Equal(e.Value, b.Get(e.Key)) })
}

// editCalls edits the calls that make the DAGs and their tasks, and adds the new tasks.
func (e *editor) editCalls() {
	if !e.refresh() {
		return
	}
	calls := map[*module]map[syntax.Span][]*run{}
	for _, p := range e.plans {
		for _, r := range e.takeRuns(p) {
			for e.isForwarded(r) {
				e.forwarded[callAt(r.site)] = true
				r.site = r.site.Caller()
				r.isForwarded = true
			}
			m := e.moduleOf(r.site)
			if calls[m] == nil {
				calls[m] = map[syntax.Span][]*run{}
			}
			calls[m][r.site.Span()] = append(calls[m][r.site.Span()], r)
		}
	}
	for _, m := range e.modules {
		for _, gone := range m.goneImports(e.major) {
			for span, runs := range calls[m] {
				rest, found := strings.CutPrefix(m.file.Source[span.Start:span.End], gone)
				for _, r := range runs {
					r.isSuperseded = r.isSuperseded || found && strings.IndexAny(rest, "(.") == 0
				}
			}
		}
		e.warnOfCallsNotRun(m, calls[m])
		spans := slices.DeleteFunc(sortedSpans(calls[m]), func(span syntax.Span) bool { return !e.needsEdit(m, span, calls[m][span]) })
		if len(spans) == 0 {
			continue
		}
		e.enter(m, spans[0])
		for _, span := range spans {
			if e.obstacle != nil || e.ctx.Err() != nil {
				return
			}
			runs := calls[m][span]
			slices.SortStableFunc(runs, func(a, b *run) int { return compareSites(a.site, b.site) })
			if c := e.newCallSite(span, runs); c != nil {
				e.editCall(c)
			}
		}
		e.completeEdits()
		e.moveOperatorImports(m)
		m.commit()
	}
}

func (e *editor) needsEdit(m *module, span syntax.Span, runs []*run) bool {
	if slices.ContainsFunc(runs, e.isChanged) {
		return true
	}
	if !runs[0].isDAG || !e.changesEra() {
		return false
	}
	call := callAt(runs[0].site)
	return call != nil && e.mayScheduleOtherwise(&callSite{runs: runs, call: call, path: splice.Path(m.file, span)})
}

// isForwarded reports whether a run's call only hands on, as its function's **kwargs, the
// arguments that change. They are then edited where that function is called.
func (e *editor) isForwarded(r *run) bool {
	def := r.site.Function()
	if def == nil || len(def.Params) == 0 || r.site.Caller() == nil || !r.isDAG && r.isReplaced() {
		return false
	}
	rest, call := def.Params[len(def.Params)-1], callAt(r.site)
	if rest.Kind != syntax.VarKeyword || call == nil || callAt(r.site.Caller()) == nil || !r.isDAG && !e.isChanged(r) {
		return false
	}
	forwards := false
	for _, k := range call.Keywords {
		if k.Name == "" {
			forwards = forwards || r.site.File().Text(k.Value) == rest.Name
		} else if e.changesValue(r, k.Name) {
			return false
		}
	}
	return forwards
}

// changesValue reports whether a run's task or DAG may have to get another value for a keyword, or none.
func (e *editor) changesValue(r *run, keyword string) bool {
	if r.isDAG {
		name := migrate.Argument("airflow.sdk.DAG", keyword, e.major)
		decidesRuns := e.changesEra() && (name == "schedule" || name == "start_date")
		return decidesRuns || !dag.Equal(r.have.Attrs.Get(name), r.plan.args.Get(name))
	}
	name := r.site.Current(keyword)
	return !dag.Equal(r.have.Attrs.Get(name), r.want.Attrs.Get(name))
}

func compareSites(a, b *reader.Site) int {
	switch {
	case a.Before(b):
		return -1
	case b.Before(a):
		return 1
	}
	return 0
}

// A callSite is a call that is to change, with all its runs.
type callSite struct {
	runs []*run
	call *syntax.Call
	// extent is the call with the methods, such as as_teardown, that hand its task on.
	extent    syntax.Expr
	path      []syntax.Node // from the top-level statement to extent
	statement syntax.Stmt   // the innermost
}

func (e *editor) newCallSite(span syntax.Span, runs []*run) *callSite {
	c := &callSite{runs: runs, path: splice.Path(e.module.file, span)}
	switch n := c.path[len(c.path)-1].(type) {
	case *syntax.Call:
		c.call = n
	case syntax.Expr:
		if runs[0].isDAG { // a bare @dag
			c.call = &syntax.Call{Span: span, Func: n}
		}
	}
	if c.call == nil || c.call.Span != span {
		e.giveUp(runs[0].site.Pos(), "no call makes %q", runs[0].have.ID)
		return nil
	}
	c.extent = c.call
	for n := len(c.path); n > 2; n = len(c.path) {
		method, _ := c.path[n-2].(*syntax.Attribute)
		outer, _ := c.path[n-3].(*syntax.Call)
		if method == nil || outer == nil || method.Name != "as_setup" && method.Name != "as_teardown" {
			break
		}
		c.extent, c.path = outer, c.path[:n-2]
	}
	c.statement = e.module.statementAround(span)
	return c
}

// keyword returns the argument of the call, or of the partial() that it expands, that
// has one of the names.
func (c *callSite) keyword(names ...string) *syntax.Keyword {
	for _, k := range c.keywords() {
		if slices.Contains(names, k.Name) {
			return k
		}
	}
	return nil
}

func (c *callSite) keywords() []*syntax.Keyword {
	if partial := c.partial(); partial != nil {
		return slices.Concat(partial.Keywords, c.call.Keywords)
	}
	return c.call.Keywords
}

// partial returns the call of partial() that the call expands, or nil.
func (c *callSite) partial() *syntax.Call {
	if method, ok := c.call.Func.(*syntax.Attribute); ok && strings.HasPrefix(method.Name, "expand") {
		partial, _ := method.X.(*syntax.Call)
		return partial
	}
	return nil
}

// editCall makes the smallest edit that serves every run of a call.
func (e *editor) editCall(c *callSite) {
	switch {
	case c.runs[0].isDAG:
		e.patchDAG(c)
	case !slices.ContainsFunc(c.runs, func(r *run) bool { return r.want != nil }):
		e.removeTask(c)
	case slices.ContainsFunc(c.runs, (*run).isReplaced) || !e.patchTask(c):
		e.replaceTask(c)
	}
}

// visit makes r the run for which code is printed.
func (e *editor) visit(r *run) {
	e.run, e.dag, e.node, e.pos = r, r.plan, "", r.plan.graph.Header().Pos
	r.computed = nil
	if r.want != nil {
		e.focus(r.want)
	}
}

// verbatim returns a value that is printed as the source has an expression.
func (e *editor) verbatim(x syntax.Expr) dag.Value {
	return pythonCode(e.module.file.Text(x))
}

// removeTask deletes the statement of a task that goes, and takes the task out of the edges.
func (e *editor) removeTask(c *callSite) {
	m, first := e.module, c.runs[0]
	name, value := assignedName(c.statement)
	if s, ok := c.statement.(*syntax.ExprStmt); ok {
		value = s.X
	}
	if value != c.extent || !splice.StandsAlone(m.file, c.statement) || e.definitions.readers[name] > 0 || e.hasInputs(c) {
		e.giveUp(first.site.Pos(), "task %q goes, and other code depends on it", first.have.ID)
		return
	}
	m.replaceStatement(c.statement, nil)
	for _, r := range c.runs {
		for _, site := range r.links {
			e.removeEdgeStatement(site)
		}
	}
}

// outputOf returns how the code at the current site writes the XComArg of a task.
func (e *editor) outputOf(producer *task) string {
	r := e.run
	if name := r.variables[producer.ID]; name != "" {
		return outputIn(reader.Holder{Name: name, IsOutput: producer.isOutput()})
	}
	for h := range r.sites.Holders(r.site, producer.ID) {
		return outputIn(h)
	}
	e.giveUp(r.site.Pos(), "no variable holds task %q here", producer.ID)
	return "None"
}

func outputIn(h reader.Holder) string {
	if h.IsOutput {
		return h.Name
	}
	return h.Name + ".output"
}

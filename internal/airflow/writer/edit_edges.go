package writer

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A wiring is the edges of one DAG as the text makes them, beside those that are planned.
type wiring struct {
	plan  *plan
	graph *dag.Graph
	sites reader.Sites
	tasks []step            // by the graph's indexes
	made  map[[2]string]int // how often each edge is made, with the edits so far
}

// wants returns the planned edge between two tasks, if there is one.
func (w *wiring) wants(from, to string) (dag.Edge, bool) {
	g := w.plan.graph
	u, fromOK := g.Index(from)
	v, toOK := g.Index(to)
	if !fromOK || !toOK || !g.HasEdge(u, v) {
		return dag.Edge{}, false
	}
	return dag.Edge{From: from, To: to, Label: labelOf(g, u, v)}, true
}

// A step is one run of an expression, with the edges that it makes or is to make.
type step struct {
	*wiring
	site  *reader.Site
	maker *maker
	edges []dag.Edge
	task  string // the id of the one that it makes, if any
}

func (s *step) isWrong() bool {
	return slices.ContainsFunc(s.edges, func(e dag.Edge) bool {
		wanted, ok := s.wants(e.From, e.To)
		return !ok || e.Label != "" && e.Label != wanted.Label
	})
}

// A spot is an expression in a module.
type spot struct {
	module *module
	span   syntax.Span
}

// A maker is an expression that makes edges or tasks.
type maker struct {
	spot
	links []*step // its runs that make edges
	tasks []*step // those that make a task, with the edges to add after it

	within syntax.Stmt // what statement has found
}

// statement returns the innermost statement that holds the expression.
func (m *maker) statement() syntax.Stmt {
	if m.within == nil {
		m.within = m.module.statementAround(m.span)
	}
	return m.within
}

// edgeStatement returns the maker's statement, if its link can be cut out of that.
func (m *maker) edgeStatement() (*syntax.ExprStmt, bool) {
	return edgeStatement(m.module.file, m.statement(), m.span)
}

// An edgeEdit is what becomes of one statement.
type edgeEdit struct {
	module    *module
	statement syntax.Stmt
	cuts      map[syntax.Span]*code // the links to cut, with any new upstream end
	after     []namedEdge
	tested    []testedEdges
	assigned  string // the variable to give to a task whose call is a statement by itself
}

// A rewiring holds the edits of the edges while they are worked out.
type rewiring struct {
	*editor
	makers []*maker // in the order in which they are met
	bySpot map[spot]*maker
	edits  map[syntax.Stmt]*edgeEdit

	variables map[*module]*names // what variablesIn has made
}

// editEdges cuts the links that make edges which are not planned, and adds the edges that are missing.
func (e *editor) editEdges() {
	// A reading that finds the edges right goes on to the values, and serves to verify.
	if !e.refreshUpTo(e.edgesDiffer) || !e.edgesDiffer(e.reading.DAGs) {
		return
	}
	r := &rewiring{editor: e, bySpot: map[spot]*maker{}, edits: map[syntax.Stmt]*edgeEdit{}, variables: map[*module]*names{}}
	var wirings []*wiring
	for _, p := range e.plans {
		g, sites := e.current(p)
		wirings = append(wirings, &wiring{plan: p, graph: g, sites: sites, made: map[[2]string]int{}})
	}
	for _, w := range wirings {
		r.collect(w)
	}
	for _, at := range r.makers {
		if slices.ContainsFunc(at.links, (*step).isWrong) {
			r.cut(at)
		}
	}
	for _, w := range wirings {
		r.placeMissing(w)
	}
	for _, at := range r.makers {
		r.addAfterTask(at)
	}
	if e.obstacle == nil {
		r.write()
	}
}

func (e *editor) edgesDiffer(dags []*dag.Graph) bool {
	differs := func(p *plan) bool { return (&wiring{plan: p, graph: e.counterpart(p, dags)}).differs() }
	return len(dags) == len(e.plans) && slices.ContainsFunc(e.plans, differs)
}

// differs reports whether the text has the planned tasks, and other edges.
func (w *wiring) differs() bool {
	want, differs := w.plan.graph, false
	if w.graph.Len() != want.Len() {
		return false
	}
	for i, n := range want.Nodes() {
		at, found := w.graph.Index(n.ID)
		if !found {
			return false
		}
		parents := w.graph.Parents(at)
		differs = differs || len(parents) != len(want.Parents(i)) || slices.ContainsFunc(parents, func(from dag.Index) bool {
			_, ok := w.wants(w.graph.Node(from).ID, n.ID)
			return !ok
		})
	}
	return differs
}

func (r *rewiring) makerAt(site *reader.Site) *maker {
	at := spot{r.moduleOf(site), site.Span()}
	m := r.bySpot[at]
	if m == nil {
		m = &maker{spot: at}
		r.bySpot[at] = m
		r.makers = append(r.makers, m)
	}
	return m
}

// editOf returns the edit of a maker's statement, which is empty at first.
func (r *rewiring) editOf(at *maker) *edgeEdit {
	s := at.statement()
	if r.edits[s] == nil {
		r.edits[s] = &edgeEdit{module: at.module, statement: s}
	}
	return r.edits[s]
}

func (r *rewiring) collect(w *wiring) {
	var last *step
	for edge, site := range w.sites.Edges() {
		if last == nil || last.site != site {
			last = &step{wiring: w, site: site, maker: r.makerAt(site)}
			last.maker.links = append(last.maker.links, last)
		}
		last.edges = append(last.edges, edge)
		w.made[[2]string{edge.From, edge.To}]++
	}
	w.tasks = make([]step, w.graph.Len())
	for i, n := range w.graph.Nodes() {
		site := w.sites.Task(n.ID)
		at := r.makerAt(site)
		w.tasks[i] = step{wiring: w, site: site, maker: at, task: n.ID}
		at.tasks = append(at.tasks, &w.tasks[i])
	}
}

// cut takes a link out of its statement. If the tasks below it are all to follow
// the same others, the link stays with those at its upstream end.
func (r *rewiring) cut(at *maker) {
	steps := at.links
	s, ok := at.edgeStatement()
	if !ok {
		r.giveUp(steps[0].site.Pos(), "an edge that has to go is made here, and not by a statement of its own")
		return
	}
	for _, step := range steps {
		for _, edge := range step.edges {
			step.made[[2]string{edge.From, edge.To}]--
		}
	}
	edit := r.editOf(at)
	if edit.cuts == nil {
		edit.cuts = map[syntax.Span]*code{}
	}
	edit.cuts[at.span] = nil
	if _, isChain := s.X.(*syntax.Binary); !isChain && upstreamEnd(s.X) == nil {
		return
	}
	var names []string
	wanted := make([][]dag.Edge, len(steps))
	for i, step := range steps {
		var sources []string
		sources, wanted[i] = step.commonParents()
		if len(sources) != 1 && len(sources) != len(wanted[i]) { // Python has no list >> list
			return
		}
		if i > 0 && len(sources) != len(names) {
			return
		}
		if i == 0 {
			names = make([]string, len(sources))
		}
	}
	var ends []*code
	for j := range names {
		name := commonHolder(steps, func(i int) string { return wanted[i][j].From })
		if name == "" {
			return
		}
		ends = append(ends, atom(name))
	}
	switch len(ends) {
	case 0:
		return
	case 1:
		edit.cuts[at.span] = ends[0]
	default:
		edit.cuts[at.span] = brackets("[", ends, "]")
	}
	for i, step := range steps {
		for _, edge := range wanted[i] {
			step.made[[2]string{edge.From, edge.To}]++
		}
	}
}

// commonParents returns the tasks, made by now, from which each task below a link
// lacks an edge. It also returns those edges, first those to one task.
func (s *step) commonParents() (sources []string, edges []dag.Edge) {
	var targets []string
	for _, edge := range s.edges {
		targets = append(targets, edge.To)
	}
	slices.Sort(targets)
	targets = slices.Compact(targets)
	g := s.plan.graph
	first, _ := g.Index(targets[0])
	for _, parent := range g.Parents(first) {
		from := g.Node(parent).ID
		fits := func(to string) bool {
			wanted, ok := s.wants(from, to)
			return ok && s.made[[2]string{from, to}] == 0 && wanted.Label == s.edges[0].Label
		}
		if s.sites.Task(from).Before(s.site) && !slices.ContainsFunc(targets, func(to string) bool { return !fits(to) }) {
			sources = append(sources, from)
		}
	}
	for _, to := range targets {
		for _, from := range sources {
			edges = append(edges, dag.Edge{From: from, To: to})
		}
	}
	return sources, edges
}

// commonHolder returns a variable that holds, in each of the steps, that step's task.
func commonHolder(steps []*step, idAt func(i int) string) string {
	holds := func(i int, name string) bool {
		for h := range steps[i].sites.Holders(steps[i].site, idAt(i)) {
			if h.Name == name {
				return true
			}
		}
		return false
	}
candidates:
	for h := range steps[0].sites.Holders(steps[0].site, idAt(0)) {
		for i := 1; i < len(steps); i++ {
			if !holds(i, h.Name) {
				continue candidates
			}
		}
		return h.Name
	}
	return ""
}

// write turns the cuts and the additions into edits.
func (r *rewiring) write() {
	for _, m := range r.modules {
		var edits []*edgeEdit
		for _, edit := range r.edits {
			if edit.module == m {
				edits = append(edits, edit)
			}
		}
		if len(edits) == 0 {
			continue
		}
		slices.SortFunc(edits, func(a, b *edgeEdit) int { return compareSpans(a.statement.Extent(), b.statement.Extent()) })
		r.enter(m, edits[0].statement.Extent())
		for _, edit := range edits {
			s := edit.statement
			if edit.assigned != "" {
				m.edits = append(m.edits, splice.Insert(s.Extent().Start, edit.assigned+" = "))
			}
			added := r.addedAfter(edit)
			if edit.cuts == nil {
				m.insertAfter(s, added)
			} else {
				m.replaceStatement(s, append(r.cutStatement(s.(*syntax.ExprStmt), edit.cuts), added...))
			}
		}
		r.leave()
	}
}

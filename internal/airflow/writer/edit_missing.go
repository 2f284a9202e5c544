package writer

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file adds the planned edges that no statement makes.

// placeMissing finds a place for each edge that is still missing: after the last statement
// of edges that runs once and names one of its ends, or else after the later of its tasks.
func (r *rewiring) placeMissing(w *wiring) {
	lastLink, own := map[string]*step{}, map[*reader.Site]*step{}
	for _, at := range r.spots {
		for _, s := range r.tasks[at] {
			own[s.site] = s
		}
		if steps := r.links[at]; len(steps) == 1 && steps[0].wiring == w {
			if _, ok := edgeStatement(at); ok {
				for _, edge := range steps[0].edges {
					lastLink[edge.From], lastLink[edge.To] = steps[0], steps[0]
				}
			}
		}
	}
	g := w.plan.graph
	for i, n := range g.Nodes() {
		for _, parent := range g.Parents(i) {
			edge, _ := w.wants(g.Node(parent).ID, n.ID)
			from, to := w.sites.Task(edge.From), w.sites.Task(edge.To)
			if w.made[[2]string{edge.From, edge.To}] > 0 || from == nil || to == nil {
				continue
			}
			host := own[to]
			if to.Before(from) {
				host = own[from]
			}
			name, _ := assignedName(innermostStatement(splice.Path(host.site.File(), host.site.Span())))
			repeats := name != "" && !r.runsOnce(host) // one line there may serve all its runs
			if repeats || !r.addAfterLink(lastLink[edge.To], edge) && !r.addAfterLink(lastLink[edge.From], edge) {
				host.edges = append(host.edges, edge)
			}
		}
	}
}

func (r *rewiring) runsOnce(task *step) bool {
	return len(r.tasks[spot{r.moduleOf(task.site), task.site.Span()}]) == 1
}

// addAfterLink adds an edge after a link's statement if variables hold both its ends there.
func (r *rewiring) addAfterLink(link *step, edge dag.Edge) bool {
	// A variable holds only one of the tasks of a call that may make more.
	if link == nil || r.general[link.plan.lookup(edge.From)] || r.general[link.plan.lookup(edge.To)] {
		return false
	}
	from := commonHolder([]*step{link}, func(int) string { return edge.From })
	to := commonHolder([]*step{link}, func(int) string { return edge.To })
	if from == "" || to == "" {
		return false
	}
	s, _ := edgeStatement(spot{r.moduleOf(link.site), link.site.Span()})
	r.after[s] = append(r.after[s], namedEdge{from, to, edge.Label})
	return true
}

// addAfterTask adds the edges that follow the call of a task. Those that
// not every run of the call wants stand under a test of the task's id.
func (r *rewiring) addAfterTask(at spot) {
	steps := r.tasks[at]
	if !slices.ContainsFunc(steps, func(s *step) bool { return len(s.edges) > 0 }) {
		return
	}
	statement := innermostStatement(splice.Path(at.module.file, at.span))
	own, _ := assignedName(statement)
	if bare, ok := statement.(*syntax.ExprStmt); ok && bare.X.Extent() == at.span && r.cuts[statement] == nil {
		own = r.names.fresh(identifier(steps[0].task, "task") + "_task")
		r.assigned[statement] = own
	}
	if own == "" || !splice.StandsAlone(at.module.file, statement) {
		r.giveUp(steps[0].site.Pos(), "this task gets a new edge, and has no variable")
		return
	}
	suitsAll := map[namedEdge]bool{}
	byID := map[string][]namedEdge{}
	for _, s := range steps {
		var particular []namedEdge
		for _, edge := range s.edges {
			spellings := r.spellings(s, own, edge)
			i := slices.IndexFunc(spellings, func(named namedEdge) bool {
				if _, known := suitsAll[named]; !known {
					suitsAll[named] = len(steps) == 1 || !slices.ContainsFunc(steps, func(other *step) bool { return !r.suits(other, own, named) })
					if suitsAll[named] {
						r.after[statement] = append(r.after[statement], named)
					}
				}
				return suitsAll[named]
			})
			switch {
			case i >= 0:
			case len(spellings) == 0 || r.general[s.plan.lookup(s.task)]:
				r.giveUp(s.site.Pos(), "the tasks of this call get different new edges")
			default:
				particular = append(particular, spellings[0])
			}
		}
		if other, seen := byID[s.task]; seen && !slices.Equal(other, particular) {
			r.giveUp(s.site.Pos(), "the tasks of this call get different new edges")
		} else if !seen && particular != nil {
			r.tested[statement] = append(r.tested[statement], testedEdges{own + ".task_id == " + quote(s.task), particular})
		}
		byID[s.task] = particular
	}
}

// testedEdges are made only where a condition holds.
type testedEdges struct {
	condition string
	edges     []namedEdge
}

// spellings returns the ways to write an edge of a step's task, which has the variable own, just after its statement.
func (r *rewiring) spellings(s *step, own string, edge dag.Edge) (list []namedEdge) {
	other := edge.From
	if other == s.task {
		other = edge.To
	}
	var names []string
	for h := range s.sites.Holders(s.site, other) {
		if h.Name != own {
			names = append(names, h.Name)
		}
		if r.runsOnce(s) && names != nil {
			break // any will do
		}
	}
	// An edge to one task by its id would not serve a further task of the same call.
	if !r.general[s.plan.lookup(other)] {
		names = append(names, own+".dag.get_task("+quote(other)+")")
	}
	for _, name := range names {
		if other == edge.From {
			list = append(list, namedEdge{name, own, edge.Label})
		} else {
			list = append(list, namedEdge{own, name, edge.Label})
		}
	}
	return list
}

// suits reports whether an edge, written after a step's statement, is one that is planned.
func (r *rewiring) suits(s *step, own string, named namedEdge) bool {
	g := s.plan.graph
	i, _ := g.Index(s.task)
	neighbours := g.Parents(i)
	if named.from == own {
		neighbours = g.Children(i)
	}
	return slices.ContainsFunc(neighbours, func(j dag.Index) bool {
		other := g.Node(j).ID
		edge, _ := s.wants(other, s.task)
		if named.from == own {
			edge, _ = s.wants(s.task, other)
		}
		return s.sites.Task(other).Before(s.site) && slices.Contains(r.spellings(s, own, edge), named)
	})
}

// addedAfter returns the statements of the edges that follow one.
func (r *rewiring) addedAfter(s syntax.Stmt) []*statement {
	added := r.namedEdges(r.after[s])
	for _, t := range r.tested[s] {
		added = append(added, &statement{opens: atom("if " + t.condition), body: r.namedEdges(t.edges)})
	}
	return added
}

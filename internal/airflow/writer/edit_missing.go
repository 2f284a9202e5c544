package writer

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file adds the planned edges that no statement makes.

// placeMissing finds a place for each edge that is still missing: after the last statement
// of edges that runs once and names one of its ends, or else after the later of its tasks.
func (r *rewiring) placeMissing(w *wiring) {
	var lastLinks map[string]*step
	g := w.plan.graph
	for i, n := range g.Nodes() {
		for _, parent := range g.Parents(i) {
			edge := dag.Edge{From: g.Node(parent).ID, To: n.ID, Label: labelOf(g, parent, i)}
			if w.made[[2]string{edge.From, edge.To}] > 0 {
				continue
			}
			host := w.laterTask(edge)
			if host == nil {
				continue
			}
			if lastLinks == nil {
				lastLinks = r.lastLinks(w)
			}
			repeats := !host.runsOnce() && host.isAssigned() // one line there may serve all its runs
			if repeats || !r.addAfterLink(lastLinks[edge.To], edge) && !r.addAfterLink(lastLinks[edge.From], edge) {
				host.edges = append(host.edges, edge)
			}
		}
	}
}

// laterTask returns the step that makes the later end of an edge, or nil if the text lacks one.
func (w *wiring) laterTask(edge dag.Edge) *step {
	from, hasFrom := w.graph.Index(edge.From)
	to, hasTo := w.graph.Index(edge.To)
	switch {
	case !hasFrom || !hasTo:
		return nil
	case w.tasks[to].site.Before(w.tasks[from].site):
		return &w.tasks[from]
	}
	return &w.tasks[to]
}

// lastLinks returns, for each task, the last link that names it in a statement of edges that runs once.
func (r *rewiring) lastLinks(w *wiring) map[string]*step {
	last := map[string]*step{}
	for _, at := range r.makers {
		if len(at.links) != 1 || at.links[0].wiring != w {
			continue
		}
		if _, ok := at.edgeStatement(); ok {
			link := at.links[0]
			for _, edge := range link.edges {
				last[edge.From], last[edge.To] = link, link
			}
		}
	}
	return last
}

// runsOnce reports whether the call that makes a step's task makes no other.
func (s *step) runsOnce() bool { return len(s.maker.tasks) == 1 }

func (s *step) isAssigned() bool {
	name, _ := assignedName(s.maker.statement())
	return name != ""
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
	edit := r.editOf(link.maker)
	edit.after = append(edit.after, namedEdge{from, to, edge.Label})
	return true
}

// addAfterTask adds the edges that follow the call of a task. Those that
// not every run of the call wants stand under a test of the task's id.
func (r *rewiring) addAfterTask(at *maker) {
	steps := at.tasks
	if !slices.ContainsFunc(steps, func(s *step) bool { return len(s.edges) > 0 }) {
		return
	}
	statement, edit := at.statement(), r.editOf(at)
	own, _ := assignedName(statement)
	if bare, ok := statement.(*syntax.ExprStmt); ok && bare.X.Extent() == at.span && edit.cuts == nil {
		own = r.variablesIn(at.module).fresh(identifier(steps[0].task, "task") + "_task")
		edit.assigned = own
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
						edit.after = append(edit.after, named)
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
			edit.tested = append(edit.tested, testedEdges{own + ".task_id == " + quote(s.task), particular})
		}
		byID[s.task] = particular
	}
}

// variablesIn returns the names from which the tasks of a module get new variables.
func (r *rewiring) variablesIn(m *module) *names {
	if r.variables[m] == nil {
		r.variables[m] = new(m.newNames())
	}
	return r.variables[m]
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
		if s.runsOnce() && names != nil {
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
func (r *rewiring) addedAfter(edit *edgeEdit) []*statement {
	added := r.namedEdges(edit.after)
	for _, t := range edit.tested {
		added = append(added, &statement{opens: atom("if " + t.condition), body: r.namedEdges(t.edges)})
	}
	return added
}

package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// A subject is a DAG to write, with what the source has in its place.
type subject struct {
	graph, original *dag.Graph // the original may be nil
	variable        string     // by which the user's code knows it, or ""
}

// subjects returns the DAGs to write, in order. For Airflow 2 a SubDAG comes before
// the DAG that runs it, and for Airflow 3 it becomes a group of that DAG.
func (w *writer) subjects(graphs []*dag.Graph) []subject {
	all := make([]subject, len(graphs))
	// A task knows its SubDAG by the id that it has in the source.
	byID := map[string]subject{}
	for i, g := range graphs {
		all[i] = w.pair(g, i, len(graphs))
		byID[all[i].sourceID()] = all[i]
	}
	nested := map[string]bool{}
	for _, s := range all {
		for _, n := range s.graph.Nodes() {
			id, ok := model.SubDAGOf(n)
			if !ok {
				continue
			}
			if byID[id].graph == nil || nested[id] || id == s.sourceID() {
				w.pos = n.Pos
				w.unwritable("task %q runs the SubDAG %q, which is not a DAG of the file that only it runs", n.ID, id)
				return nil
			}
			nested[id] = true
		}
	}
	if len(nested) == 0 {
		return all
	}
	var subjects []subject
	for _, s := range all {
		switch {
		case nested[s.sourceID()]:
		case w.major == 2:
			subjects = appendWithSubDAGs(subjects, s, byID)
		default:
			subjects = append(subjects, w.inlined(s, byID))
		}
	}
	return subjects
}

func (s subject) sourceID() string {
	if s.original != nil {
		return s.original.Header().Name
	}
	return s.graph.Header().Name
}

// pair pairs the i-th of n graphs with a DAG of the source: by its place if there
// are as many, since it may have been renamed, and otherwise by its id.
func (w *writer) pair(g *dag.Graph, i, n int) subject {
	s := subject{graph: g}
	if w.origin == nil {
		return s
	}
	if n != len(w.origin.DAGs) {
		i = slices.IndexFunc(w.origin.DAGs, func(other *dag.Graph) bool { return other.Header().Name == g.Header().Name })
	}
	if i >= 0 {
		s.original, s.variable = w.origin.DAGs[i], w.source.DAGVariables[i]
	}
	return s
}

// appendWithSubDAGs appends a DAG after its SubDAGs, each under the id that Airflow demands of it.
func appendWithSubDAGs(subjects []subject, s subject, byID map[string]subject) []subject {
	for _, n := range s.graph.Nodes() {
		if id, ok := model.SubDAGOf(n); ok {
			child := byID[id]
			h := child.graph.Header()
			h.Name = subDAGID(s.graph, n.ID)
			child.graph = child.graph.WithHeader(h)
			subjects = appendWithSubDAGs(subjects, child, byID)
		}
	}
	return append(subjects, s)
}

func subDAGID(parent *dag.Graph, task string) string { return parent.Header().Name + "." + task }

// inlined returns a DAG with groups in place of its SubDAGs.
func (w *writer) inlined(s subject, byID map[string]subject) subject {
	var found dag.Diagnostics
	var children []*dag.Graph
	s.graph, found = migrate.InlineSubDAG(s.graph, func(id string) *dag.Graph {
		children = append(children, byID[id].graph)
		if child := byID[id]; child.variable != "" {
			w.report(dag.Errorf(child.graph.Header().Pos, migrate.SubDAGCode, "the code of a task uses the SubDAG %q, which Airflow 3 cannot have", id).
				WithRemedy("Take the DAG from the task's context, or keep the SubDAG with --airflow 2."))
		}
		return byID[id].graph
	})
	w.report(found...)
	if !found.Has(dag.Error) {
		w.checkPulls(s.graph, children)
	}
	if s.original != nil && !found.Has(dag.Error) {
		s.original, _ = migrate.InlineSubDAG(s.original, func(id string) *dag.Graph {
			i := slices.IndexFunc(w.origin.DAGs, func(g *dag.Graph) bool { return g.Header().Name == id })
			return w.origin.DAGs[i]
		})
	}
	return s
}

// checkPulls warns of each call of xcom_pull, in the user's modules, that may miss its task now that some SubDAGs are groups of g.
func (w *writer) checkPulls(g *dag.Graph, subdags []*dag.Graph) {
	if w.origin == nil {
		return
	}
	w.checkIncludedPulls(g, subdags)
	for _, path := range append([]string{w.origin.Path}, w.origin.Supporting...) {
		file := w.origin.File(path)
		if file == nil {
			continue
		}
		for call, why := range migrate.StalePulls(file, g, subdags) {
			pos := dag.Pos{File: w.origin.Name(path)}
			pos.Line, pos.Column = file.Position(call.Start)
			w.report(dag.Warningf(pos, "missing-task", "this pull %s", why).
				WithRemedy("Name the task by its id in the task group, without a dag_id."))
		}
	}
}

// checkIncludedPulls is checkPulls for the files that the templates of the SubDAGs include.
func (w *writer) checkIncludedPulls(g *dag.Graph, subdags []*dag.Graph) {
	hasNewIDs := map[string]bool{}
	for _, child := range subdags {
		for _, n := range child.Nodes() {
			if _, kept := g.Index(n.ID); !kept {
				hasNewIDs[child.Header().Name] = true
			}
		}
	}
	var paths []string
	for key, file := range w.source.Included {
		if hasNewIDs[key[0]] && strings.Contains(file.Content, "xcom_pull") {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		w.report(dag.Warningf(dag.Pos{File: path}, "missing-task", "this template may pull from a task whose id gets the prefix of its SubDAG's task group").
			WithRemedy("Name the task by its id in the task group."))
	}
}

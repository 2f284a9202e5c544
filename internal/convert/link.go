package convert

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// otherDAGArgument returns the argument in which tasks of a class name another DAG, or "".
func otherDAGArgument(class dag.Class) string {
	switch {
	case class.Is("airflow.providers.standard.operators.trigger_dagrun.TriggerDagRunOperator"):
		return "trigger_dag_id"
	case class.Is("airflow.providers.standard.sensors.external_task.ExternalTaskSensor"),
		class.Is("airflow.providers.standard.sensors.external_task.ExternalTaskMarker"):
		return "external_dag_id"
	}
	return ""
}

func refersToOtherDAGs(g *dag.Graph) bool {
	return slices.ContainsFunc(g.Classes(), func(class dag.Class) bool { return otherDAGArgument(class) != "" })
}

// An index holds the DAGs of a whole conversion, by their ids in the source.
type index struct {
	dags    map[string]DAG
	renames bool
}

// indexDAGs also reports each new id that two DAGs share.
func indexDAGs(files []*File) index {
	x := index{dags: map[string]DAG{}}
	byNewID := map[string]DAG{}
	for _, f := range files {
		for _, d := range f.DAGs {
			switch first, taken := byNewID[d.ID]; {
			case !taken:
				byNewID[d.ID] = d
			case first.SourceID == d.SourceID:
				f.report(dag.Warningf(d.pos, "duplicate-dag", "the DAG id %q is also used at %s", d.ID, first.pos).
					WithRemedy("Airflow keeps only one of the two. Rename one, or list its file in .airflowignore."))
			default:
				f.report(dag.Errorf(d.pos, "duplicate-dag", "the DAGs %q and %q would both be named %q", first.SourceID, d.SourceID, d.ID).
					WithRemedy("Use ${id} in the configuration's dag.id, or give each its own under dag.ids."))
			}
			if f.Status != Refused {
				x.dags[d.SourceID], x.renames = d, x.renames || d.ID != d.SourceID
			}
		}
	}
	return x
}

// link makes the sensors and triggers of a file follow the DAGs that they name.
func (x index) link(ctx context.Context, f *File) error {
	crossDAG := match.Func("a task that names another DAG", func(n dag.Node) bool { return otherDAGArgument(n.Class) != "" })
	follower := transform.Template{Name: "cross-DAG ids", Resolvers: []transform.Resolver{
		resolve.When(crossDAG, transform.Transformer{Name: "cross-DAG id", Run: x.follow}),
	}}
	for i, g := range f.read.DAGs {
		result, err := transform.Apply(ctx, g, follower)
		if err != nil {
			return err
		}
		f.read.DAGs[i] = result.Graph
		f.report(result.Diagnostics...)
	}
	return nil
}

func (x index) follow(rw *transform.Rewriter, n dag.Node) error {
	argument := otherDAGArgument(n.Class)
	id, _ := n.Attrs.Get(argument).(dag.String)
	other, known := x.dags[string(id)]
	if !known && x.renames {
		rw.Report(dag.Warningf(n.Pos, "cross-dag", "task %q names the DAG %v, which is not among those converted, so a new id is not followed", n.ID, n.Attrs.Get(argument)).
			WithRemedy("If that DAG is renamed too, convert both in one command, and write its id as plain text."))
	}
	for v := range dag.Walk(dag.List{n.Attrs.Get("external_task_id"), n.Attrs.Get("external_task_ids")}) {
		task, _ := v.(dag.String)
		if parts, split := other.split[string(task)]; split {
			rw.Report(dag.Warningf(n.Pos, "cross-dag", "task %q names the task %v of DAG %v, which became %s", n.ID, task, id, strings.Join(parts, ", ")).
				WithRemedy("That id may now stand for the start of the work. In the source, name a task that follows it."))
		}
	}
	if !known || other.ID == other.SourceID {
		rw.Keep()
		return nil
	}
	n.Attrs = n.Attrs.With(argument, dag.String(other.ID))
	rw.Add(n)
	return nil
}

// checkSupport reports each file that an output needs and will not find as its source did.
func checkSupport(files []*File) {
	type place struct {
		*folder
		path string
	}
	byPlace := map[place]*File{}
	for _, f := range files {
		byPlace[place{f.source.folder, f.source.path}] = f
	}
	for _, f := range files {
		for _, needed := range f.supporting {
			name := f.source.folder.display(needed)
			switch other := byPlace[place{f.source.folder, needed}]; {
			case other == f || !mentions(f.output, needed):
			case other == nil:
				f.report(dag.Notef(dag.Pos{}, "needs-file", "the output needs %s, which is not copied", name).
					WithRemedy("Deploy it too, or convert the whole DAG folder."))
			case other.Status == Refused:
				f.report(dag.Errorf(dag.Pos{}, "needs-file", "the output needs %s, which is refused", name).
					WithRemedy("Mend that file."))
			case len(other.DAGs) > 0:
				f.report(dag.Warningf(dag.Pos{}, "needs-file", "the output imports the DAG file %s, whose conversion keeps only what its own DAGs use", name).
					WithRemedy("Move what the two share into a module that makes no DAG."))
			}
		}
	}
}

// mentions reports whether Python code names a file, or imports it as a module.
func mentions(code []byte, file string) bool {
	module, isModule := strings.CutSuffix(path.Base(file), ".py")
	if !isModule {
		return strings.Contains(string(code), path.Base(file))
	}
	for line := range strings.Lines(string(code)) {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n.,()", r) })
		if len(words) > 1 && (words[0] == "from" || words[0] == "import") && words[1] != "airflow" && slices.Contains(words, module) {
			return true
		}
	}
	return false
}

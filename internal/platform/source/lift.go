package source

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/partial"
	"github.com/dagmorph/dagmorph/internal/platform/keep"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// Options adjusts the lift of any platform.
type Options struct {
	Keep keep.List
	// Partial turns work that cannot be converted into a task that fails with the reason.
	Partial bool
	Target  spark.Traits
	// KeepsOwn leaves a job what only its platform understands, such as its image, where
	// that would be lost with a warning. The result can be compared, and not converted.
	KeepsOwn bool
}

// UnlessKept returns a transformer that copies the tasks which are to stay, and
// lifts the others.
func (o Options) UnlessKept(lift func(*transform.Rewriter, dag.Node) error) transform.Transformer {
	return transform.Transformer{Run: func(rw *transform.Rewriter, n dag.Node) error {
		if o.Keep.Task(rw.Source(), n.ID) {
			rw.Keep()
			return nil
		}
		return lift(rw, n)
	}}
}

// Lift returns the one pass that lifts the tasks of the platforms, and copies all
// others. It has the name of the first.
func Lift(o Options, platforms ...*Platform) transform.Template {
	readings := &transform.Analysis[*Reading]{Run: func(g *dag.Graph) *Reading { return read(g, o, platforms) }}
	queued := o.UnlessKept(func(rw *transform.Rewriter, n dag.Node) error {
		return readings.Of(rw).tasks[n.ID].lift(rw, o.Partial)
	})
	user := transform.Transformer{Run: func(rw *transform.Rewriter, n dag.Node) error {
		return readings.Of(rw).liftUser(rw, n)
	}}

	classes := resolve.Ancestral{}
	resolvers := []transform.Resolver{classes}
	for _, p := range platforms {
		for _, operator := range p.Operators {
			if operator.Takes == nil {
				classes[operator.Class] = queued
			}
		}
		isTaken := func(n dag.Node) bool { return p.operatorOf(n) != nil }
		resolvers = append(resolvers, resolve.When(match.Func("runs on "+p.Title, isTaken), queued))
		unsupported := o.UnlessKept(func(rw *transform.Rewriter, n dag.Node) error {
			reason := dag.Errorf(n.Pos, "emr-operator-unsupported", "task %q (%s) has no counterpart off %s", n.ID, n.Class.ShortName(), p.Title).
				WithRemedy("Run that work as a %s, write a rule that converts it, or list it under keep in the configuration.", p.Work)
			return partial.Refuse(rw, n, reason, o.Partial)
		})
		resolvers = append(resolvers, resolve.When(match.Func("is another operator of "+p.Title, p.OwnsTask), unsupported))
	}
	mayHandleIDs := match.Func("runs code or takes an output", func(n dag.Node) bool { return n.Code != nil || len(model.Inputs(n)) > 0 })
	return transform.Template{
		Name:      platforms[0].Name,
		Resolvers: append(resolvers, resolve.When(mayHandleIDs, user)),
		Settings:  airflow.Settings(),
	}
}

// lift hands the engine what a task has been read as.
func (t *Task) lift(rw *transform.Rewriter, isPartial bool) error {
	for _, d := range t.findings {
		rw.Report(d)
	}
	if c := t.Cluster; t.operator.Pushes != "" && c != nil && c.creator != nil {
		rw.Provide(dag.Ref{Node: t.ID, Key: t.operator.Pushes}, dag.Ref{Node: c.creator.ID, Target: true})
	}
	switch {
	case t.refusal != nil:
		return partial.Refuse(rw, t.Node, *t.refusal, isPartial)
	case t.Op == nil: // it waits for what has no job
		rw.Add(dag.NewNoop(t.ID))
	default:
		rw.Add(queue.Node(t.ID, t.Op))
		rw.Omit(t.ID, t.omitted...)
	}
	if t.is(Creates) || t.is(Submits) {
		rw.Forward(t.ID, t.ID)
	}
	return nil
}

// liftUser copies a task of the user's, unless it needs an id that is gone, or only
// finds one that nothing needs any more.
func (r *Reading) liftUser(rw *transform.Rewriter, n dag.Node) error {
	if submitter := r.stepUsers[n.ID]; submitter != nil {
		p := submitter.Platform
		reason := dag.Errorf(n.Pos, "emr-step-id-used", "task %q uses the ids of the %s %ss of %q, and jobs have no such ids", n.ID, p.Title, p.Work, submitter.ID).
			WithRemedy("Remove that use from the source. To wait for a %s, use %s.", p.Work, p.class(Senses).ShortName())
		if submitter.is(Creates) {
			reason = dag.Errorf(n.Pos, "source-unsupported", "task %q uses what %q returns of its %s %s, and there is none any more", n.ID, submitter.ID, p.Title, p.Place).
				WithRemedy("Remove that use from the source. For the order alone, use an edge.")
		} else if !slices.ContainsFunc(p.Operators, func(o Operator) bool { return o.Role == Senses }) {
			reason = dag.Errorf(n.Pos, "source-unsupported", "task %q uses the result of %q, and a converted job has none", n.ID, submitter.ID).
				WithRemedy("Let the job write that to storage. For the order alone, use an edge.")
		}
		return partial.Refuse(rw, n, reason, r.Partial)
	}
	if p := r.lookups[n.ID]; p != nil {
		rw.Add(dag.NewNoop(n.ID))
		rw.Report(dag.Notef(n.Pos, "emr-lookup-dropped", "task %q only finds the id of an %s %s, and becomes an empty task", n.ID, p.Title, p.Place))
		return nil
	}
	rw.Keep()
	return nil
}

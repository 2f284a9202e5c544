// Package passes lists the passes of a conversion from one platform to another.
package passes

import (
	"context"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/schedule"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/objects"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/internal/verdict/leftover"
	"github.com/dagmorph/dagmorph/transform"
)

// A Conversion is what the passes need to know.
type Conversion struct {
	source.Options
	Sources []Source
	// Lift turns their tasks into those of package queue, in a pass of its own Name.
	Lift transform.Template
	// Target holds the two passes of a spark.Platform. Without it, the result is the
	// neutral tasks, and a caller may chain those passes by itself.
	Target     *transform.Template
	TargetName string // as in --to
}

// New returns the conversion of one or more sources to the neutral tasks.
func New(o source.Options, sources []Source) Conversion {
	var platforms []*source.Platform
	var rules []transform.Rule
	var stores []store.Store
	for _, s := range sources {
		platforms = append(platforms, s.Platform)
		rules = append(rules, s.Rules...)
		stores = append(stores, s.Stores...)
	}
	lift := source.Lift(o, platforms...)
	lift.Rules = rules
	lift.Resolvers = append(objects.Resolvers(o, stores), lift.Resolvers...)
	return Conversion{Options: o, Sources: sources, Lift: lift}
}

// Stores returns the schemes of the stores whose data moves with the sources' jobs.
func (c Conversion) Stores() (schemes []string) {
	for _, s := range c.Sources {
		for _, moving := range s.Stores {
			schemes = append(schemes, string(moving))
		}
	}
	slices.Sort(schemes)
	return slices.Compact(schemes)
}

// Template returns the whole conversion. This is how a task goes through it:
//
//	lift      EmrAddStepsOperator         to queue.Submit
//	schedule  queue.Submit                to a spark.Job for each step, with edges for the queue
//	storage   spark.Job on s3://          to spark.Job on the new storage
//	lower     spark.Job                   to DataprocSubmitJobOperator
//
// The engine checks each pass. When the chain has ended, the judges look at it whole.
func (c Conversion) Template() transform.Template {
	remedies := map[string]map[string]string{}
	left := leftover.OnSource{Keep: c.Keep, Partial: c.Partial, Target: c.TargetName, StaysOnAWS: c.Options.Target.OnAWS}
	left.Owns = func(n dag.Node) bool {
		return slices.ContainsFunc(c.Sources, func(s Source) bool { return s.OwnsTask(n) })
	}
	left.OnHadoop = func(g *dag.Graph) bool {
		return slices.ContainsFunc(c.Sources, func(s Source) bool { return s.OnHadoop && s.IsUsedIn(g) })
	}
	for _, s := range c.Sources {
		remedies[s.Title] = s.Remedies
		left.Sources = append(left.Sources, s.Name)
	}
	passes := []transform.Template{
		c.Lift,
		schedule.Template(schedule.Options{Remedies: remedies, Partial: c.Partial}),
		c.judge(c.translation),
		c.judge(func(_ context.Context, r *transform.Result) transform.Validation { return left.Check(r) }),
		c.judge(leftover.Tasks),
		c.judge(leftover.States),
	}
	if c.Target != nil {
		passes = append(passes, *c.Target) // storage and lower
	}
	chain := passes[0]
	for _, next := range passes[1:] {
		chain = chain.Then(next)
	}
	return chain
}

func (c Conversion) judge(validate func(context.Context, *transform.Result) transform.Validation) transform.Template {
	return transform.Template{Name: c.Lift.Name, Settings: c.Lift.Settings, Validate: validate}
}

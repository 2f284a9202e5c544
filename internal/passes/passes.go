// Package passes lists the passes of a conversion from one platform to another.
package passes

import (
	"context"

	"github.com/dagmorph/dagmorph/internal/leftover"
	"github.com/dagmorph/dagmorph/internal/schedule"
	"github.com/dagmorph/dagmorph/internal/sim"
	"github.com/dagmorph/dagmorph/transform"
)

// A Source is a platform whose tasks can be lifted.
type Source struct {
	Title string // in messages
	// Lift turns its tasks into those of package queue, in a pass of its own Name.
	Lift transform.Template
	// Remedies is as in [schedule.Options].
	Remedies map[string]string
	// Model is the platform as the validation runs it.
	Model sim.Platform
	// Leftovers finds the tasks of a result that still reach it.
	Leftovers func(*transform.Result) transform.Validation
}

// A Conversion is what the passes need to know.
type Conversion struct {
	Source Source
	// Target holds the two passes of a spark.Platform. Without it, the result is the
	// neutral tasks, and a caller may chain those passes by itself.
	Target *transform.Template
	// Partial turns work that cannot be converted into a task that fails with the reason.
	Partial bool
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
	passes := []transform.Template{
		c.Source.Lift,
		schedule.Template(schedule.Options{Remedies: c.Source.Remedies, Partial: c.Partial}),
		c.judge(c.translation),
		c.judge(func(_ context.Context, r *transform.Result) transform.Validation { return c.Source.Leftovers(r) }),
		c.judge(leftover.Tasks),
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
	return transform.Template{Name: c.Source.Lift.Name, Settings: c.Source.Lift.Settings, Validate: validate}
}

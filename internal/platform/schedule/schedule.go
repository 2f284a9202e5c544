// Package schedule turns the tasks of package queue into the blocking tasks of
// package spark, by spelling the queue out in edges and trigger rules.
//
// It keeps a contract: with no failure, and with any one step failing, the same
// steps run in the same order, the user's own tasks end the same way, and so does
// the run. Where it cannot, it warns. Package validate holds it to that.
//
// The work has two halves. [analyze] goes through the graph and finds the
// [facts]: what is known of the queue when each task starts (backlog.go), and
// from that the [condition]s for which each job and task must wait (submit.go,
// await.go, lifetime.go). Then the engine asks for one fragment after the other,
// and an [emitter] writes each from the facts, which it only reads.
package schedule

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// Name is that of the pass.
const Name = "schedule"

// Options adjusts the pass.
type Options struct {
	// Remedies holds, by platform and by diagnostic code, advice in the terms of the
	// source's operators.
	Remedies map[string]map[string]string
	// Partial turns a task that is refused into one that fails with the reason.
	Partial bool
}

// Template returns the pass.
func Template(o Options) transform.Template {
	emitters := &transform.Analysis[*emitter]{Run: func(g *dag.Graph) *emitter { return newEmitter(analyze(g), o) }}
	emit := func(rw *transform.Rewriter, n dag.Node) error { return emitters.Of(rw).emit(rw, n) }
	return transform.Template{
		Name:      Name,
		Resolvers: []transform.Resolver{resolve.When(match.Subclass(queue.Class), transform.Transformer{Run: emit})},
		Settings:  airflow.Settings(),
	}
}

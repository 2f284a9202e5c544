package passes

import (
	"context"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/schedule"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
	"github.com/dagmorph/dagmorph/internal/verdict/validate"
	"github.com/dagmorph/dagmorph/transform"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// translation validates the passes from the lift to the lowering. Rewrites that a
// caller has chained before or after those are the checker's alone to judge.
func (c Conversion) translation(ctx context.Context, r *transform.Result) transform.Validation {
	if r.Graph == nil {
		return transform.Validation{}
	}
	first := slices.IndexFunc(r.Passes, func(p transform.Pass) bool { return p.Name == c.Lift.Name })
	scheduled := slices.IndexFunc(r.Passes, func(p transform.Pass) bool { return p.Name == schedule.Name })
	lift := r.Passes[first]
	t := validate.Translation{Findings: r.Diagnostics}

	lifted := make([]bool, lift.Source.Len())
	for _, block := range lift.Certificate.Blocks {
		isOurs := block.Rule == c.Lift.Name
		lifted[block.Source[0].Node] = isOurs && lift.Target.Node(block.Target[0]).Class.Is(queue.Class)
		t.Unknowable = t.Unknowable || !isOurs && len(block.Waivers) > 0
	}
	var models []sim.Platform
	var titles []string
	for _, s := range c.Sources {
		models = append(models, s.Model)
		if s.IsUsedIn(lift.Source) {
			titles = append(titles, s.Title)
		}
	}
	t.Platform = strings.Join(titles, " and ")
	t.Source = sim.Source(lift.Source, func(i dag.Index) bool { return lifted[i] }, models...)
	t.Result, t.Neutral = lowered(r.Passes[scheduled:])
	return validate.Validate(ctx, t)
}

// lowered returns the result of the passes that start with the schedule, as far as
// they are a platform's, and for each of its nodes the neutral task that it does.
func lowered(passes []transform.Pass) (*dag.Graph, func(dag.Index) (dag.Node, bool)) {
	neutral := passes[0].Target
	if len(passes) < 3 || passes[1].Name != "storage" {
		return neutral, func(i dag.Index) (dag.Node, bool) { return neutral.Node(i), true }
	}
	lower := passes[2]
	ids := make([]string, lower.Target.Len())
	for i, n := range lower.Target.Nodes() {
		ids[i] = n.ID
	}
	for _, block := range lower.Certificate.Blocks {
		for _, i := range block.Target {
			ids[i] = ""
		}
		for _, i := range block.Background {
			ids[i] = ""
		}
		ids[worker(lower.Target, block)] = lower.Source.Node(block.Source[0].Node).ID
	}
	return lower.Target, func(i dag.Index) (dag.Node, bool) { return neutral.Lookup(ids[i]) }
}

// worker returns the node of a fragment at whose end the work is done: the last
// that is no no-op, if there is one.
func worker(g *dag.Graph, block flow.Block) dag.Index {
	last := dag.Index(-1)
	for _, i := range block.Target {
		if !g.Node(i).Role.Has(dag.Noop) {
			last = max(last, i)
		}
	}
	if last < 0 {
		return slices.Max(block.Target)
	}
	return last
}

package dataflow

import (
	"context"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// runtimeModule is what transforms import their decorators from.
const runtimeModule = "dagmorph"

// pythonTransform returns a task in which the user's function looks at its inputs'
// columns and returns a query, which the database then runs.
func (c *compiler) pythonTransform(ctx context.Context, p *part, t *pipeline.Transform) (dag.Node, error) {
	slots, distinct := dag.List{}, distinctInputs(t)
	for _, id := range t.InputIDs {
		slots = append(slots, dag.Int(slices.Index(distinct, id)))
	}
	return c.databaseTransform(ctx, p, t, dag.Dict{
		{Key: "slots", Value: slots},
		{Key: "parameters", Value: t.Parameters},
		{Key: "code", Value: dag.String(t.Operator.Python)},
	})
}

package connection

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// Definitions returns defs with the connections of each dataflow resolved, in the
// scope "SERVICE/DATAFLOW". It leaves defs as they are.
//
// If the resolver has no templates, a dataflow without a DATASET passes unchecked,
// so that downloaded definitions need none. The error is that of the context, or
// else a [dag.Diagnostics] with every fault.
func (r Resolver) Definitions(ctx context.Context, defs pipeline.Definitions) (pipeline.Definitions, error) {
	var found dag.Diagnostics
	defs.DataServices = slices.Clone(defs.DataServices)
	for i := range defs.DataServices {
		service := &defs.DataServices[i]
		service.Dataflows = slices.Clone(service.Dataflows)
		for k := range service.Dataflows {
			flow := &service.Dataflows[k]
			if uses := detachUses(flow); len(r.Templates) > 0 || slices.ContainsFunc(uses, hasDataset) {
				found = append(found, dag.DiagnosticsOf(r.resolve(ctx, service.ID+"/"+flow.ID, uses))...)
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return defs, err
	}
	return defs, found.Err()
}

// detachUses gives the dataflow copies of its transformers, and returns those.
func detachUses(flow *pipeline.Dataflow) (uses []use) {
	flow.Components = slices.Clone(flow.Components)
	for i, c := range flow.Components {
		t, _ := c.(*pipeline.Transform)
		if t == nil || t.Operator.Transformer == nil {
			continue
		}
		t, transformer := new(*t), new(*t.Operator.Transformer)
		transformer.Inputs, transformer.Outputs = maps.Clone(transformer.Inputs), maps.Clone(transformer.Outputs)
		t.Operator.Transformer, flow.Components[i] = transformer, t
		uses = append(uses, use{t.ID, transformer, func(path ...string) dag.Pos {
			return t.Origin.Of("operator.transformer." + strings.Join(path, "."))
		}})
	}
	return uses
}

func hasDataset(u use) bool {
	for _, side := range []map[string]pipeline.Connection{u.Inputs, u.Outputs} {
		for _, c := range side {
			if sameType(c.ConnType, Dataset) {
				return true
			}
		}
	}
	return false
}

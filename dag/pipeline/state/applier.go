package state

import (
	"context"
	"errors"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// An Applier makes a store match definitions. Only Store is required.
//
// Definitions are validated together with everything else in the store. If they
// have faults, the error is a [dag.Diagnostics] and nothing is stored.
type Applier struct {
	Store Store
	// NoDelete keeps what a data service or dataflow no longer lists.
	NoDelete bool
	// DryRun makes plans, and commits none.
	DryRun bool
	// Approve, unless nil, is asked before a plan that deletes is committed. An
	// error ends the apply.
	Approve func(*Plan) error
}

// maxAttempts bounds how often an apply starts again after losing to another.
const maxAttempts = 100

// Plan returns what applying the definitions would do. Data services that they
// do not name stay as they are.
func (a Applier) Plan(ctx context.Context, defs pipeline.Definitions) (*Plan, error) {
	return a.plan(ctx, a.merging(defs))
}

// Commit carries out a plan in one transaction. If the store has changed since
// the plan was made, it returns [ErrStale].
func (a Applier) Commit(ctx context.Context, plan *Plan) error {
	if a.DryRun {
		return nil
	}
	if a.asks(plan) {
		if err := a.Approve(plan); err != nil {
			return err
		}
	}
	return a.Store.Commit(ctx, plan.revision, plan.put, plan.remove)
}

func (a Applier) asks(plan *Plan) bool { return a.Approve != nil && len(plan.remove) > 0 }

// Apply plans and commits, and returns the plan that it carried out. If another
// apply comes between the two, it plans again. A plan that was approved is not
// replaced like that: the error is then [ErrStale].
func (a Applier) Apply(ctx context.Context, defs pipeline.Definitions) (*Plan, error) {
	return a.apply(ctx, a.merging(defs))
}

// ApplyDataService applies a data service with its dataflows.
func (a Applier) ApplyDataService(ctx context.Context, s pipeline.DataService) (*Plan, error) {
	return a.Apply(ctx, pipeline.Definitions{DataServices: []pipeline.DataService{s}})
}

// ApplyDataflow applies one dataflow of a data service that exists.
func (a Applier) ApplyDataflow(ctx context.Context, dataServiceID string, f pipeline.Dataflow) (*Plan, error) {
	return a.ApplyDataService(ctx, pipeline.DataService{ID: dataServiceID, Partial: true, Dataflows: []pipeline.Dataflow{f}})
}

// ApplyComponent applies one component of a dataflow that exists.
func (a Applier) ApplyComponent(ctx context.Context, dataServiceID, dataflowID string, c pipeline.Component) (*Plan, error) {
	return a.ApplyDataflow(ctx, dataServiceID, pipeline.Dataflow{ID: dataflowID, Partial: true, Components: []pipeline.Component{c}})
}

// Delete removes the data service or dataflow at an address, with all that it
// holds, whatever NoDelete says. Otherwise it works as [Applier.Apply] does.
func (a Applier) Delete(ctx context.Context, address string) (*Plan, error) {
	return a.apply(ctx, func(stored pipeline.Definitions) (pipeline.Definitions, error) {
		at, err := find(stored, address)
		if err != nil {
			return stored, err
		}
		if at.service == nil || at.component != nil {
			return stored, dag.Errorf(dag.Pos{}, "bad-address", "%q is neither a data service nor a dataflow", address).
				WithRemedy("To delete a component, take it out of its dataflow and apply that.")
		}
		stored.Complete = true
		stored.DataServices = slices.Clone(stored.DataServices)
		i := slices.IndexFunc(stored.DataServices, func(s pipeline.DataService) bool { return s.ID == at.service.ID })
		if at.flow == nil {
			stored.DataServices = slices.Delete(stored.DataServices, i, i+1)
		} else {
			stored.DataServices[i].Dataflows = unlisted(at.service.Dataflows, map[string]bool{at.flow.ID: true}, flowID)
		}
		return stored, nil
	})
}

// An edit returns all that is to exist, given what is stored, which it leaves alone.
type edit func(stored pipeline.Definitions) (pipeline.Definitions, error)

func (a Applier) merging(defs pipeline.Definitions) edit {
	return func(stored pipeline.Definitions) (pipeline.Definitions, error) {
		return merge(stored, defs, a.NoDelete)
	}
}

func (a Applier) plan(ctx context.Context, change edit) (*Plan, error) {
	snapshot, stored, err := load(ctx, a.Store)
	if err != nil {
		return nil, err
	}
	merged, err := change(stored)
	if err != nil {
		return nil, err
	}
	return newPlan(ctx, snapshot, stored, merged)
}

func (a Applier) apply(ctx context.Context, change edit) (*Plan, error) {
	for attempt := 1; ; attempt++ {
		plan, err := a.plan(ctx, change)
		if err != nil || len(plan.Changes) == 0 {
			return plan, err
		}
		if err = a.Commit(ctx, plan); err == nil {
			return plan, nil
		}
		if !errors.Is(err, ErrStale) || a.asks(plan) || attempt == maxAttempts {
			return nil, err
		}
	}
}

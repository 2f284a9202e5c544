package emrsim

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// startEMR starts one of the Amazon provider's tasks. It returns nil for any other.
// The arguments must be written out.
func (r *run) startEMR(n dag.Node) func() State {
	id := cmp.Or(n.Attrs.Get("job_flow_id"), n.Attrs.Get("job_flow_name"))
	c := r.clusterOf(id)
	switch kind := n.Class.ShortName(); {
	case kind == "EmrCreateJobFlowOperator":
		return r.create(n)
	case id == nil:
		return nil
	case c == nil:
		return now(Failed)
	case kind == "EmrAddStepsOperator":
		return r.add(n, c)
	case kind == "EmrStepSensor":
		ref, _ := dag.AsRef(n.Attrs.Get("step_id"))
		steps := r.stepsOf[ref.Node]
		if len(steps) == 0 {
			return now(Failed)
		}
		s := steps[(int(ref.Path[0].(dag.Int))+len(steps))%len(steps)]
		return func() State {
			return sense(s.state(), texts(n, "target_states", completed), texts(n, "failed_states", failed, cancelled))
		}
	case kind == "EmrJobFlowSensor":
		return func() State {
			return sense(c.state(), texts(n, "target_states", terminated), texts(n, "failed_states", withErrors))
		}
	}
	c.terminate(terminated)
	return now(Success)
}

// clusterOf returns the cluster with an id, or nil if no task has pushed that id.
// A task of the user's that is pulled from passes on the first result that it reads.
func (r *run) clusterOf(id dag.Value) *cluster {
	ref, pulled := dag.AsRef(id)
	if !pulled {
		name := cmp.Or(text(id), "existing")
		if id != nil && r.clusters[name] == nil {
			r.clusters[name] = &cluster{id: name, keepAlive: true, places: 1}
		}
		return r.clusters[name]
	}
	switch i, _ := r.Index(ref.Node); {
	case r.states[i] != Success:
		return nil
	case r.Node(i).Code != nil:
		return r.clusterOf(r.Node(i).Code.Reads[0])
	}
	return r.clusters[ref.Node]
}

func (r *run) create(n dag.Node) func() State {
	request, _ := n.Attrs.Get("job_flow_overrides").(dag.Dict)
	instances, _ := request.Get("Instances").(dag.Dict)
	places, _ := request.Get("StepConcurrencyLevel").(dag.Int)
	c := &cluster{
		id: n.ID, created: true, places: max(int(places), 1), steps: newSteps(request.Get("Steps")),
		keepAlive: instances.Get("KeepJobFlowAliveWhenNoSteps") == dag.Bool(true),
	}
	if r.clusters[n.ID] = c; n.Attrs.Get("wait_policy") == nil {
		return now(Success)
	}
	return func() State { return sense(c.state(), []string{terminated}, []string{withErrors}) }
}

func (r *run) add(n dag.Node, c *cluster) func() State {
	if c.end != "" {
		return now(Failed)
	}
	steps := newSteps(n.Attrs.Get("steps"))
	c.steps = append(c.steps, steps...)
	waits := n.Attrs.Get("wait_for_completion") == dag.Bool(true) || n.Attrs.Get("deferrable") == dag.Bool(true)
	return func() State {
		for _, s := range steps {
			if state := sense(s.state(), []string{completed}, []string{failed, cancelled}); waits && state != Success {
				return state
			}
		}
		r.stepsOf[n.ID] = steps
		return Success
	}
}

func newSteps(v dag.Value) (steps []*step) {
	list, _ := v.(dag.List)
	for _, item := range list {
		fields := item.(dag.Dict)
		steps = append(steps, &step{name: text(fields.Get("Name")), action: text(fields.Get("ActionOnFailure"))})
	}
	return steps
}

func sense(state string, targets, failures []string) State {
	switch {
	case slices.Contains(targets, state):
		return Success
	case slices.Contains(failures, state):
		return Failed
	}
	return running
}

func text(v dag.Value) string {
	s, _ := v.(dag.String)
	return string(s)
}

// texts returns a task's list of texts, or byDefault.
func texts(n dag.Node, name string, byDefault ...string) (all []string) {
	list, _ := n.Attrs.Get(name).(dag.List)
	if len(list) == 0 {
		return byDefault
	}
	for _, item := range list {
		all = append(all, text(item))
	}
	return all
}

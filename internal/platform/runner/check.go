package runner

import (
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
)

// A Check is a task that fails unless steps which another task has run have ended
// in certain ways. It looks at all of them, unless Index or Action is set.
type Check struct {
	Runner string   // the id of that task, in the graph that is being made
	Ends   []string // of EMR's states COMPLETED, FAILED and CANCELLED
	Index  *int     // of the one step to look at; -1 is the last
	Action string   // the ActionOnFailure of the steps to look at
}

var checkSteps = sync.OnceValue(func() dag.Value { return Function(source("check_steps")) })

// Node returns the check as a task.
func (c Check) Node(id string) dag.Node {
	var ends dag.List
	for _, state := range c.Ends {
		ends = append(ends, dag.String(state))
	}
	arguments := dag.Dict{
		{Key: "outcomes", Value: dag.Join(dag.Ref{Node: c.Runner, Key: Outcomes, Target: true})},
		{Key: "ends", Value: ends},
	}
	if c.Index != nil {
		arguments = arguments.With("index", dag.Int(*c.Index))
	}
	if c.Action != "" {
		arguments = arguments.With("action", dag.String(c.Action))
	}
	return dag.Node{ID: id, Class: airflow.Class(Operator), Attrs: dag.Dict{
		{Key: "python_callable", Value: checkSteps()},
		{Key: "op_kwargs", Value: arguments},
	}}
}

// CheckOf undoes [Check.Node].
func CheckOf(n dag.Node) (c Check, ok bool) {
	if !dag.Equal(n.Attrs.Get("python_callable"), checkSteps()) {
		return c, false
	}
	arguments, _ := n.Attrs.Get("op_kwargs").(dag.Dict)
	outcomes, _ := dag.AsRef(arguments.Get("outcomes"))
	action, _ := arguments.Get("action").(dag.String)
	c = Check{Runner: outcomes.Node, Action: string(action)}
	for v := range dag.Walk(arguments.Get("ends")) {
		if state, isText := v.(dag.String); isText {
			c.Ends = append(c.Ends, string(state))
		}
	}
	if index, picks := arguments.Get("index").(dag.Int); picks {
		c.Index = new(int(index))
	}
	return c, true
}

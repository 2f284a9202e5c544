package sim

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file is the model of steps that are known only when the DAG runs. Three stand
// for a list of unknown length: its first, its last, and one for all between. A
// scenario chooses the ActionOnFailure of the one that fails.

var standIns = [...]string{"first", "middle", "last"}

// A stepList is the steps that a task of the source lists, with None for those without work.
type stepList struct {
	steps   []int
	open    bool // its length is unknown
	written dag.Value
}

// at returns the step with an index, in a list of its own.
func (l stepList) at(index int) []int {
	if l.open && index != 0 && index != -1 {
		index = 1
	}
	count := len(l.steps)
	return l.steps[(index%count+count)%count:][:1]
}

// Actions returns each [Scenario.Action] with which a step may fail.
func (p *Program) Actions(step int) []string {
	s := p.Steps[step]
	switch {
	case s.onFailure != byScenario:
		return []string{""}
	case s.StandsIn && noneTerminates(s.written.(dag.List)[0]):
		return []string{"CONTINUE", "CANCEL_AND_WAIT"}
	}
	return []string{"CONTINUE", "CANCEL_AND_WAIT", "TERMINATE_CLUSTER"}
}

// noneTerminates reports whether a task is mapped over lists of steps that are written
// out, each step with an action that leaves the cluster running.
func noneTerminates(argument dag.Value) bool {
	mapped, _ := argument.(dag.Expr)
	if mapped.Lang != model.Expand {
		return false
	}
	lists, isWritten := model.Items(mapped.Holes[0])
	for _, list := range lists {
		steps, isList := model.Items(list)
		isWritten = isWritten && isList
		for _, step := range steps {
			fields, _ := step.(dag.Dict)
			action := text.Of(fields.Get("ActionOnFailure")).Known
			isWritten = isWritten && (action == "CONTINUE" || action == "CANCEL_AND_WAIT")
		}
	}
	return isWritten
}

// reactionTo returns what follows the failure of a step of the source.
func (r *Run) reactionTo(step Step) reaction {
	if step.onFailure == byScenario {
		return reactionOf(r.scenario.Action)
	}
	return step.onFailure
}

// claimAll returns the action of a job that runs all the steps of a task of the source.
func (r *resultReader) claimAll(task dag.Index, id string, job spark.Job) action {
	a := &runSteps{source: r.source, list: r.source.lists[task], Steps: *job.Steps}
	for _, s := range a.list.steps {
		if s == None {
			continue
		}
		if r.claimed[s] {
			r.mismatch(s, "step %s runs twice here", r.Steps[s].Name)
		}
		r.claimed[s] = true
		r.checkJob(s, id, job)
		a.steps = append(a.steps, s)
	}
	if ref, pulled := dag.AsRef(a.list.written); pulled && !dag.Equal(text.Only(job.Steps.List), ref) {
		r.mismatch(a.steps[0], "%s stands for these steps here, and takes its own from elsewhere", id)
	}
	r.runners[id] = a
	return a
}

// runSteps is the task that runs steps one after the other.
type runSteps struct {
	spark.Steps
	source *Program
	list   stepList
	steps  []int // those of the list that have work
}

func (*runSteps) start(*Run, dag.Index) {}

func (a *runSteps) poll(r *Run, i dag.Index) State {
	failed := false
	for _, s := range a.steps {
		job := runJob{step: s, waits: true}
		if r.steps[s].phase == stepUnsubmitted {
			job.start(r, i)
		}
		state := job.poll(r, i)
		if state == Running {
			return Running
		}
		failed = failed || state == Failed
		if state == Failed && a.reaction(r, s) != goOn {
			break
		}
	}
	if failed && a.Waits {
		return Failed
	}
	return Success
}

func (a *runSteps) reaction(r *Run, s int) reaction {
	if a.Concurrent {
		return goOn
	}
	return r.reactionTo(a.source.Steps[s])
}

// checkSteps is the task that looks at how those steps have ended.
type checkSteps struct {
	runner.Check
	of *runSteps
}

func (*checkSteps) start(*Run, dag.Index) {}

func (a *checkSteps) poll(r *Run, _ dag.Index) State {
	steps := a.of.steps
	if a.Index != nil {
		steps = a.of.list.at(*a.Index)
	}
	for _, s := range steps {
		if s == None || a.Action != "" && a.of.reaction(r, s) != reactionOf(a.Action) {
			continue
		}
		state := "FAILED"
		switch r.steps[s].phase {
		case stepCompleted:
			state = "COMPLETED"
		case stepUnsubmitted:
			state = "CANCELLED"
		}
		if !slices.Contains(a.Ends, state) {
			return Failed
		}
	}
	return Success
}

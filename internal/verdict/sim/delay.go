package sim

import "github.com/dagmorph/dagmorph/dag"

// A Delay makes a step or a task last until nothing else can happen. Whatever starts after
// its end has waited for it. A platform's task can only fail so, and has then done nothing.
type Delay struct {
	Step int       // or None
	Task dag.Index // if there is no step
	End  State     // Success, Failed or, for a task, Skipped
}

func (r *Run) markDelayed() {
	for _, d := range r.scenario.Delays {
		if d.Step != None {
			r.steps[d.Step].isDelayed = true
		} else {
			r.tasks[d.Task].isDelayed = true
		}
	}
}

// endDelayed ends the first delayed work that is running, and reports whether there is any.
func (r *Run) endDelayed() bool {
	for _, d := range r.scenario.Delays {
		switch {
		case d.Step != None && r.steps[d.Step].phase == stepRunning:
			r.endStep(d.Step, d.End)
		case d.Step != None || r.tasks[d.Task].state != Running:
			continue
		case d.End == Success: // it has yet to make its choice
			r.tasks[d.Task].isDelayed = false
			r.wake(d.Task)
		default:
			r.end(d.Task, d.End)
		}
		return true
	}
	return false
}

package emrsim

import "github.com/dagmorph/dagmorph/dag"

// A State is that of a task, under Airflow's name for it.
type State string

// The states.
const (
	waiting        State = ""
	running        State = "running"
	Success        State = "success"
	Failed         State = "failed"
	UpstreamFailed State = "upstream_failed"
	Skipped        State = "skipped"
)

// Bad reports whether the task failed, or was blocked by a failure.
func (s State) Bad() bool { return s == Failed || s == UpstreamFailed }

// decide applies a task's trigger rule. As in Airflow, many rules decide before
// all parents have ended.
func (r *run) decide(i dag.Index) State {
	var good, failed, bad, skipped int
	for _, parent := range r.Parents(i) {
		switch r.states[parent] {
		case Success:
			good++
		case Failed:
			failed, bad = failed+1, bad+1
		case UpstreamFailed:
			bad++
		case Skipped:
			skipped++
		}
	}
	all := len(r.Parents(i))
	done := good+bad+skipped == all
	first := func(cases ...any) State {
		for ; len(cases) > 0; cases = cases[2:] {
			if cases[0].(bool) {
				return cases[1].(State)
			}
		}
		return waiting
	}
	if all == 0 {
		return running
	}
	switch r.Node(i).Trigger {
	case dag.AllSuccess:
		return first(bad > 0, UpstreamFailed, skipped > 0, Skipped, done, running)
	case dag.AllFailed:
		return first(good+skipped > 0, Skipped, done, running)
	case dag.AllDoneMinOneSuccess:
		return first(done && skipped > 0, Skipped, done && good == 0, UpstreamFailed, done, running)
	case dag.AllSkipped:
		return first(good+bad > 0, Skipped, done, running)
	case dag.OneSuccess:
		return first(good > 0, running, skipped == all, Skipped, done, UpstreamFailed)
	case dag.OneFailed:
		return first(bad > 0, running, done, Skipped)
	case dag.OneDone:
		return first(good+failed > 0, running, done, Skipped)
	case dag.NoneFailed:
		return first(bad > 0, UpstreamFailed, done, running)
	case dag.NoneFailedMinOneSuccess:
		return first(bad > 0, UpstreamFailed, skipped == all, Skipped, done, running)
	case dag.NoneSkipped:
		return first(skipped > 0, Skipped, done, running)
	case dag.Always:
		return running
	}
	return first(done, running) // all_done, and a teardown without setups
}

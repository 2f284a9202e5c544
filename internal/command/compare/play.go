package compare

import (
	"fmt"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
)

// A player runs two DAGs side by side.
type player struct {
	*match
	runs    both[*sim.Run]
	pairs   []both[*work]
	signals []*sharedSignal
	// choices holds, by pair, the number on the new side of each choice on the old.
	choices map[int][]int
	// creations holds, for one pair of jobs on each cluster, the tasks that create it.
	creations map[int]both[dag.Index]
	// told holds the subjects of the findings so far. Each gets one, and not one for each run.
	told map[any]bool
}

func newPlayer(m *match, signals []*sharedSignal) *player {
	p := &player{match: m, signals: signals, choices: map[int][]int{}, creations: map[int]both[dag.Index]{}, told: map[any]bool{}}
	for side, w := range m.sides {
		p.runs[side] = sim.NewRun(w.program)
	}
	isTaken := map[both[dag.Index]]bool{}
	for _, k := range m.sides[before].works {
		if k.twin == nil {
			continue
		}
		if tasks, found := m.creators(pairOf(k, before)); found && !isTaken[tasks] {
			isTaken[tasks] = true
			p.creations[len(p.pairs)] = tasks
		}
		if names := m.sides[after].choiceNames(k.twin.task); len(names) > 0 {
			for number, name := range m.sides[before].choiceNames(k.task) {
				same := slices.Index(names, name)
				if same < 0 { // their facets differ
					same = min(number, len(names)-1)
				}
				p.choices[len(p.pairs)] = append(p.choices[len(p.pairs)], same)
			}
		}
		p.pairs = append(p.pairs, pairOf(k, before))
	}
	return p
}

// A contrast is a difference between two runs.
type contrast struct {
	subject any
	dag.Diagnostic
	places both[*Place]
}

// compareRuns plays a scenario, reports how the runs differ, and returns whether they are the same.
func (p *player) compareRuns(s scenario) bool {
	played := both[sim.Scenario]{p.on(before, s), p.on(after, s)}
	for side, r := range p.runs {
		r.Play(played[side])
	}
	found := p.contrasts(s)
	isDifference := func(c contrast) bool { return c.Severity == dag.Error }
	// Where a skip races with a failure, each side may have either winner.
	for _, side := range []int{after, before, after} {
		if !slices.ContainsFunc(found, isDifference) || s.delays() == 0 {
			break
		}
		played[side].SkipsFirst = !played[side].SkipsFirst
		p.runs[side].Play(played[side])
		if other := p.contrasts(s); !slices.ContainsFunc(other, isDifference) {
			found = other
		}
	}
	for _, c := range found {
		if !p.told[c.subject] {
			p.told[c.subject] = true
			p.add(c.Diagnostic, c.places)
		}
	}
	return !slices.ContainsFunc(found, isDifference)
}

// contrasts returns the notes on the runs in hand, up to their first difference. What
// follows that is most likely its consequence.
func (p *player) contrasts(s scenario) (found []contrast) {
	for _, find := range []func(scenario) []contrast{p.workThatRuns, p.order, p.firedSignals, p.clusters, p.runEnds} {
		found = append(found, find(s)...)
		if len(found) > 0 && found[len(found)-1].Severity == dag.Error {
			break
		}
	}
	return found
}

// started returns when some work started, if it ran to its end.
func (p *player) started(side int, pair both[*work]) sim.Time {
	r, k := p.runs[side], pair[side]
	switch {
	case k.job == nil:
		return r.Started(k.task)
	case r.StepEnded(k.job.step) == 0:
		return 0
	}
	return r.StepStarted(k.job.step)
}

func (p *player) ended(side int, pair both[*work]) sim.Time {
	if k := pair[side]; k.job != nil {
		return p.runs[side].StepEnded(k.job.step)
	}
	if p.started(side, pair) == 0 {
		return 0
	}
	return p.runs[side].Ended(pair[side].task)
}

// onlyIn says that something holds on one side, as in "runs in OLD, and not in NEW".
func onlyIn(side int) string {
	return fmt.Sprintf("in %s, and not in %s", sideNames[side], sideNames[1-side])
}

// first returns the pair that is the first to start among those for which is holds on a side, and that side.
func (p *player) first(is func(side int, pair both[*work]) bool) (_ both[*work], side int, found bool) {
	for side := range sideNames {
		var earliest both[*work]
		for _, pair := range p.pairs {
			if is(side, pair) && (earliest[side] == nil || p.started(side, pair) < p.started(side, earliest)) {
				earliest = pair
			}
		}
		if earliest[side] != nil {
			return earliest, side, true
		}
	}
	return both[*work]{}, 0, false
}

func (p *player) workThatRuns(s scenario) []contrast {
	pair, side, found := p.first(func(side int, pair both[*work]) bool {
		return p.started(side, pair) != 0 && p.started(1-side, pair) == 0
	})
	if !found {
		return nil
	}
	premise := p.premise(s)
	if len(s) > 0 && s[len(s)-1].kind == isSlow {
		premise += " and " + p.pairs[s[len(s)-1].pair][before].title + " is slow"
	}
	return []contrast{{pair, dag.Errorf(dag.Pos{}, "outcome-differs", "%s, %s runs %s", premise, pair[before].title, onlyIn(side)), placesOf(pair)}}
}

// lastDelayed returns the work that has ended last on both sides since the scenario says so, and when it did.
func (p *player) lastDelayed(s scenario) (last both[*work], ends both[sim.Time], found bool) {
	for _, e := range s {
		if e.kind == chooses {
			continue
		}
		pair := p.pairs[e.pair]
		was, is := p.ended(before, pair), p.ended(after, pair)
		found = was > ends[before] && is > ends[after]
		last = pair
		ends = both[sim.Time]{max(was, ends[before]), max(is, ends[after])}
	}
	return last, ends, found
}

// order finds work that waits for the delayed work on one side only.
func (p *player) order(s scenario) (found []contrast) {
	delayed, ends, isKnown := p.lastDelayed(s)
	if !isKnown {
		return nil
	}
	startsEarly := func(side int, pair both[*work]) bool {
		return p.started(side, pair) < ends[side] && p.started(1-side, pair) > ends[1-side]
	}
	tell := func(pair both[*work], waitingSide int) string {
		story := fmt.Sprintf("%s waits for %s %s", pair[before].title, delayed[before].title, onlyIn(waitingSide))
		if len(s) > 1 || s[0].kind != isSlow {
			return p.premise(s) + ", " + story
		}
		return story
	}
	mayWait := p.mayWaitFor(delayed[before])
	pair, side, differs := p.first(func(side int, pair both[*work]) bool {
		return startsEarly(side, pair) && (side == after || !mayWait(pair[before]))
	})
	if differs {
		return []contrast{{pair, dag.Errorf(dag.Pos{}, "order-differs", "%s", tell(pair, 1-side)), placesOf(pair)}}
	}
	if pair, _, waitsLonger := p.first(startsEarly); waitsLonger {
		return []contrast{{pair[after], dag.Notef(dag.Pos{}, "platform-differs", "%s", tell(pair, after)), placesOf(pair)}}
	}
	return nil
}

// mayWaitFor returns whether work of the old side, which does not wait for a job, may do so
// on the new. That is so if it follows a task that only submits the job, since not all
// platforms have such tasks, or if the job has to share a few places in a queue.
func (p *player) mayWaitFor(delayed *work) func(*work) bool {
	j := delayed.job
	if j == nil {
		return func(*work) bool { return false }
	}
	if j.cluster.Slots > 1 && j.cluster.Slots != queue.Unlimited {
		return func(*work) bool { return true }
	}
	var follows []bool
	return func(k *work) bool {
		if g := p.sides[before].graph; follows == nil {
			follows = make([]bool, g.Len())
			for i := delayed.task; int(i) < g.Len(); i++ {
				follows[i] = i == delayed.task || slices.ContainsFunc(g.Parents(i), func(parent dag.Index) bool { return follows[parent] })
			}
		}
		return !j.waits && follows[k.task]
	}
}

func (p *player) firedSignals(s scenario) []contrast {
	delayed, ends, isDelayed := p.lastDelayed(s)
	isMoot := len(p.signals) > 0 && p.deletesNothing()
	for _, shared := range p.signals {
		var fired, early both[int]
		for side, r := range p.runs {
			for _, at := range firings(shared[side], r, isMoot) {
				fired[side]++
				if at < ends[side] {
					early[side]++
				}
			}
		}
		isAlert := shared[before][0].occasion == onFailure // more of those do no harm
		var story string
		switch {
		case fired[before] > 0 && fired[after] == 0:
			story = "comes " + onlyIn(before)
		case isAlert:
			continue
		case fired[after] > 0 && fired[before] == 0:
			story = "comes " + onlyIn(after)
		case fired[before] != fired[after]:
			story = fmt.Sprintf("comes %d times in OLD, and %d in NEW", fired[before], fired[after])
		case isDelayed && early[after] > early[before]:
			story = "waits for " + delayed[before].title + " " + onlyIn(before)
		default:
			continue
		}
		return []contrast{{shared, dag.Errorf(dag.Pos{}, "outcome-differs", "%s, %s %s", p.premise(s), p.titleOf(shared), story), p.placesOfSignal(shared)}}
	}
	return nil
}

// deletesNothing reports whether a task has failed since it was to end a cluster that was never made.
// It would succeed on another platform, and whatever has kept the cluster from being made has its own alert.
func (p *player) deletesNothing() bool {
	for _, r := range p.runs {
		for i := range dag.Index(r.Graph.Len()) {
			if failsForLackOfCluster(r, i) {
				return true
			}
		}
	}
	return false
}

func (p *player) runEnds(s scenario) []contrast {
	was, is := p.runs[before].Failed(), p.runs[after].Failed()
	if was == is {
		return nil
	}
	side := before
	if is {
		side = after
	}
	places := p.headers(both[string]{})
	if delayed, _, found := p.lastDelayed(s); found {
		places = placesOf(delayed)
	}
	if task, found := failsByAccident(p.runs[side]); found {
		if slices.ContainsFunc(s, func(e event) bool { return e.kind == skips }) {
			return nil // few tasks ever do, so it is not worth a note
		}
		d := dag.Notef(dag.Pos{}, "platform-differs", "%s, the run fails %s: task %q fails there for lack of a cluster", p.premise(s), onlyIn(side), task.ID)
		return []contrast{{task.ID, d, places}}
	}
	return []contrast{{side, dag.Errorf(dag.Pos{}, "outcome-differs", "%s, the run fails %s", p.premise(s), onlyIn(side)), places}}
}

// failsByAccident returns a task without which the run would not have failed, and which
// has failed only since it was to end a cluster that was never made.
func failsByAccident(r *sim.Run) (task dag.Node, found bool) {
	for i, n := range r.Graph.Nodes() {
		switch {
		case !r.FailsRun(i):
		case failsForLackOfCluster(r, i):
			task, found = n, true
		default:
			return dag.Node{}, false
		}
	}
	return task, found
}

func failsForLackOfCluster(r *sim.Run, i dag.Index) bool {
	return r.Deletes(i) && r.Had(i, sim.LackedID)
}

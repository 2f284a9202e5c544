package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/verdict/sim"
)

// This file chooses the runs in which two DAGs are compared.

// An event is something unusual that a pair of work does in a run.
type event struct {
	pair   int // its place among the player's
	kind   eventKind
	choice int // on the old side
}

type eventKind uint8

// The kinds, in the order in which they are tried.
const (
	chooses eventKind = iota
	isSlow
	fails
	skips
	getsNoCluster // since the creation fails
)

// standsAlone reports whether such an event is combined only with choices.
func (k eventKind) standsAlone() bool { return k == isSlow || k == getsNoCluster }

// A scenario lists the events of a run. Work that is slow, fails or skips ends only when
// nothing else can happen, in this order.
type scenario []event

func (s scenario) key() string {
	return fmt.Sprint(slices.SortedFunc(slices.Values(s), func(a, b event) int { return a.pair - b.pair }))
}

// delays returns how many of the events are no choices.
func (s scenario) delays() (count int) {
	for _, e := range s {
		if e.kind != chooses {
			count++
		}
	}
	return count
}

// The bounds on the scenarios that combine events. Each event is tried by itself whatever the size.
const (
	mostCombined = 2000
	mostEffort   = 1_000_000 // scenarios times tasks
	mostDelays   = 2
)

// play compares the two in the usual run, and then with each event in a run in which it
// can happen. As far as the bounds allow, it then combines events.
func (p *player) play(ctx context.Context) {
	room := min(mostCombined, mostEffort/max(p.sides[before].graph.Len(), 1))
	needed, combined := append([]scenario{nil}, p.gatherings()...), []scenario(nil)
	covered, planned := map[event]bool{}, map[string]bool{}
	isCut := false
	for len(needed)+len(combined) > 0 && ctx.Err() == nil {
		var s scenario
		if len(needed) > 0 {
			s, needed = needed[0], needed[1:]
		} else {
			s, combined = combined[0], combined[1:]
		}
		p.scenarios++
		same := p.compareRuns(s)
		if len(s) > 0 && (!same || s[len(s)-1].kind.standsAlone()) {
			continue
		}
		for e := range p.events(s) {
			isNew := !covered[e]
			isCombined := s.delays() < mostDelays && (!e.kind.standsAlone() || s.delays() == 0)
			if !isNew && (!isCombined || isCut) {
				continue
			}
			next := append(slices.Clip(s), e)
			switch key := next.key(); {
			case isNew:
				covered[e], planned[key] = true, true
				needed = append(needed, next)
			case planned[key]:
			case room == 0:
				isCut = true
			default:
				planned[key] = true
				combined = append(combined, next)
				room--
			}
		}
	}
	if isCut {
		p.add(dag.Notef(dag.Pos{}, "run-sampled", "each failure and each choice was tried, but not all their combinations: %d runs in all", p.scenarios), p.headers(both[string]{}))
	}
}

// events yields those that can be added to the scenario that has just been played. Later
// work comes first, so that a difference is told by the event that is nearest to it.
func (p *player) events(s scenario) func(yield func(event) bool) {
	isTaken := map[int]bool{}
	for _, e := range s {
		isTaken[e.pair] = true
	}
	return func(yield func(event) bool) {
		for kind := chooses; kind <= getsNoCluster; kind++ {
			for i, pair := range slices.Backward(p.pairs) {
				count := 1
				_, isCreated := p.creations[i]
				switch {
				case kind == getsNoCluster && !isCreated:
					continue
				case isTaken[i] || p.started(before, pair) == 0 || kind == skips && pair[before].job != nil:
					continue
				case kind == chooses:
					count = len(p.choices[i]) - 1
				}
				for n := range max(count, 0) {
					e := event{pair: i, kind: kind}
					if kind == chooses {
						e.choice = n + 1
					}
					if !yield(e) {
						return
					}
				}
			}
		}
	}
}

// gatherings returns, for each task whose rule weighs several parents, a scenario in
// which all the work above it fails. Only that tells some rules apart.
func (p *player) gatherings() (all []scenario) {
	numbers := map[*work]int{}
	for i, pair := range p.pairs {
		numbers[pair[before]], numbers[pair[after]] = i, i
	}
	for _, w := range p.sides {
		for i, n := range w.graph.Nodes() {
			if n.Trigger == dag.AllSuccess || len(w.graph.Parents(i)) <= mostDelays {
				continue
			}
			var failures, skipped scenario
			for _, k := range w.nearest(i) {
				if k.twin != nil {
					failures = append(failures, event{pair: numbers[k], kind: fails})
				}
				if k.twin != nil && k.job == nil {
					skipped = append(skipped, event{pair: numbers[k], kind: skips})
				}
			}
			all = append(all, failures, skipped)
		}
	}
	return slices.DeleteFunc(all, func(s scenario) bool { return len(s) == 0 })
}

// on returns a scenario for the model of one side.
func (p *player) on(side int, s scenario) sim.Scenario {
	played := sim.Scenario{Failing: sim.None, Choices: map[string]int{}}
	choose := func(pair, choice int) {
		if side == after {
			choice = p.choices[pair][choice]
		}
		played.Choices[p.pairs[pair][side].ID] = choice
	}
	for pair := range p.choices {
		choose(pair, 0)
	}
	for _, e := range s {
		k := p.pairs[e.pair][side]
		d := sim.Delay{Step: sim.None, Task: k.task, End: [...]sim.State{isSlow: sim.Success, fails: sim.Failed, skips: sim.Skipped, getsNoCluster: sim.Failed}[e.kind]}
		if e.kind == getsNoCluster {
			d.Task = p.creations[e.pair][side]
		} else if k.job != nil {
			d.Step = k.job.step
		}
		if e.kind == chooses {
			choose(e.pair, e.choice)
		} else {
			played.Delays = append(played.Delays, d)
		}
	}
	return played
}

// premise tells a scenario, as in "if job clean.py fails".
func (p *player) premise(s scenario) string {
	var parts []string
	for _, e := range s {
		k := p.pairs[e.pair][before]
		switch e.kind {
		case chooses:
			parts = append(parts, k.title+" "+p.sides[before].program.Choices(k.task)[e.choice].String())
		case fails:
			parts = append(parts, k.title+" fails")
		case skips:
			parts = append(parts, k.title+" skips itself")
		case getsNoCluster:
			parts = append(parts, "the cluster of "+k.title+" cannot be created")
		}
	}
	return "if " + cmp.Or(strings.Join(parts, " and "), "nothing fails")
}

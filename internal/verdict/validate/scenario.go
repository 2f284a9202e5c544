package validate

import (
	"maps"

	"github.com/dagmorph/dagmorph/internal/verdict/sim"
)

// The bounds on the work for one DAG, which so stays linear in its size.
const (
	mostScenarios  = 128
	leastScenarios = 32   // that a DAG of any size gets
	fullSize       = 1000 // the most tasks with which it gets all that it may
)

// A path is one way through the branches of a DAG.
type path struct {
	choices map[string]int
	// free is the first of the run's decisions that the paths made from this one
	// may change. So each path is made once.
	free int
}

// plan returns the scenarios to play, and how many there are: each path with no
// failure, and with the failure of each step that runs on it. Past the bounds, it
// keeps the paths that differ least from the usual one, and spreads the failures evenly.
func plan(source *sim.Run) (scenarios []sim.Scenario, possible int) {
	limit := min(max(mostScenarios*fullSize/max(source.Graph.Len(), len(source.Steps)), leastScenarios), mostScenarios)
	var failures []sim.Scenario
	paths := []path{{}}
	for i := 0; i < len(paths); i++ {
		s := sim.Scenario{Failing: sim.None, Choices: paths[i].choices}
		scenarios = append(scenarios, s)
		source.Play(s)
		for step := range source.Steps {
			if source.StepEnded(step) == 0 {
				continue
			}
			for _, action := range source.Actions(step) {
				failures = append(failures, sim.Scenario{Failing: step, Action: action, Choices: s.Choices})
			}
		}
		var omitted int
		paths, omitted = fork(paths, paths[i], source, limit/4)
		possible += omitted
	}
	possible += len(paths) + len(failures)

	room := min(limit-len(scenarios), len(failures))
	for i := range room {
		scenarios = append(scenarios, failures[i*(len(failures)-1)/max(room-1, 1)])
	}
	return scenarios, possible
}

// fork adds the paths that differ from p, which has just been played, in one
// decision. It returns how many it has no room for.
func fork(paths []path, p path, played *sim.Run, most int) (_ []path, omitted int) {
	for at, task := range played.Deciders() {
		for choice := 1; at >= p.free && choice < len(played.Choices(task)); choice++ {
			if len(paths) == most {
				omitted++
				continue
			}
			choices := map[string]int{played.Graph.Node(task).ID: choice}
			maps.Copy(choices, p.choices)
			paths = append(paths, path{choices, at + 1})
		}
	}
	return paths, omitted
}

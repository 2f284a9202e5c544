package properties

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

// The simulation judges the checker, and Airflow judges the simulation.
func TestSimulationAgreesWithAirflow(t *testing.T) {
	var (
		runs   [][]map[string]any
		graphs []*dag.Graph
		ours   [][]string
	)
	for seed := range uint64(400) {
		d := newDice(seed, 0)
		g := randomGraph(d, 3+d.IntN(7))
		byID := randomFates(d, g, 3)
		var fates []fate
		var tasks []map[string]any
		for i, n := range g.Nodes() {
			f := byID[n.ID]
			if n.Role.Has(dag.Noop) {
				f.ends = success
			}
			var parents []string
			for _, parent := range g.Parents(i) {
				parents = append(parents, g.Node(parent).ID)
			}
			fates, tasks = append(fates, f), append(tasks, map[string]any{
				"id": n.ID, "rule": n.Trigger.String(), "parents": parents, "ends": f.ends.String(), "follows": f.follows,
				"branch": n.Role.Has(dag.Branch), "setup": n.Role.Has(dag.Setup),
				"teardown": n.Role.Has(dag.Teardown), "fails_run": n.Role.Has(dag.FailsRun),
			})
		}
		r := newSimulator(g).run(fates)
		var states []string
		for _, s := range r.states {
			states = append(states, s.String())
		}
		states = append(states, success.String())
		if r.failed {
			states[g.Len()] = failed.String()
		}
		runs = append(runs, tasks)
		graphs = append(graphs, g)
		ours = append(ours, states)
	}
	out := filepath.Join(t.TempDir(), "states.json")
	cmd := oracle.Airflow3.Command(t, "scheduler.py", out)
	cmd.Stdin = bytes.NewReader(must(json.Marshal(runs)))
	oracle.Output(t, cmd)
	var theirs [][]string
	require.NoError(t, json.Unmarshal(must(os.ReadFile(out)), &theirs))
	require.Len(t, theirs, len(ours))
	for seed := range ours {
		require.Equal(t, theirs[seed], ours[seed], "seed %d:\n%s", seed, describe(graphs[seed], nil))
	}
}

package state_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

// forAll checks a property of a store that went from one random world to another.
func forAll(t *testing.T, property func(t *testing.T, a state.Applier, w *world)) {
	a := holding(t, pipeline.Definitions{})
	for seed := range uint64(60) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			w := newWorld(seed)
			_, err := a.Apply(t.Context(), w.Definitions)
			require.NoError(t, err)
			property(t, a, w)
		})
		if t.Failed() {
			return
		}
	}
}

func snapshot(t *testing.T, a state.Applier) state.Snapshot {
	s, err := a.Store.Load(t.Context())
	require.NoError(t, err)
	return s
}

func TestApplyConverges(t *testing.T) {
	forAll(t, func(t *testing.T, a state.Applier, w *world) {
		first := snapshot(t, a)
		require.Empty(t, outline(a.Apply(t.Context(), w.Definitions)))
		require.Equal(t, first, snapshot(t, a))

		fresh := snapshot(t, holding(t, w.Definitions))
		require.ElementsMatch(t, fresh.Records, first.Records, "what was stored before leaves no trace")

		stored, err := first.Definitions(t.Context())
		require.NoError(t, err)
		require.Empty(t, outline(a.Plan(t.Context(), stored)))
	})
}

func TestADryRunStoresNothing(t *testing.T) {
	forAll(t, func(t *testing.T, a state.Applier, w *world) {
		before, next, dry := snapshot(t, a), newWorld(w.Uint64()).Definitions, a
		dry.DryRun = true
		foretold, err := dry.Apply(t.Context(), next)
		require.NoError(t, err)
		require.NotEmpty(t, foretold.Changes)
		require.Equal(t, before, snapshot(t, a))

		done, err := a.Apply(t.Context(), next)
		require.NoError(t, err)
		require.Equal(t, foretold.String(), done.String())
	})
}

func TestDownloadRoundTrips(t *testing.T) {
	forAll(t, func(t *testing.T, a state.Applier, w *world) {
		s := oneOf(w, w.DataServices...)
		for _, address := range []string{s.ID, s.ID + "/" + s.Dataflows[0].ID, oneOf(w, slices.Sorted(maps.Keys(w.components))...)} {
			paths, err := state.Download(t.Context(), a.Store, address, t.TempDir(), state.DownloadOptions{})
			require.NoError(t, err)
			require.Empty(t, outline(a.Plan(t.Context(), read(t, paths[len(paths)-1]))), address)
		}
	})
}

func TestAChangeRecomputesExactlyItsDescendants(t *testing.T) {
	forAll(t, func(t *testing.T, a state.Applier, w *world) {
		address := oneOf(w, slices.Sorted(maps.Keys(w.components))...)
		switch c := w.components[address].(type) {
		case *pipeline.ReadConnector:
			c.Container.Python += "x"
		case *pipeline.Transform:
			c.Operator = pipeline.Operator{Scala: "x"}
		case *pipeline.WriteConnector:
			c.Container.Table += "x"
		}
		plan, err := a.Apply(t.Context(), w.Definitions)
		require.NoError(t, err)
		require.Equal(t, []any{state.Update, address, true}, []any{plan.Changes[0].Action, plan.Changes[0].Address, plan.Changes[0].Recomputes})
		recomputed := map[string]bool{}
		for _, c := range plan.Changes[1:] {
			recomputed[c.Address] = c.Action == state.Recompute
		}
		require.Equal(t, w.descendants(address, map[string]bool{}), recomputed)
	})
}

func TestADataflowSurvivesItsGraph(t *testing.T) {
	for seed := range uint64(60) {
		for _, f := range newWorld(seed).DataServices[1].Dataflows {
			g, err := f.Graph()
			require.NoError(t, err)
			back, err := pipeline.FromGraph(g)
			require.NoError(t, err)
			require.Empty(t, cmp.Diff(f, back), seed)
		}
	}
}

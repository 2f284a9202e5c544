package state_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/dag/pipeline/state"
)

// A firstCommit is a store that takes one commit, and is quick about it.
type firstCommit struct{ state.Snapshot }

func (s *firstCommit) Load(context.Context) (state.Snapshot, error) { return s.Snapshot, nil }
func (s *firstCommit) Close() error                                 { return nil }

func (s *firstCommit) Commit(_ context.Context, _ string, put []state.Record, _ []string) error {
	s.Records = put
	return nil
}

// Any file gives located faults, or definitions that survive their graph, the
// store and a download.
func FuzzDefinitions(f *testing.F) {
	sample, err := os.ReadFile("../testdata/everything.yaml")
	require.NoError(f, err)
	f.Add(sample)
	f.Add([]byte("{version: 1, data_service: {id: s, dataflows: [{id: f, components: [{kind: transform, id: t, operator: {sql: x}, parameters: {a: [1, b]}}]}]}}"))
	faulty, _ := filepath.Glob("../testdata/faults/*.txtar")
	for _, path := range faulty {
		archive, err := txtar.ParseFile(path)
		require.NoError(f, err)
		f.Add(archive.Files[0].Data)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		dir := t.TempDir()
		path := filepath.Join(dir, "p.yaml")
		require.NoError(t, os.WriteFile(path, text, 0o666))
		a := state.Applier{Store: &firstCommit{}}
		defs, err := pipeline.Read(t.Context(), []string{path}, pipeline.ReadOptions{MaxSize: 1 << 20})
		if err == nil {
			_, err = a.Apply(t.Context(), defs)
		} else {
			pipeline.Link(t.Context(), defs) // as the command does, to find more
		}
		for _, d := range dag.DiagnosticsOf(err) {
			require.Equal(t, path, d.Pos.File, d)
		}
		if err != nil {
			return
		}
		require.Empty(t, outline(a.Plan(t.Context(), defs)))
		for _, s := range defs.DataServices {
			for _, flow := range s.Dataflows {
				g, err := flow.Graph()
				require.NoError(t, err)
				back, err := pipeline.FromGraph(g)
				require.NoError(t, err)
				require.Empty(t, cmp.Diff(flow, back, cmpopts.EquateEmpty()))
			}
			paths, err := state.Download(t.Context(), a.Store, s.ID, filepath.Join(dir, "out"), state.DownloadOptions{})
			require.NoError(t, err)
			require.Empty(t, outline(a.Plan(t.Context(), read(t, paths[len(paths)-1]))))
		}
	})
}

//go:build unix

package partitions_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// fileFlow shows the type of n in its results. It writes beside the database.
const fileFlow = `- {kind: read_connector, id: a, container: {connection: db, engine: duckdb, location: IN}, bytes: {format: csv, header: true}, partition_by: {file: true}}
- {kind: transform, id: shown, input_ids: [a], partitioning: map, operator: {sql: "SELECT *, typeof(n) AS kind FROM {{ ref('a') }}"}}
- {kind: write_connector, id: out, input_id: shown, container: {engine: duckdb, location: out}, bytes: json}
`

func randomCSV(r *rand.Rand) string {
	if r.IntN(8) == 0 {
		return ""
	}
	header, row := "id,n\n", "%[1]d,%[2]s\n"
	if r.IntN(4) == 0 {
		header, row = "N,id\r\n", "%[2]s,%[1]d\r\n"
	}
	values := []string{"", "1", "2", "0.5"}
	text := header
	for id := range r.IntN(3) {
		text += fmt.Sprintf(row, id, values[r.IntN(len(values))])
	}
	return text
}

// written returns the text of each file that fileFlow has written.
func (db database) written(t *testing.T) map[string]string {
	folder := filepath.Join(filepath.Dir(db.Place), "out")
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	texts := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		require.NoError(t, err)
		texts[entry.Name()] = string(text)
	}
	return texts
}

// TestSequencesOfFiles has files come, change and go between runs, some of which fail.
func TestSequencesOfFiles(t *testing.T) {
	w := startWorker(t)
	create := func() database {
		return database{w, request{Kind: "duckdb", Place: filepath.Join(t.TempDir(), "files.db")}}
	}
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 0))
			in := t.TempDir()
			defs, err := readFlow(filepath.Join(t.TempDir(), "flow.yaml"), strings.Replace(fileFlow, "IN", in, 1))
			require.NoError(t, err)
			tasks, _, err := compile(t.Context(), defs)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(in, "stays.csv"), []byte("id,n\n7,\n"), 0o666))
			db := create()
			db.mustRun(t, tasks)
			for range 8 {
				for range 1 + r.IntN(3) {
					changeFile(t, filepath.Join(in, fmt.Sprint(r.IntN(3), ".csv")), r)
				}
				if r.IntN(3) == 0 {
					failRun(t, db, tasks[:2], r)
				}
				t.Log("run:", db.mustRun(t, tasks))
				fresh := create()
				fresh.mustRun(t, tasks)
				require.Equal(t, fresh.contents(t, tasks[:2]), db.contents(t, tasks[:2]))
				require.Equal(t, fresh.written(t), db.written(t))
			}
			require.Empty(t, db.mustRun(t, tasks), "a second run computes nothing")
		})
	}
}

func changeFile(t *testing.T, path string, r *rand.Rand) {
	if r.IntN(3) == 0 {
		t.Log("remove", filepath.Base(path))
		require.NoError(t, os.RemoveAll(path))
		return
	}
	text := randomCSV(r)
	t.Logf("write %s: %q", filepath.Base(path), text)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
}

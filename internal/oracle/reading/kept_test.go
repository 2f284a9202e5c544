package reading

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

// TestKeptCode writes files back, and calls their callables in Python: those of
// the output must return what those of the source do.
func TestKeptCode(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata/kept")))
	resultFile := filepath.Join(folder, "results.json")
	args, outputs := []string{"call.py", resultFile}, []string{}
	for _, name := range []string{"closures.py", "unknowns.py", "passed_over.py"} {
		file, err := airflow.Read(t.Context(), os.DirFS(folder), name, airflow.ReadOptions{})
		require.NoError(t, err)
		output, _, err := airflow.Write(t.Context(), file, airflow.WriteOptions{})
		require.NoError(t, err)
		require.NotContains(t, string(output), "not-to-be-copied")
		written := filepath.Join(folder, "written_"+name)
		require.NoError(t, os.WriteFile(written, output, 0o666))
		args = append(args, filepath.Join(folder, name), written)
		outputs = append(outputs, string(output))
	}
	oracle.Output(t, oracle.Airflow3.Command(t, args...))

	data, err := os.ReadFile(resultFile)
	require.NoError(t, err)
	var results []map[string]string
	require.NoError(t, json.Unmarshal(data, &results))
	for i := range outputs {
		require.NotEmpty(t, results[2*i])
		if diff := cmp.Diff(results[2*i], results[2*i+1]); diff != "" {
			t.Errorf("the callables differ (-source +output):\n%s\n%s", diff, outputs[i])
		}
	}
}

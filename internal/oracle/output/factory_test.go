package output

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// factoryWithNewRow requires that a row which is added to a converted factory's data gives
// the DAG that converting again does, be its helper edited or copied.
func factoryWithNewRow(t *testing.T, b *batch, all checks) {
	const factory, data = "testdata/factory", "conf/feeds.yaml"
	rows, err := os.ReadFile(filepath.Join(factory, data))
	require.NoError(t, err)
	rows = append(rows, "returns: {task_nodes: 11, cron: \"0 5 * * *\"}\n"...)
	addRow := func(folder string) {
		require.NoError(t, os.MkdirAll(filepath.Join(folder, filepath.Dir(data)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(folder, data), rows, 0o666))
	}
	longer := filepath.Join(b.root, "longer")
	require.NoError(t, os.CopyFS(longer, os.DirFS(factory)))
	addRow(longer)

	for _, to := range []string{"dataproc", "hdinsight", "databricks", "kubernetes", "local", "emr-serverless"} {
		again, _ := b.convert(t, longer, to, 3)
		want := b.load(3, again, "feeds.py")
		for name, path := range map[string]string{"edited": factory, "copied": filepath.Join(factory, "feeds.py")} {
			folder, report := b.convert(t, path, to, 3)
			require.False(t, report.Failed())
			addRow(folder)
			got := b.load(3, folder, "feeds.py")
			all["factory/"+to+"/"+name] = func(t *testing.T) {
				require.Len(t, dags(t, got()), 4)
				assert.Equal(t, dags(t, want()), dags(t, got()))
			}
		}
	}
}

package convert_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/command/convert"
)

// copiesOfExamples returns a folder of so many DAG files, each with an id of its own.
func copiesOfExamples(t testing.TB, files int) string {
	examples, err := filepath.Glob("../../../examples/dags/*.py")
	require.NoError(t, err)
	dir := t.TempDir()
	for i := range files {
		example := examples[i%len(examples)]
		data, err := os.ReadFile(example)
		require.NoError(t, err)
		id := strings.TrimSuffix(filepath.Base(example), ".py")
		text := strings.ReplaceAll(string(data), `"`+id+`"`, fmt.Sprintf(`"%s_%d"`, id, i))
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.py", i)), []byte(text), 0o666))
	}
	return dir
}

func TestAFileConvertsInABatchAsItDoesAlone(t *testing.T) {
	const files = 60
	dir, output := copiesOfExamples(t, files), t.TempDir()
	template, err := convert.LoadTemplate("hdinsight", "", convert.TemplateOptions{})
	require.NoError(t, err)
	together, err := convert.Run(t.Context(), convert.Options{Paths: []string{dir}, Output: output, Template: template, Airflow: 3})
	require.NoError(t, err)
	require.Len(t, together.Files, files)
	for _, f := range together.Files {
		var want strings.Builder
		alone, err := convert.Run(t.Context(), convert.Options{Paths: []string{filepath.Join(dir, f.Path)}, Stdout: &want, Template: template, Airflow: 3})
		require.NoError(t, err)
		got, err := os.ReadFile(filepath.Join(output, f.Path))
		require.NoError(t, err)
		require.Equal(t, want.String(), string(got), f.Path)
		require.Equal(t, alone.Files[0].Diagnostics, f.Diagnostics, f.Path)
		require.Equal(t, alone.Files[0].Requires, f.Requires, f.Path)
	}
}

// BenchmarkFolder is for profiles. `make bench` has the comparison with a peer.
func BenchmarkFolder(b *testing.B) {
	dir := copiesOfExamples(b, 300)
	template, err := convert.LoadTemplate("hdinsight", "", convert.TemplateOptions{})
	require.NoError(b, err)
	for b.Loop() {
		report, err := convert.Run(b.Context(), convert.Options{Paths: []string{dir}, Output: b.TempDir(), Template: template, Airflow: 3})
		require.NoError(b, err)
		require.False(b, report.Failed())
	}
}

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

// BenchmarkFolder is for profiles. `make bench` has the comparison with a peer.
func BenchmarkFolder(b *testing.B) {
	examples, err := filepath.Glob("../../../examples/dags/*.py")
	require.NoError(b, err)
	dir := b.TempDir()
	for i := range 300 {
		example := examples[i%len(examples)]
		data, err := os.ReadFile(example)
		require.NoError(b, err)
		id := strings.TrimSuffix(filepath.Base(example), ".py")
		text := strings.ReplaceAll(string(data), `"`+id+`"`, fmt.Sprintf(`"%s_%d"`, id, i))
		require.NoError(b, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.py", i)), []byte(text), 0o666))
	}
	template, err := convert.LoadTemplate("hdinsight", "", convert.TemplateOptions{})
	require.NoError(b, err)
	for b.Loop() {
		report, err := convert.Run(b.Context(), convert.Options{Paths: []string{dir}, Output: b.TempDir(), Template: template, Airflow: 3})
		require.NoError(b, err)
		require.False(b, report.Failed())
	}
}

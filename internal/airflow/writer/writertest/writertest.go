// Package writertest holds the cases that the writer's tests share with the
// suite in which real Airflow loads the output.
package writertest

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
)

// Source names the DAG file of each case.
const Source = "source.py"

// A Case is a DAG folder. Its files below want/ hold what the writer makes of it.
type Case struct {
	Name, Path string
	*txtar.Archive
}

// Cases returns the cases in a folder.
func Cases(t *testing.T, folder string) (cases []Case) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.txtar"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		cases = append(cases, Case{strings.TrimSuffix(filepath.Base(path), ".txtar"), path, archive})
	}
	return cases
}

// Folder returns the case's DAG folder.
func (c Case) Folder() fs.FS {
	folder := fstest.MapFS{}
	for _, f := range c.Files {
		if !strings.HasPrefix(f.Name, "want/") {
			folder[f.Name] = &fstest.MapFile{Data: f.Data}
		}
	}
	return folder
}

// Package golden runs test cases that are txtar archives, each of which holds an
// input beside its expected output. With DAGMORPH_UPDATE=1, a test rewrites that
// output instead of comparing with it.
package golden

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A Case is one archive.
type Case struct {
	Name string // of its file, less the extension
	*txtar.Archive
	path string
}

// Cases returns the archives in a folder, which must have some.
func Cases(t testing.TB, folder string) (cases []Case) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*.txtar"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		cases = append(cases, Case{strings.TrimSuffix(filepath.Base(path), ".txtar"), archive, path})
	}
	return cases
}

// Run runs a subtest for each archive in a folder.
func Run(t *testing.T, folder string, test func(*testing.T, Case)) {
	t.Helper()
	for _, c := range Cases(t, folder) {
		t.Run(c.Name, func(t *testing.T) { test(t, c) })
	}
}

// File returns the content of one of the case's files, or nil.
func (c Case) File(name string) []byte {
	if i := c.index(name); i >= 0 {
		return c.Files[i].Data
	}
	return nil
}

func (c Case) index(name string) int {
	return slices.IndexFunc(c.Files, func(f txtar.File) bool { return f.Name == name })
}

// Folder returns the case's files, but for those below want/.
func (c Case) Folder() fstest.MapFS {
	folder := fstest.MapFS{}
	for _, f := range c.Files {
		if !strings.HasPrefix(f.Name, "want/") {
			folder[f.Name] = &fstest.MapFile{Data: f.Data}
		}
	}
	return folder
}

// Expect requires that the case's file of this name holds got.
func (c Case) Expect(t testing.TB, name, got string) {
	t.Helper()
	if got != "" && !strings.HasSuffix(got, "\n") {
		got += "\n" // as each file of an archive ends
	}
	if os.Getenv("DAGMORPH_UPDATE") == "" {
		assert.Equal(t, string(c.File(name)), got, "%s in %s", name, c.path)
		return
	}
	if c.index(name) < 0 {
		c.Files = append(c.Files, txtar.File{Name: name})
	}
	c.Files[c.index(name)].Data = []byte(got)
	require.NoError(t, os.WriteFile(c.path, txtar.Format(c.Archive), 0o666))
}

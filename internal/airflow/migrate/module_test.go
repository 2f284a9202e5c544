package migrate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/dagmorph/dagmorph/internal/python/syntax"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// update says to rewrite the want/ files of testdata.
var update = os.Getenv("DAGMORPH_UPDATE") != ""

func archives(t testing.TB) map[string]*txtar.Archive {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	all := map[string]*txtar.Archive{}
	for _, path := range paths {
		all[path], err = txtar.ParseFile(path)
		require.NoError(t, err)
	}
	return all
}

func TestModule(t *testing.T) {
	for path, want := range archives(t) {
		got := &txtar.Archive{Files: slices.Clone(want.Files[:1])}
		for _, major := range []int{3, 2} {
			out, findings, err := Module(t.Context(), "module.py", want.Files[0].Data, major)
			require.NoError(t, err)
			out = slices.Clone(out)
			for _, d := range findings {
				out = fmt.Appendf(out, "# %d: %s [%s]\n", d.Pos.Line, d.Message, d.Code)
			}
			got.Files = append(got.Files, txtar.File{Name: fmt.Sprintf("want/airflow%d", major), Data: out})
		}
		if update {
			require.NoError(t, os.WriteFile(path, txtar.Format(got), 0o644))
		} else {
			assert.Equal(t, string(txtar.Format(want)), string(txtar.Format(got)))
		}
	}
}

func TestModuleThatDoesNotParse(t *testing.T) {
	source := []byte("import airflow\nprint 'a'\n")
	out, findings, err := Module(t.Context(), "old.py", source, 3)
	require.NoError(t, err)
	assert.Equal(t, source, out)
	require.Len(t, findings, 1)
	assert.Equal(t, "module-unread", findings[0].Code)
}

// FuzzModule requires that valid Python stays valid.
func FuzzModule(f *testing.F) {
	for _, archive := range archives(f) {
		f.Add(archive.Files[0].Data, true)
	}
	f.Fuzz(func(t *testing.T, source []byte, for3 bool) {
		if _, err := syntax.Parse(t.Context(), source, syntax.Limits{}); err != nil {
			return
		}
		out, _, err := Module(t.Context(), "module.py", source, map[bool]int{true: 3, false: 2}[for3])
		require.NoError(t, err)
		_, err = syntax.Parse(t.Context(), out, syntax.Limits{})
		require.NoError(t, err, "%s", out)
	})
}

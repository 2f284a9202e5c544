// Package output has real Airflow 3 and 2 load what the writer writes, and ruff check it.
package output

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/internal/oracle/dagbag"
	"github.com/stretchr/testify/require"
)

// A batch gathers the files of all checks, since starting Airflow costs more
// than loading any of them.
type batch struct {
	root   string
	paths  map[int][]dagbag.Path // by major version
	loaded map[int][]dagbag.File
	linted map[string]string // the outputs for ruff, each with the source that may excuse a finding
}

// load asks a version of Airflow for a file, and returns how to get the result
// once the batch has run.
func (b *batch) load(major int, folder, name string) func() dagbag.File {
	i := len(b.paths[major])
	b.paths[major] = append(b.paths[major], dagbag.Path{Folder: folder, Name: name})
	return func() dagbag.File { return b.loaded[major][i] }
}

// convert converts a file or a folder into a new folder.
func (b *batch) convert(t *testing.T, path, to string, major int) (string, *convert.Report) {
	template, err := convert.LoadTemplate(to, "", convert.TemplateOptions{})
	require.NoError(t, err)
	folder, err := os.MkdirTemp(b.root, fmt.Sprintf("%s-%s-%d-", filepath.Base(path), to, major))
	require.NoError(t, err)
	report, err := convert.Run(t.Context(), convert.Options{Paths: []string{path}, Output: folder + string(filepath.Separator), Template: template, Airflow: major})
	require.NoError(t, err)
	return folder, report
}

// dags returns the DAGs of a file that must load and render.
func dags(t *testing.T, f dagbag.File) []dagbag.DAG {
	t.Helper()
	require.Empty(t, f.Error)
	require.NotEmpty(t, f.DAGs)
	for _, d := range f.DAGs {
		for _, task := range d.Tasks {
			require.Empty(t, task.RenderError, task.ID)
		}
	}
	return f.DAGs
}

// checks holds, by name, what to assert once the batch has run.
type checks map[string]func(*testing.T)

func TestOutput(t *testing.T) {
	ruff := filepath.Join(oracle.Airflow3.Bin(t), "ruff")
	b := &batch{root: t.TempDir(), paths: map[int][]dagbag.Path{}, loaded: map[int][]dagbag.File{}, linted: map[string]string{}}
	all := checks{}
	for _, prepare := range []func(*testing.T, *batch, checks){writersCases, ourExamples, airflowsExamples, anyText, largeDAG, randomPrograms, factoryWithNewRow} {
		prepare(t, b, all)
	}
	for major, env := range map[int]oracle.Env{3: oracle.Airflow3, 2: oracle.Airflow2} {
		b.loaded[major] = dagbag.Load(t, env, dagbag.Request{Files: b.paths[major], Foreign: true, Render: true})
	}
	for name, check := range all {
		t.Run(name, check)
	}
	t.Run("ruff", func(t *testing.T) {
		inSources := lint(t, ruff, slices.DeleteFunc(slices.Collect(maps.Values(b.linted)), func(path string) bool { return path == "" }))
		for _, f := range lint(t, ruff, slices.Collect(maps.Keys(b.linted))) {
			if f.Code == "I001" && b.linted[f.Filename] != "" {
				continue // how imports are grouped is the user's choice
			}
			// The user's own code is kept as it is.
			if !slices.ContainsFunc(inSources, func(own finding) bool { return own.Filename == b.linted[f.Filename] && own.Code == f.Code }) {
				t.Errorf("%s:%d: %s %s", f.Filename, f.Location.Row, f.Code, f.Message)
			}
		}
	})
}

type finding struct {
	Filename, Code, Message string
	Location                struct{ Row int }
}

func lint(t *testing.T, ruff string, paths []string) (findings []finding) {
	args := []string{"check", "--isolated", "--no-cache", "--exit-zero", "--target-version=py310", "--output-format=json"}
	require.NoError(t, json.Unmarshal(oracle.Output(t, exec.Command(ruff, append(args, paths...)...)), &findings))
	return findings
}

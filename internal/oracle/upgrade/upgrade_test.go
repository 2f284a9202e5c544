// Package upgrade has real Airflow 2.11 run sources, and real Airflow 3 their outputs.
//
// The DAGs of testdata/same must convert without a warning, and give the same results.
// In testdata/warned, each line that ends in "# CODE" must get that warning, and no other
// line any; each task must then differ, unless its id starts with "same_".
package upgrade

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/oracle"
)

//go:embed run.py
var script string

type outcome struct {
	State string
	XComs map[string]any
}

func upgrade(t *testing.T, output string) *convert.Report {
	template, err := convert.LoadTemplate("identity", "", convert.TemplateOptions{})
	require.NoError(t, err)
	report, err := convert.Run(t.Context(), convert.Options{Paths: []string{"testdata/same", "testdata/warned"}, Output: output, Template: template, Airflow: 3})
	require.NoError(t, err)
	return report
}

var marker = regexp.MustCompile(`  # ([a-z-]+)\n`)

func TestWarningsStandAtTheirLines(t *testing.T) {
	var want, got []string
	for _, f := range upgrade(t, t.TempDir()).Files {
		source, err := os.ReadFile(filepath.Join("testdata", f.Path))
		require.NoError(t, err)
		for i, line := range strings.SplitAfter(string(source), "\n") {
			if code := marker.FindStringSubmatch(line); code != nil {
				want = append(want, fmt.Sprintf("%s:%d %s", f.Path, i+1, code[1]))
			}
		}
		for _, d := range f.Diagnostics {
			if d.Severity != dag.Note {
				got = append(got, fmt.Sprintf("%s:%d %s", f.Path, d.Pos.Line, d.Code))
			}
		}
	}
	require.NotEmpty(t, want)
	assert.ElementsMatch(t, want, got)
}

func run(t *testing.T, env oracle.Env, folder string) (tasks map[string]outcome) {
	folder, err := filepath.Abs(folder)
	require.NoError(t, err)
	result := filepath.Join(t.TempDir(), "result.json")
	cmd := env.Command(t, "-B", "-c", script, result)
	cmd.Env = append(cmd.Env, "AIRFLOW__CORE__DAGS_FOLDER="+folder, "PYTHONPATH="+filepath.Join(folder, "same"))
	oracle.Output(t, cmd)
	data, err := os.ReadFile(result)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &tasks))
	return tasks
}

func TestTasksGiveTheSameOrAreWarnedOf(t *testing.T) {
	output := t.TempDir()
	warned := map[string]bool{}
	for _, f := range upgrade(t, output).Files {
		for _, d := range f.DAGs {
			warned[d.ID] = strings.HasPrefix(f.Path, "warned/")
		}
	}
	before, after := run(t, oracle.Airflow2, "testdata"), run(t, oracle.Airflow3, output)
	ran := map[string]bool{}
	for name, want := range before {
		dagID, task, _ := strings.Cut(name, ".")
		ran[dagID] = true
		assert.Equal(t, "success", want.State, name)
		assert.NotEmpty(t, want.XComs, name)
		if warned[dagID] && !strings.HasPrefix(task, "same_") {
			assert.NotEqual(t, want, after[name], "%s is warned of without need", name)
		} else {
			assert.Equal(t, want, after[name], name)
		}
	}
	assert.Len(t, ran, len(warned), "every source loads in Airflow 2")
}

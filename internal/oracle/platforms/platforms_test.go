package platforms

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/oracle"
	"github.com/dagmorph/dagmorph/templates/hdinsight"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// A scenario is a DAG for one platform.
type scenario struct {
	name   string
	source func(t *testing.T, major int) []byte
	steps  []step
}

// The ends of a task, other than success.
const (
	failed   = "failed"
	blocked  = "upstream_failed"
	notFound = "skipped" // a sensor's soft_fail tells a timeout from an error
)

// A step is a task, with what must come of it.
type step struct {
	id   string
	task spark.Task
	// arguments are those of Airflow's own, such as retries.
	arguments dag.Dict
	state     string // "" for success
	// want holds JSON by the path of [outcome.at].
	want  map[string]string
	check func(*testing.T, outcome)
}

// An outcome is what came of a task.
type outcome struct {
	State string
	Calls []struct {
		To   string
		Body any
	}
	home  string
	other map[string]outcome // by task id
}

// at follows a path such as "job/spark_job/args/0" into the last call to "job".
func (o outcome) at(path string) any {
	keys := strings.Split(path, "/")
	var v any
	for _, call := range o.Calls {
		if call.To == keys[0] {
			v = call.Body
		}
	}
	for _, key := range keys[1:] {
		if list, ok := v.([]any); ok {
			i, _ := strconv.Atoi(key)
			v = list[i]
		} else {
			object, _ := v.(map[string]any)
			v = object[key]
		}
	}
	return v
}

// runs returns the arguments of each run of a program.
func (o outcome) runs(program string) (runs [][]string) {
	for _, call := range o.Calls {
		if call.To == program {
			runs = append(runs, texts(call.Body.(map[string]any)["args"]))
		}
	}
	return runs
}

func texts(v any) (texts []string) {
	list, _ := v.([]any)
	for _, item := range list {
		texts = append(texts, item.(string))
	}
	return texts
}

func TestAirflow3(t *testing.T) {
	check(t, oracle.Airflow3, 3, slices.Concat(
		commandScenarios(), hdinsightScenarios(), dataprocScenarios(), databricksScenarios(), kubernetesScenarios(), localScenarios(),
		lateScenarios(false), lateScenarios(true)[:1]))
}

func TestLifecycleAndNativeRendering(t *testing.T) {
	check(t, oracle.Airflow3, 3, slices.Concat(lifecycleScenarios(), nativeScenarios()))
}

// Airflow 2 has the same providers, so what is left to show is that it renders
// the same templates and calls the same hooks.
func TestAirflow2(t *testing.T) {
	late := slices.Concat(lateScenarios(false)[1:2], lateScenarios(true)[2:3])
	check(t, oracle.Airflow2, 2, append(slices.Concat(commandScenarios(), late), neutral("hdinsight", hdinsight.Template(hdinsight.Config{}), []step{
		{id: "words", task: shellJob(hard()), check: unchangedAt("program/args")},
		{id: "patterns", task: waitFor(true, "in/*.csv", "in/read?.json")},
	})))
}

func check(t *testing.T, env oracle.Env, major int, scenarios []scenario) {
	t.Parallel()
	outcomes, home, log := run(t, env, major, scenarios)
	assert.False(t, strings.Contains(log, "of-the-cluster"), "the cluster's password is in the log")
	for _, s := range scenarios {
		for _, step := range s.steps {
			t.Run(s.name+"/"+step.id, func(t *testing.T) {
				o := outcomes[s.name][step.id]
				o.home, o.other = home, outcomes[s.name]
				step.verify(t, o)
			})
		}
	}
	if t.Failed() {
		t.Log(log)
	}
}

func (s step) verify(t *testing.T, o outcome) {
	require.Equal(t, cmp.Or(s.state, "success"), o.State)
	for path, want := range s.want {
		got, err := json.Marshal(o.at(path))
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got), path)
	}
	if s.check != nil {
		s.check(t, o)
	}
}

// neutral is the scenario whose neutral tasks run one after another, however
// each ends.
func neutral(name string, template transform.Template, steps ...[]step) scenario {
	return neutralWith(name, nil, template, slices.Concat(steps...)...)
}

// neutralWith is neutral for a DAG with further arguments.
func neutralWith(name string, arguments dag.Dict, template transform.Template, all ...step) scenario {
	return scenario{name: name, steps: all, source: func(t *testing.T, major int) []byte {
		b := dag.Builder{Header: dag.Header{Name: name, Attrs: arguments.With("params", wordParams())}}
		for i, step := range all {
			n := step.task.Node(step.id)
			n.Trigger = dag.AllDone
			n.Attrs = append(n.Attrs, step.arguments...)
			if this := b.Add(n); i > 0 {
				b.Link(this-1, this)
			}
		}
		g, err := b.Build()
		require.NoError(t, err)
		result, err := transform.Apply(t.Context(), g, template)
		require.NoError(t, err)
		source, _, err := airflow.Write(t.Context(), &airflow.File{DAGs: []*dag.Graph{result.Graph}}, airflow.WriteOptions{Airflow: major})
		require.NoError(t, err)
		return source
	}}
}

func run(t *testing.T, env oracle.Env, major int, scenarios []scenario) (outcomes map[string]map[string]outcome, home, log string) {
	home = t.TempDir()
	result := filepath.Join(home, "result.json")
	cmd := env.Command(t, "run.py", result)
	cmd.Env = append(cmd.Env, "AIRFLOW_HOME="+home)
	for i, word := range words() {
		cmd.Env = append(cmd.Env, fmt.Sprintf("WORD%d=%s", i, word))
	}
	require.NoError(t, os.Mkdir(filepath.Join(home, "scenarios"), 0o755))
	for _, s := range scenarios {
		require.NoError(t, os.WriteFile(filepath.Join(home, "scenarios", s.name+".py"), s.source(t, major), 0o644))
	}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	data, err := os.ReadFile(result)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &outcomes))
	return outcomes, home, string(out)
}

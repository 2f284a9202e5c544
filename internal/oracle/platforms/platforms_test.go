package platforms

import (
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
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// A scenario is a DAG of neutral tasks for one platform. Its tasks run one
// after another, however each ends.
type scenario struct {
	name     string
	template transform.Template
	steps    []step
}

// A step is a task, with what must come of it.
type step struct {
	id    string
	task  spark.Task
	fails bool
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

func TestOperatorsAgainstStandIns(t *testing.T) {
	scenarios := slices.Concat(hdinsightScenarios(), dataprocScenarios(), databricksScenarios(), kubernetesScenarios(), localScenarios())
	for major, env := range map[int]oracle.Env{2: oracle.Airflow2, 3: oracle.Airflow3} {
		t.Run(string(env), func(t *testing.T) {
			t.Parallel()
			outcomes, home, log := run(t, env, write(t, scenarios, major))
			assert.NotContains(t, log, "of-the-cluster", "the cluster's password is in the log")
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
		})
	}
}

func (s step) verify(t *testing.T, o outcome) {
	require.Equal(t, map[bool]string{false: "success", true: "failed"}[s.fails], o.State)
	for path, want := range s.want {
		got, err := json.Marshal(o.at(path))
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got), path)
	}
	if s.check != nil {
		s.check(t, o)
	}
}

// write converts the scenarios and returns them as one DAG file.
func write(t *testing.T, scenarios []scenario, major int) []byte {
	var file airflow.File
	for _, s := range scenarios {
		b := dag.Builder{Header: dag.Header{Name: s.name, Attrs: dag.Dict{{Key: "params", Value: wordParams()}}}}
		for i, step := range s.steps {
			n := step.task.Node(step.id)
			n.Trigger = dag.AllDone
			if this := b.Add(n); i > 0 {
				b.Link(this-1, this)
			}
		}
		g, err := b.Build()
		require.NoError(t, err)
		result, err := transform.Apply(t.Context(), g, s.template)
		require.NoError(t, err)
		file.DAGs = append(file.DAGs, result.Graph)
	}
	source, _, err := airflow.Write(t.Context(), &file, airflow.WriteOptions{Airflow: major})
	require.NoError(t, err)
	return source
}

func run(t *testing.T, env oracle.Env, source []byte) (outcomes map[string]map[string]outcome, home, log string) {
	home = t.TempDir()
	result := filepath.Join(home, "result.json")
	cmd := env.Command(t, "-B", "run.py", result)
	cmd.Env = append(cmd.Env, "AIRFLOW_HOME="+home)
	for i, word := range words() {
		cmd.Env = append(cmd.Env, fmt.Sprintf("WORD%d=%s", i, word))
	}
	require.NoError(t, os.Mkdir(filepath.Join(home, "dags"), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(home, "dags", "dags.py"), source, 0o644))
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	data, err := os.ReadFile(result)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &outcomes))
	return outcomes, home, string(out)
}

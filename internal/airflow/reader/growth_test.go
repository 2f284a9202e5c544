package reader

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestGrowth reads loops that look at, or add to, all that they have made so far,
// within a fixed number of steps for each round.
func TestGrowth(t *testing.T) {
	const rounds, stepsEach = 20_000, 200
	const task = "Bash(task_id=f't{i}', bash_command='')"
	for name, c := range map[string]struct{ round, check string }{
		"strings seen":  {"if f'k{i // 2}' not in seen: seen.append(f'k{i // 2}')", "len(seen) == N // 2"},
		"pairs seen":    {"if ('k', i // 2) not in seen: seen += [('k', i // 2)]", "len(seen) == N // 2"},
		"tasks seen":    {"t = " + task + "\n        if t not in seen: seen.append(t)", "len(seen) == N"},
		"last task":     {task + "\n        if i: dag.tasks[-2] >> dag.tasks[-1]", "len(dag.roots) == 1"},
		"task ids":      {"if f't{i}' not in dag.task_ids: " + task, "len(dag.tasks) == N"},
		"task dict":     {"if f't{i}' not in dag.task_dict: " + task, "len(dag.task_dict) == N"},
		"text":          {"s += 'echo step;'", "s == 'echo step;' * N"},
		"two texts":     {"s = s + 'a' + 'b'; d['k'] = f\"{d['k']}abc\"", "(s, d['k']) == ('ab' * N, 'abc' * N)"},
		"unknown parts": {"s += f' --bucket {bucket}'", "True"},
	} {
		t.Run(name, func(t *testing.T) {
			source := fmt.Sprintf(`%sfrom airflow.sdk import Variable
N, seen, s, d, bucket = %d, [], '', {'k': ''}, Variable.get('bucket')
with DAG('d') as dag:
    for i in range(N):
        %s
    if not (%s): raise ValueError('wrong')
`, header, rounds, c.round, c.check)
			_, err := readText(t.Context(), source, Options{Limits: Limits{Steps: rounds * stepsEach}})
			require.NoError(t, err)
		})
	}
}

func TestViewsOfTasksAreCopies(t *testing.T) {
	const source = header + `with DAG('d') as dag:
    for i in range(40): Bash(task_id=f't{i}', bash_command='')
    early, changed = dag.task_ids, dag.task_ids
    changed[0] = 'other'
    Bash(task_id='late', bash_command='')
    found = ['late' in dag.task_ids, 'late' in early, 't0' in changed, 'other' in changed, dag.task_ids[0], len(early)]
    if found != [True, False, False, True, 't0', 40]: raise ValueError(found)
`
	_, err := readText(t.Context(), source, Options{})
	require.NoError(t, err)

	_, err = readText(t.Context(), source+"dag.task_dict.pop('late')", Options{})
	require.ErrorContains(t, err, "a change to a DAG's task_dict")
}

func TestTextsShareNoChange(t *testing.T) {
	r, err := readText(t.Context(), header+`from airflow.sdk import Variable
v = Variable.get('v')
base = v + 'a' + v + 'b' + v
with DAG('d'):
    for name, command in dict(one=base + '1', two=base + '2', three=base + '1' + '3', base=base).items():
        Bash(task_id=name, bash_command=command)
`, Options{})
	require.NoError(t, err)
	for id, want := range map[string]string{"one": "?a?b?1", "two": "?a?b?2", "three": "?a?b?13", "base": "?a?b?"} {
		n, _ := r.DAGs[0].Lookup(id)
		require.Equal(t, want, strings.ReplaceAll(text.Of(n.Attrs.Get("bash_command")).Known, text.Hole, "?"))
	}
}

func TestAliasesOfLongText(t *testing.T) {
	folder := fstest.MapFS{
		"dag.py":    {Data: []byte("import yaml\nyaml.safe_load(open('data.yaml'))")},
		"data.yaml": {Data: []byte("a: &a " + strings.Repeat("x", 50_000) + "\nb: [" + strings.Repeat("*a, ", 10_000) + "]")},
	}
	_, err := Read(t.Context(), folder, "dag.py", Options{Limits: Limits{Steps: 1_000_000}})
	require.ErrorContains(t, err, "--limit steps=")
}

// TestStepsBoundMemory keeps many values of each kind. At this many bytes for a step,
// the most steps that the default limits allow hold less than 1 GiB.
func TestStepsBoundMemory(t *testing.T) {
	const bytesPerStep = 24
	const prelude = header + `import copy
from airflow.sdk import Variable
names = [f'n{i}' for i in range(100)]
small, large, text, variable = {'a': 1, 'b': 2}, dict.fromkeys(names), 'ab' * 300, Variable.get('v')
class Settings:
    def method(self): pass
settings = Settings()
for name in names: setattr(settings, name, 1)
`
	for value, count := range map[string]int{
		"dict(large)": 1_000, "list(large.items())": 1_000, "large.items()": 1_000, "set(names)": 1_000, "copy.copy(settings)": 1_000,
		"small.copy()": 50_000, "small.get": 50_000, "settings.method": 50_000, "(i, i)": 50_000, "lambda: i": 50_000,
		"(c for c in 'a')": 10_000, "iter(text)": 10_000, "text.split('a')": 1_000, "f'a{variable}'": 50_000,
	} {
		source := fmt.Sprintf("%skept = [%s for i in range(%d)]\nwith DAG('d'): pass", prelude, value, count)
		before := liveBytes()
		result, err := readText(t.Context(), source, Options{})
		require.NoError(t, err, value)
		kept := liveBytes() - before
		assert.LessOrEqual(t, kept/result.builder.r.t.Spent(), bytesPerStep, value)
	}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestEndlessTasks(t *testing.T) {
	const loop = header + "import itertools\nwith DAG('d'):\n    for i in itertools.count():\n        Bash(task_id=f't{i}', bash_command='')\n"
	_, err := readText(t.Context(), loop+"        x = 'a' * 20_000", Options{})
	require.ErrorContains(t, err, "limit of 400", "the budget stops growing")
}

package writer_test

import (
	"fmt"
	"testing"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// Write reads its output again, so it succeeds only if every edge, label, group,
// rule, role and argument has survived.
func TestAnyGraphSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := dag.Builder{Header: dag.Header{
			Name:   "random",
			Attrs:  dag.Dict{{Key: "default_args", Value: dag.Dict{{Key: "retries", Value: dag.Int(1)}, {Key: "depends_on_past", Value: dag.Bool(true)}}}},
			Groups: []dag.Group{{ID: "a"}, {ID: "a.b", Parent: "a"}, {ID: "c"}},
		}}
		var ids []string
		for i := range rapid.IntRange(0, 12).Draw(t, "tasks") {
			group := rapid.SampledFrom([]string{"", "", "a", "a.b", "c"}).Draw(t, "group")
			n := bash(fmt.Sprint("t", i))
			n.Group = group
			if group != "" && (group != "c" || rapid.Bool().Draw(t, "prefixed")) {
				n.ID = group + "." + n.ID
			}
			n.Trigger = rapid.SampledFrom([]dag.TriggerRule{dag.AllSuccess, dag.AllSuccess, dag.AllDone, dag.OneFailed}).Draw(t, "rule")
			if n.Trigger != dag.OneFailed && rapid.IntRange(0, 5).Draw(t, "teardown") == 0 {
				n.Role = dag.Teardown
			}
			n.Attrs = n.Attrs.With("retries", rapid.SampledFrom([]dag.Value{nil, dag.Int(0), dag.Int(1)}).Draw(t, "retries"))
			n.Attrs = n.Attrs.With("depends_on_past", rapid.SampledFrom([]dag.Value{nil, dag.Bool(true)}).Draw(t, "past"))
			for _, parent := range ids {
				switch rapid.IntRange(0, 7).Draw(t, "edge") {
				case 1:
					n.Attrs = n.Attrs.With("cwd", dag.Ref{Node: parent})
					fallthrough
				case 2, 3:
					b.AddEdge(dag.Edge{From: parent, To: n.ID})
				case 4:
					b.AddEdge(dag.Edge{From: parent, To: n.ID, Label: "why"})
				}
			}
			b.Add(n)
			ids = append(ids, n.ID)
		}
		g, err := b.Build()
		require.NoError(t, err)
		_, _, err = airflow.Write(t.Context(), &airflow.File{DAGs: []*dag.Graph{g}}, airflow.WriteOptions{Airflow: rapid.IntRange(2, 3).Draw(t, "major")})
		require.NoError(t, err)
	})
}

func TestDefaultsServeAddedTasks(t *testing.T) {
	defaults := dag.Dict{{Key: "retries", Value: dag.Int(2)}, {Key: "depends_on_past", Value: dag.Bool(true)}}
	b := dag.Builder{Header: dag.Header{Name: "a", Attrs: dag.Dict{{Key: "default_args", Value: defaults}}}}
	b.Add(bash("work", defaults...))
	b.Add(dag.NewNoop("join"))
	g, err := b.Build()
	require.NoError(t, err)
	out, _, err := airflow.Write(t.Context(), &airflow.File{DAGs: []*dag.Graph{g}}, airflow.WriteOptions{})
	require.NoError(t, err)
	assert.Contains(t, string(out), `
with DAG(dag_id="a", default_args={"retries": 2, "depends_on_past": True}) as dag:
    work = BashOperator(task_id="work", bash_command="true")
    join = EmptyOperator(task_id="join", depends_on_past=False)
`)
}

package writer_test

import (
	"context"
	"testing"
	"testing/fstest"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func bash(id string, attrs ...dag.Entry) dag.Node {
	attrs = append(attrs, dag.Entry{Key: "bash_command", Value: dag.String("true")})
	return dag.Node{ID: id, Class: airflow.Class("airflow.operators.bash.BashOperator"), Attrs: attrs}
}

func fileOf(t *testing.T, nodes ...dag.Node) *airflow.File {
	b := dag.Builder{Header: dag.Header{Name: "test"}}
	for _, n := range nodes {
		b.Add(n)
	}
	g, err := b.Build()
	require.NoError(t, err)
	return &airflow.File{DAGs: []*dag.Graph{g}}
}

func TestRefusals(t *testing.T) {
	with := func(key string, v dag.Value) dag.Node { return bash("a", dag.Entry{Key: key, Value: v}) }
	for _, c := range []struct {
		node dag.Node
		want string
	}{
		{bash("a b"), `Airflow does not accept "a b" as the id of a task [invalid-id]`},
		{dag.Node{ID: "a", Class: dag.NewClass("dagmorph.spark.Job")}, "[not-an-operator]"},
		{dag.Node{ID: "a", Class: bash("a").Class}, "BashOperator needs the argument bash_command [wrong-argument]"},
		{with("comand", dag.String("x")), "BashOperator has no argument comand [wrong-argument]"},
		{with("pool", dag.Join(airflow.Jinja("ds"))), "pool is not a templated argument, so it cannot take"},
		{with("cwd", dag.Ref{Node: "gone"}), `takes the output of "gone", which is not in the DAG [unwritable]`},
		{with("doc", dag.String("\xff")), "doc holds bytes that are not UTF-8 text [unwritable]"},
		{with("doc", dag.Symbol{Name: "nowhere"}), "nowhere is defined neither in the source nor by Python [unwritable]"},
		{with("doc", dag.Symbol{Module: "os; import x", Name: "y"}), "is not a name that Python can import [unwritable]"},
		{with("pre_execute", airflow.Function("x = 1")), "a function must be a def statement [unwritable]"},
		// Only reading the output again shows these.
		{with("doc", airflow.Python("f(")), "it cannot be read"},
		{with("doc", airflow.Python(`str(), owner="me"`)), "[output-differs]"},
	} {
		out, _, err := airflow.Write(t.Context(), fileOf(t, c.node), airflow.WriteOptions{})
		assert.ErrorContains(t, err, c.want)
		assert.Nil(t, out)
	}
}

func TestSecretsStayOut(t *testing.T) {
	write := func(body string) ([]byte, error) {
		folder := fstest.MapFS{"a.py": {Data: []byte(`
from airflow.sdk import DAG, Variable
from airflow.providers.standard.operators.bash import BashOperator
with DAG("a"):
    for word in Variable.get("api_token").split(","):
        ` + body)}}
		f, err := airflow.Read(t.Context(), folder, "a.py", airflow.ReadOptions{Vars: map[string]string{"api_token": "hunter2hunter2"}})
		if err != nil {
			return nil, err
		}
		out, _, err := airflow.Write(t.Context(), f, airflow.WriteOptions{})
		return out, err
	}
	out, err := write(`BashOperator(task_id="a", bash_command="true", provide_context=True)`)
	require.NoError(t, err)
	assert.Contains(t, string(out), "# Assumes: --var api_token=(not shown)\n")

	_, err = write(`BashOperator(task_id="a", bash_command="login " + word)`)
	assert.ErrorContains(t, err, "[secret]")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := airflow.Write(ctx, fileOf(t, bash("a")), airflow.WriteOptions{})
	assert.ErrorIs(t, err, context.Canceled)
}

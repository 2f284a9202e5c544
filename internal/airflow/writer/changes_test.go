package writer_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

func TestPythonThatTheReaderComputesIsWritten(t *testing.T) {
	for want, v := range map[string]dag.Value{
		`"abc".upper()`:   airflow.Python("$.upper()", dag.String("abc")),
		`str(60 * 5)`:     airflow.Python("str(60 * $)", dag.Int(5)),
		`"-".join(["a"`:   airflow.Python("$.join($)", dag.String("-"), dag.List{dag.String("a"), dag.String("b")}),
		`str(1 + 1)`:      airflow.Python("$.strip()", airflow.Python("str(1 + 1)")),
		`'x'.upper()`:     dag.Join(dag.String("echo "), airflow.Python(`"x".upper()`)),
		`join("a", "b")`:  dag.Call{Func: dag.Symbol{Module: "os.path", Name: "join"}, Args: []dag.Value{dag.String("a"), dag.String("b")}},
		`getcwd().strip(`: airflow.Python("$.strip()", dag.Call{Func: dag.Symbol{Module: "os", Name: "getcwd"}}),
	} {
		n := bash("t")
		n.Attrs = n.Attrs.With("bash_command", v).With("env", dag.Dict{{Key: "A", Value: v}})
		out, _, err := airflow.Write(t.Context(), fileOf(t, n), airflow.WriteOptions{})
		assert.NoError(t, err, want)
		assert.Contains(t, string(out), want)
	}
}

func TestArgumentsOfTheUsersOperatorAreEdited(t *testing.T) {
	const source = `from airflow.sdk import DAG
from airflow.providers.standard.operators.bash import BashOperator
class Acme(BashOperator):
    def __init__(self, script, **kwargs):
        super().__init__(bash_command=f"/opt/{script} ", pool="acme", **kwargs)
with DAG("d") as dag:
    Acme(task_id="t", script="x.sh", retries=1)
`
	for _, c := range []struct {
		key   string
		value dag.Value
		want  string // in the output or the error
	}{
		{"queue", dag.String("big"), `Acme(task_id="t", script="x.sh", retries=1, queue="big")`},
		{"cwd", dag.String("/srv"), `Acme(task_id="t", script="x.sh", retries=1, cwd="/srv")`},
		{"retries", dag.Int(5), `Acme(task_id="t", script="x.sh", retries=5)`},
		{"retries", nil, `Acme(task_id="t", script="x.sh")`},
		{"pool", dag.String("gpu"), `changes pool of task "t", but the __init__ of Acme does not just pass that argument on`},
		{"bash_command", dag.String("ls"), `changes bash_command of task "t"`},
	} {
		f, err := airflow.Read(t.Context(), fstest.MapFS{"d.py": {Data: []byte(source)}}, "d.py", airflow.ReadOptions{})
		require.NoError(t, err)
		edit := func(rw *transform.Rewriter, n dag.Node) error {
			n.Attrs = n.Attrs.With(c.key, c.value)
			rw.Add(n)
			return nil
		}
		result, err := transform.Apply(t.Context(), f.DAGs[0], transform.Template{Resolvers: []transform.Resolver{resolve.Class{"Acme": {Run: edit}}}})
		require.NoError(t, err)
		f.DAGs[0] = result.Graph
		out, _, err := airflow.Write(t.Context(), f, airflow.WriteOptions{})
		if err != nil {
			out = []byte(err.Error())
		}
		assert.Contains(t, string(out), c.want)
	}
}

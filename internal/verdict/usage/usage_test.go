package usage_test

import (
	"iter"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// kindsOf returns the kinds of some uses, in order and each once.
func kindsOf(uses iter.Seq2[dag.Use, string]) (kinds []string) {
	for use := range uses {
		kinds = append(kinds, use.Kind)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

func TestTheNarrowerSearchesOfATaskLackOnlyTheirKinds(t *testing.T) {
	const python = `import boto3
def work(dag_run):
    boto3.client("emr").list_clusters()
    dag_run.get_task_instances()
    print(open("s3://lake/a"))
`
	const shell = "aws emr list-clusters; aws s3 ls s3://lake/b; spark-submit x.jar; hdfs dfs -ls /; echo {{ dag_run.get_task_instances() }}"
	files := fstest.MapFS{
		"job.py": {Data: []byte(python + "work(None)\n")},
		"job.sh": {Data: []byte(shell)},
		"dag.py": {Data: []byte(python + `from airflow.sdk import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
with DAG("d"):
    PythonOperator(task_id="callable", python_callable=work)
    BashOperator(task_id="command", bash_command="` + shell + `")
    BashOperator(task_id="python", bash_command="python job.py now")
    BashOperator(task_id="shell", bash_command="sh job.sh now")
`)},
	}
	result, err := reader.Read(t.Context(), files, "dag.py", reader.Options{})
	require.NoError(t, err)
	g := result.DAGs[0]

	ofCommands := []string{usage.EMR, usage.AWS, usage.Spark, usage.Hadoop}
	for id, want := range map[string]struct{ all, onAWS []string }{
		"command": {ofCommands, []string{usage.EMR, usage.AWS}},
		"shell":   {ofCommands, ofCommands},
		"python":  {[]string{usage.EMR}, []string{usage.EMR}},
	} {
		n, _ := g.Lookup(id)
		assert.ElementsMatch(t, want.all, kindsOf(usage.OfTask(g, n)), id)
		assert.ElementsMatch(t, want.onAWS, kindsOf(usage.OfTaskOnAWS(g, n)), id)
		assert.Empty(t, kindsOf(usage.OfPython(g, n)), id)
	}

	n, _ := g.Lookup("callable")
	all := kindsOf(usage.OfTask(g, n))
	assert.Subset(t, all, []string{usage.EMR, usage.States, "s3"})
	assert.Equal(t, all, kindsOf(usage.OfTaskOnAWS(g, n)))
	assert.Equal(t, all, kindsOf(usage.OfPython(g, n)))
}

package templates_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/hdinsight"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// The two names are alike to dag.Equal, and Python makes different texts of them.
func TestNamesThatDifferInTheOrderOfADictStayApart(t *testing.T) {
	first := airflow.Python("'-'.join($)", target.Dict("eu", 1, "us", 2))
	second := airflow.Python("'-'.join($)", target.Dict("us", 2, "eu", 1))
	for what, task := range map[string]func(name dag.Value) spark.Task{
		"bucket": func(name dag.Value) spark.Task {
			url := dag.Join(dag.String("s3://"), name, dag.String("/job.py"))
			return spark.Job{Cluster: spark.Cluster{ID: "create"}, Spark: &spark.Application{File: url}}
		},
		"cluster": func(name dag.Value) spark.Task {
			return spark.DeleteCluster{Cluster: spark.Cluster{ID: "create", Shared: true, Name: dag.Join(name)}}
		},
	} {
		argumentsOfB := func(nodes ...dag.Node) dag.Dict {
			result, err := transform.Apply(t.Context(), dagtest.Sketch("", nodes...), hdinsight.Template(hdinsight.Config{}))
			require.NoError(t, err)
			b, _ := result.Graph.Lookup("b")
			return b.Attrs
		}
		alone := argumentsOfB(task(second).Node("b"))
		assert.NotEqual(t, alone, argumentsOfB(task(first).Node("b")), what)
		assert.Equal(t, alone, argumentsOfB(task(first).Node("a"), task(second).Node("b")), what)
	}
}

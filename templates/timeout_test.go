package templates_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/dataproc"
	"github.com/dagmorph/dagmorph/templates/hdinsight"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

func TestNoClusterOutlivesATimedOutRunInSilence(t *testing.T) {
	onDataproc, onHDInsight := dataproc.Template(dataproc.Config{}), hdinsight.Template(hdinsight.Config{})
	byOwnOperator := dataproc.Template(dataproc.Config{Create: &spark.Operator{Class: "acme.Create"}})
	twoHours := model.Seconds(dag.Int(7200))
	for name, c := range map[string]struct {
		template transform.Template
		timeout  dag.Value
		cluster  spark.Cluster
		stays    bool // no task deletes it

		idle   dag.Value
		warned bool
	}{
		"idle timeout":         {template: onDataproc, timeout: twoHours, idle: dag.Int(7200)},
		"its own idle timeout": {template: onDataproc, timeout: twoHours, cluster: spark.Cluster{IdleSeconds: dag.Int(600)}, idle: dag.Int(600)},
		"meant to stay":        {template: onDataproc, timeout: twoHours, stays: true},
		"no timeout":           {template: onHDInsight, timeout: dag.Null{}},
		"computed timeout":     {template: onDataproc, timeout: dag.Symbol{Name: "LIMIT"}, warned: true},
		"shared":               {template: onDataproc, timeout: twoHours, cluster: spark.Cluster{Shared: true}, warned: true},
		"own operator":         {template: byOwnOperator, timeout: twoHours, warned: true},
		"no idle timeouts":     {template: onHDInsight, timeout: twoHours, warned: true},
	} {
		t.Run(name, func(t *testing.T) {
			c.cluster.ID, c.cluster.Name = "create", dag.String("sales")
			b := dag.Builder{Header: dag.Header{Name: "sales", Attrs: target.Dict("dagrun_timeout", c.timeout)}}
			create := b.Add(spark.CreateCluster{Cluster: c.cluster}.Node("create"))
			if !c.stays {
				b.Link(create, b.Add(spark.DeleteCluster{Cluster: c.cluster}.Node("delete")))
			}
			g, err := b.Build()
			require.NoError(t, err)
			result, err := transform.Apply(t.Context(), g, c.template)
			require.NoError(t, err)

			var idle dag.Value = result.Graph.Node(0).Attrs
			for _, key := range []string{"cluster_config", "lifecycle_config", "idle_delete_ttl", "seconds"} {
				fields, _ := idle.(dag.Dict)
				idle = fields.Get(key)
			}
			assert.Equal(t, c.idle, idle)
			warned := false
			for _, d := range result.Diagnostics {
				warned = warned || d.Code == "platform-cluster-left"
			}
			assert.Equal(t, c.warned, warned)
		})
	}
}

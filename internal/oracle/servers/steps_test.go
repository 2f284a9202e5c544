package servers

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/dag/dagtest"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/emr"
	"github.com/dagmorph/dagmorph/transform"
)

// convertStep returns the arguments of the task that a platform makes of one step,
// on a cluster of three workers that has the given spark-defaults.
func convertStep(t *testing.T, platform transform.Template, defaults dag.Dict, words ...string) dag.Dict {
	t.Helper()
	var args dag.List
	for _, word := range words {
		arg, err := templating.Split(dag.String(word), templating.Options{Era: 3})
		require.NoError(t, err)
		args = append(args, arg)
	}
	step := target.Dict("Name", "step", "ActionOnFailure", "TERMINATE_CLUSTER", "HadoopJarStep", target.Dict("Jar", "command-runner.jar", "Args", args))
	create := dag.Node{
		ID:    "run",
		Class: airflow.Class("airflow.providers.amazon.aws.operators.emr.EmrCreateJobFlowOperator"),
		Attrs: target.Dict("job_flow_overrides", target.Dict(
			"ReleaseLabel", "emr-7.5.0",
			"Instances", target.Dict("MasterInstanceType", "m5.xlarge", "SlaveInstanceType", "m5.2xlarge", "InstanceCount", 4),
			"Configurations", dag.List{target.Dict("Classification", "spark-defaults", "Properties", defaults)},
			"Steps", dag.List{step})),
	}
	result, err := transform.Apply(t.Context(), dagtest.Sketch("", create), emr.Template(emr.Config{}).Then(platform))
	require.NoError(t, err)
	job, found := result.Graph.Lookup("run_step")
	require.True(t, found)
	return job.Attrs
}

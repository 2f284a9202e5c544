package platforms

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/templates/kubernetes"
	"github.com/dagmorph/dagmorph/templates/spark"
)

func kubernetesScenarios() []scenario {
	const spec = "application/spec/"
	return []scenario{neutral("kubernetes", kubernetes.Template(kubernetes.Config{}), []step{
		{id: "1st_Driver_report_with_a_name_that_is_far_too_long_for_a_pod", task: jarJob(), want: want{
			spec + "type": `"Scala"`, spec + "image": `"spark:3.5"`, spec + "mainClass": `"acme.Main"`,
			spec + "mainApplicationFile": `"s3a://lake/app.jar"`, spec + "arguments": `["--in", "s3a://lake/in"]`,
			spec + "deps":               `{"jars": ["s3a://lake/lib.jar"], "packages": ["a:b:1", "c:d:2"]}`,
			spec + "executor/instances": `6`, spec + "executor/cores": `4`, spec + "executor/memory": `"4g"`,
			spec + "sparkConf/spark.speculation": `"true"`, spec + "sparkConf/spark.kubernetes.driverEnv.STAGE": `"test"`,
		}, check: func(t *testing.T, o outcome) {
			assert.Equal(t, o.at("application/metadata/name"), o.at("delete/name"))
		}},
		{id: "words", task: pythonJob("s3://lake/job.py", hard()), check: unchangedAt("application/received")},
		{id: "two_stores", task: spark.WaitForObjects{Timing: waitFor(false).Timing, Objects: []spark.Object{
			{Scheme: "s3", Bucket: dag.String("lake"), Key: dag.String("in/ready.json")},
			{Scheme: "gs", Bucket: dag.String("lake"), Key: dag.String("out/done.tmp")},
		}}},
	})}
}

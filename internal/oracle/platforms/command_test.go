package platforms

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dagmorph/dagmorph/internal/command/cli"
)

// commandScenarios convert testdata/steps.py as a user would.
func commandScenarios() []scenario {
	const own = `
create: {operator: acme.Cluster, name_argument: cluster, arguments: {action: "create {{ params.who }}"}}
delete: {operator: acme.Cluster, name_argument: cluster, arguments: {action: delete}}
`
	return []scenario{
		converted("hdinsight", "hdinsight", "", "livy/args", step{id: "delete", want: want{"az/args/1": `"delete"`}}),
		converted("own_operators", "hdinsight", own, "livy/args",
			step{id: "create", want: want{"acme/action": `"create o'clock $USER"`}},
			step{id: "delete", check: func(t *testing.T, o outcome) {
				assert.Equal(t, o.other["create"].at("acme/cluster"), o.at("acme/cluster"))
				assert.Equal(t, o.at("acme/cluster").(string)+".azurehdinsight.net", o.other["add"].at("livy/host"))
			}}),
		converted("dataproc", "dataproc", "", "job/pyspark_job/args", step{id: "delete", check: func(t *testing.T, o outcome) {
			assert.Regexp(t, "^steps-", o.at("delete/cluster_name"))
		}}),
		converted("databricks", "databricks", "", "run/tasks/0/spark_python_task/parameters"),
		converted("kubernetes", "kubernetes", "", "application/received"),
		converted("local", "local", "", "spark-submit/args"),
	}
}

// converted is the scenario in which the jobs' arguments are found at a path.
func converted(name, platform, config, path string, more ...step) scenario {
	name = "command_" + name
	endsWith := func(want ...string) func(*testing.T, outcome) {
		return func(t *testing.T, o outcome) { assertEndsWith(t, want, texts(o.at(path))) }
	}
	steps := []step{
		{id: "ready"},
		{id: "add", check: endsWith("first", "a b", `"$HOME"`, "o'clock $USER", "a.yaml", "run.sh")},
		{id: "add_second", state: failed, check: endsWith("second", "FAIL")},
		{id: "add_third", state: blocked},
	}
	return convertedFile("testdata/steps.py", name, platform, config, append(steps, more...)...)
}

// convertedFile is the scenario of a source that the command converts.
func convertedFile(source, name, platform, config string, steps ...step) scenario {
	return scenario{name: name, steps: steps, source: func(t *testing.T, major int) []byte {
		file := filepath.Join(t.TempDir(), "config.yaml")
		require.NoError(t, os.WriteFile(file, []byte(config+"dag: {id: "+name+"}\n"), 0o644))
		var out, messages bytes.Buffer
		args := []string{"convert", source, "--to", platform, "--config", file, "--airflow", strconv.Itoa(major)}
		require.Zero(t, cli.Run(t.Context(), args, nil, &out, &messages), "%s", &messages)
		return out.Bytes()
	}}
}

package source

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// replaceRequests applies change to each list and dict among a task's arguments that Airflow renders.
func replaceRequests(arguments dag.Dict, change func(dag.Value) dag.Value) dag.Dict {
	arguments = slices.Clone(arguments)
	for i, e := range arguments {
		_, isList := e.Value.(dag.List)
		_, isDict := e.Value.(dag.Dict)
		if (isList || isDict) && isRequest(e.Key) {
			arguments[i].Value = change(e.Value)
		}
	}
	return arguments
}

// isRequest reports whether an argument is a part of a request that Airflow renders.
func isRequest(argument string) bool {
	return slices.Contains([]string{
		"steps", "job_flow_overrides", "job_driver", "configuration_overrides", "config", "application_args", "args", "conf", "env_vars",
		"job", "batch", "cluster_config", "labels", "arguments", "dataproc_properties", "variables", "template_spec",
		"json", "tasks", "spark_jar_task", "spark_python_task", "spark_submit_task", "new_cluster", "libraries",
	}, argument)
}

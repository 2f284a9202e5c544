package sparksubmit

import (
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/source"
)

// operatorOptions holds those of SparkSubmitOperator.
var operatorOptions = Options{
	{"properties_file", "--properties-file"},
	{"files", "--files"},
	{"py_files", "--py-files"},
	{"archives", "--archives"},
	{"driver_class_path", "--driver-class-path"},
	{"jars", "--jars"},
	{"packages", "--packages"},
	{"exclude_packages", "--exclude-packages"},
	{"repositories", "--repositories"},
	{"num_executors", "--num-executors"},
	{"total_executor_cores", "--total-executor-cores"},
	{"executor_cores", "--executor-cores"},
	{"executor_memory", "--executor-memory"},
	{"driver_memory", "--driver-memory"},
	{"keytab", "--keytab"},
	{"principal", "--principal"},
	{"proxy_user", "--proxy-user"},
	{"name", "--name"},
	{"java_class", "--class"},
	{"yarn_queue", "--queue"},
	{"deploy_mode", "--deploy-mode"},
}

// tracking returns the arguments that only say how the operator starts its job and follows it.
func tracking() []string {
	return []string{"verbose", "spark_binary", "status_poll_interval", "track_driver_via_k8s_api", "yarn_track_via_rm_api", "yarn_rm_auth", "reconnect_on_retry", "durable"}
}

func readOperator(r *source.Reading, t *source.Task) {
	q := Request{
		Words:   append(operatorOptions.Words(t), text.Of(model.Argument(t.Node, "application"))),
		Env:     Entries(t, "env_vars"),
		Tracked: len(t.Given("track_driver_via_k8s_api", "yarn_track_via_rm_api")) > 0,
	}
	q.Args, q.ArgList = r.Arguments(t, "application_args", t.Attrs.Get("application_args"))
	if job, ok := q.Job(r, t); ok {
		t.Dropped(t.Given(tracking()...)...)
		Submit(t, job, true)
	}
}

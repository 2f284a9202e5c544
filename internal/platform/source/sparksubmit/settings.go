package sparksubmit

import (
	"regexp"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file takes from an application what holds only on the cluster where it ran.

var (
	clientVariable  = regexp.MustCompile(`^(PATH|HOME|SPARK_(HOME|CONF_DIR|MAJOR_VERSION|SUBMIT_OPTS)|(HADOOP|YARN|HIVE)_(CONF_DIR|HOME|USER_NAME)|KRB5\w+|KUBECONFIG)$`)
	clusterProperty = regexp.MustCompile(`^spark\.(kubernetes\.|mesos\.|kerberos\.|yarn\.(keytab|principal)$|driver\.(host|bindAddress)$)`)
)

// IsClientVariable reports whether a variable tells spark-submit where its own cluster and software are.
func IsClientVariable(name string) bool { return clientVariable.MatchString(name) }

// The starts of the properties that set a variable.
const (
	executorEnv   = "spark.executorEnv."
	yarnDriverEnv = "spark.yarn.appMasterEnv."
	podDriverEnv  = "spark.kubernetes.driverEnv."
)

// fit leaves an application the settings that mean the same anywhere, and reports the
// others. Tracked is as in [Request].
func fit(t *source.Task, app *spark.Application, tracked bool) {
	var lost, dropped []string
	for _, e := range app.Env {
		if IsClientVariable(e.Key) && !t.KeepsOwn() {
			lost = append(lost, e.Key)
			app.Env = app.Env.Without(e.Key)
		}
	}
	lost = append(lost, gatherEnv(t, app)...)
	for _, e := range app.Conf {
		switch isWait := strings.HasSuffix(e.Key, ".waitAppCompletion"); {
		case isWait && (tracked || strings.EqualFold(text.Of(e.Value).Known, "true")):
			dropped = append(dropped, e.Key)
		case isWait:
			lost = append(lost, e.Key+" (the task now waits for its job, and fails with it)")
		case e.Key == "spark.kubernetes.container.image":
			app.Image = e.Value
		case clusterProperty.MatchString(e.Key) && !t.KeepsOwn():
			lost = append(lost, e.Key)
		default:
			continue
		}
		app.Conf = app.Conf.Without(e.Key)
	}
	t.Lost(lost...)
	t.Dropped(dropped...)
}

// gatherEnv moves into an application's Env the variables that its properties give a pod's
// driver, or both YARN's and the executors. So it does with those for YARN's alone if the
// connection or the cluster chooses the deploy mode, since they have no effect in the
// default mode of another. It returns the properties that Env contradicts.
func gatherEnv(t *source.Task, app *spark.Application) (lost []string) {
	for _, e := range app.Conf {
		name, inPod := strings.CutPrefix(e.Key, podDriverEnv)
		name, onYARN := strings.CutPrefix(name, yarnDriverEnv)
		if !inPod && !onYARN {
			continue
		}
		inExecutors := dag.Equal(app.Conf.Get(executorEnv+name), e.Value)
		switch given := app.Env.Get(name); {
		case given != nil && !dag.Equal(given, e.Value):
			lost = append(lost, e.Key)
		case inExecutors && !t.KeepsOwn():
			app.Env = app.Env.With(name, e.Value)
			app.Conf = app.Conf.Without(executorEnv + name)
		case inExecutors, inPod, app.Conf.Get(target.DeployMode) == nil:
			app.Env = app.Env.With(name, e.Value)
		default:
			continue
		}
		app.Conf = app.Conf.Without(e.Key)
	}
	return lost
}

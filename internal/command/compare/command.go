package compare

import (
	"cmp"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/source/sparksubmit"
	"github.com/dagmorph/dagmorph/internal/platform/target"
)

// commandFaults returns a facet for each way in which a Bash or SSH task does not run its
// job as the lift takes it to be meant.
func commandFaults(n dag.Node, j *job) (fs facets) {
	command := cmp.Or(model.Argument(n, "bash_command"), model.Argument(n, "command"))
	if command == nil || j.Spark == nil {
		return nil
	}
	if model.Argument(n, "cmd_timeout") != nil {
		fs.add("setting-differs", "a cmd_timeout", dag.String("the task fails if the job prints nothing for that long"), mayVanish|quietly)
	}
	inCluster := j.Spark.Conf.Get(target.DeployMode) == dag.String("cluster")
	for _, e := range j.Spark.Env {
		isInProperty := strings.Contains(command.String(), "Env."+e.Key+"=")
		if inCluster && !isInProperty && !sparksubmit.IsClientVariable(e.Key) {
			fs.add("property-differs", "the variable "+e.Key+" without effect", dag.String("in cluster mode only spark-submit gets it"), mayVanish|quietly)
		}
	}
	return fs
}

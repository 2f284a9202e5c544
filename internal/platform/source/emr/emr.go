// Package emr is the source for EMR's clusters on EC2. It reads the arguments of
// their operators; what the queue does with the steps is for package schedule.
package emr

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// Name is that of the source, and Title that of the platform.
const (
	Name  = "emr"
	Title = "EMR"
)

// Operators and Sensors start the names of the classes of every kind of EMR.
const (
	Operators = "airflow.providers.amazon.aws.operators.emr."
	Sensors   = "airflow.providers.amazon.aws.sensors.emr."
)

const (
	createClass = Operators + "EmrCreateJobFlowOperator"
	addClass    = Operators + "EmrAddStepsOperator"
)

// Config is as in package templates/emr.
type Config struct {
	Connections   map[string]dag.Dict
	ClusterChecks []string
}

// A reading is one that knows the configuration.
type reading struct {
	*source.Reading
	config Config
}

// Platform returns the source.
func Platform(config Config) *source.Platform {
	configured := func(read func(reading, *source.Task)) func(*source.Reading, *source.Task) {
		return func(r *source.Reading, t *source.Task) { read(reading{r, config}, t) }
	}
	const id = "job_flow_id"
	return &source.Platform{
		Name: Name, Title: Title, Place: "cluster", Work: "step",
		Operators: []source.Operator{
			{Class: createClass, Role: source.Creates, Read: configured(reading.readCreate)},
			{
				Class: addClass, Role: source.Submits, ID: id, Name: "job_flow_name", Pushes: id, Read: configured(reading.readAdd),
				Expands: func(n dag.Node) bool { return !model.IsMapped(n.Attrs.Without("steps")) },
			},
			{
				Class: Sensors + "EmrStepSensor", Role: source.Senses, ID: id, Read: configured(reading.readStepSensor),
				Expands: func(n dag.Node) bool { return everyStep(n) != nil },
			},
			{Class: Sensors + "EmrJobFlowSensor", Role: source.Senses, ID: id, Read: configured(reading.readClusterSensor)},
			{Class: Operators + "EmrModifyClusterOperator", Role: source.Changes, ID: "cluster_id", Pushes: "cluster_id", Read: readModify},
			{Class: Operators + "EmrTerminateJobFlowOperator", Role: source.Deletes, ID: id, Read: readTerminate},
		},
		Owns:     Owns(Name),
		Existing: queue.Cluster{Platform: Title, Slots: 1},
		Stores:   []store.Store{store.S3},
		Remedies: map[string]string{
			"emr-cluster-gone":       `Add the steps earlier. A sensor that should only wait until the cluster is ready needs target_states=["RUNNING", "WAITING"].`,
			"emr-cluster-never-ends": `Set KeepJobFlowAliveWhenNoSteps to False, or wait for target_states=["WAITING"].`,
			"emr-cluster-may-end":    "Set KeepJobFlowAliveWhenNoSteps, and terminate the cluster in a task below this one.",
			"emr-steps-unknown":      "Write the steps out in the DAG file, or copy the connection's extras to emr.connections in the configuration.",
			"emr-terminate-waits":    "Watch the last step directly before it, as with xcom_pull(task_ids=...)[-1], or remove the steps that should not run.",
			"emr-fail-fast":          "Drop fail_fast, or give each step CANCEL_AND_WAIT and wait for the last.",
			"emr-unwatched":          "To have such a failure fail the run, add the steps with wait_for_completion=True.",
			"emr-retries":            "To retry a step, add it with wait_for_completion=True, and with an ActionOnFailure that leaves the cluster running.",
		},
	}
}

// Owns returns the test for the classes of the source with a name.
func Owns(service string) func(class string) bool {
	return func(class string) bool { return usage.IsEMR(class) && usage.EMRService(class) == service }
}

func readTerminate(_ *source.Reading, t *source.Task) {
	waits, _ := model.Flag(t.Node, "deferrable")
	t.Op = queue.Delete{Cluster: t.Cluster.Cluster, Waits: waits}
}

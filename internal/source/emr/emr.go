// Package emr lifts Airflow's EMR tasks, one by one, to the tasks of package
// queue, and its S3 sensors to those of package spark. It reads arguments and
// follows ids; what the queue does with the steps is for package schedule.
package emr

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/partial"
	"github.com/dagmorph/dagmorph/internal/queue"
	"github.com/dagmorph/dagmorph/internal/source"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// Name is that of the source and of its pass, and Title that of the platform.
const (
	Name  = "emr"
	Title = "EMR"
)

// The classes that are lifted.
const (
	amazon             = "airflow.providers.amazon.aws."
	createClass        = amazon + "operators.emr.EmrCreateJobFlowOperator"
	addClass           = amazon + "operators.emr.EmrAddStepsOperator"
	terminateClass     = amazon + "operators.emr.EmrTerminateJobFlowOperator"
	stepSensorClass    = amazon + "sensors.emr.EmrStepSensor"
	clusterSensorClass = amazon + "sensors.emr.EmrJobFlowSensor"
)

// Config is as in package templates/emr.
type Config struct {
	Connections   map[string]dag.Dict
	ClusterChecks []string
	Partial       bool
	Keep          []string
}

func (c Config) keeps(g *dag.Graph, task string) bool { return source.Keep(c.Keep).Task(g, task) }

// Lift returns the pass. It copies the tasks that are not EMR's.
func Lift(config Config) transform.Template {
	readings := &transform.Analysis[*reading]{Run: func(g *dag.Graph) *reading { return read(g, config) }}
	unlessKept := func(lift func(*transform.Rewriter, dag.Node) error) transform.Transformer {
		return transform.Transformer{Name: Name, Run: func(rw *transform.Rewriter, n dag.Node) error {
			if config.keeps(rw.Source(), n.ID) {
				rw.Keep()
				return nil
			}
			return lift(rw, n)
		}}
	}
	queued := unlessKept(func(rw *transform.Rewriter, n dag.Node) error {
		return readings.Of(rw).tasks[n.ID].lift(rw, config.Partial)
	})
	sensor := unlessKept(liftS3Sensor)
	unsupported := unlessKept(func(rw *transform.Rewriter, n dag.Node) error {
		reason := dag.Errorf(n.Pos, "emr-operator-unsupported", "task %q (%s) has no counterpart off EMR", n.ID, n.Class.ShortName()).
			WithRemedy("Run that work as a step of a cluster, write a rule that converts it, or list it under keep in the configuration.")
		return partial.Refuse(rw, n, reason, config.Partial)
	})
	user := transform.Transformer{Name: Name, Run: func(rw *transform.Rewriter, n dag.Node) error {
		submitter, usesSteps := readings.Of(rw).stepUsers[n.ID]
		if !usesSteps {
			rw.Keep()
			return nil
		}
		reason := dag.Errorf(n.Pos, "emr-step-id-used", "task %q uses the ids of the EMR steps of %q, and jobs have no such ids", n.ID, submitter).
			WithRemedy("Remove that use from the source. To wait for a step, use EmrStepSensor.")
		return partial.Refuse(rw, n, reason, config.Partial)
	}}
	return transform.Template{
		Name:  Name,
		Rules: []transform.Rule{checkClusterRule(config)},
		Resolvers: []transform.Resolver{
			resolve.Ancestral{
				createClass: queued, addClass: queued, terminateClass: queued, stepSensorClass: queued, clusterSensorClass: queued,
				keySensorClass: sensor,
			},
			resolve.When(match.Func("waits for an S3 prefix", isPrefixSensor), sensor),
			resolve.When(match.Func("is another EMR operator", isEMR), unsupported),
			resolve.When(match.Func("takes an output", func(n dag.Node) bool { return len(model.Inputs(n)) > 0 }), user),
		},
		Settings: airflow.Settings(),
	}
}

// Remedies returns the advice for those findings of package schedule that only
// the arguments of EMR's operators can mend.
func Remedies() map[string]string {
	return map[string]string{
		"emr-cluster-gone":       `Add the steps earlier. A sensor that should only wait until the cluster is ready needs target_states=["RUNNING", "WAITING"].`,
		"emr-cluster-never-ends": `Set KeepJobFlowAliveWhenNoSteps to False, or wait for target_states=["WAITING"].`,
		"emr-cluster-may-end":    "Set KeepJobFlowAliveWhenNoSteps, and terminate the cluster in a task below this one.",
		"emr-steps-unknown":      "Write the steps out in the DAG file, or copy the connection's extras to emr.connections in the configuration.",
		"emr-fail-fast":          "Drop fail_fast, or give each step CANCEL_AND_WAIT and wait for the last.",
		"emr-unwatched":          "To have such a failure fail the run, add the steps with wait_for_completion=True.",
		"emr-retries":            "To retry a step, add it with wait_for_completion=True, and with an ActionOnFailure that leaves the cluster running.",
	}
}

func isEMR(n dag.Node) bool {
	for _, name := range n.Class.Lineage() {
		if strings.HasPrefix(name, amazon+"operators.emr.") || strings.HasPrefix(name, amazon+"sensors.emr.") {
			return true
		}
	}
	return false
}

// lift hands the engine what a task has been read as.
func (t *task) lift(rw *transform.Rewriter, isPartial bool) error {
	for _, d := range t.findings {
		rw.Report(d)
	}
	if c := t.cluster; t.kind == addClass && c != nil && c.creator != nil {
		rw.Provide(dag.Ref{Node: t.ID, Key: "job_flow_id"}, dag.Ref{Node: c.creator.ID, Target: true})
	}
	switch {
	case t.refusal != nil:
		return partial.Refuse(rw, t.Node, *t.refusal, isPartial)
	case t.op == nil: // it waits for what has no job
		rw.Add(dag.NewNoop(t.ID))
	default:
		rw.Add(queue.Node(t.ID, t.op))
	}
	if t.kind == createClass || t.kind == addClass {
		rw.Forward(t.ID, t.ID)
	}
	return nil
}

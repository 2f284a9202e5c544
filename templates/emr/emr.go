// Package emr lowers Airflow's EMR tasks, and its S3 sensors, to the neutral
// tasks of package spark.
//
// On EMR a task only submits steps. They wait in the cluster's queue, and a
// failure shows only to a task that watches for it. Neutral jobs block, so this
// package spells the queue out in edges and trigger rules. It keeps a contract:
// with no failure, and with any one step failing, the same steps run in the same
// order, the user's own tasks end the same way, and so does the run. Where it
// cannot, it says so in a warning.
package emr

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/partial"
	"github.com/dagmorph/dagmorph/match"
	"github.com/dagmorph/dagmorph/resolve"
	"github.com/dagmorph/dagmorph/transform"
)

// The classes that are lowered.
const (
	amazon             = "airflow.providers.amazon.aws."
	createClass        = amazon + "operators.emr.EmrCreateJobFlowOperator"
	addClass           = amazon + "operators.emr.EmrAddStepsOperator"
	terminateClass     = amazon + "operators.emr.EmrTerminateJobFlowOperator"
	stepSensorClass    = amazon + "sensors.emr.EmrStepSensor"
	clusterSensorClass = amazon + "sensors.emr.EmrJobFlowSensor"
)

// Config holds what a DAG file does not say of its clusters. The zero Config
// is ready for use.
type Config struct {
	// Connections holds the extras of each connection that an emr_conn_id names.
	// A task's job_flow_overrides replace their keys, as in Airflow.
	Connections map[string]dag.Dict `yaml:"connections"`

	// ClusterChecks names functions of the user's that look for a running
	// cluster, beside those that are known.
	ClusterChecks []string `yaml:"cluster_checks"`

	// Partial turns work that cannot be converted into a task that fails with
	// the reason, where otherwise the whole graph is refused.
	Partial bool `yaml:"-"`
}

// Template returns the template that lowers EMR tasks. It copies all others.
func Template(config Config) transform.Template {
	plans := &transform.Analysis[*plan]{Run: func(g *dag.Graph) *plan { return newPlan(g, config) }}
	planned := transform.Transformer{Name: "emr", Run: func(rw *transform.Rewriter, n dag.Node) error {
		return plans.Of(rw).tasks[n.ID].emit(rw, config)
	}}
	sensor := transform.Transformer{Name: "s3-sensor", Run: lowerS3Sensor}
	unsupported := transform.Transformer{Name: "emr", Run: func(rw *transform.Rewriter, n dag.Node) error {
		return config.refuse(rw, n, dag.Errorf(n.Pos, "emr-operator-unsupported", "task %q (%s) has no counterpart off EMR", n.ID, n.Class.ShortName()).
			WithRemedy("Run that work as a step of a cluster, or write a rule that converts it."))
	}}
	user := transform.Transformer{Name: "emr", Run: func(rw *transform.Rewriter, n dag.Node) error {
		submitter, usesSteps := plans.Of(rw).stepUsers[n.ID]
		if !usesSteps {
			rw.Keep()
			return nil
		}
		return config.refuse(rw, n, dag.Errorf(n.Pos, "emr-step-id-used", "task %q uses the ids of the EMR steps of %q, and jobs have no such ids", n.ID, submitter).
			WithRemedy("Remove that use from the source. To wait for a step, use EmrStepSensor."))
	}}
	return transform.Template{
		Name:  "emr",
		Rules: []transform.Rule{checkClusterRule(config.ClusterChecks)},
		Resolvers: []transform.Resolver{
			resolve.Ancestral{
				createClass: planned, addClass: planned, terminateClass: planned, stepSensorClass: planned, clusterSensorClass: planned,
				keySensorClass: sensor,
			},
			resolve.When(match.Func("waits for an S3 prefix", isPrefixSensor), sensor),
			resolve.When(match.Func("is another EMR operator", isEMR), unsupported),
			resolve.When(match.Func("takes an output", func(n dag.Node) bool { return len(inputs(n)) > 0 }), user),
		},
		Settings: airflow.Settings(),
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

// refuse returns the reason why a task cannot be converted, or, in a partial
// conversion, replaces the task with one that fails.
func (c Config) refuse(rw *transform.Rewriter, n dag.Node, reason dag.Diagnostic) error {
	if !c.Partial {
		return reason
	}
	failing, warning := partial.Task(n.ID, reason)
	rw.Add(failing)
	rw.Provide(dag.Ref{Node: n.ID}, dag.String(""))
	rw.Report(warning)
	return nil
}

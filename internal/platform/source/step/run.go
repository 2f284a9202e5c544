package step

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Command reads a command line that is no step's, such as spark-submit with its
// options. Its own settings override the properties. If one of the findings is an
// error, there is no job.
func Command(words []text.Text, properties dag.Dict, scope Scope) (spark.Job, dag.Diagnostics) {
	r := reader{Scope: scope, properties: properties}
	if err := r.command(words); err != nil {
		return spark.Job{}, dag.DiagnosticsOf(err)
	}
	return r.Job, r.Findings
}

// NotKnown returns the error for a value that is not written out as it must be. The
// subject ends in its verb.
func (s Scope) NotKnown(subject string, v dag.Value) error { return s.notKnown(subject, v) }

package step

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// notKnown returns the error for a value that is not written out as it must be.
// The subject ends in its verb: "its Args are".
func notKnown(subject string, v dag.Value) dag.Diagnostic {
	if ref, ok := dag.AsRef(v); ok {
		return dag.Errorf(dag.Pos{}, "emr-steps-unknown", "%s known only at run time, as the XCom of task %q", subject, ref.Node).
			WithRemedy("Write the steps out in the DAG file, and pull only single arguments from XCom.")
	}
	switch v.(type) {
	case nil:
		return invalid("%s missing", subject)
	case dag.Symbol:
		return dag.Errorf(dag.Pos{}, "emr-steps-unknown", "%s %v%s", subject, v, text.ComputedOnLoad).
			WithRemedy("See where %v is assigned. A file that it is read from must lie in the DAG folder, and a Variable that is read as JSON can be supplied with --var.", v)
	case dag.Concat, dag.Expr, dag.Call:
		return dag.Errorf(dag.Pos{}, "emr-steps-unknown", "%s known only at run time, from %s", subject, text.Show(v)).
			WithRemedy("Write it out in the DAG file or in a file beside it. If it is split or parsed from a Variable or the environment, give that with --var NAME=VALUE.")
	}
	return invalid("%s %s, which has the wrong type", subject, text.Show(v))
}

// invalid returns the error for a step that fails on EMR too.
func invalid(format string, args ...any) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, "emr-step-invalid", format, args...).WithRemedy("Correct the step: it cannot run on EMR either.")
}

// unsupported returns the error for a step that works only on EMR.
func unsupported(remedy, format string, args ...any) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, "emr-step-unsupported", format, args...).WithRemedy("%s", remedy)
}

func onlyKeys(d dag.Dict, keys ...string) error {
	for _, e := range d {
		if !slices.Contains(keys, e.Key) {
			return invalid("it has the key %q, where EMR takes only %s", e.Key, strings.Join(keys, ", "))
		}
	}
	return nil
}

package step

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// notKnown returns the error for a value that is not written out as it must be.
// The subject ends in its verb: "its Args are".
func (s Scope) notKnown(subject string, v dag.Value) dag.Diagnostic {
	symbol, isSymbol := v.(dag.Symbol)
	if !isSymbol {
		return knownLater(subject, v)
	}
	// The symbol may be a name that the reader has made up.
	expression, place := symbol.String(), "where "+symbol.String()+" is assigned"
	if s.Definition != nil {
		if definition, ok := s.Definition(symbol); ok {
			expression = definition.Name
			place = definition.Pos.String()
		}
	}
	return dag.Errorf(dag.Pos{}, unknownCode, "%s %s, whose value is computed only when Airflow loads the file", subject, expression).
		WithRemedy("See %s. A file that it is read from must lie in the DAG folder, and a Variable that is read as JSON can be supplied with --var.", place)
}

// knownLater is notKnown for a value that is no variable of the file.
func knownLater(subject string, v dag.Value) dag.Diagnostic {
	if ref, ok := dag.AsRef(v); ok {
		return dag.Errorf(dag.Pos{}, unknownCode, "%s known only at run time, as the XCom of task %q", subject, ref.Node).
			WithRemedy("Write the steps out in the DAG file, and pull only single arguments from XCom.")
	}
	switch v.(type) {
	case nil:
		return invalid("%s missing", subject)
	case dag.Concat, dag.Expr, dag.Call, dag.Symbol:
		return dag.Errorf(dag.Pos{}, unknownCode, "%s known only at run time, from %s", subject, text.Show(v)).
			WithRemedy("Write it out in the DAG file or in a file beside it. If it is split or parsed from a Variable or the environment, give that with --var NAME=VALUE.")
	}
	return invalid("%s %s, which has the wrong type", subject, text.Show(v))
}

const invalidCode = "emr-step-invalid"

// invalid returns the error for a step that fails on EMR too.
func invalid(format string, args ...any) dag.Diagnostic {
	return dag.Errorf(dag.Pos{}, invalidCode, format, args...).WithRemedy("Correct the step: it cannot run on EMR either.")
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

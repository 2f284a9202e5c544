package text

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// Jinja drops one newline from the end of each string that it renders, and a string that
// is read from a file still has that one. This matters where a whole string becomes a
// piece of another, such as a word of a shell command, or a piece becomes a whole.

// WithoutFinalNewlines drops from each string in v the newline that rendering would.
func WithoutFinalNewlines(v dag.Value) dag.Value { return replaceFinalNewlines(v, dag.String("")) }

// KeepFinalNewlines has Jinja print the newline at the end of each string in v, so that
// it arrives whether that string is rendered as a whole or as a piece.
func KeepFinalNewlines(v dag.Value) dag.Value {
	return replaceFinalNewlines(v, printedNewline)
}

var printedNewline dag.Value = dag.Expr{Lang: model.Jinja, Text: []string{`'\n'`}}

func replaceFinalNewlines(v, with dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		if endsInNewline(v) {
			t := Of(v)
			return dag.Join(t.Slice(0, len(t.Known)-1).Value(), with)
		}
		switch v.(type) {
		case dag.List, dag.Dict, dag.String:
			return nil
		}
		return v
	})
}

func endsInNewline(v dag.Value) bool {
	switch v := v.(type) {
	case dag.String:
		return strings.HasSuffix(string(v), "\n")
	case dag.Concat:
		for _, part := range slices.Backward(v) {
			if part != dag.String("") {
				return endsInNewline(part)
			}
		}
	}
	return false
}

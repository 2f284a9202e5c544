package text

import (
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
	return replaceFinalNewlines(v, dag.Expr{Lang: model.Jinja, Text: []string{`'\n'`}})
}

func replaceFinalNewlines(v, with dag.Value) dag.Value {
	return dag.Replace(v, func(v dag.Value) dag.Value {
		if known, isKnown := v.(dag.String); isKnown && !strings.HasSuffix(string(known), "\n") {
			return nil
		}
		switch v.(type) {
		case dag.List, dag.Dict:
			return nil
		case dag.String, dag.Concat:
			if t := Of(v); strings.HasSuffix(t.Known, "\n") {
				return dag.Join(t.Slice(0, len(t.Known)-1).Value(), with)
			}
		}
		return v
	})
}

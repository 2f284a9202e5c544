package text

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// Show returns v for a message: much as the user wrote it, and cut to a line's length.
func Show(v dag.Value) string {
	const longest = 100
	s := []rune(spell(dag.Redact(Only(v)), false))
	if len(s) > longest {
		s = append(s[:longest], '…')
	}
	return string(s)
}

// spell returns v as it stands by itself, or within code.
func spell(v dag.Value, inCode bool) string {
	var b strings.Builder
	switch v := v.(type) {
	case nil, dag.Null:
		return "None"
	case dag.Concat:
		for _, part := range v {
			if known, ok := part.(dag.String); ok {
				b.WriteString(string(known))
			} else if e, ok := part.(dag.Expr); ok && e.Lang != model.Python {
				b.WriteString(spell(e, false))
			} else {
				b.WriteString("{" + spell(part, true) + "}")
			}
		}
	case dag.Expr:
		for i, code := range v.Text {
			b.WriteString(code)
			if i < len(v.Holes) {
				b.WriteString(spell(v.Holes[i], true))
			}
		}
		if v.Lang == model.Jinja && !inCode {
			return "{{ " + b.String() + " }}"
		}
	default:
		return v.String()
	}
	return b.String()
}

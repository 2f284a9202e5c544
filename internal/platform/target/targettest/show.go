package targettest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// show writes a dict much as YAML would, with what is short on one line.
func show(out *strings.Builder, indent string, d dag.Dict) {
	for _, e := range d {
		line := inline(e.Value)
		inner, isDict := e.Value.(dag.Dict)
		if list, ok := e.Value.(dag.List); ok && len(list) == 1 {
			inner, isDict = list[0].(dag.Dict)
			if isDict && len(line) > 100 {
				e.Key += "[0]"
			}
		}
		if isDict && len(line) > 100 {
			fmt.Fprintf(out, "%s%s:\n", indent, e.Key)
			show(out, indent+"  ", inner)
		} else {
			fmt.Fprintf(out, "%s%s: %s\n", indent, e.Key, strings.ReplaceAll(line, "\n", "\n"+indent+"  "))
		}
	}
}

// inline puts text between « and », so that its own quotes need no escapes.
func inline(v dag.Value) string {
	var items []string
	switch v := v.(type) {
	case dag.String, dag.Concat:
		return "«" + text(v) + "»"
	case dag.List:
		for _, item := range v {
			items = append(items, inline(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case dag.Dict:
		for _, e := range v {
			items = append(items, e.Key+": "+inline(e.Value))
		}
		return "{" + strings.Join(items, ", ") + "}"
	case dag.Expr:
		if header, _, _ := strings.Cut(v.Text[0], "("); strings.HasPrefix(header, "def ") {
			return header
		}
		return text(v)
	}
	return v.String()
}

// text puts what Jinja computes between ⟦ and ⟧, and what Python does between << and >>.
func text(v dag.Value) string {
	switch v := v.(type) {
	case dag.String:
		return string(v)
	case dag.Concat:
		var all strings.Builder
		for _, part := range v {
			all.WriteString(text(part))
		}
		return all.String()
	case dag.Expr:
		code := v.Text[0]
		for i, hole := range v.Holes {
			code += inline(hole) + v.Text[i+1]
		}
		switch {
		case strings.HasPrefix(code, "macros.uuid.uuid5(") && slices.Contains(v.Holes, dag.Value(dag.Int(10))):
			return "⟦digest of " + inline(v.Holes[0]) + "⟧"
		case v.Lang == model.Python:
			return "<<" + code + ">>"
		}
		return "⟦" + strings.TrimSpace(code) + "⟧"
	}
	return "<<" + v.String() + ">>"
}

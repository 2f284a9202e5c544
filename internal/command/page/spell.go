package page

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
)

// This file shows values as Python has them.

// redact returns arguments without their secrets.
func (b *builder) redact(arguments dag.Dict) dag.Dict {
	return dag.Replace(dag.Redact(arguments), func(v dag.Value) dag.Value {
		if text, ok := v.(dag.String); ok {
			return dag.String(b.secrets.Mask(string(text)))
		}
		return nil
	}).(dag.Dict)
}

// spell returns "" for no value.
func spell(v dag.Value) string {
	switch v := v.(type) {
	case nil:
		return ""
	case dag.Null:
		return "None"
	case dag.Bool:
		if v {
			return "True"
		}
		return "False"
	case dag.Float:
		return repr.Float(float64(v))
	case dag.String:
		return quote(string(v))
	case dag.List:
		return enclose("[", spellItems(v), "]")
	case dag.Dict:
		var entries []string
		for _, e := range v {
			entries = append(entries, strconv.Quote(e.Key)+": "+spell(e.Value))
		}
		return enclose("{", entries, "}")
	case dag.Call:
		arguments := spellItems(v.Args)
		for _, e := range v.Kwargs {
			arguments = append(arguments, e.Key+"="+spell(e.Value))
		}
		return enclose(v.Func.Name+"(", arguments, ")")
	case dag.Ref:
		if v.Key != "" {
			v.Path = slices.Concat([]dag.Value{dag.String(v.Key)}, v.Path)
		}
		return v.Node + ".output" + indexes(v.Path)
	case dag.Concat:
		return spellText(v)
	case dag.Expr:
		return spellExpr(v)
	}
	return v.String()
}

func spellItems(items []dag.Value) (spelled []string) {
	for _, item := range items {
		spelled = append(spelled, spell(item))
	}
	return spelled
}

func quote(text string) string {
	if strings.Contains(text, "\n") {
		return `"""` + strings.NewReplacer(`\`, `\\`, `"""`, `\"""`).Replace(text) + `"""`
	}
	return strconv.Quote(text)
}

// enclose puts items on one line if they fit, and otherwise each on its own.
func enclose(open string, items []string, end string) string {
	const width = 56
	line := strings.Join(items, ", ")
	if len(line) <= width && !strings.Contains(line, "\n") {
		return open + line + end
	}
	return open + strings.ReplaceAll("\n"+strings.Join(items, ",\n"), "\n", "\n  ") + ",\n" + end
}

func indexes(path []dag.Value) (spelled string) {
	for _, index := range path {
		spelled += "[" + spell(index) + "]"
	}
	return spelled
}

// spellText joins the parts of a text. What Airflow renders stands within the strings.
func spellText(parts dag.Concat) string {
	var terms []string
	var template strings.Builder
	flush := func() {
		if template.Len() > 0 {
			terms = append(terms, quote(template.String()))
			template.Reset()
		}
	}
	for _, part := range parts {
		if text, ok := inTemplate(part); ok {
			template.WriteString(text)
		} else {
			flush()
			terms = append(terms, spell(part))
		}
	}
	flush()
	return strings.Join(terms, " + ")
}

// inTemplate returns a value as a stretch of template, unless Python computes it.
func inTemplate(v dag.Value) (string, bool) {
	switch v := v.(type) {
	case dag.String:
		return string(v), true
	case dag.Ref:
		return "{{ " + inJinja(v) + " }}", true
	case dag.Expr:
		if v.Lang == model.Jinja {
			return "{{ " + fill(v, inJinja) + " }}", true
		}
		return fill(v, inJinja), v.Lang == model.JinjaTemplate
	}
	return "", false
}

func inJinja(v dag.Value) string {
	switch v := v.(type) {
	case dag.Ref:
		key := cmp.Or(v.Key, "return_value")
		return fmt.Sprintf("ti.xcom_pull(task_ids=%s, key=%s)%s", repr.String(v.Node), repr.String(key), indexes(v.Path))
	case dag.String:
		return repr.String(string(v))
	case dag.Expr:
		return fill(v, inJinja)
	}
	return spell(v)
}

func spellExpr(e dag.Expr) string {
	if template, ok := inTemplate(e); ok {
		return quote(template)
	}
	switch e.Lang {
	case model.Python, model.Function:
		return fill(e, spell)
	case model.TemplateFile:
		return spell(e.Holes[0])
	}
	if strings.Join(e.Text, "") == "" {
		return enclose(e.Lang+"(", spellItems(e.Holes), ")")
	}
	return fill(e, spell)
}

func fill(e dag.Expr, hole func(dag.Value) string) string {
	var code strings.Builder
	for i, piece := range e.Text {
		code.WriteString(piece)
		if i < len(e.Holes) {
			code.WriteString(hole(e.Holes[i]))
		}
	}
	return code.String()
}

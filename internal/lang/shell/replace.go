package shell

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// Replace returns the text of v with each old string of the pairs replaced by
// its new one, pair after pair. Each part of v is changed as soon as it is
// known: now, when Airflow parses the file, or when it renders the template.
// So an old string must be one character, and no letter or digit.
func Replace(v dag.Value, oldNew ...string) dag.Value {
	parts := slices.Clone(Parts(v))
	for i, part := range parts {
		parts[i] = replace(part, oldNew)
	}
	return dag.Join(parts...)
}

// Parts returns the pieces of v's text: Strings, and what is known only later.
func Parts(v dag.Value) []dag.Value {
	v = dag.Join(v)
	if parts, ok := v.(dag.Concat); ok {
		return parts
	}
	return []dag.Value{v}
}

// MayHold reports whether the text of v may hold one of chars, which are no
// letters or digits.
func MayHold(v dag.Value, chars string) bool {
	return slices.ContainsFunc(Parts(v), func(part dag.Value) bool { return partMayHold(part, chars) })
}

func partMayHold(part dag.Value, chars string) bool {
	if text, known := part.(dag.String); known {
		return strings.ContainsAny(string(text), chars)
	}
	held, known := punctuation(part)
	return !known || strings.ContainsAny(held, chars)
}

func replace(part dag.Value, oldNew []string) dag.Value {
	if old, ok := part.(dag.String); ok {
		text := string(old)
		for pair := range slices.Chunk(oldNew, 2) {
			text = strings.ReplaceAll(text, pair[0], pair[1])
		}
		if text == string(old) {
			return part
		}
		return dag.String(text)
	}
	var olds string
	for pair := range slices.Chunk(oldNew, 2) {
		olds += pair[0]
	}
	if !partMayHold(part, olds) {
		return part
	}
	e, _ := part.(dag.Expr)
	switch {
	case e.Lang == model.JinjaTemplate:
		// Native rendering would hand the filter the literal that the block spells. With
		// a first character that the filter takes off again, it spells none.
		block := dag.Expr{Lang: e.Lang, Text: []string{"{% filter replace('~', '', 1)"}}
		block = extend(replacements(block, " | ", " | ", oldNew), " %}~"+e.Text[0])
		block.Text = append(block.Text, e.Text[1:]...)
		block.Holes = append(block.Holes, e.Holes...)
		return extend(block, "{% endfilter %}")
	case isParsed(part):
		text := dag.Expr{Lang: model.Python, Text: []string{"str(", ")"}, Holes: []dag.Value{part}}
		return replacements(text, ".", ".", oldNew)
	}
	operand := dag.Expr{Lang: model.Jinja, Text: []string{"", ""}, Holes: []dag.Value{part}}
	return replacements(operand, " | ", " | ", oldNew)
}

// replacements appends a call of replace for each pair, which Python and Jinja
// spell alike but for what joins the calls.
func replacements(e dag.Expr, join, thenJoin string, oldNew []string) dag.Expr {
	for pair := range slices.Chunk(oldNew, 2) {
		e = extend(e, join+"replace(")
		e.Text = append(e.Text, ", ", ")")
		e.Holes = append(e.Holes, dag.String(pair[0]), dag.String(pair[1]))
		join = thenJoin
	}
	return e
}

func extend(e dag.Expr, code string) dag.Expr {
	e.Text[len(e.Text)-1] += code
	return e
}

// isParsed reports whether v is known once Airflow has parsed the file.
func isParsed(v dag.Value) bool {
	switch v := v.(type) {
	case dag.Ref:
		return false
	case dag.Expr:
		return v.Lang == model.Python
	}
	return true
}

// punctuation returns all that v can hold beside letters and digits, if v is one
// of the values that need no escaping in most places: Airflow's dates, and the
// name of an Azure storage account, which is part of every URL there.
func punctuation(v dag.Value) (chars string, known bool) {
	e, _ := v.(dag.Expr)
	if e.Lang != model.Jinja || len(e.Holes) > 0 {
		return "", false
	}
	switch strings.TrimSpace(e.Text[0]) {
	case "ds_nodash", "ts_nodash", "var.value.azure_storage_account":
		return "", true
	case "ds":
		return "-", true
	case "ts":
		return "-:+.", true
	}
	return "", false
}

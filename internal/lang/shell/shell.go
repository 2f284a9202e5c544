// Package shell builds commands for a POSIX shell out of values that may be
// known only when Airflow parses the file or runs the task. Whatever such a
// value turns out to hold, it reaches the program as one unchanged word.
package shell

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// Quote returns the text of v as one word.
func Quote(v dag.Value) dag.Value {
	v = dag.Join(v)
	parts, several := v.(dag.Concat)
	if !several {
		parts = dag.Concat{v}
	}
	if v != dag.Value(dag.String("")) && !slices.ContainsFunc(parts, needsQuotes) {
		return v
	}
	quoted := append(make([]dag.Value, 0, 16), dag.String("'"))
	for _, part := range parts {
		quoted = append(quoted, replace(part, []string{"'", `'"'"'`}))
	}
	return dag.Join(append(quoted, dag.String("'"))...)
}

func needsQuotes(part dag.Value) bool {
	text, ok := part.(dag.String)
	if !ok {
		_, harmless := punctuation(part)
		return !harmless
	}
	return strings.ContainsFunc(string(text), isSpecial)
}

func isSpecial(c rune) bool {
	isAlphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
	return !isAlphanumeric && !strings.ContainsRune("_@%+=:,./-", c)
}

// Format returns code with each "%s" replaced by a word. A [dag.List] gives a
// word for each item, and a nil value gives none.
func Format(code string, words ...dag.Value) dag.Value {
	texts := strings.Split(code, "%s")
	if len(texts) != len(words)+1 {
		panic("shell: the words do not fit " + code)
	}
	parts := make([]dag.Value, 0, 16)
	for i, word := range words {
		list, ok := word.(dag.List)
		if !ok && word != nil {
			list = dag.List{word}
		}
		if len(list) == 0 {
			parts = append(parts, dag.String(strings.TrimSuffix(texts[i], " ")))
		}
		before := texts[i]
		for _, item := range list {
			parts = append(parts, dag.String(before), Quote(item))
			before = " "
		}
	}
	return dag.Join(append(parts, dag.String(texts[len(words)]))...)
}

// All returns a command that runs each of the commands until one fails. It
// leaves out those that are nil.
func All(commands ...dag.Value) dag.Value {
	var parts []dag.Value
	for _, command := range commands {
		if command != nil {
			parts = append(parts, dag.String(" && "), command)
		}
	}
	return dag.Join(parts[1:]...)
}

// Unquote returns an unknown part of a word without the code by which [Quote] escapes
// it, as that reads in a file. It reports false if other such code remains.
func Unquote(part dag.Value) (_ dag.Value, isPlain bool) {
	const (
		filter = ` | replace("'", "'\"'\"'")`
		method = `.replace("'", "'\"'\"'")`
		open   = `{% filter replace('~', '', 1)` + filter + ` %}~`
		end    = `{% endfilter %}`
	)
	if e, isCode := part.(dag.Expr); isCode {
		last := len(e.Text) - 1
		e.Text = slices.Clone(e.Text)
		switch {
		case e.Lang == model.Jinja:
			e.Text[last] = strings.TrimSuffix(strings.TrimRight(e.Text[last], " "), filter)
			part = e
			if last == 1 && strings.TrimSpace(e.Text[0]+e.Text[1]) == "" {
				part = e.Holes[0]
			}
		case e.Lang == model.JinjaTemplate && strings.HasPrefix(e.Text[0], open) && strings.HasSuffix(e.Text[last], end):
			e.Text[0] = strings.TrimPrefix(e.Text[0], open)
			e.Text[last] = strings.TrimSuffix(e.Text[last], end)
			part = e
		case e.Lang == model.Python && len(e.Holes) > 0 && codeAfterFirstHole(e) == method:
			part = e.Holes[0]
		}
	}
	return part, !strings.Contains(strings.ReplaceAll(part.String(), `\`, ""), `'"'"'`)
}

// codeAfterFirstHole returns the code of e, less its first hole.
func codeAfterFirstHole(e dag.Expr) string {
	var code strings.Builder
	for i, piece := range e.Text {
		code.WriteString(piece)
		if i > 0 && i < len(e.Holes) {
			code.WriteString(e.Holes[i].String())
		}
	}
	return code.String()
}

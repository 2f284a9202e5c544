// Package shell builds commands for a POSIX shell out of values that may be
// known only when Airflow parses the file or runs the task. Whatever such a
// value turns out to hold, it reaches the program as one unchanged word.
package shell

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// Quote returns the text of v as one word.
func Quote(v dag.Value) dag.Value {
	v = dag.Join(v)
	if v != dag.Value(dag.String("")) && !slices.ContainsFunc(Parts(v), needsQuotes) {
		return v
	}
	return dag.Join(dag.String("'"), Replace(v, "'", `'"'"'`), dag.String("'"))
}

func needsQuotes(part dag.Value) bool {
	text, ok := part.(dag.String)
	if !ok {
		_, harmless := punctuation(part)
		return !harmless
	}
	const harmless = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-"
	return strings.Trim(string(text), harmless) != ""
}

// Format returns code with each "%s" replaced by a word. A [dag.List] gives a
// word for each item, and a nil value gives none.
func Format(code string, words ...dag.Value) dag.Value {
	texts := strings.Split(code, "%s")
	if len(texts) != len(words)+1 {
		panic("shell: the words do not fit " + code)
	}
	var parts []dag.Value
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

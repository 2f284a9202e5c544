// Package inline finds the credentials that a graph's values spell out. It stands
// apart from package secret, which decides what one is, since dag imports that.
package inline

import (
	"iter"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// Secrets yields the name and the text of all in v that is certain to be a secret.
func Secrets(v dag.Value) iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) { walk(v, inText, "", yield) }
}

func inText(_, text string) []secret.Span { return secret.InText(text) }

// walk searches v, whose own text is searched by find, until yield returns false.
// The label is the name or the argument that v follows.
func walk(v dag.Value, find func(label, text string) []secret.Span, label string, yield func(name, text string) bool) bool {
	var (
		items   []dag.Value
		entries dag.Dict
	)
	switch v := v.(type) {
	case dag.String, dag.Concat:
		text := textOf(v)
		for _, s := range find(label, text) {
			if s.Level == secret.Certain && !yield(s.Name, text[s.Start:s.End]) {
				return false
			}
		}
	case dag.List:
		items = v
	case dag.Dict:
		entries = v
	case dag.Call:
		items, entries = v.Args, v.Kwargs
	case dag.Expr:
		items = v.Holes
	}

	previous := ""
	for _, item := range items {
		if !walk(item, secret.InArgument, previous, yield) {
			return false
		}
		previous = textOf(item)
	}
	for _, e := range entries {
		name := secret.NameOfValue(e.Key, func(key string) string { return textOf(entries.Get(key)) })
		if !walk(e.Value, secret.InSetting, name, yield) {
			return false
		}
	}
	return true
}

// textOf returns the text of a string, with a hole for each unknown part.
func textOf(v dag.Value) string {
	switch v := v.(type) {
	case dag.String:
		return string(v)
	case dag.Concat:
		var text strings.Builder
		for _, part := range v {
			if known, ok := part.(dag.String); ok {
				text.WriteString(string(known))
			} else {
				text.WriteString(secret.Hole)
			}
		}
		return text.String()
	}
	return ""
}

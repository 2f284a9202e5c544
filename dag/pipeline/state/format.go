package state

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/message/secret/inline"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// String returns the plan for people to read, ending in a line of totals.
func (p *Plan) String() string {
	if len(p.Changes) == 0 {
		return "No changes. The state matches the definitions."
	}
	signs := map[Action]string{Create: "+", Update: "~", Delete: "-", Recompute: "*"}
	var b strings.Builder
	for _, c := range p.Changes {
		fmt.Fprintf(&b, "%s %s %s %s", signs[c.Action], c.Action, strings.ReplaceAll(string(c.Kind), "_", " "), harmless(c.Address))
		if c.Action == Update && c.Recomputes {
			b.WriteString(" (recomputes its data)")
		}
		b.WriteByte('\n')
		for _, f := range c.Fields {
			writeField(&b, f.shown())
		}
	}
	fmt.Fprintf(&b, "\nPlan: %d to create, %d to update, %d to delete, %d to recompute.",
		p.Count(Create), p.Count(Update), p.Count(Delete), p.Count(Recompute))
	return b.String()
}

// shown returns f without a secret in its old value, which an earlier release may
// have stored. A new value that holds one is refused. Code is shown as it is.
func (f FieldChange) shown() FieldChange {
	if text, ok := f.Old.(dag.String); ok && strings.Contains(string(text), "\n") {
		return f
	}
	old := dag.Dict{{Key: f.Path, Value: f.Old}}
	for range inline.Secrets(old) {
		f.Old = dag.Redact(old).(dag.Dict)[0].Value
		break
	}
	return f
}

func writeField(b *strings.Builder, f FieldChange) {
	sign := "~"
	if f.Old == nil {
		sign = "+"
	} else if f.New == nil {
		sign = "-"
	}
	fmt.Fprintf(b, "    %s %s:", sign, harmless(f.Path))
	before, wasText := f.Old.(dag.String)
	after, isText := f.New.(dag.String)
	oldText, newText := strings.TrimSuffix(string(before), "\n"), strings.TrimSuffix(string(after), "\n")
	switch {
	case (wasText || f.Old == nil) && (isText || f.New == nil) && oldText != newText && strings.Contains(oldText+newText, "\n"):
		b.WriteByte('\n')
		writeLines(b, lines(oldText), lines(newText))
	case f.Old == nil:
		fmt.Fprintf(b, " %s\n", show(f.New))
	case f.New == nil:
		fmt.Fprintf(b, " %s\n", show(f.Old))
	default:
		fmt.Fprintf(b, " %s -> %s\n", show(f.Old), show(f.New))
	}
}

func show(v dag.Value) string {
	if f, ok := v.(dag.Float); ok {
		return codec.FormatFloat(float64(f)) // so that 1 and 1.0 differ
	}
	return harmless(v.String())
}

func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// writeLines shows the lines from the first that differs to the last, between
// two unchanged lines on either side.
func writeLines(b *strings.Builder, before, after []string) {
	const context = 2
	head, tail := 0, 0
	for head < min(len(before), len(after)) && before[head] == after[head] {
		head++
	}
	for tail < min(len(before), len(after))-head && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	write := func(sign string, lines []string) {
		for _, line := range lines {
			fmt.Fprintf(b, "        %s %s\n", sign, harmless(line))
		}
	}
	write(" ", before[max(0, head-context):head])
	write("-", before[head:len(before)-tail])
	write("+", after[head:len(after)-tail])
	write(" ", after[len(after)-tail:][:min(tail, context)])
}

// harmless quotes text that could move a terminal's cursor, and so hide a change.
func harmless(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) && r != '\t' }) {
		return strconv.Quote(text)
	}
	return text
}

// MarshalJSON returns the plan as {"version": 1, "changes": [...]}. A change has
// an action, an address and a kind. An update also has "recomputes", and
// "fields", each with its path and whichever of "old" and "new" is set.
func (p *Plan) MarshalJSON() ([]byte, error) {
	changes := make(dag.List, len(p.Changes))
	for i, c := range p.Changes {
		change := dag.Dict{
			{Key: "action", Value: dag.String(c.Action)},
			{Key: "address", Value: dag.String(c.Address)},
			{Key: "kind", Value: dag.String(c.Kind)},
		}
		if c.Action == Update {
			var fields dag.List
			for _, f := range c.Fields {
				f = f.shown()
				fields = append(fields, dag.Dict{}.With("path", dag.String(f.Path)).With("old", f.Old).With("new", f.New))
			}
			change = change.With("recomputes", dag.Bool(c.Recomputes)).With("fields", fields)
		}
		changes[i] = change
	}
	return codec.AppendJSON(nil, dag.Dict{{Key: "version", Value: dag.Int(1)}, {Key: "changes", Value: changes}}), nil
}

// Package text searches and cuts strings of which parts are known only when
// Airflow parses the file or runs the task.
package text

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
)

// Hole stands in [Text.Known] for each part that is not known.
const Hole = "\uFFFC"

// A Text is a value seen as a string.
type Text struct {
	Known string      // the string, with a Hole for each of holes
	holes []dag.Value // a String here is a Hole character of the user's own
}

// Of returns the text of v, which is empty if v is nil.
func Of(v dag.Value) Text {
	if s, ok := v.(dag.String); ok && !strings.Contains(string(s), Hole) {
		return Text{Known: string(s)}
	}
	if v == nil {
		return Text{}
	}
	const usualLength = 256
	known, holes := appendText(make([]byte, 0, usualLength), nil, v)
	return Text{string(known), holes}
}

// appendText appends the text of v to known, and its unknown parts to holes.
func appendText(known []byte, holes []dag.Value, v dag.Value) ([]byte, []dag.Value) {
	switch typed := v.(type) {
	case dag.Concat:
		for _, part := range typed {
			known, holes = appendText(known, holes, part)
		}
		return known, holes
	case dag.String:
		for range strings.Count(string(typed), Hole) {
			holes = append(holes, dag.String(Hole))
		}
		return append(known, typed...), holes
	case dag.Int:
		return append(known, typed.String()...), holes
	case dag.Float:
		return append(known, repr.Float(float64(typed))...), holes
	}
	return append(known, Hole...), append(holes, v)
}

// Value returns the text as a String or a Concat.
func (t Text) Value() dag.Value { return t.Filler().Fill(t.Known) }

// AppendParts appends the text in pieces, for [dag.Join].
func (t Text) AppendParts(parts []dag.Value) []dag.Value {
	return t.Filler().appendParts(parts, t.Known)
}

// Holes returns the unknown parts, in order.
func (t Text) Holes() []dag.Value { return t.holes }

// Complete reports whether all of the text is known.
func (t Text) Complete() bool { return len(t.holes) == 0 }

// Slice returns the text between two offsets of Known.
func (t Text) Slice(from, to int) Text {
	rest := t.From(from)
	return Text{t.Known[from:to], rest.holes[:rest.holesBefore(to-from)]}
}

// From returns the text from an offset of Known to its end. It costs what it
// skips, so a scan that cuts off what it has passed is linear.
func (t Text) From(offset int) Text { return Text{t.Known[offset:], t.holes[t.holesBefore(offset):]} }

func (t Text) holesBefore(offset int) int {
	if t.Complete() {
		return 0
	}
	return strings.Count(t.Known[:offset], Hole)
}

// Cut is [strings.Cut] on the known part.
func (t Text) Cut(separator string) (before, after Text, found bool) {
	i := strings.Index(t.Known, separator)
	if i < 0 {
		return t, Text{}, false
	}
	before = t.Slice(0, i)
	return before, Text{t.Known[i+len(separator):], t.holes[len(before.holes):]}, true
}

// Base returns the known text after the last slash.
func (t Text) Base() string { return t.Known[strings.LastIndexByte(t.Known, '/')+1:] }

// String returns the text for a message, with an ellipsis for each unknown part.
func (t Text) String() string { return strings.ReplaceAll(t.Known, Hole, "…") }

// A Filler puts the unknown parts of a text back into strings that were cut
// from it. The strings must come in order, and leave out no Hole.
type Filler struct{ holes []dag.Value }

// Filler returns a Filler at the start of the text.
func (t Text) Filler() *Filler { return &Filler{t.holes} }

// Fill returns s with the next unknown parts in place of its Holes.
func (f *Filler) Fill(s string) dag.Value {
	if len(f.holes) == 0 {
		return dag.String(s)
	}
	const usualParts = 8
	return dag.Join(f.appendParts(make([]dag.Value, 0, usualParts), s)...)
}

func (f *Filler) appendParts(parts []dag.Value, s string) []dag.Value {
	for len(f.holes) > 0 {
		before, after, found := strings.Cut(s, Hole)
		if !found {
			break
		}
		if before != "" {
			parts = append(parts, dag.String(before))
		}
		parts = append(parts, f.holes[0])
		s = after
		f.holes = f.holes[1:]
	}
	if s != "" {
		parts = append(parts, dag.String(s))
	}
	return parts
}

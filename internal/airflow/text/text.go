// Package text searches and cuts strings of which parts are known only when
// Airflow parses the file or runs the task.
package text

import (
	"slices"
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
	whole dag.Value   // if not nil, a String or a Concat that joins to the text's Value
}

// Of returns the text of v, which is empty if v is nil.
func Of(v dag.Value) Text {
	switch typed := v.(type) {
	case nil:
		return Text{}
	case dag.String:
		if !strings.Contains(string(typed), Hole) {
			return Text{Known: string(typed), whole: v}
		}
	case dag.Concat:
		t := ofParts(typed)
		if !slices.ContainsFunc(typed, mayHoldFloat) {
			t.whole = v
		}
		return t
	}
	return ofParts([]dag.Value{v})
}

func ofParts(parts []dag.Value) Text {
	known, holes := appendText(make([]byte, 0, 256), nil, parts) // known starts on the stack
	return Text{Known: string(known), holes: holes}
}

// mayHoldFloat tells the parts that a Text may spell, and [dag.Join] does not.
func mayHoldFloat(part dag.Value) bool {
	switch part.(type) {
	case dag.Float, dag.Concat:
		return true
	}
	return false
}

// appendText appends the text of parts to known, and the unknown ones to holes.
func appendText(known []byte, holes, parts []dag.Value) ([]byte, []dag.Value) {
	for i, part := range parts {
		switch v := part.(type) {
		case dag.Concat:
			known, holes = appendText(known, holes, v)
		case dag.String:
			for range strings.Count(string(v), Hole) {
				holes = append(holes, dag.String(Hole))
			}
			known = append(known, v...)
		case dag.Int:
			known = append(known, v.String()...)
		case dag.Float:
			known = append(known, repr.Float(float64(v))...)
		default:
			known = append(known, Hole...)
			if holes == nil {
				holes = slices.Clip(parts[i : i+1]) // most texts have only one, which needs no copy
			} else {
				holes = append(holes, part)
			}
		}
	}
	return known, holes
}

// Value returns the text as a String or a Concat.
func (t Text) Value() dag.Value {
	if t.whole != nil {
		return dag.Join(t.whole)
	}
	return t.Filler().Fill(t.Known)
}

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
	if from == 0 && to == len(t.Known) {
		return t
	}
	rest := t.From(from)
	return Text{Known: t.Known[from:to], holes: rest.holes[:rest.holesBefore(to-from)]}
}

// From returns the text from an offset of Known to its end. It costs what it
// skips, so a scan that cuts off what it has passed is linear.
func (t Text) From(offset int) Text {
	return Text{Known: t.Known[offset:], holes: t.holes[t.holesBefore(offset):]}
}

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
	return before, Text{Known: t.Known[i+len(separator):], holes: t.holes[len(before.holes):]}, true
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
	return dag.Join(f.appendParts(make([]dag.Value, 0, 8), s)...) // the parts start on the stack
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

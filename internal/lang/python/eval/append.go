package eval

import (
	"slices"
	"strings"
)

// Text that grows in a loop, as with "s += more", costs only what is added, as it
// does in CPython. The result of an addition keeps room behind it, which the next
// addition to that same result fills.

const (
	longText    = 256 // bytes from which a Str gets such room
	mostGrowing = 64  // the Strs whose room is remembered
)

// concat joins Strs, Texts and the str() of Unknowns.
func (t *Thread) concat(parts ...Value) Value {
	if len(parts) < 2 {
		return t.concatAll(parts...)
	}
	switch head := parts[0].(type) {
	case *Text:
		return t.appendToText(head, t.concatAll(parts[1:]...))
	case Str:
		if len(head) < longText {
			break
		}
		tail := t.concatAll(parts[1:]...)
		if known, ok := tail.(Str); ok {
			return t.appendToStr(head, known)
		}
		return t.concatAll(head, tail)
	}
	return t.concatAll(parts...)
}

func (t *Thread) appendToStr(head, tail Str) Str {
	t.checkSize(len(head) + len(tail))
	b := t.growing[len(head)]
	delete(t.growing, len(head))
	if b == nil || b.String() != string(head) { // no byte is compared if both are one string
		t.allocateText(len(head))
		b = new(strings.Builder)
		b.WriteString(string(head))
	}
	b.WriteString(string(tail))
	if t.growing == nil || len(t.growing) == mostGrowing {
		t.growing = map[int]*strings.Builder{}
	}
	t.growing[b.Len()] = b
	return Str(b.String())
}

func (t *Thread) appendToText(head *Text, tail Value) *Text {
	if tail == Str("") {
		return head
	}
	more := []Value{tail}
	if text, ok := tail.(*Text); ok {
		more = text.Parts
	}
	size := head.length() + (&Text{Parts: more}).length()
	t.checkSize(size)

	// Known parts never stand side by side. To join two changes a part of head, so needs a copy.
	last, endsKnown := head.Parts[len(head.Parts)-1].(Str)
	first, startsKnown := more[0].(Str)
	joins := endsKnown && startsKnown
	parts := head.room
	if parts == nil || joins {
		t.Spend(len(head.Parts) / partsPerStep)
		parts = append(make([]Value, 0, len(head.Parts)+len(more)), head.Parts...)
	}
	if joins {
		parts[len(parts)-1] = t.concat(last, first)
		more = more[1:]
	}
	parts = append(parts, more...)
	head.room = nil
	return &Text{Parts: slices.Clip(parts), room: parts, size: size}
}

// partsPerStep is how many parts of a Text a step copies.
const partsPerStep = 4

// length counts the known bytes, and one for each unknown part.
func (text *Text) length() int {
	if text.size == 0 {
		for _, part := range text.Parts {
			known, _ := part.(Str)
			text.size += max(len(known), 1)
		}
	}
	return text.size
}

// Package splice edits Python source by the spans of its syntax, and keeps every
// other byte: the byte order mark, and the ending of each line.
package splice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/files/textfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// An Edit puts text in the place of a span. Its lines end in "\n".
type Edit struct {
	syntax.Span
	Text string
}

// Insert returns the edit that adds text at an offset.
func Insert(offset int, text string) Edit { return Edit{syntax.Span{Start: offset, End: offset}, text} }

// A Text is the content of a file, which remembers where its lines came from. Its copies share
// that record, and so serve one goroutine.
type Text struct {
	Content  string
	revision *revision // nil before the first edit
}

const byteOrderMark = "\uFEFF"

// Apply returns t with the edits, whose spans index source: t as [syntax.Parse] decodes it.
// Only a deletion may start within another edit. Insertions at one offset keep their order.
// New lines end as the first line of t does. The slice of edits is no longer the caller's.
func (t Text) Apply(source string, edits []Edit) Text {
	if len(edits) == 0 {
		return t
	}
	edits = settled(edits)
	size := len(t.Content)
	for _, e := range edits {
		size += len(e.Text) - (e.End - e.Start)
	}
	var out strings.Builder
	out.Grow(size)
	rest := t.Content
	if strings.Contains(rest, "\x00") { // UTF-16, which Python does not read
		rest = source
	} else if strings.HasPrefix(rest, byteOrderMark) {
		out.WriteString(byteOrderMark)
		rest = rest[len(byteOrderMark):]
	}
	stored := newCursor(rest)
	at := 0
	for _, e := range edits {
		out.WriteString(stored.take(source[at:e.Start]))
		out.WriteString(strings.ReplaceAll(e.Text, "\n", stored.ending))
		stored.take(source[e.Start:e.End])
		at = e.End
	}
	out.WriteString(stored.rest)
	return Text{out.String(), &revision{from: t, source: source, edits: edits}}
}

// settled puts edits in order, and returns those that take effect.
func settled(edits []Edit) []Edit {
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(a.Start-b.Start, min(a.End-a.Start, 1)-min(b.End-b.Start, 1), b.End-a.End)
	})
	apart := edits[:0]
	at := 0
	for _, e := range edits {
		if e.Text == "" && e.End > at {
			e.Start = max(e.Start, at) // deletions may overlap
		}
		if e.Start >= at {
			apart = append(apart, e)
			at = e.End
		}
	}
	return apart
}

// A cursor walks a text as it is stored, in step with its decoded form.
type cursor struct {
	rest       string
	hasReturns bool   // its lines may be longer than the decoded ones
	ending     string // of its first line
}

func newCursor(text string) cursor {
	if !strings.Contains(text, "\r") {
		return cursor{rest: text, ending: "\n"}
	}
	return cursor{rest: text, hasReturns: true, ending: endingOf(text[strings.IndexAny(text, "\r\n"):])}
}

// endingOf returns the line ending with which text starts.
func endingOf(text string) string {
	if strings.HasPrefix(text, "\r\n") {
		return text[:2]
	}
	return text[:1]
}

// take moves over a piece of the decoded form, and returns it as it is stored.
func (c *cursor) take(piece string) string {
	size := len(piece)
	if c.hasReturns {
		size = 0
		for line := range strings.Lines(piece) {
			content, ended := strings.CutSuffix(line, "\n")
			size += len(content)
			if ended {
				size += len(endingOf(c.rest[size:]))
			}
		}
	}
	taken := c.rest[:size]
	c.rest = c.rest[size:]
	return taken
}

// Decoded returns the form of t that spans index.
func (t Text) Decoded() string {
	source, _ := textfile.Decode(t.Content) // only bytes that are no Python fail
	return source
}

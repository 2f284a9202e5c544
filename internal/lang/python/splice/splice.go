// Package splice edits Python source by the spans of its syntax, and keeps every
// other byte: the byte order mark, and the ending of each line.
package splice

import (
	"bytes"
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

// A Text is the content of a file, which remembers where its lines came from.
type Text struct {
	Data []byte
	// origins holds each line's number before the first edit, and is nil until then.
	// A line that an edit added has the negated number of the line where that was.
	origins []int
}

// Origin returns the number that a line had before the first edit. If an edit added
// it, that is the place of the edit, and kept is false.
func (t Text) Origin(line int) (origin int, kept bool) {
	if line < 1 {
		return line, true
	}
	origin = t.signedOrigin(line)
	return max(origin, -origin), origin > 0
}

// signedOrigin returns the origin of a line as origins holds it.
func (t Text) signedOrigin(line int) int {
	if line > len(t.origins) {
		return line
	}
	return t.origins[line-1]
}

// Line returns the number that a line of the unedited text has now, or 0 if it is gone.
func (t Text) Line(origin int) int {
	if t.origins == nil {
		return origin
	}
	return slices.Index(t.origins, origin) + 1
}

const byteOrderMark = "\uFEFF"

// Apply returns t with the edits, whose spans index source: t as [syntax.Parse]
// decodes it. Only a deletion may start within another edit. Insertions at one
// offset keep their order. New lines end as the first line of t does.
func (t Text) Apply(source string, edits []Edit) Text {
	if len(edits) == 0 {
		return t
	}
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(a.Start-b.Start, min(a.End-a.Start, 1)-min(b.End-b.Start, 1), b.End-a.End)
	})
	size, lines := len(t.Data), 1+strings.Count(source, "\n")
	for _, e := range edits {
		size += len(e.Text)
		lines += strings.Count(e.Text, "\n")
	}
	s := splicer{from: t, rest: t.Data, line: 1, out: make([]byte, 0, size), origins: make([]int, 1, lines)}
	if bytes.IndexByte(t.Data, 0) >= 0 { // UTF-16, which Python does not read
		s.rest = []byte(source)
	} else if rest, marked := bytes.CutPrefix(t.Data, []byte(byteOrderMark)); marked {
		s.out = append(s.out, byteOrderMark...)
		s.rest = rest
	}
	s.hasReturns = bytes.IndexByte(s.rest, '\r') >= 0
	ending := "\n"
	if s.hasReturns {
		i := bytes.IndexAny(s.rest, "\r\n")
		ending = string(s.rest[i : i+endingSize(s.rest[i:])])
	}
	at := 0
	for _, e := range edits {
		if e.Text == "" && e.End > at {
			e.Start = max(e.Start, at) // deletions may overlap
		}
		if e.Start >= at {
			s.pass(source[at:e.Start], true)
			s.add(e.Text, ending)
			s.pass(source[e.Start:e.End], false)
			at = e.End
		}
	}
	s.pass(source[at:], true)
	return Text{s.out, s.origins}
}

func endingSize(data []byte) int {
	if bytes.HasPrefix(data, []byte("\r\n")) {
		return 2
	}
	return 1
}

// A splicer walks a text and its decoded form in step.
type splicer struct {
	from       Text
	rest       []byte // of from
	hasReturns bool   // rest may hold "\r", so its lines may be longer than the decoded ones
	line       int    // in from
	out        []byte
	origins    []int // of the lines of out; 0 for the last while nothing has been copied to it
}

// pass moves over a piece of the decoded form, and copies its bytes if asked to.
func (s *splicer) pass(piece string, copied bool) {
	size, breaks := s.sizeOf(piece), strings.Count(piece, "\n")
	if copied {
		s.out = append(s.out, s.rest[:size]...)
		for i := range breaks {
			s.noteOrigin(s.from.signedOrigin(s.line + i))
			s.origins = append(s.origins, 0)
		}
		if piece != "" && !strings.HasSuffix(piece, "\n") {
			s.noteOrigin(s.from.signedOrigin(s.line + breaks))
		}
	}
	s.rest = s.rest[size:]
	s.line += breaks
}

// sizeOf returns how many bytes of rest a piece of the decoded form takes.
func (s *splicer) sizeOf(piece string) (size int) {
	if !s.hasReturns {
		return len(piece)
	}
	for line := range strings.Lines(piece) {
		content, ended := strings.CutSuffix(line, "\n")
		size += len(content)
		if ended {
			size += endingSize(s.rest[size:])
		}
	}
	return size
}

// noteOrigin gives the last line of out its origin, unless it has one.
func (s *splicer) noteOrigin(origin int) {
	if last := &s.origins[len(s.origins)-1]; *last == 0 {
		*last = origin
	}
}

func (s *splicer) add(text, ending string) {
	here, _ := s.from.Origin(s.line)
	for range strings.Count(text, "\n") {
		s.noteOrigin(-here)
		s.origins = append(s.origins, 0)
	}
	s.out = append(s.out, strings.ReplaceAll(text, "\n", ending)...)
}

// Decoded returns the form of a file's content that spans index.
func Decoded(data []byte) string {
	source, _ := textfile.Decode(data) // only bytes that are no Python fail
	return source
}

// Decodes reports whether source is that form of data.
func Decodes(data []byte, source string) bool {
	return string(data) == source || Decoded(data) == source
}

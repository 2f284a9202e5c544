package splice

import (
	"slices"
	"strings"
)

// This file follows the lines of a text back through its edits.

// A revision is how a Text came from the one before.
type revision struct {
	from   Text
	source string // from, decoded
	edits  []Edit // in order, and apart

	// origins holds each line's number before the first edit, and is nil until it is asked for.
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

// Line returns the number that a line of the unedited text has now, or 0 if it is gone.
func (t Text) Line(origin int) int {
	if t.revision == nil {
		return origin
	}
	return slices.Index(t.origins(), origin) + 1
}

// signedOrigin returns the origin of a line as a revision holds it.
func (t Text) signedOrigin(line int) int {
	origins := t.origins()
	if line > len(origins) {
		return line
	}
	return origins[line-1]
}

func (t Text) origins() []int {
	r := t.revision
	if r == nil {
		return nil
	}
	if r.origins == nil {
		r.origins = r.trace()
	}
	return r.origins
}

func (r *revision) trace() []int {
	t := tracer{from: r.from, line: 1, origins: []int{0}}
	at := 0
	for _, e := range r.edits {
		t.keep(r.source[at:e.Start])
		t.add(e.Text)
		t.line += strings.Count(r.source[e.Start:e.End], "\n")
		at = e.End
	}
	t.keep(r.source[at:])
	return t.origins
}

// A tracer walks a text and its edits in step.
type tracer struct {
	from    Text
	line    int   // in from
	origins []int // of the lines so far; 0 for the last while it has nothing of from
}

func (t *tracer) keep(piece string) {
	for line := range strings.Lines(piece) {
		t.note(t.from.signedOrigin(t.line))
		if strings.HasSuffix(line, "\n") {
			t.origins = append(t.origins, 0)
			t.line++
		}
	}
}

func (t *tracer) add(text string) {
	here, _ := t.from.Origin(t.line)
	for range strings.Count(text, "\n") {
		t.note(-here)
		t.origins = append(t.origins, 0)
	}
}

// note gives the last line its origin, unless it has one.
func (t *tracer) note(origin int) {
	if last := &t.origins[len(t.origins)-1]; *last == 0 {
		*last = origin
	}
}

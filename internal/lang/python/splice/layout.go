package splice

import (
	"sort"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// LineStart returns the offset of the line that holds an offset.
func LineStart(f *syntax.File, offset int) int {
	return strings.LastIndexByte(f.Source[:offset], '\n') + 1
}

// LineEnd returns the offset at which that line's text ends.
func LineEnd(f *syntax.File, offset int) int {
	if i := strings.IndexByte(f.Source[offset:], '\n'); i >= 0 {
		return offset + i
	}
	return len(f.Source)
}

// Margin returns the indentation of the line that holds an offset.
func Margin(f *syntax.File, offset int) string {
	line := f.Source[LineStart(f, offset):offset]
	return line[:len(line)-len(strings.TrimLeft(line, syntax.Blanks))]
}

// StandsAlone reports whether a statement shares its lines with no other code.
func StandsAlone(f *syntax.File, s syntax.Node) bool {
	span := s.Extent()
	after := strings.TrimLeft(f.Source[span.End:LineEnd(f, span.End)], syntax.Blanks+";")
	continues := strings.HasSuffix(f.Source[:LineStart(f, span.Start)], "\\\n")
	return f.StartsLine(span.Start) && !continues && (after == "" || after[0] == '#')
}

// Lines returns the whole lines of a span, with the last one's ending.
func Lines(f *syntax.File, span syntax.Span) syntax.Span {
	return syntax.Span{Start: LineStart(f, span.Start), End: min(LineEnd(f, span.End)+1, len(f.Source))}
}

// BlankLinesAbove counts the blank lines between the start of a line and the text before it.
func BlankLinesAbove(f *syntax.File, start int) int {
	textEnd := len(strings.TrimRight(f.Source[:start], syntax.Blanks+"\n"))
	return max(0, strings.Count(f.Source[textEnd:start], "\n")-1)
}

// BlankLinesFrom counts the blank lines between the start of a line and the next text.
func BlankLinesFrom(f *syntax.File, start int) int {
	textStart := len(f.Source) - len(strings.TrimLeft(f.Source[start:], syntax.Blanks+"\n"))
	return strings.Count(f.Source[start:textStart], "\n")
}

// Holds reports whether one span lies within another.
func Holds(outer, inner syntax.Span) bool {
	return outer.Start <= inner.Start && inner.End <= outer.End
}

// Path returns the nodes that hold a span, from a top-level statement inwards.
func Path(f *syntax.File, span syntax.Span) []syntax.Node {
	s := StatementAt(f.Body, span)
	if s == nil {
		return nil
	}
	path := make([]syntax.Node, 0, 4)
	for s != nil {
		outer := s
		s = nil
		for _, block := range syntax.Blocks(outer) {
			if inner := StatementAt(block, span); inner != nil {
				s = inner
			}
		}
		if s != nil {
			path = append(path, outer)
			continue
		}
		syntax.Inspect(outer, func(n syntax.Node) bool {
			if !Holds(n.Extent(), span) {
				return false
			}
			path = append(path, n)
			return true
		})
	}
	return path
}

// StatementAt returns the statement of a block that holds a span, or nil.
func StatementAt(block []syntax.Stmt, span syntax.Span) syntax.Stmt {
	i := sort.Search(len(block), func(i int) bool { return block[i].Extent().End > span.Start })
	if i < len(block) && Holds(block[i].Extent(), span) {
		return block[i]
	}
	return nil
}

// RemoveItem returns the edit that removes an item from between brackets, with its
// comma, and with its line if it has that to itself.
func RemoveItem(f *syntax.File, item syntax.Span) Edit {
	source := f.Source
	if rest := strings.TrimLeft(source[item.End:], " \t\n"); strings.HasPrefix(rest, ",") {
		item.End = len(source) - len(strings.TrimLeft(rest[1:], " "))
	}
	endsLine := strings.TrimLeft(source[item.End:LineEnd(f, item.End)], " \t") == ""
	switch {
	case endsLine && f.StartsLine(item.Start):
		item = Lines(f, item)
	case !endsLine && strings.IndexByte(")]}", source[item.End]) >= 0 && !f.StartsLine(item.Start):
		item.Start = len(strings.TrimSuffix(strings.TrimRight(source[:item.Start], " "), ","))
	case endsLine:
		item.Start = len(strings.TrimRight(source[:item.Start], " "))
	}
	return Edit{Span: item}
}

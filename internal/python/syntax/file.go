package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A File is a parsed module.
type File struct {
	Source   string // the text that spans index: UTF-8, "\n" ends each line, no byte order mark
	Body     []Stmt
	Comments []Span // each from its "#" to the end of its line, in order

	lines []int // the offset at which each line starts
}

// An Error says where and why a source was refused.
type Error struct {
	Line, Col int // from 1; Col counts characters
	Msg       string
	Limit     bool // the source may be valid, but is past one of the [Limits]
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Col, e.Msg) }

// Position returns the line and the column, in characters, of a byte offset.
// Both count from 1.
func (f *File) Position(offset int) (line, col int) {
	line, found := slices.BinarySearch(f.lines, offset)
	if found {
		line++
	}
	return line, 1 + utf8.RuneCountInString(f.Source[f.lines[line-1]:offset])
}

// Text returns the source of n as it stands.
func (f *File) Text(n Node) string {
	s := n.Extent()
	return f.Source[s.Start:s.End]
}

// CommentsAbove returns the unbroken run of comment lines just above s, each
// with its "#" and without its indentation.
func (f *File) CommentsAbove(s Stmt) []string {
	start := s.Extent().Start
	if !f.startsLine(start) {
		return nil
	}
	end, _ := slices.BinarySearchFunc(f.Comments, start, func(c Span, at int) int { return c.Start - at })
	first := end
	for ; first > 0; first-- {
		c := f.Comments[first-1]
		if gap := f.Source[c.End:start]; strings.TrimLeft(gap[1:], blanks) != "" || !f.startsLine(c.Start) {
			break
		}
		start = c.Start
	}
	var lines []string
	for _, c := range f.Comments[first:end] {
		lines = append(lines, strings.TrimRight(f.Text(c), blanks))
	}
	return lines
}

// blanks are the characters that Python skips between tokens.
const blanks = " \t\f"

// startsLine reports whether only indentation stands before offset on its line.
func (f *File) startsLine(offset int) bool {
	before := strings.TrimRight(f.Source[:offset], blanks)
	return before == "" || before[len(before)-1] == '\n'
}

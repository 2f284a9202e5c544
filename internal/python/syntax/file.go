package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A File is a parsed module.
type File struct {
	Source   string // the text that spans index: UTF-8, "\n" ends each line, no byte order mark
	Body     []Stmt
	Comments []Span // each from its "#" to the end of its line, in order

	lines     []int  // the offset at which each line starts
	columns   []int  // the characters before each multiple of columnStride bytes; nil if all are ASCII
	multiline []Span // the outermost strings that hold a line break, in order
}

// Position returns the line and the column, in characters, of a byte offset.
// Both count from 1.
func (f *File) Position(offset int) (line, col int) {
	line, found := slices.BinarySearch(f.lines, offset)
	if found {
		line++
	}
	return line, 1 + f.charactersBefore(offset) - f.charactersBefore(f.lines[line-1])
}

// columnStride bounds the work of finding a column, however long its line.
const columnStride = 128

func (f *File) charactersBefore(offset int) int {
	if f.columns == nil {
		return offset
	}
	stride := offset / columnStride
	return f.columns[stride] + countCharacters(f.Source[stride*columnStride:offset])
}

// countCharacters counts the characters that start in text.
func countCharacters(text string) (n int) {
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			n++
		}
	}
	return n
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

// Dedent returns the source of s moved to the first column. Lines that lie
// within a string stay as they are.
func (f *File) Dedent(s Stmt) string {
	span := s.Extent()
	margin := f.Source[len(strings.TrimRight(f.Source[:span.Start], blanks)):span.Start]
	if margin == "" || !f.startsLine(span.Start) {
		return f.Text(s)
	}
	var out strings.Builder
	at := span.Start
	for line := range strings.Lines(f.Text(s)) {
		rest, indented := strings.CutPrefix(line, margin)
		switch {
		case at == span.Start || f.withinQuotes(at):
			out.WriteString(line)
		case indented:
			out.WriteString(rest)
		default:
			out.WriteString(strings.TrimLeft(line, blanks))
		}
		at += len(line)
	}
	return out.String()
}

// withinQuotes reports whether offset lies inside a string of several lines.
func (f *File) withinQuotes(offset int) bool {
	i, _ := slices.BinarySearchFunc(f.multiline, offset, func(s Span, at int) int { return s.End - 1 - at })
	return i < len(f.multiline) && f.multiline[i].Start < offset
}

func newFile(source string) *File {
	f := &File{Source: source, lines: make([]int, 1, 1+strings.Count(source, "\n"))}
	for line := range strings.Lines(source) {
		if strings.HasSuffix(line, "\n") {
			f.lines = append(f.lines, f.lines[len(f.lines)-1]+len(line))
		}
	}
	if !isASCII(source) {
		characters := 0
		for at := 0; at <= len(source); at += columnStride {
			f.columns = append(f.columns, characters)
			characters += countCharacters(source[at:min(at+columnStride, len(source))])
		}
	}
	return f
}

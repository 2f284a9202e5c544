package syntax

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A File is a parsed module.
type File struct {
	Source   string // the text that spans index: UTF-8, "\n" ends each line, no byte order mark
	Body     []Stmt
	Comments []Span // each from its "#" to the end of its line, in order

	indexed sync.Once  // sets marks
	marks   []position // of each offset that is a multiple of markInterval
}

const markInterval = 512

type position struct{ line, col int }

// after returns the position at the end of a text that starts at p.
func (p position) after(text string) position {
	if breaks := strings.Count(text, "\n"); breaks > 0 {
		p = position{p.line + breaks, 1}
		text = text[strings.LastIndexByte(text, '\n')+1:]
	}
	for i := range len(text) {
		if utf8.RuneStart(text[i]) { // a mark may lie within a character
			p.col++
		}
	}
	return p
}

// Position returns the line and the column, in characters, of a byte offset.
// Both count from 1.
func (f *File) Position(offset int) (line, col int) {
	f.indexed.Do(f.index)
	offset = min(offset, len(f.Source))
	mark := offset / markInterval
	p := f.marks[mark].after(f.Source[mark*markInterval : offset])
	return p.line, p.col
}

func (f *File) index() {
	f.marks = make([]position, 1+len(f.Source)/markInterval)
	f.marks[0] = position{1, 1}
	for i := range len(f.marks) - 1 {
		f.marks[i+1] = f.marks[i].after(f.Source[i*markInterval : (i+1)*markInterval])
	}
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
	if !f.StartsLine(start) {
		return nil
	}
	end := f.commentsBefore(start)
	first := end
	for ; first > 0; first-- {
		c := f.Comments[first-1]
		if gap := f.Source[c.End:start]; strings.TrimLeft(gap[1:], Blanks) != "" || !f.StartsLine(c.Start) {
			break
		}
		start = c.Start
	}
	var lines []string
	for _, c := range f.Comments[first:end] {
		lines = append(lines, strings.TrimRight(f.Text(c), Blanks))
	}
	return lines
}

// CommentsIn returns those that start within a span.
func (f *File) CommentsIn(span Span) []Span {
	return f.Comments[f.commentsBefore(span.Start):f.commentsBefore(max(span.Start, span.End))]
}

func (f *File) commentsBefore(offset int) int {
	n, _ := slices.BinarySearchFunc(f.Comments, offset, func(c Span, at int) int { return c.Start - at })
	return n
}

// Blanks are the characters that Python skips between tokens.
const Blanks = " \t\f"

// StartsLine reports whether only indentation stands before offset on its line.
func (f *File) StartsLine(offset int) bool {
	before := strings.TrimRight(f.Source[:offset], Blanks)
	return before == "" || before[len(before)-1] == '\n'
}

// isASCII looks at eight bytes at a time.
func isASCII(text string) bool {
	const highBits = 0x8080808080808080
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64([]byte(text[:8]))
	}
	for i := range len(text) {
		seen |= uint64(text[i])
	}
	return seen&highBits == 0
}

// checkEncoding refuses text that Python would not read as the same UTF-8.
func (s *scanner) checkEncoding() {
	if at := strings.IndexByte(s.src, 0); at >= 0 {
		s.fail(at, "the file holds a NUL byte; save it as UTF-8 text")
	}
	if s.ascii {
		return
	}
	for at, r := range s.src {
		if r == utf8.RuneError && !strings.HasPrefix(s.src[at:], string(utf8.RuneError)) {
			s.failEncoding(at, "the byte 0x%02X is not UTF-8; save the file as UTF-8", s.src[at])
		}
	}
	lines := strings.SplitAfterN(s.src, "\n", 3)
	head := strings.Join(lines[:min(2, len(lines))], "")
	if !strings.Contains(head, "coding") {
		return
	}
	declared := regexp.MustCompile(`\A(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)`).FindStringSubmatchIndex(head)
	if declared == nil {
		return
	}
	name := head[declared[2]:declared[3]]
	if !strings.HasPrefix(strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)), "utf8") {
		s.failEncoding(declared[2], "the file declares the encoding %s but holds UTF-8; remove the declaration", name)
	}
}

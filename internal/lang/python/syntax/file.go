package syntax

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A File is a parsed module.
type File struct {
	Source   string // the text that spans index: UTF-8, "\n" ends each line, no byte order mark
	Body     []Stmt
	Comments []Span // each from its "#" to the end of its line, in order

	lines    []int // the offset at which each line starts
	trailing []int // the offset of each byte that continues a character
}

// Position returns the line and the column, in characters, of a byte offset.
// Both count from 1.
func (f *File) Position(offset int) (line, col int) {
	line, found := slices.BinarySearch(f.lines, offset)
	if found {
		line++
	}
	start := f.lines[line-1]
	first, _ := slices.BinarySearch(f.trailing, start)
	end, _ := slices.BinarySearch(f.trailing, offset)
	return line, 1 + offset - start - (end - first)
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

func newFile(source string) *File {
	f := &File{Source: source, lines: make([]int, 1, 1+strings.Count(source, "\n"))}
	end := 0
	for line := range strings.Lines(source) {
		end += len(line)
		if strings.HasSuffix(line, "\n") {
			f.lines = append(f.lines, end)
		}
	}
	for i := asciiWords(source); i < len(source); i++ {
		if !utf8.RuneStart(source[i]) {
			f.trailing = append(f.trailing, i)
		}
	}
	return f
}

// asciiWords returns the length of a start of text that is ASCII. It looks at eight bytes at a time.
func asciiWords(text string) (length int) {
	const highBits = 0x8080808080808080
	for len(text) >= length+8 && binary.LittleEndian.Uint64([]byte(text[length:length+8]))&highBits == 0 {
		length += 8
	}
	return length
}

// isASCII is right for a source that is UTF-8.
func (f *File) isASCII() bool { return len(f.trailing) == 0 }

// checkEncoding refuses text that Python would not read as the same UTF-8.
func (s *scanner) checkEncoding() {
	if at := strings.IndexByte(s.src, 0); at >= 0 {
		s.fail(at, "the file holds a NUL byte; save it as UTF-8 text")
	}
	if utf8.ValidString(s.src) && s.file.isASCII() {
		return
	}
	for at, r := range s.src {
		if r == utf8.RuneError && !strings.HasPrefix(s.src[at:], string(utf8.RuneError)) {
			s.failEncoding(at, "the byte 0x%02X is not UTF-8; save the file as UTF-8", s.src[at])
		}
	}
	head := s.src
	if len(s.file.lines) > 2 {
		head = head[:s.file.lines[2]]
	}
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

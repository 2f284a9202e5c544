package syntax

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// checkEncoding refuses text that Python would not read as the same UTF-8.
func (s *scanner) checkEncoding() {
	if at := strings.IndexByte(s.src, 0); at >= 0 {
		s.fail(at, "the file holds a NUL byte; save it as UTF-8 text")
	}
	if s.file.columns == nil { // all is ASCII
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

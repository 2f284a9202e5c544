package writer

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
)

func isBetweenWords(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func wordsIn(text string) iter.Seq[string] { return strings.FieldsFuncSeq(text, isBetweenWords) }

func isASCIIWordPart(c byte) bool {
	return 'a' <= c && c <= 'z' || c == '_' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// A wordSearch tells whether a word is among the wordsOf the code that some edits write.
type wordSearch struct {
	edits    []splice.Edit
	code     strings.Builder // of the edits, without its text; empty before the first search
	searches int
	words    map[string]bool // nil until there have been maxSearches
}

// maxSearches bounds the passes over the code.
const maxSearches = 32

func (s *wordSearch) finds(word string) bool {
	if s.searches == 0 {
		s.code.Grow(3 << 10) // enough for most files
		for _, e := range s.edits {
			writeWithoutText(&s.code, e.Text)
		}
	}
	s.searches++
	if s.searches <= maxSearches {
		return hasWord(s.code.String(), word)
	}
	if s.words == nil {
		s.words = setOf(wordsIn(s.code.String()))
	}
	return s.words[word]
}

// hasWord reports whether a word is among the wordsIn a text.
func hasWord(text, word string) bool {
	for from := 0; from < len(text); {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		start := from + i
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[start+len(word):])
		if isBetweenWords(before) && isBetweenWords(after) {
			return !strings.ContainsFunc(word, isBetweenWords)
		}
		from = start + 1
	}
	return false
}

// wordsOf returns whatever could be a name in a piece of code, which need not be whole.
// It passes over comments, and over the strings that have no fields.
func wordsOf(code string) map[string]bool {
	var bare strings.Builder
	writeWithoutText(&bare, code)
	return setOf(wordsIn(bare.String()))
}

func setOf(words iter.Seq[string]) map[string]bool {
	set := map[string]bool{}
	for word := range words {
		set[word] = true
	}
	return set
}

// writeWithoutText writes code with a blank at its end, and in the place of each comment and each string that has no fields.
func writeWithoutText(out *strings.Builder, code string) {
	for code != "" {
		at := startOfText(code)
		end := at + lengthOfText(code[at:])
		prefix := code[max(0, at-len("rf")):at]
		if at < end && code[at] != '#' && strings.ContainsFunc(prefix, marksFields) {
			at = end
		}
		out.WriteString(code[:at])
		out.WriteByte(' ')
		code = code[end:]
	}
}

// marksFields reports whether a letter before a string's quotes makes it one with fields.
func marksFields(r rune) bool { return r == 'f' || r == 'F' || r == 't' || r == 'T' }

// startOfText returns where the first comment or string of code starts, or its length.
func startOfText(code string) int {
	for i := range len(code) {
		if c := code[i]; c == '#' || c == '"' || c == '\'' {
			return i
		}
	}
	return len(code)
}

// lengthOfText returns that of the comment or the string with which code starts, unless it is empty.
// Of a string that does not end, it is its quotes'.
func lengthOfText(code string) int {
	if code == "" || code[0] == '#' {
		comment, _, _ := strings.Cut(code, "\n")
		return len(comment)
	}
	closer := code[:1]
	if strings.HasPrefix(code, `"""`) || strings.HasPrefix(code, "'''") {
		closer = code[:3]
	}
	for from := len(closer); ; {
		i := strings.Index(code[from:], closer)
		if i < 0 {
			return len(closer)
		}
		at := from + i
		backslashes := i - len(strings.TrimRight(code[from:at], `\`))
		if backslashes%2 == 0 {
			return at + len(closer)
		}
		from = at + 1
	}
}

package writer

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

func wordsIn(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func isASCIIWordPart(c byte) bool {
	return 'a' <= c && c <= 'z' || c == '_' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// A wordSearch tells whether a word is among the wordsOf some pieces of code. It reads
// a piece only when that has the letters of a word that is asked for.
type wordSearch struct {
	unread   []string
	words    map[string]bool // of the others
	searches int
}

// maxSearches bounds the passes over the unread pieces, which are then all read.
const maxSearches = 32

func (s *wordSearch) finds(word string) bool {
	if s.words[word] {
		return true
	}
	if s.words == nil {
		s.words = map[string]bool{}
	}
	s.searches++
	s.unread = slices.DeleteFunc(s.unread, func(code string) bool {
		isNeeded := s.searches > maxSearches || standsApart(word, code)
		if isNeeded {
			addWords(s.words, code)
		}
		return isNeeded
	})
	return s.words[word]
}

// standsApart reports whether text has a word with no ASCII letter, digit or underscore beside it.
func standsApart(word, text string) bool {
	for from := 0; from < len(text); {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		continuesOther := start > 0 && isASCIIWordPart(text[start-1])
		goesOn := end < len(text) && isASCIIWordPart(text[end])
		if !continuesOther && !goesOn {
			return true
		}
		from = start + 1
	}
	return false
}

// wordsOf returns whatever could be a name in a piece of code, which need not be whole.
// It passes over comments, and over the strings that have no fields.
func wordsOf(code string) map[string]bool {
	words := map[string]bool{}
	addWords(words, code)
	return words
}

func addWords(words map[string]bool, code string) {
	add := func(text string) {
		for word := range wordsIn(text) {
			words[word] = true
		}
	}
	for {
		at := strings.IndexAny(code, `#"'`)
		if at < 0 {
			add(code)
			return
		}
		add(code[:at])
		end := at + lengthOfText(code[at:])
		if prefix := code[max(0, at-len("rf")):at]; code[at] != '#' && strings.ContainsAny(prefix, "fFtT") {
			add(code[at:end])
		}
		code = code[end:]
	}
}

// lengthOfText returns that of the comment or the string with which code starts. Of a string that does not end, it is its quotes'.
func lengthOfText(code string) int {
	closer := code[:1]
	if closer == "#" {
		comment, _, _ := strings.Cut(code, "\n")
		return len(comment)
	}
	if strings.HasPrefix(code, `"""`) || strings.HasPrefix(code, "'''") {
		closer = code[:3]
	}
	for i := len(closer); i < len(code); i++ {
		if code[i] == '\\' {
			i++
		} else if code[i] == closer[0] && strings.HasPrefix(code[i:], closer) {
			return i + len(closer)
		}
	}
	return len(closer)
}

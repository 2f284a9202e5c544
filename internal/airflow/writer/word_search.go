package writer

import (
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
)

// A wordSearch tells which words the code of some edits has, as wordsOf would. Most files ask
// about a few words, and to search for those is much less work than to collect all. After
// maxSearches it collects them anyway, so that the cost stays linear.
type wordSearch struct {
	code     string // without its comments and its plain strings
	searches int
	words    map[string]bool // nil until they are collected
}

const maxSearches = 32

func newWordSearch(edits []splice.Edit) *wordSearch {
	var code strings.Builder
	code.Grow(3 << 10) // enough for most files
	for _, e := range edits {
		writeWithoutText(&code, e.Text)
	}
	return &wordSearch{code: code.String()}
}

func (s *wordSearch) finds(word string) bool {
	if s.searches < maxSearches {
		s.searches++
		return hasWord(s.code, word)
	}
	if s.words == nil {
		s.words = setOf(wordsIn(s.code))
	}
	return s.words[word]
}

// hasWord reports whether wordsIn would yield a word for a text.
func hasWord(text, word string) bool {
	if word == "" || strings.ContainsFunc(word, isBetweenWords) {
		return false
	}
	for from := 0; ; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if isBetweenWords(before) && isBetweenWords(after) {
			return true
		}
		from = end
	}
}

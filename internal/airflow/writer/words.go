package writer

import (
	"iter"
	"strings"
	"unicode"
)

func wordsIn(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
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

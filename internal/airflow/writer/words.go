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
	add := func(text string) {
		for word := range wordsIn(text) {
			words[word] = true
		}
	}
	for {
		at := strings.IndexAny(code, `#"'`)
		if at < 0 {
			add(code)
			return words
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
	if long := strings.Repeat(closer, 3); strings.HasPrefix(code, long) {
		closer = long
	}
	for i := len(closer); i < len(code); i++ {
		if code[i] == '\\' {
			i++
		} else if strings.HasPrefix(code[i:], closer) {
			return i + len(closer)
		}
	}
	return len(closer)
}

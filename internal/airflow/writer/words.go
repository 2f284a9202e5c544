package writer

import (
	"iter"
	"strings"
	"unicode"
)

func isBetweenWords(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func wordsIn(text string) iter.Seq[string] { return strings.FieldsFuncSeq(text, isBetweenWords) }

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

// writeWithoutText writes code with a blank in the place of each comment and of each string
// that has no fields. It ends with a blank, so that no word runs into the next piece of code.
func writeWithoutText(out *strings.Builder, code string) {
	for code != "" {
		at := startOfText(code)
		end := at + lengthOfText(code[at:])
		prefix := code[max(0, at-len("rf")):at]
		isString := at < end && code[at] != '#'
		if isString && strings.ContainsFunc(prefix, marksFields) {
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

// lengthOfText returns the length of the comment or the string with which code starts, or 0 if
// code is empty. A string that does not end consists of its opening quotes.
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

package writer

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// text returns a Python string literal. Text of several lines keeps its lines.
func text(value string) *code {
	if strings.Count(value, "\n") < 2 || strings.TrimSpace(value) == "" {
		return &code{shape: stringShape, text: value, columns: quotedColumns(value)}
	}
	if isVisible(value) && !strings.HasSuffix(value, `\`) {
		prefix := ""
		if strings.Contains(value, `\`) {
			prefix = "r"
		}
		for _, quotes := range []string{`"""`, `'''`} {
			if !strings.Contains(value, quotes) && !strings.HasSuffix(value, quotes[:1]) {
				return atom(prefix + quotes + value + quotes)
			}
		}
	}
	body := []byte(`"""`)
	for line := range strings.Lines(value) {
		line, more := strings.CutSuffix(line, "\n")
		delimiter := byte(0) // quotes are safe unless they could end the literal
		if strings.Contains(line, `"""`) || !more && strings.HasSuffix(line, `"`) {
			delimiter = '"'
		}
		body = appendEscaped(body, line, delimiter)
		if more {
			body = append(body, '\n')
		}
	}
	return atom(string(body) + `"""`)
}

// isVisible reports whether all of text can be seen, but for the ends of its lines.
func isVisible(text string) bool {
	for _, r := range text {
		isPlain := ' ' <= r && r <= '~' || r == '\n'
		if !isPlain && (!unicode.IsPrint(r) || r == utf8.RuneError) {
			return false
		}
	}
	return true
}

// quote returns a Python string literal of one line.
func quote(value string) string { return quoteWith(value, '"', '\'') }

// quoteJinja returns a Jinja string literal, whose escapes are Python's.
func quoteJinja(value string) string { return quoteWith(value, '\'', '"') }

func quoteWith(value string, usual, other byte) string {
	return string(appendQuoted(make([]byte, 0, 256), value, usual, other))
}

// appendQuoted appends the literal of a value. It takes the other quotes if those need fewer escapes.
func appendQuoted(literal []byte, value string, usual, other byte) []byte {
	delimiter := usual
	plain := plainPrefix(value, usual)
	if plain < len(value) && strings.Count(value, string(usual)) > strings.Count(value, string(other)) {
		delimiter, plain = other, 0
	}
	literal = append(literal, delimiter)
	literal = append(literal, value[:plain]...)
	literal = appendEscaped(literal, value[plain:], delimiter)
	return append(literal, delimiter)
}

// appendEscaped escapes the backslash, the delimiter and whatever is invisible.
func appendEscaped(literal []byte, value string, delimiter byte) []byte {
	for len(value) > 0 {
		if plain := plainPrefix(value, delimiter); plain > 0 {
			literal = append(literal, value[:plain]...)
			value = value[plain:]
			continue
		}
		r, size := decodeRune(value)
		switch {
		case r == '\\' || r == rune(delimiter) && r != 0:
			literal = append(literal, '\\', byte(r))
		case r == '\n':
			literal = append(literal, `\n`...)
		case r == '\t':
			literal = append(literal, `\t`...)
		case r == '\r':
			literal = append(literal, `\r`...)
		case unicode.IsPrint(r):
			literal = append(literal, value[:size]...)
		case r <= 0xFF:
			literal = fmt.Appendf(literal, `\x%02x`, r)
		case r <= 0xFFFF:
			literal = fmt.Appendf(literal, `\u%04x`, r)
		default:
			literal = fmt.Appendf(literal, `\U%08x`, r)
		}
		value = value[size:]
	}
	return literal
}

// plainPrefix returns how many bytes at the start of value are ASCII that needs no escape.
func plainPrefix(value string, delimiter byte) int {
	for i := range len(value) {
		if c := value[i]; c < ' ' || c > '~' || c == '\\' || c == delimiter {
			return i
		}
	}
	return len(value)
}

// decodeRune is utf8.DecodeRuneInString for Python's text, which may hold lone
// surrogates. A byte that is not text becomes one, as in Python's file names.
func decodeRune(s string) (r rune, size int) {
	r, size = utf8.DecodeRuneInString(s)
	if r != utf8.RuneError || size > 1 {
		return r, size
	}
	if len(s) >= 3 && s[0] == 0xED && s[1]&0xE0 == 0xA0 && s[2]&0xC0 == 0x80 {
		return 0xD000 | rune(s[1]&0x3F)<<6 | rune(s[2]&0x3F), 3
	}
	return 0xDC00 | rune(s[0]), 1
}

// isText reports whether Python can hold value as it is.
func isText(value string) bool {
	if utf8.ValidString(value) {
		return true
	}
	for len(value) > 0 {
		r, size := decodeRune(value)
		if size == 1 && r >= utf8.RuneSelf {
			return false
		}
		value = value[size:]
	}
	return true
}

// inComment returns text in a form that cannot leave a comment's line.
func inComment(value string) string {
	if !isVisible(value) || strings.Contains(value, "\n") {
		return quote(value)
	}
	return value
}

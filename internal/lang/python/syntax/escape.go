package syntax

import (
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/runenames"
)

// escape returns what the backslash here stands for, and how many bytes of the
// source that takes.
func (s *scanner) escape(q quoting) (text string, length int) {
	const letters, meanings = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	var code rune
	c := s.byteAt(s.at + 1)
	switch simple := strings.IndexByte(letters, c); {
	case q.raw && (c == '\\' || c == '\n' || c == q.quote[0]):
		return s.src[s.at : s.at+2], 2
	case q.raw:
		return `\`, 1
	case c == '\n':
		return "", 2
	case simple >= 0:
		return meanings[simple : simple+1], 2
	case isOctal(c):
		for length = 1; length < 4 && isOctal(s.byteAt(s.at+length)); length++ {
			code = code*8 + rune(s.src[s.at+length]-'0')
		}
	case c == 'x':
		code, length = s.hexEscape(2)
	case c == 'u' && !q.bytes:
		code, length = s.hexEscape(4)
	case c == 'U' && !q.bytes:
		code, length = s.hexEscape(8)
	case c == 'N' && !q.bytes:
		code, length = s.namedEscape()
	default:
		return `\`, 1
	}
	switch {
	case q.bytes:
		return string([]byte{byte(code)}), length
	case !utf8.ValidRune(code): // a surrogate
		return string([]byte{0xE0 | byte(code>>12), 0x80 | byte(code>>6)&0x3F, 0x80 | byte(code)&0x3F}), length
	}
	return string(code), length
}

func isOctal(c byte) bool { return '0' <= c && c <= '7' }

func (s *scanner) hexEscape(digits int) (code rune, length int) {
	length = 2 + digits
	n, err := strconv.ParseUint(s.src[s.at+2:min(s.at+length, len(s.src))], 16, 32)
	if err != nil || s.at+length > len(s.src) || n > unicode.MaxRune {
		s.fail(s.at, `%s needs %d hexadecimal digits that give a character; for a backslash write \\`, s.src[s.at:s.at+2], digits)
	}
	return rune(n), length
}

func (s *scanner) namedEscape() (code rune, length int) {
	rest, braced := strings.CutPrefix(s.src[s.at+2:], "{")
	name, _, closed := strings.Cut(rest, "}")
	code, known := lookUpRune(strings.ToUpper(name))
	if !braced || !closed || !known {
		s.fail(s.at, `\N needs the name of a character in braces; write its number with \u, or \\ for a backslash`)
	}
	return code, len(`\N{}`) + len(name)
}

func lookUpRune(name string) (code rune, known bool) {
	if digits, ok := strings.CutPrefix(name, "CJK UNIFIED IDEOGRAPH-"); ok {
		n, err := strconv.ParseUint(digits, 16, 20)
		return rune(n), err == nil && unicode.Is(unicode.Unified_Ideograph, rune(n))
	}
	code, known = runesByName()[name]
	return code, known
}

// runesByName lacks the Hangul syllables. Of Unicode's aliases, it has those of the
// invisible characters that programs name.
var runesByName = sync.OnceValue(func() map[string]rune {
	runes := map[string]rune{
		"NULL": 0, "NUL": 0, "ALERT": '\a', "BEL": '\a', "BACKSPACE": '\b', "BS": '\b',
		"CHARACTER TABULATION": '\t', "HORIZONTAL TABULATION": '\t', "TAB": '\t', "HT": '\t',
		"LINE FEED": '\n', "NEW LINE": '\n', "END OF LINE": '\n', "LF": '\n', "NL": '\n', "EOL": '\n',
		"LINE TABULATION": '\v', "VERTICAL TABULATION": '\v', "VT": '\v', "FORM FEED": '\f', "FF": '\f',
		"CARRIAGE RETURN": '\r', "CR": '\r', "ESCAPE": 0x1B, "ESC": 0x1B, "SP": ' ', "DELETE": 0x7F, "DEL": 0x7F,
		"NEXT LINE": 0x85, "NEL": 0x85, "NBSP": 0xA0, "SHY": 0xAD, "ZWSP": 0x200B, "ZWNJ": 0x200C, "ZWJ": 0x200D,
		"LRM": 0x200E, "RLM": 0x200F, "NNBSP": 0x202F, "BYTE ORDER MARK": 0xFEFF, "BOM": 0xFEFF, "ZWNBSP": 0xFEFF,
	}
	for r := range unicode.MaxRune {
		if name := runenames.Name(r); name != "" && name[0] != '<' {
			runes[name] = r
		}
	}
	return runes
})

package str

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
)

// A Spec says how format or % writes one value. Its methods report false where
// Python raises an error, and for a few rare forms that Python knows.
type Spec struct {
	// Verb is the letter that ends it, or 0.
	Verb byte

	fill             rune // 0 if not given
	align            byte // '<', '>', '^', '=' for padding after the sign, or 0
	sign             byte // '+', ' ', '-' or 0
	zeros            bool
	grouping         byte // ',', '_' or 0
	width, precision int  // -1 if not given
}

// ParseSpec reads what follows the colon of a replacement field.
func ParseSpec(text string) (s Spec, ok bool) {
	take := func(set string) byte {
		if text == "" || strings.IndexByte(set, text[0]) < 0 {
			return 0
		}
		c := text[0]
		text = text[1:]
		return c
	}
	const alignments = "<>^="
	first, size := utf8.DecodeRuneInString(text)
	if size < len(text) && strings.IndexByte(alignments, text[size]) >= 0 {
		s.fill, text = first, text[size:]
	}
	s.align = take(alignments)
	s.sign = take("+- ")
	s.zeros = take("0") != 0
	s.width, text = cutNumber(text)
	s.grouping = take(",_")
	s.precision = -1
	lacksPrecision := false
	if take(".") != 0 {
		s.precision, text = cutNumber(text)
		lacksPrecision = s.precision < 0
	}
	s.Verb = take("sdxXobfeg%")
	return s, text == "" && first != 0 && !lacksPrecision // a fill of NUL would look like none
}

// cutNumber takes the digits that text starts with, or returns -1.
func cutNumber(text string) (n int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	if len(rest) == len(text) {
		return -1, rest
	}
	number, _ := strconv.ParseInt(text[:len(text)-len(rest)], 10, 29) // it saturates
	return int(number), rest
}

// Size returns the most bytes that the spec's numbers ask for.
func (s Spec) Size() int {
	return max(s.width, 0)*utf8.RuneLen(s.fill) + max(s.precision, 0)
}

// WantsInteger reports whether the spec takes no float.
func (s Spec) WantsInteger() bool { return s.base() != 0 }

func (s Spec) base() int {
	switch s.Verb {
	case 'd':
		return 10
	case 'x', 'X':
		return 16
	case 'o':
		return 8
	case 'b':
		return 2
	}
	return 0
}

// Text formats a string.
func (s Spec) Text(text string) (string, bool) {
	forNumbers := s.sign != 0 || s.grouping != 0 || s.align == '='
	if forNumbers || s.Verb != 0 && s.Verb != 's' {
		return "", false
	}
	if s.precision >= 0 && s.precision < utf8.RuneCountInString(text) {
		text = string([]rune(text)[:s.precision])
	}
	s.align = cmp.Or(s.align, '<')
	return s.pad("", text), true
}

// Int formats a whole number.
func (s Spec) Int(n int64) (string, bool) {
	s.Verb = cmp.Or(s.Verb, 'd')
	if !s.WantsInteger() {
		return s.Float(float64(n))
	}
	if s.precision >= 0 || s.grouping != 0 && s.Verb != 'd' {
		return "", false
	}
	digits := strconv.FormatInt(n, s.base())
	if s.Verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	return s.number(digits)
}

// Float formats a float that is finite.
func (s Spec) Float(f float64) (string, bool) {
	if s.Verb == '%' {
		f *= 100
	}
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return "", false
	}
	precision := s.precision
	if precision < 0 {
		precision = 6
	}
	switch {
	case s.Verb == 'f' || s.Verb == 'e':
		return s.number(strconv.FormatFloat(f, s.Verb, precision, 64))
	case s.Verb == 'g':
		return s.number(general(f, max(precision, 1)))
	case s.Verb == '%':
		return s.number(strconv.FormatFloat(f, 'f', precision, 64) + "%")
	case s.Verb == 0 && s.precision < 0:
		return s.number(repr.Float(f))
	}
	return "", false
}

// general is C's %g, which picks its notation by another rule than Go's.
func general(f float64, precision int) string {
	trim := func(text string) string {
		if !strings.Contains(text, ".") {
			return text
		}
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision-1, 64), "e")
	if e, _ := strconv.Atoi(exponent); e >= -4 && e < precision {
		return trim(strconv.FormatFloat(f, 'f', precision-1-e, 64))
	}
	return trim(mantissa) + "e" + exponent
}

// number signs, groups and pads the text of a number.
func (s Spec) number(text string) (string, bool) {
	if s.grouping != 0 && (s.zeros || s.fill == '0') {
		return "", false // Python groups the padding too
	}
	text, negative := strings.CutPrefix(text, "-")
	sign := ""
	if negative {
		sign = "-"
	} else if s.sign == '+' || s.sign == ' ' {
		sign = string(s.sign)
	}
	if s.grouping != 0 {
		whole := len(text) - len(strings.TrimLeft(text, "0123456789"))
		for i := whole - 3; i > 0; i -= 3 {
			text = text[:i] + string(s.grouping) + text[i:]
		}
	}
	if s.zeros {
		s.align = cmp.Or(s.align, '=')
	}
	return s.pad(sign, text), true
}

func (s Spec) pad(sign, text string) string {
	if s.zeros {
		s.fill = cmp.Or(s.fill, '0')
	}
	fill := func(n int) string { return strings.Repeat(string(cmp.Or(s.fill, ' ')), n) }
	spare := max(0, s.width-len(sign)-utf8.RuneCountInString(text))
	switch s.align {
	case '<':
		return sign + text + fill(spare)
	case '^':
		return fill(spare/2) + sign + text + fill(spare-spare/2)
	case '=':
		return sign + fill(spare) + text
	}
	return fill(spare) + sign + text
}

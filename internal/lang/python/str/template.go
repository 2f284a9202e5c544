package str

import (
	"errors"
	"fmt"
	"strings"
)

// A Field is a replacement field of str.format, with the text before it.
type Field struct {
	Before string
	// Found is false if there is only text.
	Found bool
	// The field is {Name!Conversion:Spec}. Spec may hold fields of its own.
	Name, Conversion, Spec string
}

// CutField takes the first field off a format, or the text up to a doubled brace.
// Its error is Python's ValueError.
func CutField(format string) (f Field, rest string, err error) {
	open := strings.IndexAny(format, "{}")
	if open < 0 {
		return Field{Before: format}, "", nil
	}
	if strings.HasPrefix(format[open+1:], format[open:open+1]) {
		return Field{Before: format[:open+1]}, format[open+2:], nil
	}
	end := closingBrace(format, open)
	if end < 0 {
		return f, "", fmt.Errorf("single '%c' encountered in format string", format[open])
	}
	f = Field{Before: format[:open], Found: true}
	f.Name, f.Spec, _ = strings.Cut(format[open+1:end], ":")
	f.Name, f.Conversion, _ = strings.Cut(f.Name, "!")
	return f, format[end+1:], nil
}

func closingBrace(format string, open int) int {
	if format[open] != '{' {
		return -1
	}
	depth := 0
	for i := open; i < len(format); i++ {
		switch format[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// A Conversion is one of the % operator, with the text before it.
type Conversion struct {
	Before string
	// Found is false if there is only text.
	Found bool
	// Keyed says that it is written %(Key)s.
	Keyed bool
	Key   string
	// Repr says that the Spec, whose verb is then s, is for the value's repr.
	Repr bool
	Spec Spec
}

// ErrIncomplete is Python's ValueError for a format that ends within a conversion.
var ErrIncomplete = errors.New("incomplete format")

// CutConversion takes the first conversion off a format, or the text up to a doubled %.
// Any error but [ErrIncomplete] names a conversion that is not supported.
func CutConversion(format string) (c Conversion, rest string, err error) {
	c.Before, rest, c.Found = strings.Cut(format, "%")
	if !c.Found {
		return c, "", nil
	}
	if after, doubled := strings.CutPrefix(rest, "%"); doubled {
		return Conversion{Before: c.Before + "%"}, after, nil
	}
	written := rest
	if inner, keyed := strings.CutPrefix(rest, "("); keyed {
		c.Key, rest, c.Keyed = strings.Cut(inner, ")")
	}
	flagged := rest
	rest = strings.TrimLeft(rest, "-+ 0")
	flags := flagged[:len(flagged)-len(rest)]
	c.Spec = Spec{align: '>', precision: -1}
	c.Spec.width, rest = cutNumber(rest)
	if digits, dotted := strings.CutPrefix(rest, "."); dotted {
		c.Spec.precision, rest = cutNumber(digits)
		c.Spec.precision = max(c.Spec.precision, 0)
	}
	if rest == "" {
		return c, "", ErrIncomplete
	}
	if strings.IndexByte("srdixXofeg", rest[0]) < 0 || strings.Contains(c.Key, "(") {
		return c, "", fmt.Errorf("the conversion %%%.10s", written)
	}
	c.Repr = rest[0] == 'r'
	c.Spec.convert(rest[0], flags)
	return c, rest[1:], nil
}

// convert sets what a conversion's letter and flags say.
func (s *Spec) convert(letter byte, flags string) {
	switch letter {
	case 'r':
		s.Verb = 's'
	case 'i':
		s.Verb = 'd'
	default:
		s.Verb = letter
	}
	isNumber := s.Verb != 's'
	switch {
	case strings.Contains(flags, "-"):
		s.align = '<'
	case strings.Contains(flags, "0") && isNumber:
		s.fill, s.align = '0', '='
	}
	switch {
	case strings.Contains(flags, "+") && isNumber:
		s.sign = '+'
	case strings.Contains(flags, " ") && isNumber:
		s.sign = ' '
	}
}

// IsPlain reports whether the conversion writes the value's str or repr as it is.
func (c Conversion) IsPlain() bool {
	return c.Spec.Verb == 's' && c.Spec.width < 0 && c.Spec.precision < 0
}

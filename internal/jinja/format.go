package jinja

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A spec says how % or str.format writes one value.
type spec struct {
	fill             string
	align            byte // '<', '>', '^', or '=' for padding after the sign
	sign             string
	width, precision int // precision is -1 if not given
	grouped          bool
	verb             byte
}

// percent is Python's format % operand.
func (r *renderer) percent(format string, operand value) string {
	args, isTuple := plain(operand).(tuple)
	if !isTuple {
		args = tuple{operand}
	}
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		if r.write(&b, before); !found {
			break
		}
		if after, doubled := strings.CutPrefix(rest, "%"); doubled {
			r.write(&b, "%")
			format = after
			continue
		}
		if key, after, closed := cutKey(rest); closed {
			v, ok := r.get(r.mapping(operand), key)
			if !ok {
				r.defined(r.absent(operand, key, ""))
			}
			args, rest = tuple{v}, after
		}
		if len(args) == 0 {
			r.failf("the format needs more values than it is given")
		}
		var s spec
		s, format = r.percentSpec(rest)
		r.write(&b, r.percentValue(s, args[0]))
		args = args[1:]
	}
	if len(args) > 0 && !is[*dict](operand) {
		r.failf("the format is given more values than it needs")
	}
	return b.String()
}

func cutKey(text string) (key, after string, ok bool) {
	if !strings.HasPrefix(text, "(") {
		return "", "", false
	}
	key, after, ok = strings.Cut(text[1:], ")")
	return key, after, ok && !strings.Contains(key, "(")
}

func (r *renderer) percentSpec(text string) (s spec, rest string) {
	rest = strings.TrimLeft(text, "-+ 0")
	flags := text[:len(text)-len(rest)]
	s = spec{fill: " ", align: '>'}
	if strings.Contains(flags, "+") {
		s.sign = "+"
	} else if strings.Contains(flags, " ") {
		s.sign = " "
	}
	s.width, rest = r.cutNumber(rest)
	if s.precision = -1; strings.HasPrefix(rest, ".") {
		s.precision, rest = r.cutNumber(rest[1:])
	}
	if rest == "" || strings.IndexByte("srdixXofeg", rest[0]) < 0 {
		r.refusef("the format %%%.10s", text)
	}
	if s.verb = rest[0]; strings.Contains(flags, "-") {
		s.align = '<'
	} else if strings.Contains(flags, "0") && s.verb != 's' && s.verb != 'r' {
		s.fill, s.align = "0", '='
	}
	return s, rest[1:]
}

// cutNumber reads a width or a precision.
func (r *renderer) cutNumber(text string) (n int, rest string) {
	for ; text != "" && isDigit(text[0]); text = text[1:] {
		n = n*10 + int(text[0]-'0')
		r.reserve(n)
	}
	return n, text
}

func (r *renderer) percentValue(s spec, v value) string {
	switch s.verb {
	case 's':
		return r.formatText(s, r.str(v))
	case 'r':
		return r.formatText(s, r.repr(v))
	case 'd', 'i':
		if s.verb = 'd'; is[float64](v) {
			v = r.truncate(v.(float64))
		}
	}
	return r.formatNumber(s, v)
}

func (r *renderer) formatText(s spec, text string) string {
	if s.precision >= 0 && s.precision < utf8.RuneCountInString(text) {
		text = string([]rune(text)[:s.precision])
	}
	return r.pad(s, "", text)
}

func (r *renderer) formatNumber(s spec, v value) string {
	var text string
	switch s.verb {
	case 'f', 'e', 'g':
		if s.precision < 0 {
			s.precision = 6
		}
		if s.verb == 'g' {
			text = formatGeneral(r.float(v), max(s.precision, 1))
		} else {
			text = strconv.FormatFloat(r.float(v), s.verb, s.precision, 64)
		}
	default:
		if s.precision >= 0 {
			r.refusef("a precision for a whole number")
		}
		base := [...]int{10, 16, 16, 8}[strings.IndexByte("dxXo", s.verb)]
		if text = strconv.FormatInt(r.integer(v), base); s.verb == 'X' {
			text = strings.ToUpper(text)
		}
	}
	text, negative := strings.CutPrefix(text, "-")
	if negative {
		s.sign = "-"
	}
	if s.grouped {
		for i := digitsEnd(text, 0) - 3; i > 0; i -= 3 {
			text = text[:i] + "," + text[i:]
		}
	}
	return r.pad(s, s.sign, text)
}

// formatGeneral is C's %g, which picks its notation by another rule than Go's.
func formatGeneral(f float64, precision int) string {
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

func (r *renderer) pad(s spec, sign, text string) string {
	n := max(0, s.width-len(sign)-utf8.RuneCountInString(text))
	r.reserve(n*len(s.fill) + len(text))
	switch s.align {
	case '<':
		return sign + text + strings.Repeat(s.fill, n)
	case '^':
		return strings.Repeat(s.fill, n/2) + sign + text + strings.Repeat(s.fill, n-n/2)
	case '=':
		return sign + strings.Repeat(s.fill, n) + text
	}
	return strings.Repeat(s.fill, n) + sign + text
}

// width returns an argument that says how wide a text is to be.
func (r *renderer) width(v value) int { return int(max(0, min(r.integer(v), math.MaxInt32))) }

// braceFormat is Python's str.format, for fields that are plain names or numbers.
func (r *renderer) braceFormat(format string, a arguments) string {
	var b strings.Builder
	automatic, manual := 0, false
	for {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			r.write(&b, format)
			return b.String()
		}
		if i+1 < len(format) && format[i+1] == format[i] {
			r.write(&b, format[:i+1])
			format = format[i+2:]
			continue
		}
		field, rest, closed := strings.Cut(format[i+1:], "}")
		if !closed || format[i] == '}' {
			r.failf("the format has a single %c", format[i])
		}
		name, specText, _ := strings.Cut(field, ":")
		if strings.ContainsAny(name, ".[!{") || strings.Contains(specText, "{") {
			r.refusef("the field {%.30s}", field)
		}
		v, ok := r.get(a.named, name)
		if name == "" {
			v, ok = r.item(tuple(a.positional), int64(automatic))
			automatic++
		} else if place, err := strconv.ParseUint(name, 10, 31); err == nil {
			v, ok = r.item(tuple(a.positional), int64(place))
			manual = true
		}
		if !ok || manual && automatic > 0 {
			r.failf("the format has no value for {%.30s}", field)
		}
		r.write(&b, format[:i])
		r.write(&b, r.braceValue(specText, v))
		format = rest
	}
}

func (r *renderer) braceValue(specText string, v value) string {
	if specText == "" {
		return r.str(v)
	}
	s, rest := spec{precision: -1}, specText
	if _, n := utf8.DecodeRuneInString(rest); n < len(rest) && strings.IndexByte("<>^", rest[n]) >= 0 {
		s.fill, rest = rest[:n], rest[n:]
	}
	if strings.IndexByte("<>^", rest[0]) >= 0 {
		s.align, rest = rest[0], rest[1:]
	}
	if strings.HasPrefix(rest, "+") {
		s.sign, rest = "+", rest[1:]
	}
	zeros := strings.HasPrefix(rest, "0")
	s.width, rest = r.cutNumber(rest)
	rest, s.grouped = strings.CutPrefix(rest, ",")
	if len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]) {
		s.precision, rest = r.cutNumber(rest[1:])
	}
	if rest == "" && is[int64](v) {
		rest = "d"
	}
	switch {
	case is[string](r.defined(v)) && (rest == "" || rest == "s") && s.sign == "" && !zeros && !s.grouped:
		s.fill, s.align = cmp.Or(s.fill, " "), cmp.Or(s.align, '<')
		return r.formatText(s, v.(string))
	case len(rest) != 1 || !strings.Contains("dxXofeg", rest) || s.grouped && (zeros || !strings.Contains("df", rest)):
		r.refusef("the format {:%.30s} for a %s", specText, typeName(v))
	case zeros:
		s.fill, s.align = cmp.Or(s.fill, "0"), cmp.Or(s.align, '=')
	}
	s.fill, s.verb = cmp.Or(s.fill, " "), rest[0]
	return r.formatNumber(s, v)
}

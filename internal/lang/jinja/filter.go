package jinja

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/str"
)

func (r *renderer) filterNamed(name string) *builtin {
	for _, family := range [...]func(string) (string, builtinFunc){textFilter, numberFilter, sequenceFilter, sqlFilter, r.dateFilter} {
		if params, run := family(name); run != nil {
			return &builtin{name, params, run}
		}
	}
	r.refusef("the filter %.40q", name)
	return nil
}

func textFilter(name string) (params string, run builtinFunc) {
	onText := func(f func(r *renderer, s string, a []value) string) builtinFunc {
		return func(r *renderer, v value, a []value) value { return like(v, f(r, r.str(v), a)) }
	}
	switch name {
	case "default", "d":
		return "default_value? boolean?", func(r *renderer, v value, a []value) value {
			if is[*undefined](v) || r.truth(a[1]) && !r.truth(v) {
				return or(a[0], "")
			}
			return v
		}
	case "string":
		return "", onText(func(_ *renderer, s string, _ []value) string { return s })
	case "upper", "lower", "capitalize":
		return "", onText(func(r *renderer, s string, _ []value) string { return r.changeCase(name, s) })
	case "title":
		return "", func(r *renderer, v value, _ []value) value { return r.titleWords(r.str(v)) }
	case "trim":
		return "chars?", onText(func(r *renderer, s string, a []value) string { return r.strip("strip", s, a[0]) })
	case "center":
		return "width?", onText(func(r *renderer, s string, a []value) string {
			return r.justify("center", s, r.width(or(a[0], int64(80))), " ")
		})
	case "replace":
		return "old new count?", func(r *renderer, v value, a []value) value {
			return r.replace(r.str(v), r.str(a[0]), r.str(a[1]), r.intOr(or(a[2], nil), -1))
		}
	case "indent":
		return "width? first? blank?", indent
	case "truncate":
		return "length? killwords? end? leeway?", truncate
	case "format":
		return "**", format
	case "tojson":
		return "indent?", func(r *renderer, v value, a []value) value {
			if a[0] == nil {
				return markup(r.json(v, "", ""))
			}
			return markup(r.json(v, "\n", r.spaces(a[0])))
		}
	case "safe":
		return "", func(r *renderer, v value, _ []value) value { return markup(r.str(v)) }
	case "escape", "e":
		return "", func(r *renderer, v value, _ []value) value {
			if is[markup](v) {
				return v
			}
			s := r.str(v)
			for _, pair := range [...][2]string{{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"'", "&#39;"}, {`"`, "&#34;"}} {
				s = r.replace(s, pair[0], pair[1], -1)
			}
			return markup(s)
		}
	}
	return "", nil
}

func (r *renderer) spaces(count value) string { return r.repeat(" ", r.integer(count)).(string) }

// titleWords is the filter title, whose words differ from those of the method.
func (r *renderer) titleWords(s string) string {
	separates := func(c rune) bool { return str.IsSpace(c) || strings.ContainsRune("-({[<", c) }
	var b strings.Builder
	for s != "" {
		word := strings.TrimLeftFunc(s, separates)
		r.write(&b, s[:len(s)-len(word)])
		s = strings.TrimLeftFunc(word, func(c rune) bool { return !separates(c) })
		for _, c := range word[:len(word)-len(s)] {
			r.write(&b, r.changeCase("upper", string(c))+r.changeCase("lower", word[len(string(c)):len(word)-len(s)]))
			break
		}
	}
	return b.String()
}

func indent(r *renderer, v value, a []value) value {
	margin, ok := a[0].(string)
	if !ok {
		margin = r.spaces(or(a[0], int64(4)))
	}
	var b strings.Builder
	for i, line := range r.lines(r.text(v) + "\n") {
		if i > 0 {
			r.write(&b, "\n")
		}
		if i == 0 && r.truth(a[1]) || i > 0 && (line != "" || r.truth(a[2])) {
			r.write(&b, margin)
		}
		r.write(&b, line)
	}
	return like(v, b.String())
}

func truncate(r *renderer, v value, a []value) value {
	if is[markup](v) || is[markup](a[2]) {
		r.refusef("truncating the result of tojson, escape or safe")
	}
	text, end := []rune(r.text(v)), r.text(or(a[2], "..."))
	length, leeway := r.intOr(a[0], 255), r.intOr(or(a[3], nil), 5)
	r.spend(len(text) / 4)
	if length < r.length(end) || leeway < 0 {
		r.failf("truncate needs a length that holds its end, and a leeway of 0 or more")
	}
	if int64(len(text))-leeway <= length {
		return v
	}
	kept := string(text[:length-r.length(end)])
	if i := strings.LastIndex(kept, " "); i >= 0 && !r.truth(a[1]) {
		kept = kept[:i]
	}
	return kept + end
}

func format(r *renderer, v value, a []value) value {
	args := a[0].(arguments)
	switch {
	case is[markup](v):
		r.refusef("formatting with the result of tojson, escape or safe")
	case args.named == nil:
		return r.percent(r.str(v), tuple(args.positional))
	case len(args.positional) > 0:
		r.failf("format takes named or unnamed arguments, but not both")
	}
	return r.percent(r.str(v), args.named)
}

func numberFilter(name string) (params string, run builtinFunc) {
	switch name {
	case "abs":
		return "", func(r *renderer, v value, _ []value) value {
			if math.Signbit(r.float(v)) {
				return r.unary("-", v)
			}
			return r.unary("+", v)
		}
	case "float":
		return "default?", func(r *renderer, v value, a []value) value {
			if f, ok := r.parseFloat(v); ok {
				return f
			}
			return or(a[0], 0.0)
		}
	case "int":
		return "default?", func(r *renderer, v value, a []value) value {
			if n, ok := asInt(v); ok {
				return n
			}
			f, ok := r.parseFloat(v)
			if !ok {
				return or(a[0], int64(0))
			}
			if s, ok := asText(v); ok && !strings.ContainsAny(s, ".eE") {
				n, err := strconv.ParseInt(strings.ReplaceAll(strings.TrimSpace(s), "_", ""), 10, 64)
				if err != nil {
					r.refusef("a whole number beyond 64 bits")
				}
				return n
			}
			return r.truncate(f)
		}
	case "round":
		return "precision? method?", round
	}
	return "", nil
}

// parseFloat is Python's float.
func (r *renderer) parseFloat(v value) (float64, bool) {
	if isNumber(r.defined(v)) {
		return r.float(v), true
	}
	if _, ok := asText(v); !ok {
		return 0, false
	}
	s := strings.TrimSpace(r.withoutOtherDigits(r.text(v)))
	for i := range len(s) {
		if s[i]|0x20 == 'x' || s[i] == '_' && (i == 0 || !isDigit(s[i-1]) || i+1 == len(s) || !isDigit(s[i+1])) {
			return 0, false
		}
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
	if strings.EqualFold(strings.TrimLeft(s, "+-"), "nan") {
		f = math.NaN()
	}
	return r.finite(f), err == nil
}

func (r *renderer) truncate(f float64) int64 {
	if f < math.MinInt64 || f >= math.MaxInt64 {
		r.refusef("a whole number beyond 64 bits")
	}
	return int64(f)
}

func round(r *renderer, v value, a []value) value {
	digits, f := r.intOr(a[0], 0), r.float(v)
	if digits < 0 || digits > 15 {
		r.refusef("rounding to %d digits", digits)
	}
	scale := int64(math.Pow10(int(digits)))
	switch method := r.text(or(a[1], "common")); {
	case method != "common" && method != "ceil" && method != "floor":
		r.failf("the method of round is common, ceil or floor")
	case method == "common" && is[float64](v):
		f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'f', int(digits), 64), 64)
	case method == "common":
		return r.integer(v)
	case is[float64](v):
		scaled := math.Floor(r.finite(f * float64(scale)))
		if method == "ceil" {
			scaled = math.Ceil(f * float64(scale))
		}
		f, _ = new(big.Rat).Quo(new(big.Rat).SetFloat64(scaled), big.NewRat(scale, 1)).Float64()
	}
	return f
}

package eval

import (
	"regexp"
	"strings"
	"time"
)

// strptime returns the arguments of datetime that those of datetime.strptime stand for.
// It returns none unless the text is ASCII and the format has only numbers in it.
func (t *Thread) strptime(a Args) Args {
	text, hasText := a.Get(0, "").(Str)
	format, hasFormat := a.Get(1, "").(Str)
	isASCII := !strings.ContainsFunc(string(text+format), func(r rune) bool { return r > '~' || r < ' ' })
	pattern, isNumeric := datePattern(string(format))
	if !hasText || !hasFormat || !isASCII || !isNumeric || len(format) > longText {
		return Args{}
	}
	t.Spend(generatorSteps + compileSteps*len(pattern) + len(text))
	re := regexp.MustCompile(pattern)
	groups := re.FindStringSubmatch(string(text))
	if groups == nil || groups[0] != string(text) {
		t.Raise("ValueError", "time data %s does not match format %s", Describe(text), Describe(format))
	}
	numbers := []Value{Int(1900), Int(1), Int(1), Int(0), Int(0), Int(0)}
	for i, directive := range dateDirectives {
		if group := re.SubexpIndex(string(directive)); group >= 0 {
			numbers[i] = t.number(strings.TrimSpace(groups[group]), 10, false)
		}
	}
	return Args{Pos: numbers}
}

// dateDirectives holds the letters in a format for the arguments of datetime, in their order.
const dateDirectives = "YmdHMS"

// datePattern returns the regular expression for a format of strptime. A number takes
// two digits if those are in its range, and otherwise one.
func datePattern(format string) (pattern string, ok bool) {
	numbers := []string{`\d{4}`, `1[0-2]|0?[1-9]`, `3[01]|[12]\d|[0 ]?[1-9]`, `2[0-3]|[01]?\d`, `[0-5]?\d`, `6[01]|[0-5]?\d`}
	pieces := strings.Split(format, "%")
	if len(pieces) > 1+len(dateDirectives) || strings.Contains(format, "  ") {
		return "", false
	}
	literal := func(text string) string { return strings.ReplaceAll(regexp.QuoteMeta(text), " ", " +") }
	pattern = "(?i)^" + literal(pieces[0])
	for _, piece := range pieces[1:] {
		directive := piece[:min(1, len(piece))]
		i := strings.Index(dateDirectives, directive)
		if i < 0 || strings.Count(format, "%"+directive) > 1 || directive == "" {
			return "", false
		}
		pattern += "(?P<" + directive + ">" + numbers[i] + ")" + literal(piece[1:])
	}
	return pattern, true
}

// fromISOFormat is strptime for datetime.fromisoformat, in the forms that every version of Python takes.
func fromISOFormat(a Args) Args {
	text, _ := a.Get(0, "").(Str)
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05"} {
		if at, err := time.Parse(layout, string(text)); err == nil && at.Format(layout) == string(text) {
			return Args{Pos: []Value{Int(at.Year()), Int(at.Month()), Int(at.Day()), Int(at.Hour()), Int(at.Minute()), Int(at.Second())}}
		}
	}
	return Args{}
}

package secret

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/charset"
)

// followsName holds the characters that may stand between a name and its value.
var followsName = charset.Of(`=:\` + quotes + blanks)

// setting returns the value of the name at [start, end), if that names a secret.
func (s *scanner) setting(start, end int) Span {
	name := s.text[start:end]
	if end == len(s.text) || !followsName[s.text[end]] {
		return Span{}
	}
	level := OfName(name)
	before := s.text[:start]
	if strings.HasSuffix(before, "?") || strings.HasSuffix(before, "&") || strings.HasSuffix(before, "&amp;") {
		level = ofParameter(name)
	}
	if name == "BY" && strings.HasSuffix(before, "IDENTIFIED ") {
		level = Likely
	}
	if level < Likely {
		return Span{}
	}

	closed := s.skip(end, `\`+quotes+"]")
	isQuoted := closed > end
	sign := s.skip(closed, blanks)
	next := s.skip(sign+1, spaces)
	var from, to int
	switch {
	case s.isAt(end, "=") && !s.isAt(end+1, "="): // NAME=value
		from, to = s.assigned(start, end+1)
		level = s.ofAssignment(start, end, to, level)
	case s.isAt(sign, "="): // NAME = "value"
		from, to, _ = s.quoted(next)
		level = s.ofAssignment(start, end, to, level)
	case isQuoted && s.isAt(sign, ":"): // "NAME": "value"
		from, to = s.literal(next)
	case isQuoted && s.isAt(sign, ",") && isFlag(name): // "--NAME", "value"
		if !s.startsFlag(next) {
			from, to, _ = s.quoted(next)
		}
	case isQuoted && s.isAt(sign, ",") && s.followsSetter(start): // set("NAME", "value")
		from, to, _ = s.quoted(next)
		level = Likely
	case s.isAt(end, ":"): // NAME: value
		from, to = s.field(start, s.skip(end+1, blanks))
		level = Likely
	case isQuoted:
	case isFlag(name): // --NAME value
		if at := s.nextWord(end); !s.startsFlag(at) {
			from, to = s.word(at)
		}
	case name == strings.ToUpper(name): // SQL's NAME 'value'
		from, to, _ = s.quoted(sign)
		level = Likely
	}
	if from >= to {
		return Span{}
	}
	return Span{from, to, name, level}
}

// ofAssignment returns the level of NAME=value. It is certain only where the form
// rules out a comparison in SQL: in a flag, a variable, or a list of settings.
func (s *scanner) ofAssignment(start, end, valueEnd int, level Level) Level {
	name := s.text[start:end]
	isTight := s.isAt(end, "=")
	isVariable := name == strings.ToUpper(name) && name != "TOKEN" && name != "PASSWORD"
	isProperty := strings.Count(name, ".") > 1
	follows := s.isAt(start-1, "?&,:") || s.isAt(s.before(start, blanks), ";")
	precedes := s.isAt(valueEnd, ";&") && s.startsSetting(valueEnd+1)
	if s.listsSettings() || isTight && (isFlag(name) || isVariable || isProperty || follows || precedes) {
		return level
	}
	return Likely
}

// assigned returns the value at an offset, right after the = of the name at start.
func (s *scanner) assigned(start, at int) (from, to int) {
	opener := start - 1
	isEnclosed := s.isAt(opener, quotes)
	if isEnclosed && s.isAt(at, s.text[opener:start]) && s.endsString(at+1) { // "NAME=" + value
		return 0, 0
	}
	if from, to, ok := s.quoted(at); ok {
		return from, to
	}
	if s.isAt(at, "{") && s.isAt(s.before(start, blanks), ";") { // ODBC's braces
		value, _, _ := strings.Cut(s.text[at+1:], "}")
		return at + 1, at + 1 + len(value)
	}
	if s.isCode(start, at) {
		return 0, 0
	}
	from, to = s.word(at)
	if !isEnclosed || isPlaceholder(s.text[from:to]) {
		return from, to
	}
	// In "NAME=two words" the quotes hold one argument, unless they hold a script or more settings.
	opener = s.openerBefore(start)
	isScript := opener == 0 || strings.HasSuffix(s.text[:opener], "c ")
	if !isScript && !(s.isAt(to, ";&") && isKeyword(s.text[start:at-1])) {
		_, end, _ := s.quoted(opener)
		to = max(to, end)
	}
	return from, to
}

// isKeyword reports whether a name may be that of a connection string's setting,
// rather than a flag, a property or a variable.
func isKeyword(name string) bool { return !strings.ContainsAny(name, ".-_") }

// isCode reports whether the value at an offset is computed, as in f(password=pw)
// and password=get("x"), or is a field of a format string.
func (s *scanner) isCode(start, at int) bool {
	if s.isAt(at, "{") {
		return s.isAt(s.skip(at+1, identifier+"."), "}[(")
	}
	end := s.skip(at, identifier+".")
	if end == at || s.isAt(at, digits) {
		return false
	}
	isArgument := s.isAt(s.before(start, spaces), "(,") && s.isAt(start-1, "("+spaces)
	takesText := s.isAt(end, "([") && s.isAt(end+1, quotes+")")
	return takesText || isArgument && s.isAt(end, ",)([\r\n")
}

// startsFlag reports whether the word at an offset is another flag, and so no value.
func (s *scanner) startsFlag(at int) bool {
	return strings.HasPrefix(s.text[s.skip(at, quoting):], "--")
}

// nextWord returns the offset of a command's next word, which may be on a continued line.
func (s *scanner) nextWord(at int) int {
	at = s.skip(at, spaces)
	for s.isAt(at, `\`) && s.isAt(at+1, "\r\n") {
		at = s.skip(at+1, spaces)
	}
	return at
}

// literal returns the string or the number at an offset.
func (s *scanner) literal(at int) (from, to int) {
	if from, to, ok := s.quoted(at); ok {
		return from, to
	}
	return at, s.skip(at, digits)
}

// field returns the value at an offset of a header, or of a line of YAML, whose
// name is at start. Several words would be prose.
func (s *scanner) field(start, at int) (from, to int) {
	if first := s.before(start, blanks+"-"); first >= 0 && !s.isAt(first, "\n{,"+quotes) || !s.isAt(at-1, blanks) {
		return 0, 0
	}
	if scheme := s.skip(at, identifier); slices.Contains(httpSchemes, s.text[at:scheme]) && s.isAt(scheme, blanks) {
		at = scheme + 1
	}
	if from, to, ok := s.quoted(at); ok {
		return from, to
	}
	from, to = s.word(at)
	if after := s.skip(to, blanks); after < len(s.text) && !s.isAt(after, "\r\n#,\\"+quotes) {
		return 0, 0
	}
	return from, to
}

// word returns the value at an offset, within its quotes or up to a space or the next setting.
func (s *scanner) word(at int) (from, to int) {
	if from, to, ok := s.quoted(at); ok {
		return from, to
	}
	to = at
	for to < len(s.text) && !s.endsWord(to) {
		to = max(to+1, s.skip(to, quoting))
	}
	return at, at + len(strings.TrimRight(s.text[at:to], `\`))
}

// endsWord reports whether a value without quotes ends at an offset. A password may
// hold any mark, so one ends it only if it looks like the end of something.
func (s *scanner) endsWord(at int) bool {
	isLast := at+1 == len(s.text) || s.isAt(at+1, spaces)
	switch s.text[at] {
	case ' ', '\t', '\r', '\n':
		return true
	case '"', '\'', '\\':
		end := s.skip(at, quoting)
		return strings.ContainsAny(s.text[at:end], quotes) && s.endsString(end)
	case ';', '&', ',', ')', '|':
		return isLast || s.startsSetting(at+1) || s.isAt(at+1, quotes) || strings.HasPrefix(s.text[at:], "&& ")
	}
	return false
}

// startsSetting reports whether NAME= stands at an offset. As in "User Id", the name may have two words.
func (s *scanner) startsSetting(at int) bool {
	end := s.skip(at, nameCharacters)
	if s.isAt(end, " ") && s.isAt(end+1, capitals) {
		end = s.skip(end+1, nameCharacters)
	}
	return end > at && s.isAt(end, "=")
}

// continuesWithSetting reports whether a value is followed by another setting, as in "x;User=me".
func continuesWithSetting(value string) bool {
	s := scanner{text: value}
	for at := range len(value) {
		if s.isAt(at, ";&") && s.startsSetting(at+1) {
			return true
		}
	}
	return false
}

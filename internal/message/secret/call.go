package secret

import (
	"slices"
	"strings"
)

var setters = strings.Fields("set setenv setattr setdefault put putenv putheader add option config conf")

// Sets reports whether a function of this name takes the name of a setting and then
// its value, as Spark's conf.set, config and option do.
func Sets(function string) bool {
	words := wordsOf(function)
	return len(words) > 0 && slices.Contains(setters, words[0])
}

// followsSetter reports whether the quoted name at an offset is the first argument of such a function.
func (s *scanner) followsSetter(start int) bool {
	bracket := s.before(start, quoting+spaces)
	if !s.isAt(bracket, "(") {
		return false
	}
	return Sets(strings.TrimSpace(s.text[s.before(bracket, identifier)+1 : bracket]))
}

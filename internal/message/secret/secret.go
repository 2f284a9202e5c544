// Package secret decides what a credential is, for messages, reports, outputs and
// the state alike.
//
// It is asked about one value at a time: a name, a setting, a list of arguments,
// or a text such as a URL, a connection string or a command. It answers with the
// place of each secret, so that whatever stands beside one is kept. A template or
// a variable only stands for a secret, and is none.
package secret

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/charset"
)

// A Level says how sure it is that something is a secret. What is done about one
// depends on the cost of a mistake.
type Level int

// The levels.
const (
	None     Level = iota
	Possible       // enough to keep a value from the command line out of a file
	Likely         // enough to hide it
	Certain        // enough to warn of it, or to refuse it
)

// Stars is what is shown in place of a secret.
const Stars = "***"

// Hole stands, in a text, for a part that is not known.
const Hole = "\x00"

// A Span is the place of a secret within a text. It holds no [Hole] and no template.
type Span struct {
	Start, End int
	Name       string // under which it stands
	Level      Level  // Likely or Certain
}

// announcing holds the characters without which a text announces nothing.
var announcing = charset.Of("=:- ")

// InText returns the secrets that a text announces by its own form, in order.
func InText(text string) []Span {
	if !announcing.OccursIn(text) {
		return nil
	}
	s := newScanner(text)
	s.scan()
	return s.spans()
}

// InSetting returns the secrets in the value of a key, a variable or a flag.
func InSetting(name, value string) []Span {
	level := OfName(name)
	isDirectory := strings.HasSuffix(name, "PWD") && len(name) <= len("OLDPWD") && strings.HasPrefix(value, "/")
	if level < Likely || isDirectory {
		return InText(value)
	}
	s := newScanner(value)
	s.add(Span{0, len(value), name, level})
	return s.spans()
}

// InArgument returns the secrets in one of a program's arguments, given the one before it.
func InArgument(previous, argument string) []Span {
	if isFlag(previous) && OfName(previous) >= Likely && !strings.HasPrefix(argument, "--") {
		return InSetting(previous, argument)
	}
	// No shell splits an argument, so its value runs to the end.
	name, value, _ := strings.Cut(argument, "=")
	isScript := previous == "-c" || previous == "-lc"
	if isScript || !isName(name) || OfName(name) < Likely || isKeyword(name) && continuesWithSetting(value) {
		return InText(argument)
	}
	spans := InSetting(name, value)
	for i := range spans {
		spans[i].Start += len(name) + 1
		spans[i].End += len(name) + 1
	}
	return spans
}

// AnyCertain reports whether one of the spans is certain to be a secret.
func AnyCertain(spans []Span) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.Level == Certain })
}

// Mask returns a text with [Stars] for each secret that [InText] finds.
func Mask(text string) string { return Cover(text, InText(text)) }

// Cover returns a text with [Stars] for each of its spans.
func Cover(text string, spans []Span) string {
	if len(spans) == 0 {
		return text
	}
	var covered strings.Builder
	copied := 0
	for _, s := range spans {
		covered.WriteString(text[copied:s.Start])
		covered.WriteString(Stars)
		copied = s.End
	}
	covered.WriteString(text[copied:])
	return covered.String()
}

// MaskArguments returns a program's arguments with [Stars] for each secret.
func MaskArguments(arguments []string) []string {
	masked := make([]string, len(arguments))
	previous := ""
	for i, argument := range arguments {
		masked[i] = Cover(argument, InArgument(previous, argument))
		previous = argument
	}
	return masked
}

// NameOfValue returns the name under which an entry of a mapping stands. That is
// its key, except in {name: N, value: V}. lookUp returns the text at another key.
func NameOfValue(key string, lookUp func(key string) string) string {
	var others []string
	switch key {
	case "value":
		others = []string{"name", "key"}
	case "Value":
		others = []string{"Name", "Key"}
	}
	for _, other := range others {
		if name := lookUp(other); name != "" {
			return name
		}
	}
	return key
}

package secret

import (
	"fmt"
	"strings"
)

// Safe marks an argument of [Format] whose secrets are hidden already.
type Safe struct{ Value any }

// Format is fmt.Sprintf with [Stars] for each secret. Each argument is a value by
// itself, so the words of the format are never taken for a part of one.
func Format(format string, args []any) string {
	if len(args) == 0 {
		return Mask(fmt.Sprintf(format, args...))
	}
	shown := make([]any, len(args))
	for i, arg := range args {
		shown[i] = withoutSecrets(arg)
	}
	message := fmt.Sprintf(format, shown...)
	return Cover(message, wholeArguments(message, args))
}

// withoutSecrets returns what is formatted in the place of an argument.
func withoutSecrets(arg any) any {
	switch arg := arg.(type) {
	case Safe:
		return arg.Value
	case []string:
		return MaskArguments(arg)
	}
	text := textOf(arg)
	if masked := Mask(text); masked != text {
		return masked
	}
	return arg
}

// wholeArguments returns the places in a message of the arguments that are secrets
// because the format puts a name before them, as "%s=%s" may.
func wholeArguments(message string, args []any) (whole []Span) {
	spans := InText(message)
	if len(spans) == 0 {
		return nil
	}
	var texts []string
	for _, arg := range args {
		switch arg := arg.(type) {
		case Safe:
			texts = append(texts, strings.Trim(textOf(arg.Value), `"`))
		case []string:
		default:
			texts = append(texts, textOf(arg))
		}
	}
	for _, s := range spans {
		length := 0
		for _, text := range texts {
			if strings.HasPrefix(message[s.Start:], text) {
				length = max(length, len(text))
			}
		}
		if length > 0 && (len(whole) == 0 || whole[len(whole)-1].End <= s.Start) {
			whole = append(whole, Span{Start: s.Start, End: s.Start + length})
		}
	}
	return whole
}

func textOf(arg any) string {
	if text, isText := arg.(string); isText {
		return text
	}
	return fmt.Sprint(arg)
}

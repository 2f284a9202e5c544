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
	var texts []string
	for i, arg := range args {
		switch arg := arg.(type) {
		case Safe:
			shown[i] = arg.Value
			texts = append(texts, strings.Trim(fmt.Sprint(arg.Value), `"`))
		case []string:
			shown[i] = MaskArguments(arg)
		default:
			text := fmt.Sprint(arg)
			shown[i] = arg
			if masked := Mask(text); masked != text {
				shown[i] = masked
			}
			texts = append(texts, text)
		}
	}

	// A whole argument is a secret if the format puts a name before it, as "%s=%s" may.
	message := fmt.Sprintf(format, shown...)
	var whole []Span
	for _, s := range InText(message) {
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
	return Cover(message, whole)
}

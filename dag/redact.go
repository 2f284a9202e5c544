package dag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// Redact returns v with *** in place of each credential that it spells out: the
// value of a key or a flag such as password, and the password within a URL, a
// connection string or a command. What is only known later stays as it is.
//
// The result is for showing. To have a value's own name considered, pass a [Dict].
func Redact(v Value) Value { return redact(v, secret.InText) }

// A secretFinder returns the secrets in a text that stands at some place.
type secretFinder func(text string) []secret.Span

func redact(v Value, find secretFinder) Value {
	switch v := v.(type) {
	case String:
		if spans := find(string(v)); len(spans) > 0 {
			return String(secret.Cover(string(v), spans))
		}
	case Int:
		if len(find(v.String())) > 0 {
			return String(secret.Stars)
		}
	case Concat:
		pieces := make([]string, len(v))
		for i, part := range v {
			pieces[i] = knownText(part)
		}
		parts := slices.Clone(v)
		for i, piece := range coverPieces(pieces, "", find) {
			if _, known := v[i].(String); !known {
				parts[i] = Redact(v[i])
			} else if piece != pieces[i] {
				parts[i] = String(piece)
			}
		}
		return parts
	case List:
		return List(redactItems(v, find))
	case Dict:
		return redactEntries(v, find)
	case Call:
		// The default of a look-up, as in getenv("DB_PASSWORD", "x"), stands under that name.
		if isLookUp := strings.HasSuffix(v.Func.Name, "get") || v.Func.Name == "getenv"; isLookUp && len(v.Args) > 0 {
			find = under(knownText(v.Args[0]), secret.InText)
			return Call{v.Func, slices.Concat(v.Args[:1], redactItems(v.Args[1:], find)), redactEntries(v.Kwargs, find)}
		}
		return Call{v.Func, redactItems(v.Args, secret.InText), redactEntries(v.Kwargs, secret.InText)}
	case Expr:
		return Expr{v.Lang, coverPieces(v.Text, secret.Hole, secret.InText), redactItems(v.Holes, secret.InText)}
	}
	return v
}

// redactItems takes a list for a program's arguments, unless it stands under a secret's name.
func redactItems(items []Value, find secretFinder) []Value {
	redacted, previous := slices.Clone(items), ""
	hidesAll := len(find("x")) > 0
	for i, item := range items {
		if hidesAll {
			redacted[i] = redact(item, find)
		} else {
			redacted[i] = redact(item, func(text string) []secret.Span { return secret.InArgument(previous, text) })
		}
		previous = knownText(item)
	}
	return redacted
}

func redactEntries(entries Dict, find secretFinder) Dict {
	redacted := slices.Clone(entries)
	lookUp := func(key string) string {
		text, _ := entries.Get(key).(String)
		return string(text)
	}
	for i, e := range entries {
		redacted[i] = Entry{secret.Mask(e.Key), redact(e.Value, under(secret.NameOfValue(e.Key, lookUp), find))}
	}
	return redacted
}

// under returns the finder for what stands under a name, within a place that has outer.
func under(name string, outer secretFinder) secretFinder {
	if !secret.Named(name) {
		return outer
	}
	return func(text string) []secret.Span { return secret.InSetting(name, text) }
}

func knownText(v Value) string {
	if text, ok := v.(String); ok {
		return string(text)
	}
	return secret.Hole
}

// coverPieces covers the secrets of the one text that pieces make, with joint
// between them. No secret spans a hole, so each lies within one piece.
func coverPieces(pieces []string, joint string, find secretFinder) []string {
	spans := find(strings.Join(pieces, joint))
	if len(spans) == 0 {
		return pieces
	}
	covered, start := make([]string, len(pieces)), 0
	for i, piece := range pieces {
		var own []secret.Span
		for end := start + len(piece); len(spans) > 0 && spans[0].Start < end; spans = spans[1:] {
			own = append(own, secret.Span{Start: spans[0].Start - start, End: min(spans[0].End, end) - start})
		}
		covered[i] = secret.Cover(piece, own)
		start += len(piece) + len(joint)
	}
	return covered
}

// sprintf formats the text of a diagnostic, without the secrets of its arguments.
func sprintf(format string, args ...any) string {
	if false {
		_ = fmt.Sprintf(format, args...) // so that vet checks the callers
	}
	redacted := slices.Clone(args)
	for i, arg := range args {
		if v, ok := arg.(Value); ok {
			redacted[i] = secret.Safe{Value: Redact(v)}
		}
	}
	return secret.Format(format, redacted)
}

// Package secret recognises credentials by the names under which they stand.
package secret

import (
	"slices"
	"strings"
	"unicode"
)

// Named reports whether a key, a variable or a flag of this name holds a secret.
func Named(name string) bool {
	name = strings.Map(func(c rune) rune {
		if !unicode.IsLetter(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, name)
	endings := []string{"password", "passwd", "pwd", "passphrase", "secret", "token", "apikey", "accesskey", "accesskeyid", "accountkey", "secretkey", "privatekey", "credentials"}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// Mask returns text with *** for each secret: the password of a URL, and the value
// in NAME=value, --NAME value, "--NAME", "value" and "NAME": "value". The text may
// be a command, code or prose that quotes them, and may be cut short.
func Mask(text string) string {
	var masked strings.Builder
	copied := 0
	for at := 0; at < len(text); {
		end := skip(text, at, nameCharacters)
		if end == at {
			at++
			continue
		}
		from, to := secretAfter(text, at, end)
		if from < to && !isPlaceholder(text[from:to]) {
			masked.WriteString(text[copied:from] + "***")
			copied = to
		}
		at = max(end, to)
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

const (
	nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	quotes         = `"'`
	wordEnds       = " \t\r\n" + quotes
)

// secretAfter returns the range of the secret, if any, that the name text[start:end] announces.
func secretAfter(text string, start, end int) (from, to int) {
	name := text[start:end]
	if strings.HasPrefix(text[end:], "://") {
		from = end + len("://")
		authority := text[from:find(text, from, "/"+wordEnds)]
		if colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@'); 0 <= colon && colon < at {
			return from + colon + 1, from + at
		}
		return 0, 0
	}
	// Hadoop's properties for Azure end in the name of the account.
	if !Named(name) && !strings.Contains(name, ".account.key.") && !strings.Contains(name, ".client.secret.") {
		return 0, 0
	}
	closed := skip(text, end, `\`+quotes)
	from = skip(text, closed, " \t")
	isFlag, isQuoted := name[0] == '-', closed > end
	switch rest := text[from:]; {
	case strings.HasPrefix(rest, "=") && from == end:
		from++
	case strings.HasPrefix(rest, "="), isQuoted && strings.HasPrefix(rest, ":"), isQuoted && isFlag && strings.HasPrefix(rest, ","):
		if from = skip(text, from+1, " \t"); openingQuote(text[from:]) == "" {
			return 0, 0 // code or prose, not a literal
		}
	case !isFlag || isQuoted || from == end || strings.HasPrefix(rest, "--"):
		return 0, 0
	}
	closer := openingQuote(text[from:])
	if from += len(closer); closer == "" {
		if start == 0 || isFlag && text[end] != '=' || !strings.Contains(quotes, text[start-1:start]) {
			return from, find(text, from, wordEnds)
		}
		closer = text[start-1 : start] // all of "NAME=value" is quoted
	}
	for to = from; to < len(text) && !strings.HasPrefix(text[to:], closer); to++ {
		if text[to] == '\\' {
			to++
		}
	}
	return from, min(to, len(text))
}

// openingQuote returns the quote, escaped or not, with which text starts.
func openingQuote(text string) string {
	if at := skip(text, 0, `\`); at < len(text) && strings.Contains(quotes, text[at:at+1]) {
		return text[:at+1]
	}
	return ""
}

// isPlaceholder reports whether a value only stands for one: a template, or a part of advice.
func isPlaceholder(value string) bool {
	bare := strings.TrimRight(value, ".,;")
	return strings.HasPrefix(value, "{{") || bare == "" || bare == "…" || bare == "VALUE"
}

// skip returns the first offset from at on whose character is not in set.
func skip(text string, at int, set string) int {
	for at < len(text) && strings.IndexByte(set, text[at]) >= 0 {
		at++
	}
	return at
}

// find returns the first offset from at on whose character is in set, or the text's length.
func find(text string, at int, set string) int {
	if i := strings.IndexAny(text[at:], set); i >= 0 {
		return at + i
	}
	return len(text)
}

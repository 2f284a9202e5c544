package codec

import (
	"slices"
	"strings"
	"unicode"
)

func isReference(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("_-./", r)
	})
}

// isPlaceholder reports whether text is filled in later, as "{{ conn.db.password }}" is.
func isPlaceholder(text string) bool {
	return strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "${")
}

// holdsPassword reports whether text is a URL with a password, before its host
// or among its parameters.
func holdsPassword(text string) bool {
	_, rest, isURL := strings.Cut(text, "://")
	if !isURL {
		return false
	}
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		if _, password, _ := strings.Cut(authority[:at], ":"); password != "" && !isPlaceholder(password) {
			return true
		}
	}
	for parameter := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '?' || r == '&' || r == ';' }) {
		if name, value, _ := strings.Cut(parameter, "="); value != "" && namesSecret(name) && !isPlaceholder(value) {
			return true
		}
	}
	return false
}

// namesSecret reports whether a setting with this name holds a secret, as
// "fs.s3a.secret.key" does and "secret_name" does not.
func namesSecret(name string) bool {
	name = strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	endings := []string{"password", "passwd", "secret", "secretkey", "secretaccesskey", "apikey", "privatekey",
		"accountkey", "accesstoken", "authtoken", "apitoken", "sessiontoken", "sastoken"}
	return name == "token" || name == "pwd" ||
		slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

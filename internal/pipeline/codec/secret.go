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

// holdsPassword reports whether text is a URL with a password or a signature, or
// a connection string such as "Server=db;Password=x".
func holdsPassword(text string) bool {
	_, rest, isURL := strings.Cut(text, "://")
	switch {
	case isURL && startsWithPassword(rest):
		return true
	case isURL:
		text = rest
	case !strings.Contains(text, ";"):
		return false
	}
	for parameter := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '?' || r == '&' || r == ';' }) {
		name, value, _ := strings.Cut(strings.TrimSpace(parameter), "=")
		name = strings.ToLower(name)
		signs := isURL && (name == "sig" || strings.HasSuffix(name, "signature"))
		if (signs || namesSecret(name)) && !strings.Contains(name, " ") && value != "" && !isPlaceholder(value) {
			return true
		}
	}
	return false
}

// startsWithPassword reports whether what follows a URL's scheme starts with
// "USER:PASSWORD@". The password may hold a slash, as keys in base64 often do.
func startsWithPassword(rest string) bool {
	user, password, _ := strings.Cut(rest[:max(0, strings.LastIndexByte(rest, '@'))], ":")
	afterDigits := strings.TrimLeft(password, "0123456789")
	isPort := afterDigits != password && strings.IndexAny(afterDigits, "/?;") == 0
	return password != "" && !isPort && !isPlaceholder(password) && !strings.ContainsAny(user, "/?;[")
}

// namesSecret reports whether a setting with this name holds a secret, as
// "fs.s3a.secret.key" does and "secret_name" does not.
func namesSecret(name string) bool {
	if strings.Contains(name, "fs.azure.account.key.") { // the account's host follows
		return true
	}
	name = strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	endings := []string{"password", "passwd", "pwd", "passphrase", "secret", "secretkey", "secretaccesskey", "sharedaccesskey",
		"apikey", "privatekey", "accountkey", "accesstoken", "authtoken", "apitoken", "bearertoken", "refreshtoken",
		"sessiontoken", "sastoken"}
	return name == "token" || name == "authorization" ||
		slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

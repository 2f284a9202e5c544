package secret

import (
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/charset"
)

var (
	endsURL      = charset.Of(spaces + `"`)
	endsOracleID = charset.Of(spaces + ":")
)

// locator returns the rest of the URL that goes on at an offset. It ends at the
// next URL, so that a list of them is read once.
func (s *scanner) locator(from int, ends *charset.Set) string {
	end := from
	for end < len(s.text) && !ends[s.text[end]] && !strings.HasPrefix(s.text[end:], "://") && !strings.HasPrefix(s.text[end:], "jdbc:") {
		end++
	}
	return s.text[from:end]
}

// userInfo returns the password of SCHEME://USER:PASSWORD@HOST. People leave a
// slash or an at sign in it unescaped, and an at sign in the user.
func (s *scanner) userInfo(scheme string, from int) Span {
	url := s.locator(from, endsURL)
	user, rest, hasColon := strings.Cut(url, ":")
	if token, _, ok := strings.Cut(user, "@"); ok && isAccessToken(scheme, token) {
		return Span{from, from + len(token), "the token of a URL", Likely}
	}
	first := strings.IndexByte(rest, '@')
	if !hasColon || first < 0 {
		return Span{}
	}
	afterDigits := strings.TrimLeft(rest, digits)
	isPort := afterDigits != rest && strings.IndexAny(afterDigits, "/?;,'") == 0
	isImage := strings.HasPrefix(rest[first+1:], "sha256:") // NAME:TAG@DIGEST
	if isPort || isImage || strings.ContainsAny(user, "/?;['") {
		return Span{}
	}
	authority := rest
	if end := strings.IndexAny(rest[first:], "/?;,'"); end >= 0 {
		authority = rest[:first+end]
	}
	start := from + len(user) + 1
	return Span{start, start + strings.LastIndexByte(authority, '@'), "the password of a URL", Certain}
}

// isAccessToken reports whether the user of a URL is too long for a person's name.
func isAccessToken(scheme, user string) bool {
	return strings.HasPrefix(scheme, "http") && len(user) >= 32 && isName(user)
}

// oracleLogin returns the password of oracle:DRIVER:USER/PASSWORD@HOST, given the offset of DRIVER.
func (s *scanner) oracleLogin(from int) Span {
	colon := s.skip(from, identifier)
	slash := s.skip(colon+1, nameCharacters+Hole+`#$"[]`)
	if !s.isAt(colon, ":") || !s.isAt(slash, "/") {
		return Span{}
	}
	const name = "the password of a URL"
	if start, end, ok := s.quoted(slash + 1); ok {
		return Span{start, end, name, Certain}
	}
	password, _, hasHost := strings.Cut(s.locator(slash+1, endsOracleID), "@")
	if !hasHost {
		return Span{}
	}
	return Span{slash + 1, slash + 1 + len(password), name, Certain}
}

// privateKey returns the body of a key in PEM form, given the offset after its BEGIN.
func (s *scanner) privateKey(from int) Span {
	const dashes = "-----"
	end := s.skip(from, capitals+" ")
	if !strings.HasSuffix(s.text[from:end], "PRIVATE KEY") || !strings.HasPrefix(s.text[end:], dashes) {
		return Span{}
	}
	start := end + len(dashes)
	body, _, _ := strings.Cut(s.text[start:], dashes)
	return Span{start, start + len(body), "a private key", Certain}
}

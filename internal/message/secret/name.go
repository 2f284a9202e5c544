package secret

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Names are compared by their letters alone, in lower case, so that DB_PASSWORD,
// db.password2 and dbPassword all end in "password".
var (
	certainEndings = strings.Fields(`password passwd pwd passphrase secret secretkey secretaccesskey sharedaccesskey
		sharedaccesssignature apikey privatekey accountkey authuserinfo`)
	// A token may as well be a word of a text, or a place in a listing.
	certainTokens = strings.Fields(`access api auth bearer bot databricks github gitlab jwt personal private refresh sas
		secret security session slack vault`)
	likelyEndings = strings.Fields(`token accesskey accesskeyid credential credentials authorization keyfiledict keyfilejson
		encryptionkey fernetkey signingkey storagekey`)
	likelyWords = strings.Fields("pass pw sas")
	// Airflow hides the value of a Variable whose name holds one of these anywhere.
	mentions = strings.Fields("password passwd passphrase secret token apikey accesskey privatekey authorization credential keyfile")
	// Hadoop's properties for Azure end in the name of the account.
	ofAccount = strings.Fields("fs.azure.account.key. .client.secret. fs.azure.sas.fixed.token.")

	// Words that may follow the name of a secret, and words that make it the name of a switch.
	variants = strings.Fields("prod production dev staging stage test qa uat old new value string v b base encoded plain")
	switches = strings.Fields("no ask prompt use require requires has is")
)

// Named reports whether a key, a variable or a flag of this name is likely to hold a secret.
func Named(name string) bool { return OfName(name) >= Likely }

// OfName returns how sure it is that a key, a variable or a flag of this name holds a secret.
func OfName(name string) Level {
	if !hasStem(name) {
		return None
	}
	lower := strings.ToLower(name)
	words := wordsOf(name)
	letters := strings.Join(words, "")
	switch {
	case namesKubernetesSecret(lower, letters), len(words) > 1 && slices.Contains(switches, words[0]):
		// The value names a secret, or says whether there is one.
	case isCertain(lower, letters):
		return Certain
	case isLikely(words):
		return Likely
	}
	if containsAny(letters, mentions) {
		return Possible
	}
	return None
}

// Each name of a secret holds one of the stems, which spares most names the cost of being split.
var stems = []string{"pass", "pw", "secret", "key", "token", "cred", "auth", "sas", "signature"}

// opensStem tells whether a stem may start with two given bytes. It takes them modulo 32,
// where both cases of a letter are the same.
var opensStem = func() (pairs [32][32]bool) {
	for _, stem := range stems {
		pairs[stem[0]%32][stem[1]%32] = true
	}
	return pairs
}()

// hasStem reports whether a name, once in lower case, holds one of the stems.
func hasStem(name string) bool {
	for i := 0; i+1 < len(name); i++ {
		if name[i] >= utf8.RuneSelf { // its lower case may be in ASCII, as that of the Kelvin sign is
			return containsAny(strings.ToLower(name), stems)
		}
		if opensStem[name[i]%32][name[i+1]%32] && startsWithStem(name[i:]) {
			return true
		}
	}
	return false
}

func startsWithStem(text string) bool {
	return slices.ContainsFunc(stems, func(stem string) bool {
		return len(text) >= len(stem) && strings.EqualFold(text[:len(stem)], stem)
	})
}

func namesKubernetesSecret(lower, letters string) bool {
	return strings.Contains(lower, ".secretkeyref.") || strings.HasSuffix(letters, "pullsecret") ||
		strings.Contains(lower, ".driver.secrets.") || strings.Contains(lower, ".executor.secrets.")
}

func isCertain(lower, letters string) bool {
	isContainerSAS := strings.Contains(lower, "fs.azure.sas.") && strings.Contains(lower, ".blob.")
	if isContainerSAS || containsAny(lower, ofAccount) {
		return true
	}
	if kind, ok := strings.CutSuffix(letters, "token"); ok {
		return kind == "" || endsInAny(kind, certainTokens)
	}
	return letters == "authorization" || endsInAny(letters, certainEndings)
}

func isLikely(words []string) bool {
	for len(words) > 1 && slices.Contains(variants, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	letters := strings.Join(words, "")
	return endsInAny(letters, certainEndings) || endsInAny(letters, likelyEndings) || slices.Contains(likelyWords, words[len(words)-1])
}

// wordsOf splits a name at all but letters, and where a capital follows a small letter.
func wordsOf(name string) []string {
	var spaced strings.Builder
	spaced.Grow(2 * len(name))
	var previous rune
	for _, r := range name {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
		previous = r
	}
	return strings.Fields(spaced.String())
}

// ofParameter is OfName within a URL's query, where some short names sign a request.
func ofParameter(name string) Level {
	switch lower := strings.ToLower(name); {
	case lower == "sig", strings.HasSuffix(lower, "signature"):
		return Certain
	case lower == "key":
		return Likely
	}
	return OfName(name)
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func endsInAny(letters string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(letters, ending) })
}

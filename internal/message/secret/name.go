package secret

import (
	"strings"
	"unicode"
)

// Names are compared by their letters alone, in lower case, so that DB_PASSWORD,
// db.password2 and dbPassword all end in "password".
const (
	certainEndings = "password passwd pwd passphrase secret secretkey secretaccesskey sharedaccesskey sharedaccesssignature " +
		"apikey privatekey accountkey authuserinfo"
	// A token may as well be a word of a text, or a place in a listing.
	certainTokens = "access api auth bearer bot databricks github gitlab jwt personal private refresh sas secret security " +
		"session slack vault"
	likelyEndings = "token accesskey accesskeyid credential credentials authorization keyfiledict keyfilejson encryptionkey " +
		"fernetkey signingkey storagekey"
	likelyWords = "pass pw sas"
	// Airflow hides the value of a Variable whose name holds one of these anywhere.
	mentions = "password passwd passphrase secret token apikey accesskey privatekey authorization credential keyfile"

	// Words that may follow the name of a secret, and words that make it the name of a switch.
	variants = "prod production dev staging stage test qa uat old new value string v b base encoded plain"
	switches = "no ask prompt use require requires has is"
)

// Named reports whether a key, a variable or a flag of this name is likely to hold a secret.
func Named(name string) bool { return OfName(name) >= Likely }

// OfName returns how sure it is that a key, a variable or a flag of this name holds a secret.
func OfName(name string) Level {
	lower := strings.ToLower(name)
	if !mayNameSecret(lower) {
		return None
	}
	words := wordsOf(name)
	letters := strings.Join(words, "")
	switch {
	case namesKubernetesSecret(lower, letters), len(words) > 1 && isAmong(words[0], switches):
		// The value names a secret, or says whether there is one.
	case isCertain(lower, letters):
		return Certain
	case isLikely(words):
		return Likely
	}
	if anyOf(mentions, func(word string) bool { return strings.Contains(letters, word) }) {
		return Possible
	}
	return None
}

// mayNameSecret spares most names the cost of being split.
func mayNameSecret(lower string) bool {
	for _, stem := range [...]string{"pass", "pw", "secret", "key", "token", "cred", "auth", "sas", "signature"} {
		if strings.Contains(lower, stem) {
			return true
		}
	}
	return false
}

func namesKubernetesSecret(lower, letters string) bool {
	return strings.Contains(lower, ".secretkeyref.") || strings.HasSuffix(letters, "pullsecret") ||
		strings.Contains(lower, ".driver.secrets.") || strings.Contains(lower, ".executor.secrets.")
}

func isCertain(lower, letters string) bool {
	// Hadoop's properties for Azure end in the name of the account.
	const ofAccount = "fs.azure.account.key. .client.secret. fs.azure.sas.fixed.token."
	isContainerSAS := strings.Contains(lower, "fs.azure.sas.") && strings.Contains(lower, ".blob.")
	if isContainerSAS || anyOf(ofAccount, func(part string) bool { return strings.Contains(lower, part) }) {
		return true
	}
	if kind, ok := strings.CutSuffix(letters, "token"); ok {
		return kind == "" || endsInAny(kind, certainTokens)
	}
	return letters == "authorization" || endsInAny(letters, certainEndings)
}

func isLikely(words []string) bool {
	for len(words) > 1 && isAmong(words[len(words)-1], variants) {
		words = words[:len(words)-1]
	}
	letters := strings.Join(words, "")
	return endsInAny(letters, certainEndings) || endsInAny(letters, likelyEndings) || isAmong(words[len(words)-1], likelyWords)
}

// wordsOf splits a name at all but letters, and where a capital follows a small letter.
func wordsOf(name string) []string {
	var spaced strings.Builder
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

func anyOf(list string, test func(string) bool) bool {
	for word := range strings.SplitSeq(list, " ") {
		if test(word) {
			return true
		}
	}
	return false
}

func isAmong(word, list string) bool {
	return anyOf(list, func(other string) bool { return word == other })
}

func endsInAny(letters, endings string) bool {
	return anyOf(endings, func(ending string) bool { return strings.HasSuffix(letters, ending) })
}

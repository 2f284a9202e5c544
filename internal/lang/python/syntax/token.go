package syntax

// A token is one word of the source.
type token struct {
	Span
	kind tokenKind
}

// A tokenKind tells apart the tokens that the grammar does. That of an operator or a
// delimiter of one character is the character.
type tokenKind uint8

const (
	nameToken   tokenKind = 128 + iota // an identifier, or a soft keyword such as match
	numberToken                        // not yet known to be well formed
	quoteToken                         // the prefix and the opening quote of a string; the parser reads on from there

	arrowToken       // ->
	augmentedToken   // += and the like
	comparisonToken  // == != <= >=
	doubleSlashToken // //
	doubleStarToken  // **
	ellipsisToken    // ...
	shiftToken       // << >>
	walrusToken      // :=

	andKeyword
	asKeyword
	assertKeyword
	asyncKeyword
	awaitKeyword
	breakKeyword
	classKeyword
	continueKeyword
	defKeyword
	delKeyword
	elifKeyword
	elseKeyword
	exceptKeyword
	falseKeyword
	finallyKeyword
	forKeyword
	fromKeyword
	globalKeyword
	ifKeyword
	importKeyword
	inKeyword
	isKeyword
	lambdaKeyword
	noneKeyword
	nonlocalKeyword
	notKeyword
	orKeyword
	passKeyword
	raiseKeyword
	returnKeyword
	trueKeyword
	tryKeyword
	whileKeyword
	withKeyword
	yieldKeyword

	// These give the layout, and have no text.
	newlineToken // the end of a logical line
	indentToken
	dedentToken
	endToken
)

func (k tokenKind) isLayout() bool { return k >= newlineToken }

// quoted returns a keyword, or a token of one character, as a message names it.
func (k tokenKind) quoted() string {
	if k < nameToken {
		return "'" + string(rune(k)) + "'"
	}
	return "'" + keywords[k] + "'"
}

// keywords spells each keyword, by its kind.
var keywords = [256]string{
	andKeyword: "and", asKeyword: "as", assertKeyword: "assert", asyncKeyword: "async", awaitKeyword: "await",
	breakKeyword: "break", classKeyword: "class", continueKeyword: "continue", defKeyword: "def", delKeyword: "del",
	elifKeyword: "elif", elseKeyword: "else", exceptKeyword: "except", falseKeyword: "False", finallyKeyword: "finally",
	forKeyword: "for", fromKeyword: "from", globalKeyword: "global", ifKeyword: "if", importKeyword: "import",
	inKeyword: "in", isKeyword: "is", lambdaKeyword: "lambda", noneKeyword: "None", nonlocalKeyword: "nonlocal",
	notKeyword: "not", orKeyword: "or", passKeyword: "pass", raiseKeyword: "raise", returnKeyword: "return",
	trueKeyword: "True", tryKeyword: "try", whileKeyword: "while", withKeyword: "with", yieldKeyword: "yield",
}

// hashWord is a perfect hash of the keywords. The word is not empty.
func hashWord(word string) byte { return 5*word[0] + 5*word[len(word)-1] + byte(len(word)) }

var keywordsByHash = func() (kinds [256]tokenKind) {
	for kind, word := range keywords {
		if word == "" {
			continue
		}
		if kinds[hashWord(word)] != 0 {
			panic("syntax: two keywords have the hash of " + word)
		}
		kinds[hashWord(word)] = tokenKind(kind)
	}
	return kinds
}()

// kindOfWord returns the keyword that a word is, or else nameToken. The word is not empty.
func kindOfWord(word string) tokenKind {
	if kind := keywordsByHash[hashWord(word)]; keywords[kind] == word {
		return kind
	}
	return nameToken
}

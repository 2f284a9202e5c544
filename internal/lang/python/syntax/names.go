package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// IsKeyword reports whether Python reserves the word everywhere.
func IsKeyword(word string) bool { return word != "" && kindOfWord(word) != nameToken }

// IsIdentifier reports whether name can be written as a name, and then means itself.
func IsIdentifier(name string) bool {
	if name == "" || isDigit(name[0]) || wordEnd(name, 0) < len(name) || IsKeyword(name) {
		return false
	}
	if isASCII(name) {
		return true
	}
	for i, r := range name {
		if r >= utf8.RuneSelf && !isNameRune(r, i == 0) {
			return false
		}
	}
	return norm.NFKC.IsNormalString(name)
}

// isNameRune reports whether a name can hold a character that is not ASCII.
func isNameRune(r rune, first bool) bool {
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) ||
		!first && unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
}

// IsBuiltin reports whether a module can read the name without binding it.
func IsBuiltin(name string) bool {
	_, found := slices.BinarySearch(builtins, name)
	return found
}

// builtins is sorted.
var builtins = strings.Fields("" +
	"ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError BrokenPipeError " +
	"BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError ConnectionRefusedError " +
	"ConnectionResetError DeprecationWarning EOFError Ellipsis EncodingWarning EnvironmentError Exception " +
	"ExceptionGroup FileExistsError FileNotFoundError FloatingPointError FutureWarning GeneratorExit IOError " +
	"ImportError ImportWarning IndentationError IndexError InterruptedError IsADirectoryError KeyError " +
	"KeyboardInterrupt LookupError MemoryError ModuleNotFoundError NameError NotADirectoryError NotImplemented " +
	"NotImplementedError OSError OverflowError PendingDeprecationWarning PermissionError ProcessLookupError " +
	"PythonFinalizationError RecursionError ReferenceError ResourceWarning RuntimeError RuntimeWarning " +
	"StopAsyncIteration StopIteration SyntaxError SyntaxWarning SystemError SystemExit TabError TimeoutError " +
	"TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError UnicodeTranslateError " +
	"UnicodeWarning UserWarning ValueError Warning ZeroDivisionError __annotations__ __build_class__ __builtins__ " +
	"__cached__ __debug__ __doc__ __file__ __import__ __loader__ __name__ __package__ __spec__ abs aiter all anext " +
	"any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex copyright credits " +
	"delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr hash " +
	"help hex id input int isinstance issubclass iter len license list locals map max memoryview min next object " +
	"oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str sum " +
	"super tuple type vars zip")

// LastName returns the name with which "a.b.c" ends, or "".
func LastName(e Expr) string {
	switch e := e.(type) {
	case *Name:
		return e.ID
	case *Attribute:
		return e.Name
	}
	return ""
}

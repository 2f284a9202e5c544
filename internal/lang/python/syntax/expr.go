package syntax

import (
	"math/big"
	"slices"
)

// An Expr is an expression.
type Expr interface {
	Node
	inspectExpr(inspector)
}

// Expressions. Operators are held as Python spells them: "+", "//", "not",
// "and", "is not", "not in".
type (
	// A Name is an identifier, normalized as Python does (NFKC).
	Name struct {
		Span
		ID string
	}

	// A None is None.
	None struct{ Span }

	// An Ellipsis is "...".
	Ellipsis struct{ Span }

	// A Bool is True or False.
	Bool struct {
		Span
		Value bool
	}

	// An Int is an integer literal. Big is nil unless it overflows Value.
	Int struct {
		Span
		Value int64
		Big   *big.Int
	}

	// A Float is a floating-point or an imaginary literal.
	Float struct {
		Span
		Value     float64
		Imaginary bool
	}

	// A String is one or more adjacent string or bytes literals, with their
	// escapes decoded. A lone surrogate takes the three bytes that WTF-8 gives it.
	String struct {
		Span
		Value string
		Bytes bool
	}

	// An FString is one or more adjacent literals of which one at least is an
	// f-string. Each part is a *String or a *Field.
	FString struct {
		Span
		Parts []Expr
	}

	// A Template is one or more adjacent t-strings. It is written as an f-string
	// is, but its value is not text.
	Template struct {
		Span
		Text *FString
	}

	// A Field is "{x!r:spec}" in an f-string. "{x=}" is a String and then a Field.
	Field struct {
		Span
		X          Expr
		Conversion byte     // 0, 's', 'r' or 'a'
		Spec       *FString // or nil
	}

	// A List is a list display, or a target in brackets.
	List struct {
		Span
		Elts []Expr
	}

	// A Tuple is a tuple display, or several targets.
	Tuple struct {
		Span
		Elts []Expr
	}

	// A Set is a set display.
	Set struct {
		Span
		Elts []Expr
	}

	// A Dict is a dictionary display. The key of "**value" is nil.
	Dict struct {
		Span
		Keys, Values []Expr
	}

	// A Comprehension is a comprehension or a generator. Key is nil except in
	// a dictionary comprehension.
	Comprehension struct {
		Span
		Kind     ComprehensionKind
		Key, Elt Expr
		Clauses  []*Clause
	}

	// A Starred is "*x" in a call, a display or a target.
	Starred struct {
		Span
		X Expr
	}

	// An Attribute is "x.name".
	Attribute struct {
		Span
		X    Expr
		Name string
	}

	// A Subscript is "x[index]". Several indices are a *Tuple.
	Subscript struct {
		Span
		X, Index Expr
	}

	// A Slice is "lower:upper:step" in a subscript. Each may be nil.
	Slice struct {
		Span
		Lower, Upper, Step Expr
	}

	// A Call is a call. Args may hold *Starred.
	Call struct {
		Span
		Func     Expr
		Args     []Expr
		Keywords []*Keyword
	}

	// A Unary is "-x", "+x", "~x" or "not x".
	Unary struct {
		Span
		Op string
		X  Expr
	}

	// A Binary is an arithmetic, shift or bitwise operation. A long chain such
	// as "a >> b >> c" nests in X, and is not bounded by [Limits.Depth].
	Binary struct {
		Span
		Op   string
		X, Y Expr
	}

	// A BoolOp is "a and b and c", or the same with "or".
	BoolOp struct {
		Span
		Op     string
		Values []Expr
	}

	// A Compare is "x < a <= b": Ops[i] stands before Rights[i].
	Compare struct {
		Span
		X      Expr
		Ops    []string
		Rights []Expr
	}

	// An IfExpr is "then if cond else otherwise".
	IfExpr struct {
		Span
		Cond, Then, Else Expr
	}

	// A Lambda is a lambda expression.
	Lambda struct {
		Span
		Params []*Param
		Body   Expr
	}

	// A Named is "target := value".
	Named struct {
		Span
		Target *Name
		Value  Expr
	}

	// An Await is "await x".
	Await struct {
		Span
		X Expr
	}

	// A Yield is "yield value" or "yield from value". Value may be nil.
	Yield struct {
		Span
		From  bool
		Value Expr
	}
)

// Parts of expressions.
type (
	// A Keyword is "name=value" in a call. The name of "**value" is empty.
	Keyword struct {
		Span
		Name  string
		Value Expr
	}

	// A Clause is "for target in iter if a if b" in a comprehension.
	Clause struct {
		Span
		Async        bool
		Target, Iter Expr
		Ifs          []Expr
	}
)

// Argument returns the one at a position or with one of the keywords, or nil.
func (c *Call) Argument(position int, keywords ...string) Expr {
	if position < len(c.Args) {
		return c.Args[position]
	}
	for _, k := range c.Keywords {
		if slices.Contains(keywords, k.Name) {
			return k.Value
		}
	}
	return nil
}

// A ComprehensionKind says what a [Comprehension] builds.
type ComprehensionKind uint8

// The kinds of comprehension.
const (
	ListComp ComprehensionKind = iota
	SetComp
	DictComp
	Generator
)

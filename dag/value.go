package dag

import (
	"math"
	"slices"
	"strings"
)

// A Value is what an attribute holds. It is one of
//
//   - a literal: [Null], [Bool], [Int], [Float], [String]
//   - a collection: [List], [Dict]
//   - something known only later: [Concat], [Ref], [Symbol], [Call], [Expr]
//
// Values are immutable. A nil Value means that there is none.
type Value interface {
	// String returns a short form for messages and pictures.
	String() string
	isValue()
}

type (
	// Null is the value that stands for nothing, such as Python's None.
	Null struct{}
	// A Bool is true or false.
	Bool bool
	// An Int is a whole number.
	Int int64
	// A Float is a floating-point number.
	Float float64
	// A String is plain text. It is never a template: whoever writes it out
	// must escape it so that it arrives as it stands.
	String string
	// A List is a sequence of values.
	List []Value
)

// A Concat is the text of its parts, joined. Make one with [Join].
type Concat []Value

// A Ref stands for an output of a node. On its own it is that very value; as a
// part of a [Concat] it is the value's text.
type Ref struct {
	Node string
	Key  string  // which output; "" is the node's result
	Path []Value // indexes into the output, each an Int or a String

	// Target tells, during a rewrite, that Node is an id of the graph being
	// made rather than of the source, where the same id often exists too. The
	// engine clears it.
	Target bool
}

// A Symbol is something defined outside the graph, such as a function.
type Symbol struct {
	Module string // where it is imported from; "" if the source file defines it
	Name   string // may have dots, as in "datetime.now"
}

// A Call is the result of calling a function that dagmorph does not run.
type Call struct {
	Func   Symbol
	Args   []Value
	Kwargs Dict
}

// An Expr is source code in some language that dagmorph carries without
// understanding it. Values fill the holes between its pieces of text, so
// len(Text) == len(Holes)+1.
type Expr struct {
	Lang  string
	Text  []string
	Holes []Value
}

func (Null) isValue()   {}
func (Bool) isValue()   {}
func (Int) isValue()    {}
func (Float) isValue()  {}
func (String) isValue() {}
func (List) isValue()   {}
func (Dict) isValue()   {}
func (Concat) isValue() {}
func (Ref) isValue()    {}
func (Symbol) isValue() {}
func (Call) isValue()   {}
func (Expr) isValue()   {}

// Join returns the text of parts, joined: a [String] if all of it is known,
// and otherwise a flat [Concat] in which no two Strings are adjacent.
func Join(parts ...Value) Value {
	// Most texts are short, so they are put together on the stack and copied once.
	var (
		flat   = flatten(make([]Value, 0, 32), parts)
		joined = flat[:0]
		known  int // the Strings that end joined, and are still to be made one
	)
	for _, part := range flat {
		if _, ok := part.(String); ok {
			known++
		} else {
			joined = mergeLast(joined, known)
			known = 0
		}
		joined = append(joined, part)
	}
	joined = mergeLast(joined, known)
	switch {
	case len(joined) == 0:
		return String("")
	case known == len(flat):
		return joined[0]
	}
	return append(make(Concat, 0, len(joined)), joined...)
}

// flatten appends the parts of a text, with numbers spelled and empty Strings left out.
func flatten(flat, parts []Value) []Value {
	for _, part := range parts {
		switch v := part.(type) {
		case Concat:
			flat = flatten(flat, v)
		case Int:
			flat = append(flat, String(v.String()))
		case String:
			if v != "" {
				flat = append(flat, part)
			}
		default:
			flat = append(flat, part)
		}
	}
	return flat
}

// mergeLast makes one String of the last n parts, which are Strings.
func mergeLast(parts []Value, n int) []Value {
	if n < 2 {
		return parts
	}
	first, size := len(parts)-n, 0
	for _, part := range parts[first:] {
		size += len(part.(String))
	}
	var text strings.Builder
	text.Grow(size)
	for _, part := range parts[first:] {
		text.WriteString(string(part.(String)))
	}
	return append(parts[:first], String(text.String()))
}

// AsRef returns the Ref that v is, or is the text of.
func AsRef(v Value) (Ref, bool) {
	if text, ok := v.(Concat); ok && len(text) == 1 {
		v = text[0]
	}
	ref, ok := v.(Ref)
	return ref, ok
}

// Equal reports whether two values are the same. The order of a Dict's entries
// does not matter, and NaN equals NaN.
func Equal(a, b Value) bool {
	switch a := a.(type) {
	case String:
		b, ok := b.(String)
		return ok && a == b
	case Float:
		b, ok := b.(Float)
		return ok && (a == b || math.IsNaN(float64(a)) && math.IsNaN(float64(b)))
	case List:
		b, ok := b.(List)
		return ok && equalAll(a, b)
	case Concat:
		b, ok := b.(Concat)
		return ok && equalAll(a, b)
	case Dict:
		b, ok := b.(Dict)
		return ok && a.equal(b)
	case Ref:
		b, ok := b.(Ref)
		return ok && a.Node == b.Node && a.Key == b.Key && a.Target == b.Target && equalAll(a.Path, b.Path)
	case Call:
		b, ok := b.(Call)
		return ok && a.Func == b.Func && equalAll(a.Args, b.Args) && a.Kwargs.equal(b.Kwargs)
	case Expr:
		b, ok := b.(Expr)
		return ok && a.Lang == b.Lang && slices.Equal(a.Text, b.Text) && equalAll(a.Holes, b.Holes)
	}
	return a == b
}

func equalAll(a, b []Value) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.EqualFunc(a, b, Equal))
}

package eval

import "iter"

// A Value is a Python object. Values are comparable, and == is Python's "is".
type Value interface {
	// Type returns the name of the value's type, for messages.
	Type() string
}

// The immutable scalars.
type (
	NoneType struct{}
	Bool     bool
	Int      int64
	Float    float64
	Str      string
)

// None is Python's None.
var None Value = NoneType{}

// A Clock orders the events of one evaluation.
type Clock int

// A stamp says when a mutable thing was made, and when it last changed.
type stamp struct{ born, changed Clock }

// Changed returns when the thing itself, apart from its contents, last changed.
func (s *stamp) Changed() Clock { return s.changed }

// A List is a list.
type List struct {
	stamp
	Items []Value

	lost *Unknown // see [Current]
	view *view    // if it stands for the keys, values or items of a dict

	index    *itemIndex // or nil
	indexed  Clock      // the last change that index allows for
	borrowed bool       // Items are a Roster's
}

// A Tuple is a tuple.
type Tuple struct {
	Items []Value
	class *Class // of a named tuple
}

// A span is a range.
type span struct{ start, stop, step Int }

// A slice is "lower:upper:step". What is left out is None.
type slice struct{ lower, upper, step Value }

// An iterator yields its values once.
type iterator struct {
	stamp
	source  iter.Seq[Value]
	pull    func() (Value, bool) // made by the first call of next
	running bool
	lent    bool // a library has it, and may have taken any number of its items
	least   int  // the steps that all its items cost at least
}

// A Builtin is a function written in Go.
type Builtin struct {
	// Module and Name say what Python calls it. A method has no Module, and Self.
	Module, Name string
	Self         Value
	Func         func(t *Thread, a Args) Value
	// Acts says that a call changes something, so cannot be left for later.
	Acts bool
}

func (NoneType) Type() string  { return "NoneType" }
func (Bool) Type() string      { return "bool" }
func (Int) Type() string       { return "int" }
func (Float) Type() string     { return "float" }
func (Str) Type() string       { return "str" }
func (*Tuple) Type() string    { return "tuple" }
func (span) Type() string      { return "range" }
func (slice) Type() string     { return "slice" }
func (*iterator) Type() string { return "iterator" }
func (*Builtin) Type() string  { return "function" }

// Type returns "list", or the type of the view that l stands for.
func (l *List) Type() string {
	if l.view != nil {
		return l.view.kind
	}
	return "list"
}

// What a [Host]'s own values may implement.
type (
	// A Guarded value is one whose every use must be seen. It is never handed to
	// a library, and code that can reach it is never kept as a [Block].
	Guarded interface {
		Value
		// Describe names the value in a message, as in `the task "a"`.
		Describe() string
	}
	// A Callable can be called.
	Callable interface {
		Call(t *Thread, a Args) Value
	}
	// HasAttrs has attributes. Attr returns nil for one that it lacks.
	HasAttrs interface {
		Attr(t *Thread, name string) Value
	}
	// HasSetAttr has attributes that can be assigned.
	HasSetAttr interface {
		SetAttr(t *Thread, name string, v Value)
	}
	// HasBinary is the left operand of op or, if reflected, the right one. It
	// returns nil if it has no such operation.
	HasBinary interface {
		Binary(t *Thread, op string, other Value, reflected bool) Value
	}
	// HasIndex can be subscripted.
	HasIndex interface {
		Index(t *Thread, key Value) Value
	}
	// Iterable can be looped over.
	Iterable interface {
		Iterate(t *Thread) []Value
	}
	// HasText has a str().
	HasText interface {
		Text(t *Thread) Value
	}
	// A Manager can stand in a with statement.
	Manager interface {
		Enter(t *Thread) Value
		Exit(t *Thread)
	}
	// A Base is a class that the user's classes can extend.
	Base interface {
		Value
		// New returns the host's part of a new instance, given the arguments with
		// which its class is called. That part's "__init__" is the base's.
		New(t *Thread, self *Instance, a *Args) Value
		// Has reports whether v is an instance of the class.
		Has(v Value) bool
	}
)

// NewList returns a list that owns items.
func (t *Thread) NewList(items []Value) *List {
	t.checkSize(len(items))
	return &List{stamp: t.newStamp(), Items: items}
}

// NewTuple returns a tuple that owns items.
func NewTuple(items ...Value) *Tuple { return &Tuple{Items: items} }

// Class returns the class of a named tuple, and nil for a plain one.
func (t *Tuple) Class() *Class { return t.class }

// Sequence returns the items of a list or a tuple.
func Sequence(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case *Tuple:
		return v.Items, true
	}
	return nil, false
}

// Contents yields the values directly within a collection, a text or an Unknown.
func Contents(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		items, _ := Sequence(v)
		var named []Named
		switch v := v.(type) {
		case *Dict:
			for key, value := range v.All() {
				if !yield(key) || !yield(value) {
					return
				}
			}
		case *Text:
			items = v.Parts
		case *Unknown:
			items, named = v.Operands, v.Named
		case *Partial:
			items = append([]Value{v.Func}, v.Args.Pos...)
			named = v.Args.Named
		case *Method:
			items = []Value{v.Self, v.Func}
		case *Builtin:
			if v.Self != nil {
				items = []Value{v.Self}
			}
		}
		for _, item := range items {
			if !yield(item) {
				return
			}
		}
		for _, n := range named {
			if !yield(n.Value) {
				return
			}
		}
	}
}

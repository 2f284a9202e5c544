package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/repr"
	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// A Kind says how an [Unknown] is computed.
type Kind uint8

// The kinds.
const (
	// A Symbol is the member Name of the library Module, or that module itself.
	Symbol Kind = iota
	// A Called is the result of calling Operands[0] with the other Operands and Named.
	Called
	// A Formula is the Python code in Form, with Operands between its pieces.
	Formula
	// A Kept is the result of running Block with the variables in Named.
	Kept
	// A Location is the __file__ of the user's Module, which lies at Path.
	Location
	// A Hidden is computed by code that was passed over at Stop. One that stands for that
	// code itself has the variables that it reads in Named, and the Symbols within its reach in Operands.
	Hidden
)

// An Unknown is a value that only running the module would tell.
type Unknown struct {
	stamp
	Kind         Kind
	Module, Name string
	Form         []string
	Operands     []Value
	Named        []Named
	Block        *Block
	Pos          Pos
	// Pure says that it can be computed any number of times, at any time.
	Pure bool
	// Path is the place among the Thread's files that the value names, or "".
	Path string
	// Stop is where the evaluator gave up working the value out, or nil if it did not try.
	Stop *Refusal
	// IsRecallable says that it reads an environment variable which the module has set; see [Host.Recalls].
	IsRecallable bool
	// Label is the first variable that it was assigned to, or "".
	Label string
	// Statement is the top-level statement that computed it, or nil.
	Statement *Statement

	present bool // it is true, and not None
	pathlib bool // it is a pathlib.Path
	moment  *moment
	release release
	fields  map[string]Value // those that are known, of a model of pydantic

	// What it may be the same object as; see alias.go.
	originals []Value // the Operands and Named themselves, if any of those is a copy
	reached   []Value // the objects within reach of the user's code that computes it
	isNew     bool    // that code makes it
}

// A Text is a string of which only some parts are known. A part is a Str, or
// an *Unknown that stands for its str().
type Text struct {
	Parts []Value

	room []Value // Parts with spare capacity, until a longer Text takes that; see append.go
	size int     // see length; 0 if not yet counted
}

// Type returns "unknown".
func (*Unknown) Type() string { return "unknown" }

// Type returns "str".
func (*Text) Type() string { return "str" }

// Born returns when the value was computed.
func (u *Unknown) Born() Clock { return u.born }

// Qualified returns the dotted name of a Symbol, and "" for any other Unknown.
func (u *Unknown) Qualified() string {
	if u.Kind != Symbol {
		return ""
	}
	return dotted(u.Module, u.Name)
}

// Callee returns the dotted name of the Symbol whose call gave u, or "".
func (u *Unknown) Callee() string {
	if u.Kind != Called {
		return ""
	}
	switch f := u.Operands[0].(type) {
	case *Unknown:
		return f.Qualified()
	case *Builtin:
		if f.Self == nil {
			return strings.TrimPrefix(f.Module+"."+f.Name, ".")
		}
	}
	return ""
}

// Arguments returns those of a Called.
func (u *Unknown) Arguments() Args { return Args{u.Operands[1:], u.Named} }

// IsKnown reports whether v is neither an Unknown nor a Text.
func IsKnown(v Value) bool {
	switch v.(type) {
	case *Unknown, *Text:
		return false
	}
	return true
}

func (t *Thread) newUnknown(kind Kind, pure bool) *Unknown {
	t.Spend(4 * objectSteps)
	u := &Unknown{stamp: t.newStamp(), Kind: kind, Pure: pure, Pos: t.pos}
	if t.main != nil {
		u.Statement = t.main.current
	}
	if !pure {
		t.mayRaise(u)
	}
	return u
}

// mayRaise notes that computing u may fail.
func (t *Thread) mayRaise(u *Unknown) *Unknown {
	t.impure++
	t.lastImpure = u
	return u
}

// mayBeCaught is mayRaise for a pure value, whose failure matters only if a handler waits for it.
func (t *Thread) mayBeCaught(u *Unknown) *Unknown {
	if t.IsGuarded() {
		t.mayRaise(u)
	}
	return u
}

// Formula returns the Unknown that form computes, with a "$" for each operand.
func (t *Thread) Formula(form string, operands ...Value) *Unknown {
	// What is read from an object that something has changed depends on when.
	pure := !slices.ContainsFunc(operands, func(v Value) bool {
		u, ok := v.(*Unknown)
		return ok && u.owner().changed > u.owner().born
	})
	originals := operands
	if _, refusal := t.catch(func() { operands = t.snapshots(operands, nil) }); refusal != nil {
		if i := slices.IndexFunc(operands, func(v Value) bool { return !IsKnown(v) }); refusal.Reason == Escape && i >= 0 {
			t.Undecided(operands[i], "this operation on a task or its output")
		}
		panic(refusal)
	}
	u := t.newUnknown(Formula, pure)
	u.Form = strings.SplitN(form, "$", len(operands)+1)
	u.Operands = operands
	if slices.ContainsFunc(originals, holdsObject) {
		u.originals = slices.Clone(originals)
	}
	return u
}

// owner returns the object of which u is an attribute or an item, at any depth.
func (u *Unknown) owner() *Unknown {
	for u.Kind == Formula && len(u.Operands) > 0 && u.Form[0] == "" && strings.IndexAny(u.Form[1], ".[") == 0 {
		inner, ok := u.Operands[0].(*Unknown)
		if !ok {
			break
		}
		u = inner
	}
	return u
}

// Defer returns the Unknown that calling f would give.
func (t *Thread) Defer(f Value, a Args, pure bool) *Unknown {
	originals := append([]Value{f}, a.Pos...)
	operands := t.snapshots(originals, f)
	named := slices.Clone(a.Named)
	for i := range named {
		originals = append(originals, named[i].Value)
		named[i].Value = t.snapshot(named[i].Value, f)
	}
	u := t.newUnknown(Called, pure)
	u.Operands, u.Named = operands, named
	if slices.ContainsFunc(originals, holdsObject) {
		u.originals = originals
	}
	return u
}

// Hold is Defer for a function that only keeps its arguments, so that they may be
// Guarded, and later changes to them count.
func (t *Thread) Hold(f Value, a Args) *Unknown {
	u := t.newUnknown(Called, true)
	u.Operands = append([]Value{f}, a.Pos...)
	u.Named = a.Named
	u.present = true
	return u
}

func (t *Thread) snapshots(values []Value, receiver Value) []Value {
	copies := make([]Value, len(values))
	for i, v := range values {
		copies[i] = t.snapshot(v, receiver)
	}
	return copies
}

// snapshot returns v as it is now, to be handed to code that we cannot read: a call of
// receiver, unless that is nil.
func (t *Thread) snapshot(v Value, receiver Value) Value {
	return t.deepCopy(v, map[Value]Value{}, func(v Value) Value {
		forgetFields(v)
		switch v := v.(type) {
		case *Builtin:
			if v.Self != nil {
				bound := *v
				bound.Self = t.snapshot(v.Self, receiver)
				return &bound
			}
		case *iterator:
			return t.lend(v)
		}
		if guarded, ok := Native(v).(Guarded); ok {
			panic(t.escape(guarded, receiver))
		}
		return v
	})
}

func (t *Thread) escape(v Guarded, receiver Value) *Refusal {
	to := "code that depends on something unknown"
	if receiver != nil {
		to = Describe(receiver)
	}
	return &Refusal{Reason: Escape, Pos: t.pos, Receiver: receiver, Message: v.Describe() + " is handed to " + to}
}

// Copy returns v with all the collections within it copied.
func (t *Thread) Copy(v Value) Value {
	return t.deepCopy(v, map[Value]Value{}, func(v Value) Value { return v })
}

// Equivalent returns an Unknown that computes v, for a value of a type that
// this package keeps to itself.
func (t *Thread) Equivalent(v Value) Value {
	call := func(module, name string, args ...Value) Value {
		return t.Defer(t.Symbol(module, name), Args{Pos: args}, true)
	}
	switch v := v.(type) {
	case span:
		if v.step == 1 {
			return call("", "range", v.start, v.stop)
		}
		return call("", "range", v.start, v.stop, v.step)
	case slice:
		return call("", "slice", v.lower, v.upper, v.step)
	case *iterator:
		return call("", "iter", t.NewList(t.Items(v)))
	case *Class:
		if !v.tuple {
			return &Unknown{Name: v.Name} // a builtin exception
		}
		var fields []Value
		for _, f := range v.fields {
			fields = append(fields, Str(f.name))
		}
		return call("collections", "namedtuple", Str(v.Name), t.NewList(fields))
	}
	t.Unsupported("%s, as a value that a task or its code needs,", Describe(v))
	return nil
}

// deepCopy copies the collections within v, and passes all else through leaf.
func (t *Thread) deepCopy(v Value, copies map[Value]Value, leaf func(Value) Value) Value {
	t.Spend(1)
	fill := func(to, from []Value) {
		defer t.Descend()()
		for i, item := range from {
			to[i] = t.deepCopy(item, copies, leaf)
		}
	}
	v = Current(v)
	switch v := v.(type) {
	case NoneType, Bool, Int, Float, Str:
		return v
	case *List:
		if copies[v] == nil {
			other := t.NewList(make([]Value, len(v.Items)))
			copies[v] = other
			fill(other.Items, v.Items)
		}
	case *Tuple:
		if copies[v] == nil {
			other := &Tuple{make([]Value, len(v.Items)), v.class}
			copies[v] = other
			fill(other.Items, v.Items)
		}
	case *Dict:
		if copies[v] == nil {
			defer t.Descend()()
			other := t.CopyDict(v)
			copies[v] = other
			for i, e := range other.entries {
				other.entries[i].value = t.deepCopy(e.value, copies, leaf)
			}
		}
	default:
		return leaf(v)
	}
	return copies[v]
}

// concatAll is concat that copies every part.
func (t *Thread) concatAll(parts ...Value) Value {
	var (
		joined  []Value
		pending strings.Builder
		size    int
	)
	flush := func() {
		if pending.Len() > 0 {
			joined = append(joined, Str(pending.String()))
			pending.Reset()
		}
	}
	add := func(part Value) {
		s, known := part.(Str)
		size += max(len(s), 1)
		t.checkSize(size)
		t.Spend(1 + len(s)/bytesPerStep)
		if known {
			pending.WriteString(string(s))
		} else {
			flush()
			joined = append(joined, part)
		}
	}
	for _, part := range parts {
		if text, ok := part.(*Text); ok {
			for _, inner := range text.Parts {
				add(inner)
			}
		} else if part != Str("") {
			add(part)
		}
	}
	if joined == nil {
		return Str(pending.String())
	}
	flush()
	t.Spend(objectSteps)
	return &Text{Parts: joined}
}

// Describe names a value in a message, much as the source spells it.
func Describe(v Value) string { return describe(v, 4) }

func describe(v Value, depth int) string {
	if depth == 0 {
		return "..."
	}
	switch v := v.(type) {
	case Str:
		if runes := []rune(secret.Mask(string(v[:min(len(v), 200)]))); len(runes) > 40 {
			v = Str(runes[:40]) + "..."
		}
		return repr.String(string(v))
	case Int:
		return fmt.Sprint(int64(v))
	case Float:
		return repr.Float(float64(v))
	case NoneType:
		return "None"
	case *Function:
		return v.Name
	case *Class:
		return v.Name
	case *Method:
		return describe(v.Func, depth)
	case *Builtin:
		return v.Name
	case Guarded:
		return v.Describe()
	case *Text:
		return describe(v.Parts[slices.IndexFunc(v.Parts, func(p Value) bool { return !IsKnown(p) })], depth)
	case *Unknown:
		return v.describe(depth)
	}
	return "a " + v.Type()
}

func (u *Unknown) describe(depth int) string {
	switch u.Kind {
	case Symbol:
		return u.Qualified()
	case Location:
		return "__file__"
	case Kept, Hidden:
		if u.Stop.Cause == nil {
			return "code that is not understood"
		}
		return describe(u.Stop.Cause, depth-1)
	case Called:
		if f := u.Decorated(); f != nil {
			return f.Name
		}
		argument := ""
		if len(u.Operands)+len(u.Named) > 1 {
			argument = "..."
		}
		if len(u.Operands) > 1 && u.Operands[1].Type() == "str" {
			argument = describe(u.Operands[1], depth-1)
		}
		return describe(u.Operands[0], depth) + "(" + argument + ")"
	}
	var b strings.Builder
	isSlicing := slices.Contains(u.Form, ":")
	for i, piece := range u.Form {
		b.WriteString(piece)
		if i < len(u.Operands) && (u.Operands[i] != None || !isSlicing) {
			b.WriteString(describe(u.Operands[i], depth-1))
		}
	}
	return b.String()
}

// method returns the attribute whose call gave u, if it is one.
func (u *Unknown) method() (*Unknown, bool) {
	if u.Kind != Called {
		return nil, false
	}
	f, ok := u.Operands[0].(*Unknown)
	return f, ok && f.Kind == Formula && len(f.Form) == 2 && f.Form[0] == ""
}

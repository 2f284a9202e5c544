package eval

import (
	"slices"
	"strings"
)

// An Unknown holds copies of the collections that it was computed from. Yet it may be one
// of those, as CONFIG[stage] is one of the dicts in CONFIG. This file finds them when the
// program changes the Unknown, and makes them unknown too.

// anyDepth stands for a depth that is not known.
const anyDepth = -1

// An aliasQuery asks for the user's objects that lie at some depth within a value.
// At depth 0 that is the value itself.
type aliasQuery struct {
	value Value
	depth int
}

// aliases returns the user's objects that may lie at a depth within u, and each
// defaultdict on the way to them, since that may have gained a key.
func (t *Thread) aliases(u *Unknown, depth int) (found []Value) {
	seen := map[aliasQuery]bool{}
	pending := []aliasQuery{{u, depth}}
	for len(pending) > 0 {
		q := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		t.Spend(1)
		if seen[q] {
			continue
		}
		seen[q] = true
		if unknown, ok := q.value.(*Unknown); ok {
			pending = append(pending, unknown.sources(q.depth)...)
			continue
		}
		inner, isObject := children(q.value)
		if isObject && (q.depth <= 0 || isDefaultDict(q.value)) {
			found = append(found, q.value)
		}
		if q.depth != 0 {
			pending = append(pending, queries(inner, max(q.depth-1, anyDepth))...)
		}
	}
	return found
}

// children returns the items or the attributes of v, and false if it is of a kind that has none.
func children(v Value) (values []Value, ok bool) {
	switch v := v.(type) {
	case *List, *Dict, *Tuple:
		return slices.Collect(Contents(v)), true
	case *Instance:
		return v.members.values(), true
	case *Class:
		return v.members.values(), true
	case *Module:
		return v.scope.values(), true
	}
	return nil, false
}

func isDefaultDict(v Value) bool {
	d, ok := v.(*Dict)
	return ok && d.missing != nil
}

func queries(values []Value, depth int) []aliasQuery {
	list := make([]aliasQuery, len(values))
	for i, v := range values {
		list[i] = aliasQuery{v, depth}
	}
	return list
}

// sources returns where that may have come from which lies at a depth within u.
func (u *Unknown) sources(depth int) []aliasQuery {
	operands := u.originals
	if operands == nil {
		operands = slices.Collect(Contents(u))
	}
	switch {
	case u.isNew && depth == 0:
		return nil
	case u.Kind == Formula:
		return u.formulaSources(operands, depth)
	case u.Kind == Called && u.reached == nil:
		return u.callSources(operands, depth)
	case depth == 0:
		return queries(u.reached, 0)
	}
	return queries(slices.Concat(u.reached, operands), anyDepth)
}

func (u *Unknown) formulaSources(operands []Value, depth int) []aliasQuery {
	switch form := strings.Join(u.Form, "$"); {
	case form == "$ if $ else $":
		return queries([]Value{operands[0], operands[2]}, depth)
	case form == "$ or $" || form == "$ and $":
		return queries(operands, depth)
	case form == "$[$]" || strings.HasPrefix(form, "$."):
		return queries(operands[:1], deeper(depth))
	case depth == 0: // a slice, a sum or the like is a new object
		return nil
	}
	return queries(operands, depth)
}

// callSources is sources for the call of a builtin or of a library.
func (u *Unknown) callSources(operands []Value, depth int) []aliasQuery {
	callee, args := operands[0], operands[1:]
	name := qualified(callee)
	var receiver Value
	b, isBuiltin := callee.(*Builtin)
	if isBuiltin {
		receiver = b.Self
	} else if method, ok := u.method(); ok {
		name = method.Form[1]
		receiver = method.Operands[0]
	}
	switch shortName(name) {
	case "get", "getenv", "setdefault", "pop":
		return append(queries(args[min(1, len(args)):], depth), aliasQuery{receiver, deeper(depth)})
	case "copy", "dict", "list", "set", "sorted", "tuple":
		if depth == 0 {
			return nil
		}
		return append(queries(args, depth), aliasQuery{receiver, depth})
	case "deepcopy", "dump", "dumps", "str", "repr", "len", "join", "format":
		return nil
	}
	if !isBuiltin && !IsStandard(name) {
		args = nil // another library is taken to return objects of its own
	}
	return queries(append(slices.Clone(args), receiver), anyDepth)
}

func deeper(depth int) int {
	if depth == anyDepth {
		return anyDepth
	}
	return depth + 1
}

// holdsObject reports whether a snapshot of v may be a copy.
func holdsObject(v Value) bool {
	switch v := v.(type) {
	case *List, *Dict, *Tuple:
		return true
	case *Builtin:
		return v.Self != nil
	}
	return false
}

// changeAliases makes unknown what u may be, or may hold if the change is within it.
// Of collections, a change concerns only the given types.
func (t *Thread) changeAliases(u *Unknown, c change, types ...string) {
	depth := 0
	if c.within {
		depth = anyDepth
	}
	stop := t.noteAliasChange(u)
	for _, object := range t.aliases(u, depth) {
		fits := len(types) == 0 || slices.Contains(types, object.Type()) || isDefaultDict(object)
		switch {
		case c.attribute == "" && fits && !isFrozen(object):
			t.loseIfCollection(object, stop)
		case c.attribute != "" && hasPlaceFor(object, c.attribute, false):
			t.setAttr(object, c.attribute, t.hidden(stop))
		}
	}
}

// callOnAliases deals with the call of a method on u, which may change what u may be.
func (t *Thread) callOnAliases(u *Unknown, method string) {
	switch {
	case method == "append" || method == "extend":
		t.changeAliases(u, change{}, "list")
	case isMutator(method):
		t.changeAliases(u, change{})
	}
	if !t.methods[method] {
		return
	}
	receivers := slices.DeleteFunc(t.aliases(u, 0), func(object Value) bool {
		class := classOf(object)
		return class == nil || class.lookup(method) == nil
	})
	f := t.footprintOfCall(receivers, method)
	if len(f.changes)+len(f.variables) > 0 {
		f.hide(t.noteAliasChange(u))
	}
}

// noteAliasChange returns the stop for whoever needs what a change to u has made unknown.
func (t *Thread) noteAliasChange(u *Unknown) *Refusal {
	if owner := u.owner(); owner.originals != nil || owner.reached != nil || owner.Kind == Hidden {
		t.lastPicked = owner
	}
	return &Refusal{Reason: Undecided, Pos: t.pos, Message: "what is changed", Cause: u}
}

// pickedAgain returns the Unknown that x[key] gave before, if the last change was made through
// that. It knows of the change, whereas the content of x is lost. Otherwise it returns nil.
func (t *Thread) pickedAgain(x, key Value) *Unknown {
	u := t.lastPicked
	isSame := u != nil && slices.Equal(u.Form, []string{"", "[", "]"}) && slices.Equal(u.originals, []Value{x, key})
	if !isSame {
		return nil
	}
	for _, part := range t.parts(x) {
		object, isObject := part.(interface{ Changed() Clock })
		if isObject && IsKnown(Current(part)) && object.Changed() > u.born {
			return nil // u has a copy from before
		}
	}
	return u
}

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

// An aliasSearch finds the user's objects that a value may be, or may hold at some depth.
type aliasSearch struct {
	t     *Thread
	seen  map[aliasQuery]bool
	found []Value
}

type aliasQuery struct {
	value Value
	depth int
}

// aliases returns the objects of the user's that u may be or, at anyDepth, may hold.
func (t *Thread) aliases(u *Unknown, depth int) []Value {
	s := &aliasSearch{t: t, seen: map[aliasQuery]bool{}}
	pending := []aliasQuery{{u, depth}}
	for len(pending) > 0 {
		q := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		t.Spend(1)
		if !s.seen[q] {
			s.seen[q] = true
			pending = append(pending, s.visit(q)...)
		}
	}
	return s.found
}

// visit notes what q finds by itself, and returns the queries that it leads to.
func (s *aliasSearch) visit(q aliasQuery) []aliasQuery {
	var inner []Value
	switch v := q.value.(type) {
	case *Unknown:
		return v.sources(q.depth)
	case *List, *Dict:
		inner = slices.Collect(Contents(v))
	case *Tuple:
		inner = v.Items
	case *Instance:
		inner = v.members.values()
	case *Class:
		inner = v.members.values()
	case *Module:
		inner = v.scope.values()
	default:
		return nil
	}
	d, isDict := q.value.(*Dict)
	gainsKey := isDict && d.missing != nil
	if q.depth <= 0 || gainsKey {
		s.found = append(s.found, q.value)
	}
	if q.depth == 0 {
		return nil
	}
	return queries(inner, max(q.depth-1, anyDepth))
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
	if b, ok := callee.(*Builtin); ok {
		receiver = b.Self
	} else if method, ok := u.method(); ok {
		name = method.Form[1]
		receiver = method.Operands[0]
	}
	_, isBuiltin := callee.(*Builtin)
	switch name[strings.LastIndexByte(name, '.')+1:] {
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

// changeAliases makes unknown what u may be, since the program changes the content of u or,
// if one is named, an attribute of it.
func (t *Thread) changeAliases(u *Unknown, depth int, attribute string) {
	stop := &Refusal{Reason: Undecided, Pos: t.pos, Message: "what is changed", Cause: u}
	for _, object := range t.aliases(u, depth) {
		switch {
		case attribute == "" && !isFrozen(object):
			t.loseIfCollection(object, stop)
		case attribute != "" && hasPlaceFor(object, attribute, false):
			t.setAttr(object, attribute, t.hidden(stop))
		}
	}
}

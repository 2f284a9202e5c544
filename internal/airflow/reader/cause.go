package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A cause says why the value at which an evaluation stopped is unknown.
type cause struct {
	// lookups holds those that it is computed from, unless something else would keep it unknown.
	lookups []lookup
	// first is the earliest stop on the way to that something, or else to the first lookup.
	first *eval.Refusal
	// condition is the earliest of those stops that is at a condition, or nil.
	condition *eval.Refusal
}

// trace follows an unknown value back, through the operations that we could carry out if
// their operands were known, and from code that was left unread to where it stopped.
func trace(stop *eval.Refusal) cause {
	type step struct {
		value eval.Value
		cause
	}
	through := func(c cause, stop *eval.Refusal) step {
		c.first = stop
		if stop.Condition {
			c.condition = stop
		}
		return step{stop.Cause, c}
	}
	start := through(cause{}, stop)
	found := start.cause
	seen := map[eval.Value]bool{}
	for pending := []step{start}; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		if seen[s.value] {
			continue
		}
		seen[s.value] = true
		if s.value == nil {
			return s.cause
		}
		if u, ok := s.value.(*eval.Unknown); ok {
			if l, ok := lookupOf(u); ok {
				if found.lookups == nil {
					found = s.cause
				}
				found.lookups = append(found.lookups, l)
				continue
			}
			if u.Stop != nil {
				pending = append(pending, through(s.cause, u.Stop))
				continue
			}
			if isOpaque(u) {
				return s.cause
			}
		}
		for _, operand := range operandsOf(s.value) {
			pending = append(pending, step{operand, s.cause})
		}
	}
	return found
}

// isOpaque reports whether u would be unknown even if all its operands were known.
func isOpaque(u *eval.Unknown) bool {
	switch u.Kind {
	case eval.Symbol:
		return !eval.IsEnviron(u)
	case eval.Called:
		callee, unknown := u.Operands[0].(*eval.Unknown)
		isMethod := unknown && callee.Kind != eval.Symbol
		return !u.Pure && !isMethod && catalog.Canonical(u.Callee()) != getVariable
	}
	return false
}

// operandsOf returns the values from which v is computed, but for a library's function.
func operandsOf(v eval.Value) (operands []eval.Value) {
	for inner := range eval.Contents(v) {
		operands = append(operands, inner)
	}
	u, ok := v.(*eval.Unknown)
	switch {
	case !ok || u.Callee() == "":
		return operands
	case catalog.Canonical(u.Callee()) == getVariable:
		return operands[1:min(2, len(operands))] // its name is what is unknown
	}
	return operands[1:]
}

// isComputable reports whether v comes of nothing but functions of Python's that only compute.
func isComputable(v eval.Value) (computable bool) {
	modules := strings.Fields("base64 bisect collections fnmatch hashlib heapq itertools math operator re statistics string textwrap tomllib unicodedata zlib")
	for u := range unknownsIn(v) {
		if u.Kind == eval.Called || u.Kind == eval.Formula {
			continue
		}
		name := u.Qualified()
		top, _, _ := strings.Cut(name, ".")
		if !slices.Contains(modules, top) && !strings.HasPrefix(name, "urllib.parse.") {
			return false
		}
		computable = true
	}
	return computable
}

// decoratedIn returns a function of the user's, within a library's decorator, from which v is computed, or nil.
func decoratedIn(v eval.Value) *eval.Function {
	for u := range unknownsIn(v) {
		if f := u.Decorated(); f != nil {
			return f
		}
	}
	return nil
}

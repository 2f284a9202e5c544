package eval

import (
	"iter"
	"slices"
)

// A Snapshot is the variables that the running code saw at one moment. It can be
// asked after the evaluation has ended.
type Snapshot struct {
	Time    Clock
	scope   *scope
	history *history
}

// A history holds the values that variables had when some Snapshot was taken.
type history struct {
	latest Clock // of the last Snapshot
	past   map[*Var][]binding
}

type binding struct {
	value Value
	since Clock
}

// Snapshot returns the variables as they are now, in constant time.
func (t *Thread) Snapshot() Snapshot {
	t.history.latest = t.Now()
	return Snapshot{t.history.latest, t.frame.scope, &t.history}
}

// remember keeps the value of a variable that is about to change, if a Snapshot saw it.
func (h *history) remember(v *Var) {
	if v.Value == nil || v.Changed > h.latest {
		return
	}
	if h.past == nil {
		h.past = map[*Var][]binding{}
	}
	h.past[v] = append(h.past[v], binding{v.Value, v.Changed})
}

// Value returns what a name held, or nil.
func (s Snapshot) Value(name string) Value {
	v := s.scope.resolve(name)
	if v == nil {
		return nil
	}
	if v.Changed < s.Time {
		return v.Value
	}
	past := s.history.past[v]
	i, _ := slices.BinarySearchFunc(past, s.Time, func(b binding, at Clock) int { return int(b.since - at) })
	if i == 0 {
		return nil
	}
	return past[i-1].value
}

// All yields each name that had a value, the innermost first.
func (s Snapshot) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for scope := s.scope; scope != nil; scope = scope.parent {
			for _, v := range scope.vars {
				if s.scope.resolve(v.Name) != v {
					continue
				}
				if value := s.Value(v.Name); value != nil && !yield(v.Name, value) {
					return
				}
			}
		}
	}
}

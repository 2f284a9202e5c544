package eval

import (
	"iter"
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Snapshot is the variables that the running code saw at one moment. It can be
// asked after the evaluation has ended.
type Snapshot struct {
	Time    Clock
	frame   *frame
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
	return Snapshot{t.history.latest, t.frame, &t.history}
}

// Function returns the definition of the function that was running, or nil.
func (s Snapshot) Function() *syntax.FuncDef {
	if s.frame.function == nil {
		return nil
	}
	def, _ := s.frame.function.Node.(*syntax.FuncDef)
	return def
}

// Caller returns the variables of the code that had called that function, and where it stood.
func (s Snapshot) Caller() (_ Snapshot, at Pos, found bool) {
	return Snapshot{s.Time, s.frame.caller, s.history}, s.frame.called, s.frame.caller != nil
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
	v := s.frame.scope.resolve(name)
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
		for scope := s.frame.scope; scope != nil; scope = scope.parent {
			for _, v := range scope.vars {
				if s.frame.scope.resolve(v.Name) != v {
					continue
				}
				if value := s.Value(v.Name); value != nil && !yield(v.Name, value) {
					return
				}
			}
		}
	}
}

package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// merge carries out an if statement whose condition is unknown, provided that its
// branches only replace entries of dicts with plain data. Each such entry becomes
// a conditional expression. It reports whether s is such a statement.
func (t *Thread) merge(s *syntax.If, open *Refusal) bool {
	type change struct {
		dict      *Dict
		key       Value
		otherwise bool
		value     Value
	}
	var changes []change
	for i, stmt := range slices.Concat(s.Body, s.Else) {
		assign, ok := stmt.(*syntax.Assign)
		if !ok || len(assign.Targets) != 1 {
			return false
		}
		target, ok := assign.Targets[0].(*syntax.Subscript)
		if !ok {
			return false
		}
		// No statement may read what an earlier one has replaced.
		replaced := func(earlier syntax.Stmt) bool {
			return slices.Contains(Reads(assign.Value), rootName(earlier.(*syntax.Assign).Targets[0]))
		}
		t.Spend(i)
		d, ok := t.either(target.X, open).(*Dict)
		c := change{d, t.either(target.Index, open), i >= len(s.Body), t.either(assign.Value, open)}
		if !ok || d.IsSet || !IsKnown(c.key) || slices.ContainsFunc(slices.Concat(s.Body, s.Else)[:i], replaced) {
			return false
		}
		switch t.get(d, c.key).(type) {
		case Str, Int, Float, Bool, NoneType, *Text, *Unknown: // nothing else can have a part that a later statement replaces
			changes = append(changes, c)
		default:
			return false
		}
	}
	for _, c := range changes {
		then, otherwise := c.value, t.get(c.dict, c.key)
		if c.otherwise {
			then, otherwise = otherwise, then
		}
		t.Put(c.dict, c.key, t.choice(then, open, otherwise))
	}
	return true
}

package eval

import "github.com/dagmorph/dagmorph/internal/python/syntax"

// test evaluates a condition. Where its truth cannot be known, the host may settle it.
func (t *Thread) test(e syntax.Expr) (v Value) {
	assumed, settled := t.host.Settles(t.placeOf(e))
	if !settled {
		v = t.eval(e)
		t.at(e)
		return v
	}
	opaque := len(t.Opaque)
	t.attempt(func() { v = t.eval(e) }, func(*Refusal) bool { return true })
	t.at(e)
	if v != nil && decidable(v) {
		return v
	}
	t.Opaque = t.Opaque[:opaque] // those calls only served the condition
	t.host.Assume(t, AsSettled, "")
	t.Rely()
	return Bool(assumed)
}

// condition returns the truth of a condition, and stops if that is not known.
func (t *Thread) condition(e syntax.Expr) bool { return t.branch(t.test(e), e) }

// branch returns the truth of v, which is the value of the condition e.
func (t *Thread) branch(v Value, e syntax.Expr) bool {
	t.at(e)
	if !decidable(v) {
		panic(t.openCondition(v, e))
	}
	return t.Truth(v, "the condition")
}

// openCondition returns the stop at the condition e, whose value v is not known.
func (t *Thread) openCondition(v Value, e syntax.Expr) *Refusal {
	return &Refusal{Reason: Undecided, Pos: t.placeOf(e), Message: "the condition", Cause: v, Condition: true}
}

func (t *Thread) ifStmt(s *syntax.If) flow {
	cond := t.test(s.Cond)
	if !decidable(cond) && t.merge(s, t.openCondition(cond, s.Cond)) {
		return proceeds
	}
	if t.branch(cond, s.Cond) {
		return t.block(s.Body)
	}
	return t.block(s.Else)
}

func (t *Thread) ifExpr(e *syntax.IfExpr) Value {
	cond := t.test(e.Cond)
	if !decidable(cond) {
		open := t.openCondition(cond, e.Cond)
		return t.choice(t.either(e.Then, open), open, t.either(e.Else, open))
	}
	if t.branch(cond, e.Cond) {
		return t.eval(e.Then)
	}
	return t.eval(e.Else)
}

// choice returns the one of two values that an open condition picks.
func (t *Thread) choice(then Value, open *Refusal, otherwise Value) *Unknown {
	u := t.Formula("$ if $ else $", then, open.Cause, otherwise)
	u.Stop = open
	return u
}

func (t *Thread) boolOp(op string, operands []syntax.Expr) Value {
	last := len(operands) - 1
	for i, operand := range operands[:last] {
		v := t.eval(operand)
		t.at(operand)
		if !decidable(v) && i == last-1 {
			open := &Refusal{Reason: Undecided, Pos: t.pos, Message: "the condition", Cause: v}
			u := t.Formula("$ "+op+" $", v, t.either(operands[last], open))
			u.Stop = open
			return u
		}
		if t.Truth(v, "the condition") == (op == "or") {
			return v
		}
	}
	return t.eval(operands[last])
}

// either evaluates an expression that is reached or not as an open condition
// decides. That is harmless only if it is plain data, made without any call.
func (t *Thread) either(e syntax.Expr, open *Refusal) (v Value) {
	pos, plain := t.pos, true
	syntax.Inspect(e, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Call, *syntax.Named, *syntax.Yield, *syntax.Comprehension:
			plain = false
		default:
			plain = plain && !t.host.Suspect(n)
		}
		return plain
	})
	impure := t.impure
	plain = plain && t.catchException(func() { v = t.eval(e) }) == nil && t.impure == impure && t.newReach().value(v)
	t.pos = pos
	if !plain {
		panic(open)
	}
	return v
}

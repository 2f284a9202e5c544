package eval

import "github.com/dagmorph/dagmorph/internal/lang/python/syntax"

// test evaluates a condition. Where its truth cannot be known, the host may settle it.
func (t *Thread) test(e syntax.Expr) Value {
	assumed, settled := t.host.Settles(t.placeOf(e))
	if !settled {
		v := t.eval(e)
		t.at(e)
		return v
	}
	opaque := len(t.Opaque)
	truth, known := t.partialTruth(e, false)
	t.at(e)
	if known {
		return Bool(truth)
	}
	t.Opaque = t.Opaque[:opaque] // those calls only served the condition
	t.host.Assume(t, AsSettled, "")
	t.Rely()
	return Bool(assumed)
}

// partialTruth returns the truth of a condition if its known parts decide it, as in
// "unknown and False". If doubtful, e is reached or not as something unknown decides.
func (t *Thread) partialTruth(e syntax.Expr, doubtful bool) (truth, known bool) {
	switch e := e.(type) {
	case *syntax.Unary:
		if e.Op == "not" {
			truth, known = t.partialTruth(e.X, doubtful)
			return !truth, known
		}
	case *syntax.BoolOp:
		decisive, allKnown := e.Op == "or", true
		for _, operand := range e.Values {
			truth, known = t.partialTruth(operand, doubtful || !allKnown)
			if known && truth == decisive {
				return decisive, true
			}
			allKnown = allKnown && known
		}
		return !decisive, allKnown
	}
	var v Value
	evaluate := func() { v = t.eval(e) }
	if doubtful {
		evaluate = func() {
			t.catchException(func() { v = t.eval(e) }) // the unknown part may be there to guard it
			if t.oldest <= t.start {
				t.at(e)
				t.Unsupported("a change within a condition that is assumed")
			}
		}
	}
	t.attempt(evaluate, func(stop *Refusal) bool {
		for _, name := range syntax.Binds(e) {
			t.store(name, t.hidden(stop))
		}
		return true
	})
	if v == nil || !decidable(v) {
		return false, false
	}
	return t.Truth(v, "the condition"), true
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

package syntax

// A target is parsed as an expression, and then checked.

// target parses one target, and stops before an "in".
func (p *parser) target() Expr { return p.starredOr(p.primary) }

// loopTarget parses "for targets in".
func (p *parser) loopTarget() Expr {
	p.expect("for")
	x := p.bareTuple(p.target)
	p.checkTarget(x, assigned)
	p.expect("in")
	return x
}

// What a statement does to its targets.
const (
	assigned = "assigned to"
	deleted  = "deleted"
)

func (p *parser) checkTarget(x Expr, action string) {
	var elts []Expr
	switch x := x.(type) {
	case *Name, *Attribute, *Subscript:
	case *Tuple:
		elts = x.Elts
	case *List:
		elts = x.Elts
	default:
		p.fail(x.Extent().Start, "this cannot be %s", action)
	}
	var starred bool
	for _, elt := range elts {
		if star, ok := elt.(*Starred); ok && action == assigned {
			if starred {
				p.fail(star.Start, "only one target can have a star")
			}
			starred, elt = true, star.X
		}
		p.checkTarget(elt, action)
	}
}

func (p *parser) checkSingleTarget(x Expr) {
	switch x.(type) {
	case *Tuple, *List:
		p.fail(x.Extent().Start, "only one target can stand here")
	}
	p.checkTarget(x, assigned)
}

// checkAnnotated checks the target of "x: type", which was parsed from start.
// In "(a).b: type", CPython takes "(a)" for the whole target, and fails.
func (p *parser) checkAnnotated(x Expr, start int) {
	p.checkSingleTarget(x)
	first := x
	for first.Extent().Start == start && operandOf(first) != nil {
		first = operandOf(first)
	}
	switch first.(type) {
	case *Name, *Attribute, *Subscript:
		if first != x && first.Extent().Start > start {
			p.fail(start, "a target with an annotation cannot start with these parentheses")
		}
	}
}

// operandOf returns the a of "a.b", "a[b]" or "a(b)", and otherwise nil.
func operandOf(x Expr) Expr {
	switch x := x.(type) {
	case *Attribute:
		return x.X
	case *Subscript:
		return x.X
	case *Call:
		return x.Func
	}
	return nil
}

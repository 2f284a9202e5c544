package syntax

// target parses one target as an expression, which stops before an "in" and is then checked.
func (p *parser) target() Expr {
	if p.is('*') {
		return p.starred(p.bitwise)
	}
	return p.primary()
}

// loopTarget parses "for targets in".
func (p *parser) loopTarget() Expr {
	p.expect(forKeyword)
	x := p.bareTuple(p.target)
	p.checkTarget(x, assigned)
	p.expect(inKeyword)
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

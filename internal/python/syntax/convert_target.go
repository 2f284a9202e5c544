package syntax

// target converts what a statement assigns to.
func (c *converter) target(n *node) Expr {
	x := c.value(n)
	c.checkTarget(x)
	return x
}

func (c *converter) checkTarget(x Expr) {
	var elts []Expr
	switch x := x.(type) {
	case *Name, *Attribute, *Subscript:
	case *Tuple:
		elts = x.Elts
	case *List:
		elts = x.Elts
	default:
		c.fail(x.Extent().Start, "this cannot be assigned to")
	}
	stars := 0
	for _, elt := range elts {
		if star, ok := elt.(*Starred); ok {
			if stars++; stars > 1 {
				c.fail(star.Start, "only one target can have a star")
			}
			elt = star.X
		}
		c.checkTarget(elt)
	}
}

func (c *converter) singleTarget(n *node) Expr {
	x := c.target(n)
	switch x.(type) {
	case *Tuple, *List:
		c.fail(n.Start, "only one target can stand here")
	}
	return x
}

// refuseStars refuses a star among the targets of del.
func (c *converter) refuseStars(targets []Expr) {
	for _, x := range targets {
		switch x := x.(type) {
		case *Starred:
			c.fail(x.Start, "this cannot be deleted")
		case *Tuple:
			c.refuseStars(x.Elts)
		case *List:
			c.refuseStars(x.Elts)
		}
	}
}

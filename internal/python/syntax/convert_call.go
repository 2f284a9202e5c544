package syntax

// arguments converts the argument list of a call or a class.
func (c *converter) arguments(n *node) (args []Expr, keywords []*Keyword) {
	c.refuseLoneComma(n)
	var unpacked bool // a "**" has been seen
	for kid := range operands(n.kids) {
		switch kid.name {
		case "keyword_argument":
			keywords = append(keywords, &Keyword{Span: kid.Span, Name: c.identifier(&kid.kids[0]), Value: c.expr(kid.last())})
		case "dictionary_splat":
			keywords, unpacked = append(keywords, &Keyword{Span: kid.Span, Value: c.expr(kid.last())}), true
		default:
			start := kid.Start
			arg := c.element(kid)
			if _, starred := arg.(*Starred); unpacked || keywords != nil && !starred {
				c.fail(start, "a positional argument follows a keyword argument")
			}
			args = append(args, arg)
		}
	}
	if k, found := firstRepeat(keywords, func(k *Keyword) string { return k.Name }); found {
		c.fail(k.Start, "the keyword argument %s is repeated", k.Name)
	}
	return args, keywords
}

// firstRepeat returns the first item whose name, if it has one, an earlier item has.
func firstRepeat[T any](items []T, name func(T) string) (repeat T, found bool) {
	if len(items) < 2 {
		return repeat, false
	}
	seen := make(map[string]bool, 8)
	for _, item := range items {
		if seen[name(item)] {
			return item, true
		}
		seen[name(item)] = name(item) != ""
	}
	return repeat, false
}

// params converts the parameters of a function or a lambda.
func (c *converter) params(list *node) []*Param {
	var (
		params   []*Param
		next     = Positional // the kind of a plain parameter from here on
		defaults bool         // a positional parameter has had a default
		bareStar *node        // a "*" that no parameter has followed yet
	)
	for n := range operands(list.kids) {
		if next == VarKeyword {
			c.fail(n.Start, "nothing can follow a ** parameter")
		}
		switch n.name {
		case "positional_separator":
			if len(params) == 0 || params[0].Kind != Positional || next != Positional {
				c.invalid(n)
			}
			for _, p := range params {
				p.Kind = PositionalOnly
			}
			continue
		case "keyword_separator":
			if next != Positional {
				c.invalid(n)
			}
			next, bareStar = KeywordOnly, n
			continue
		}
		p := c.param(n, next)
		switch p.Kind {
		case Positional:
			if defaults && p.Default == nil {
				c.fail(n.Start, "a parameter without a default follows one with a default")
			}
			defaults = p.Default != nil
		case VarPositional:
			if next != Positional {
				c.invalid(n)
			}
			next = KeywordOnly
		case KeywordOnly:
			bareStar = nil
		case VarKeyword:
			next = VarKeyword
		}
		params = append(params, p)
	}
	if bareStar != nil {
		c.fail(bareStar.Start, "a named parameter must follow a bare *")
	}
	if p, found := firstRepeat(params, func(p *Param) string { return p.Name }); found {
		c.fail(p.Start, "the parameter %s is repeated", p.Name)
	}
	return params
}

// param converts one parameter, which is of the given kind unless it has stars.
func (c *converter) param(n *node, kind ParamKind) *Param {
	p := &Param{Span: n.Span, Kind: kind}
	switch n.name {
	case "default_parameter":
		p.Default, n = c.expr(n.last()), &n.kids[0]
	case "typed_default_parameter":
		p.Annotation, p.Default, n = c.expr(&n.kids[2]), c.expr(n.last()), &n.kids[0]
	case "typed_parameter":
		p.Annotation, n = c.element(n.last().last()), &n.kids[0]
	case "constrained_type":
		p.Annotation, n = c.expr(n.last()), n.kids[0].last()
	}
	if len(n.kids) == 2 && n.kids[0].is("*") {
		p.Kind, n = VarPositional, n.last()
	} else if len(n.kids) == 2 && n.kids[0].is("**") {
		p.Kind, n = VarKeyword, n.last()
	}
	p.Name = c.identifier(n)
	return p
}

func (c *converter) typeParams(list *node) []*Param {
	var params []*Param
	for n := range operands(list.kids) {
		params = append(params, c.param(n.last(), Positional))
	}
	return params
}

package jinja

import "slices"

// tuple reads one item, or several with commas as a tuple.
func (p *parser) tuple(item func() expr) expr {
	first := item()
	if !p.token.is(",") {
		return first
	}
	t := &listExpr{at(first.position()), []expr{first}, true}
	for p.accept(",") && p.token.kind != tagClose && !p.token.is(")") {
		t.items = append(t.items, item())
	}
	return t
}

func (p *parser) expression() expr {
	p.enter()
	defer p.leave()
	e := p.or()
	for p.accept("if") {
		cond := &condExpr{at: at(p.pos), then: e}
		cond.test = p.or()
		if p.accept("else") {
			cond.otherwise = p.expression()
		}
		e = cond
	}
	return e
}

// chain reads operands joined by any of the operators.
func (p *parser) chain(operand func() expr, operators ...string) expr {
	first := operand()
	var links []link
	for slices.ContainsFunc(operators, p.token.is) {
		op := p.take()
		links = append(links, link{at(op.pos), op.text, operand()})
	}
	if links == nil {
		return first
	}
	return &chainExpr{at: at(first.position()), first: first, links: links}
}

func (p *parser) or() expr      { return p.chain(p.and, "or") }
func (p *parser) and() expr     { return p.chain(p.not, "and") }
func (p *parser) sum() expr     { return p.chain(p.concat, "+", "-") }
func (p *parser) concat() expr  { return p.chain(p.product, "~") }
func (p *parser) product() expr { return p.chain(p.power, "*", "/", "//", "%") }
func (p *parser) power() expr   { return p.chain(p.filtered, "**") }

func (p *parser) not() expr {
	if !p.accept("not") {
		return p.comparison()
	}
	p.enter()
	defer p.leave()
	here := at(p.pos)
	return &unaryExpr{here, "not", p.not()}
}

func (p *parser) comparison() expr {
	first := p.sum()
	var links []link
	for {
		op := p.token
		if op.is("not") && p.ahead.is("in") {
			p.take()
			op.text = "not in"
		} else if !slices.ContainsFunc([]string{"==", "!=", "<", "<=", ">", ">=", "in"}, op.is) {
			break
		}
		p.take()
		links = append(links, link{at(op.pos), op.text, p.sum()})
	}
	if links == nil {
		return first
	}
	return &chainExpr{at(first.position()), first, links, true}
}

func (p *parser) filtered() expr {
	for e := p.signed(); ; {
		switch {
		case p.accept("|"):
			e = p.filter(e)
		case p.accept("is"):
			e = p.test(e)
		case p.token.is("("):
			e = &callExpr{at(e.position()), e, p.arguments()}
		default:
			return e
		}
	}
}

func (p *parser) signed() expr {
	if !p.token.is("-") && !p.token.is("+") {
		return p.postfix(p.primary())
	}
	p.enter()
	defer p.leave()
	sign := p.take()
	return &unaryExpr{at(sign.pos), sign.text, p.signed()}
}

func constantNamed(name string) (v value, ok bool) {
	switch name {
	case "true", "True":
		return true, true
	case "false", "False":
		return false, true
	}
	return nil, name == "none" || name == "None"
}

func (p *parser) primary() expr {
	here := at(p.token.pos)
	switch {
	case p.token.isName():
		name := p.name()
		if v, ok := constantNamed(name); ok {
			return &constExpr{here, v}
		}
		p.mention(name)
		return &nameExpr{here, name}
	case p.token.kind == literal:
		v := p.take().value
		for is[string](v) && is[string](p.token.value) {
			v = p.binary("+", v, p.take().value)
		}
		return &constExpr{here, v}
	case p.accept("("):
		if p.accept(")") {
			return &listExpr{at: here, tuple: true}
		}
		e := p.tuple(p.expression)
		p.expect(")")
		return e
	case p.accept("["):
		l := &listExpr{at: here}
		p.commaList("]", func() { l.items = append(l.items, p.expression()) })
		return l
	case p.accept("{"):
		d := &dictExpr{at: here}
		p.commaList("}", func() {
			d.keys = append(d.keys, p.expression())
			p.expect(":")
			d.values = append(d.values, p.expression())
		})
		return d
	}
	p.expected("an expression")
	return nil
}

func (p *parser) commaList(closer string, item func()) {
	for !p.accept(closer) {
		item()
		if !p.accept(",") {
			p.expect(closer)
			return
		}
	}
}

func (p *parser) postfix(e expr) expr {
	for here := at(e.position()); ; {
		switch {
		case p.accept("."):
			if is[int64](p.token.value) {
				e = &itemExpr{here, e, &constExpr{here, p.take().value}}
			} else {
				e = &attrExpr{here, e, p.name()}
			}
		case p.accept("["):
			e = p.subscript(e)
			p.expect("]")
		case p.token.is("("):
			e = &callExpr{here, e, p.arguments()}
		default:
			return e
		}
	}
}

func (p *parser) subscript(object expr) expr {
	s := &sliceExpr{at: at(object.position()), object: object}
	if !p.token.is(":") {
		s.bounds[0] = p.expression()
		if !p.token.is(":") {
			return &itemExpr{s.at, object, s.bounds[0]}
		}
	}
	for i := 1; i < len(s.bounds) && p.accept(":"); i++ {
		if !p.token.is(":") && !p.token.is("]") {
			s.bounds[i] = p.expression()
		}
	}
	return s
}

func (p *parser) arguments() (a argExprs) {
	if !p.accept("(") {
		return a
	}
	p.commaList(")", func() {
		switch {
		case a.starStar != nil:
			p.expected(`")"`)
		case p.accept("**"):
			a.starStar = p.expression()
		case a.star == nil && p.accept("*"):
			a.star = p.expression()
		case p.token.isName() && p.ahead.is("="):
			name := p.name()
			p.spend(len(a.names))
			if slices.Contains(a.names, name) {
				p.syntaxf("the argument %s is repeated", name)
			}
			p.take()
			a.names, a.named = append(a.names, name), append(a.named, p.expression())
		case a.star != nil || len(a.names) > 0:
			p.expected("a named argument")
		default:
			a.positional = append(a.positional, p.expression())
		}
	})
	return a
}

func (p *parser) filter(operand expr) expr {
	e := &applyExpr{at: at(p.token.pos), operand: operand, apply: p.filterNamed(p.name())}
	e.args = p.arguments()
	return e
}

func (p *parser) filters(e expr) expr {
	for p.accept("|") {
		e = p.filter(e)
	}
	return e
}

func (p *parser) test(operand expr) expr {
	negated := p.accept("not")
	e := &applyExpr{at: at(p.token.pos), operand: operand, apply: p.testNamed(p.name())}
	switch t := p.token; {
	case t.is("("):
		e.args = p.arguments()
	case t.is("is"):
		p.expected("the end of the test")
	case t.is("else") || t.is("or") || t.is("and"):
	case t.isName() || t.kind == literal || t.is("[") || t.is("{"):
		e.args.positional = []expr{p.postfix(p.primary())}
	}
	if negated {
		return &unaryExpr{e.at, "not", e}
	}
	return e
}

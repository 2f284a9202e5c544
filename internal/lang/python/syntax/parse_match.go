package syntax

// matchStmt parses a match statement, or returns nil if "match" is a name here.
func (p *parser) matchStmt() Stmt {
	s := new(Match)
	isStatement := p.attempt(func() {
		p.next()
		s.Subject = p.bareTuple(p.element)
		p.expect(':')
		if p.tok.kind != newlineToken {
			p.unexpected("the end of the line")
		}
	})
	if !isStatement {
		return nil
	}
	p.indent()
	for !p.accept(dedentToken) {
		s.Cases = append(s.Cases, p.caseClause())
	}
	return s
}

func (p *parser) caseClause() *Case {
	start := p.tok.Start
	if !p.isWord("case") {
		p.unexpected("'case'")
	}
	p.next()
	return finish(p, start, &Case{Pattern: p.bareTuple(p.elementPattern), Guard: p.after(ifKeyword, p.named), Body: p.block()})
}

// elementPattern parses an element of a sequence pattern.
func (p *parser) elementPattern() Expr {
	if p.is('*') {
		return p.starred(func() Expr { return p.name() })
	}
	return p.pattern()
}

func (p *parser) pattern() Expr {
	start, outer := p.tok.Start, p.beginChain()
	x := p.closedPattern()
	for p.accept('|') {
		x = finish(p, start, &Binary{Op: "|", X: x, Y: p.closedPattern()})
		p.extendChain()
	}
	p.endChain(outer)
	if !p.accept(asKeyword) {
		return x
	}
	return finish(p, start, &Named{Target: p.capture(), Value: x})
}

func (p *parser) capture() *Name {
	if p.isWord("_") {
		p.unexpected("a name other than _")
	}
	return p.name()
}

func (p *parser) closedPattern() Expr {
	start := p.tok.Start
	switch {
	case p.isWord("_"):
		return p.name()
	case p.tok.kind == nameToken:
		x := p.dottedPattern()
		if p.accept('(') {
			return p.classPattern(start, x)
		}
		return x
	case p.accept('['):
		var elts []Expr
		p.items(']', func() { elts = append(elts, p.elementPattern()) })
		return &List{Span: p.since(start), Elts: elts}
	case p.accept('('):
		return p.parenthesizedPattern(start)
	case p.accept('{'):
		return p.mappingPattern(start)
	}
	return p.literalPattern()
}

func (p *parser) dottedPattern() Expr {
	start := p.tok.Start
	var x Expr = p.name()
	for length := 1; p.is('.'); length++ {
		p.checkDepth(length)
		x = p.attribute(start, x)
	}
	return x
}

func (p *parser) literalPattern() Expr {
	if p.tok.kind == quoteToken || p.is(noneKeyword) || p.is(trueKeyword) || p.is(falseKeyword) {
		return p.atom()
	}
	start := p.tok.Start
	negative := p.accept('-')
	x, imaginary := p.numberPattern()
	if negative {
		x = &Unary{Span: p.since(start), Op: "-", X: x}
	}
	op := p.spelling()
	if op != "+" && op != "-" {
		return x
	}
	p.next()
	y, isComplex := p.numberPattern()
	if imaginary || !isComplex {
		p.fail(start, "a sum in a pattern must be a complex number, such as 1+2j")
	}
	return &Binary{Span: p.since(start), Op: op, X: x, Y: y}
}

func (p *parser) numberPattern() (x Expr, imaginary bool) {
	if p.tok.kind != numberToken {
		p.unexpected("a pattern")
	}
	x = p.numeral()
	f, ok := x.(*Float)
	return x, ok && f.Imaginary
}

func (p *parser) parenthesizedPattern(start int) Expr {
	if p.accept(')') {
		return &Tuple{Span: p.since(start)}
	}
	x := p.elementPattern()
	if p.accept(')') {
		p.refuseStarred(x)
		return x
	}
	return finish(p, start, &Tuple{Elts: listFrom(p, x, p.elementPattern, ')')})
}

func (p *parser) mappingPattern(start int) Expr {
	d := new(Dict)
	var rest bool // a "**" has been seen
	p.items('}', func() {
		if rest {
			p.unexpected("'}'")
		}
		rest = p.accept(doubleStarToken)
		if rest {
			d.Keys = append(d.Keys, nil)
			d.Values = append(d.Values, p.capture())
			return
		}
		d.Keys = append(d.Keys, p.keyPattern())
		p.expect(':')
		d.Values = append(d.Values, p.pattern())
	})
	return finish(p, start, d)
}

func (p *parser) keyPattern() Expr {
	if p.tok.kind != nameToken {
		return p.literalPattern()
	}
	key := p.dottedPattern()
	if name, ok := key.(*Name); ok {
		p.fail(name.Start, "a key in a pattern must be a literal, or a name with dots")
	}
	return key
}

func (p *parser) classPattern(start int, class Expr) Expr {
	call := &Call{Func: class}
	p.items(')', func() {
		first := p.tok.Start
		x := p.pattern()
		switch {
		case p.is('='):
			name := p.bareName(x, first).ID
			p.next()
			call.Keywords = append(call.Keywords, finish(p, first, &Keyword{Name: name, Value: p.pattern()}))
		case call.Keywords != nil:
			p.fail(first, "a positional pattern follows a keyword pattern")
		default:
			call.Args = append(call.Args, x)
		}
	})
	return finish(p, start, call)
}

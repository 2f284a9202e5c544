package syntax

// Each place in the grammar admits some of the loosest forms of expression, and
// calls the method that parses just those:
//
//	value           yield x    x, y    *x
//	expressions                x, y    *x
//	element                            *x    x := y
//	named                                    x := y
//	expr            none of them

const anExpression = "an expression"

func (p *parser) value() Expr {
	start := p.tok.Start
	if !p.accept(yieldKeyword) {
		return p.expressions()
	}
	if p.accept(fromKeyword) {
		return finish(p, start, &Yield{From: true, Value: p.expr()})
	}
	return finish(p, start, &Yield{Value: p.optional(p.expressions)})
}

func (p *parser) expressions() Expr { return p.bareTuple(p.starredOrExpr) }

func (p *parser) starredOrExpr() Expr {
	if p.is('*') {
		return p.starred(p.bitwise)
	}
	return p.expr()
}

// bareTuple parses one item, or a tuple of them without parentheses.
func (p *parser) bareTuple(item func() Expr) Expr {
	start := p.tok.Start
	x := item()
	if !p.is(',') {
		p.refuseStarred(x)
		return x
	}
	return finish(p, start, &Tuple{Elts: p.bareList(x, item)})
}

// bareList is listFrom for a list without brackets.
func (p *parser) bareList(first Expr, item func() Expr) []Expr {
	list := []Expr{first}
	for p.accept(',') && p.startsExpr() {
		list = append(list, item())
	}
	return list
}

func (p *parser) startsExpr() bool {
	switch p.tok.kind {
	case nameToken, numberToken, quoteToken, '(', '[', '{', '-', '+', '~', '*', ellipsisToken,
		noneKeyword, trueKeyword, falseKeyword, notKeyword, lambdaKeyword, awaitKeyword:
		return true
	}
	return false
}

func (p *parser) refuseStarred(x Expr) {
	if star, ok := x.(*Starred); ok {
		p.fail(star.Start, "a starred expression cannot stand here")
	}
}

func (p *parser) element() Expr {
	if p.is('*') {
		return p.starred(p.bitwise)
	}
	return p.named()
}

func (p *parser) starred(operand func() Expr) Expr {
	start := p.tok.Start
	p.next()
	return finish(p, start, &Starred{X: operand()})
}

func (p *parser) named() Expr {
	start := p.tok.Start
	x := p.expr()
	if !p.is(walrusToken) {
		return x
	}
	target := p.bareName(x, start)
	p.next()
	return finish(p, start, &Named{Target: target, Value: p.expr()})
}

// bareName requires that x, which was parsed from start, is a name without parentheses.
func (p *parser) bareName(x Expr, start int) *Name {
	name, ok := x.(*Name)
	if !ok || name.Start != start {
		p.failWithinBrackets(start, "only a name can stand before '%s' here", p.spelling())
	}
	return name
}

// isBareNamed reports whether x, which was parsed from start, is "a := b" without parentheses.
func isBareNamed(x Expr, start int) bool {
	named, ok := x.(*Named)
	return ok && named.Start == start
}

func (p *parser) expr() Expr {
	if p.is(lambdaKeyword) {
		return p.nested(p.lambda)
	}
	start := p.tok.Start
	x := p.disjunction()
	if !p.accept(ifKeyword) {
		return x
	}
	cond := p.disjunction()
	p.expect(elseKeyword)
	return finish(p, start, &IfExpr{Cond: cond, Then: x, Else: p.nested(p.expr)})
}

func (p *parser) lambda() Expr {
	start := p.tok.Start
	if len(p.open) > 0 && p.open[len(p.open)-1].field {
		p.fail(start, "a lambda in an f-string needs parentheses")
	}
	p.next()
	return finish(p, start, &Lambda{Params: p.params(':'), Body: p.expr()})
}

// A precedence says how tightly an operator binds.
type precedence uint8

const (
	noOperator precedence = iota
	orPrecedence
	andPrecedence
	notPrecedence
	comparisonPrecedence
	bitOrPrecedence
	bitXorPrecedence
	bitAndPrecedence
	shiftPrecedence
	sumPrecedence
	productPrecedence
	signPrecedence
	powerPrecedence
)

// precedences holds the precedence of each token that may follow an operand.
var precedences = [256]precedence{
	orKeyword:        orPrecedence,
	andKeyword:       andPrecedence,
	'<':              comparisonPrecedence,
	'>':              comparisonPrecedence,
	comparisonToken:  comparisonPrecedence,
	inKeyword:        comparisonPrecedence,
	isKeyword:        comparisonPrecedence,
	notKeyword:       comparisonPrecedence,
	'|':              bitOrPrecedence,
	'^':              bitXorPrecedence,
	'&':              bitAndPrecedence,
	shiftToken:       shiftPrecedence,
	'+':              sumPrecedence,
	'-':              sumPrecedence,
	'*':              productPrecedence,
	'/':              productPrecedence,
	doubleSlashToken: productPrecedence,
	'%':              productPrecedence,
	'@':              productPrecedence,
	doubleStarToken:  powerPrecedence,
}

func (p *parser) disjunction() Expr { return p.operation(orPrecedence) }

func (p *parser) bitwise() Expr { return p.operation(bitOrPrecedence) }

// operation parses an expression whose operators bind at least as tightly as loosest.
func (p *parser) operation(loosest precedence) Expr {
	start, outer := p.tok.Start, p.beginChain()
	x := p.unary(loosest)
	for level := precedences[p.tok.kind]; level >= loosest; level = precedences[p.tok.kind] {
		switch level {
		case orPrecedence, andPrecedence:
			x = p.boolOp(start, x, level)
		case comparisonPrecedence:
			x = p.comparison(start, x)
		default:
			x = p.binary(start, x, level)
		}
		p.extendChain()
	}
	p.endChain(outer)
	return x
}

func (p *parser) boolOp(start int, first Expr, level precedence) Expr {
	b := &BoolOp{Op: p.spelling(), Values: []Expr{first}}
	for operator := p.tok.kind; p.accept(operator); {
		b.Values = append(b.Values, p.operation(level+1))
	}
	return finish(p, start, b)
}

func (p *parser) comparison(start int, first Expr) Expr {
	c := &Compare{X: first}
	for precedences[p.tok.kind] == comparisonPrecedence {
		op := p.spelling()
		p.next()
		if op == "not" {
			p.expect(inKeyword)
			op = "not in"
		} else if op == "is" && p.accept(notKeyword) {
			op = "is not"
		}
		c.Ops = append(c.Ops, op)
		c.Rights = append(c.Rights, p.bitwise())
	}
	return finish(p, start, c)
}

func (p *parser) binary(start int, left Expr, level precedence) Expr {
	op := p.spelling()
	p.next()
	if level == powerPrecedence { // it groups to the right, and its exponent may have a sign
		return finish(p, start, &Binary{Op: op, X: left, Y: p.nestedOperation(signPrecedence)})
	}
	return finish(p, start, &Binary{Op: op, X: left, Y: p.operation(level + 1)})
}

// unary parses the first operand of an operation.
func (p *parser) unary(loosest precedence) Expr {
	start := p.tok.Start
	switch p.tok.kind {
	case notKeyword:
		if loosest <= notPrecedence {
			return p.prefixed(notPrecedence)
		}
	case '-', '+', '~':
		return p.prefixed(signPrecedence)
	case awaitKeyword:
		p.next()
		return finish(p, start, &Await{X: p.primary()})
	}
	return p.primary()
}

// prefixed parses an operator of the given precedence, and its one operand.
func (p *parser) prefixed(level precedence) Expr {
	start, op := p.tok.Start, p.spelling()
	p.next()
	return finish(p, start, &Unary{Op: op, X: p.nestedOperation(level)})
}

func (p *parser) nestedOperation(loosest precedence) Expr {
	return p.nested(func() Expr { return p.operation(loosest) })
}

// primary parses an atom with the attributes, calls and subscripts that follow it.
func (p *parser) primary() Expr {
	start := p.tok.Start
	x := p.atom()
	for length := 1; ; length++ {
		switch p.tok.kind {
		case '.':
			x = p.attribute(start, x)
		case '(':
			args, keywords := p.arguments(true)
			x = p.slabs.calls.add(Call{Span: p.since(start), Func: x, Args: args, Keywords: keywords})
		case '[':
			x = finish(p, start, &Subscript{X: x, Index: p.index()})
		default:
			return x
		}
		p.checkDepth(p.depth + length)
		p.extendChain()
	}
}

func (p *parser) attribute(start int, x Expr) Expr {
	p.next()
	name := p.identifier()
	return p.slabs.attributes.add(Attribute{Span: p.since(start), X: x, Name: name})
}

// index parses the brackets of a subscript.
func (p *parser) index() Expr {
	p.next()
	start := p.tok.Start
	x := p.slice()
	if _, starred := x.(*Starred); starred || p.is(',') {
		elts := []Expr{x}
		for p.accept(',') && !p.is(']') {
			elts = append(elts, p.slice())
		}
		x = &Tuple{Span: p.since(start), Elts: elts}
	}
	p.expect(']')
	return x
}

// slice parses one index of a subscript.
func (p *parser) slice() Expr {
	if p.is('*') {
		return p.starred(p.expr)
	}
	start := p.tok.Start
	var lower Expr
	if !p.is(':') {
		lower = p.named()
		if !p.is(':') || isBareNamed(lower, start) {
			return lower
		}
	}
	p.next()
	s := &Slice{Lower: lower, Upper: p.optional(p.expr)}
	if p.accept(':') {
		s.Step = p.optional(p.expr)
	}
	return finish(p, start, s)
}

// optional calls parse if an expression starts here, and otherwise returns nil.
func (p *parser) optional(parse func() Expr) Expr {
	if !p.startsExpr() {
		return nil
	}
	return parse()
}

// after calls parse if the given token introduces it, and otherwise returns nil.
func (p *parser) after(kind tokenKind, parse func() Expr) Expr {
	if !p.accept(kind) {
		return nil
	}
	return parse()
}

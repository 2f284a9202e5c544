package syntax

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
)

// atom parses a name, a literal, or an expression in brackets.
func (p *parser) atom() Expr {
	t := p.tok
	switch t.kind {
	case nameToken:
		return p.name()
	case quoteToken:
		return p.strings()
	case numberToken:
		return p.numeral()
	}
	switch {
	case p.accept('('):
		return p.parenthesized(t.Start)
	case p.accept('['):
		return p.list(t.Start)
	case p.accept('{'):
		return p.dictOrSet(t.Start)
	case p.accept(noneKeyword):
		return &None{t.Span}
	case p.accept(ellipsisToken):
		return &Ellipsis{t.Span}
	case p.accept(trueKeyword), p.accept(falseKeyword):
		return &Bool{Span: t.Span, Value: t.kind == trueKeyword}
	}
	p.unexpected(anExpression)
	return nil
}

func (p *parser) numeral() Expr {
	span, text := p.tok.Span, p.spelling()
	p.next()
	if isFloat(text) {
		return p.float(span, text)
	}
	return p.integer(span, text)
}

func isFloat(number string) bool {
	for _, c := range number {
		switch c {
		case 'x', 'X':
			return false
		case '.', 'e', 'E', 'j', 'J':
			return true
		}
	}
	return false
}

// Go has Python's rules for bases and underscores, but for a leading zero.

func (p *parser) float(span Span, text string) Expr {
	digits := strings.TrimRight(text, "jJ")
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) { // a number too large is infinite
		p.fail(span.Start, "invalid number")
	}
	return &Float{Span: span, Value: value, Imaginary: digits != text}
}

func (p *parser) integer(span Span, text string) Expr {
	if text[0] == '0' {
		if significant := strings.TrimLeft(text, "0_"); significant != "" && isDigit(significant[0]) {
			p.fail(span.Start, "a whole number cannot start with 0; drop the zero, or write 0o for octal")
		}
	}
	if value, err := strconv.ParseInt(text, 0, 64); err == nil {
		return &Int{Span: span, Value: value}
	}
	const maxDigits = 4300 // as in CPython, since the conversion is quadratic
	if len(text) > maxDigits {
		p.fail(span.Start, "the number has more than %d digits", maxDigits)
	}
	value, ok := new(big.Int).SetString(text, 0)
	if !ok {
		p.fail(span.Start, "invalid number")
	}
	return &Int{Span: span, Big: value}
}

// parenthesized parses a tuple, a generator, or an expression in parentheses.
func (p *parser) parenthesized(start int) Expr {
	if p.accept(')') {
		return &Tuple{Span: p.since(start)}
	}
	if p.is(yieldKeyword) {
		x := p.value()
		p.expect(')')
		return x
	}
	x := p.element()
	if p.startsClause() {
		return p.comprehension(start, &Comprehension{Kind: Generator, Elt: x}, ')')
	}
	if p.accept(')') {
		p.refuseStarred(x)
		return x
	}
	return finish(p, start, &Tuple{Elts: p.elements(x, ')')})
}

func (p *parser) list(start int) Expr {
	if p.accept(']') {
		return &List{Span: p.since(start)}
	}
	x := p.element()
	if p.startsClause() {
		return p.comprehension(start, &Comprehension{Kind: ListComp, Elt: x}, ']')
	}
	return finish(p, start, &List{Elts: p.elements(x, ']')})
}

// elements parses the rest of a tuple, a list or a set, after its first element.
func (p *parser) elements(first Expr, closer tokenKind) []Expr {
	elts := append(make([]Expr, 0, short), first)
	for p.moreItems(closer) {
		elts = append(elts, p.element())
	}
	return p.slabs.exprLists.clone(elts...)
}

func (p *parser) dictOrSet(start int) Expr {
	if p.accept('}') {
		return &Dict{Span: p.since(start)}
	}
	if p.accept(doubleStarToken) {
		return p.dict(start, nil, p.bitwise())
	}
	first := p.tok.Start
	x := p.element()
	if p.startsClause() {
		return p.comprehension(start, &Comprehension{Kind: SetComp, Elt: x}, '}')
	}
	if isBareNamed(x, first) || !p.accept(':') {
		return finish(p, start, &Set{Elts: p.elements(x, '}')})
	}
	p.refuseStarred(x)
	value := p.expr()
	if p.startsClause() {
		return p.comprehension(start, &Comprehension{Kind: DictComp, Key: x, Elt: value}, '}')
	}
	return p.dict(start, x, value)
}

// dict parses the rest of a dictionary, after its first entry.
func (p *parser) dict(start int, key, value Expr) Expr {
	keys := append(make([]Expr, 0, short), key)
	values := append(make([]Expr, 0, short), value)
	for p.moreItems('}') {
		if p.accept(doubleStarToken) {
			keys = append(keys, nil)
			values = append(values, p.bitwise())
			continue
		}
		keys = append(keys, p.expr())
		p.expect(':')
		values = append(values, p.expr())
	}
	return &Dict{Span: p.since(start), Keys: p.slabs.exprLists.clone(keys...), Values: p.slabs.exprLists.clone(values...)}
}

func (p *parser) startsClause() bool { return p.is(forKeyword) || p.is(asyncKeyword) }

// comprehension parses the clauses of c, and its closing bracket.
func (p *parser) comprehension(start int, c *Comprehension, closer tokenKind) Expr {
	p.clauses(c)
	if p.is(',') {
		p.fail(p.tok.Start, "a generator among arguments, or a tuple after 'in', needs parentheses")
	}
	p.expect(closer)
	return finish(p, start, c)
}

func (p *parser) clauses(c *Comprehension) {
	p.refuseStarred(c.Elt)
	for p.startsClause() {
		start := p.tok.Start
		clause := &Clause{Async: p.accept(asyncKeyword), Target: p.loopTarget(), Iter: p.disjunction()}
		for p.accept(ifKeyword) {
			clause.Ifs = append(clause.Ifs, p.disjunction())
		}
		c.Clauses = append(c.Clauses, finish(p, start, clause))
	}
}

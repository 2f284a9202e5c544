package syntax

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
)

// atom parses a name, a literal, or an expression in brackets.
func (p *parser) atom() Expr {
	switch p.tok.kind {
	case nameToken:
		return p.name()
	case quoteToken:
		return p.strings()
	case numberToken:
		return p.numeral()
	}
	switch t := p.tok; {
	case p.accept("("):
		return p.parenthesized(t.Start)
	case p.accept("["):
		return p.list(t.Start)
	case p.accept("{"):
		return p.dictOrSet(t.Start)
	case p.accept("None"):
		return &None{t.Span}
	case p.accept("..."):
		return &Ellipsis{t.Span}
	case p.accept("True"), p.accept("False"):
		return &Bool{Span: t.Span, Value: t.text == "True"}
	}
	p.unexpected(anExpression)
	return nil
}

func (p *parser) numeral() Expr {
	t := p.tok
	p.next()
	if hexadecimal := strings.ContainsAny(t.text, "xX"); !hexadecimal && strings.ContainsAny(t.text, ".eEjJ") {
		return p.float(t)
	}
	return p.integer(t)
}

// Go has Python's rules for bases and underscores, but for a leading zero.

func (p *parser) float(t token) Expr {
	digits := strings.TrimRight(t.text, "jJ")
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) { // a number too large is infinite
		p.fail(t.Start, "invalid number")
	}
	return &Float{Span: t.Span, Value: value, Imaginary: digits != t.text}
}

func (p *parser) integer(t token) Expr {
	if significant := strings.TrimLeft(t.text, "0_"); t.text[0] == '0' && significant != "" && isDigit(significant[0]) {
		p.fail(t.Start, "a whole number cannot start with 0; drop the zero, or write 0o for octal")
	}
	if value, err := strconv.ParseInt(t.text, 0, 64); err == nil {
		return &Int{Span: t.Span, Value: value}
	}
	const maxDigits = 4300 // as in CPython, since the conversion is quadratic
	if len(t.text) > maxDigits {
		p.fail(t.Start, "the number has more than %d digits", maxDigits)
	}
	value, ok := new(big.Int).SetString(t.text, 0)
	if !ok {
		p.fail(t.Start, "invalid number")
	}
	return &Int{Span: t.Span, Big: value}
}

// parenthesized parses a tuple, a generator, or an expression in parentheses.
func (p *parser) parenthesized(start int) Expr {
	if p.accept(")") {
		return &Tuple{Span: p.since(start)}
	}
	if p.is("yield") {
		x := p.value()
		p.expect(")")
		return x
	}
	x := p.element()
	if p.startsClause() {
		return p.comprehension(start, &Comprehension{Kind: Generator, Elt: x}, ")")
	}
	if p.accept(")") {
		p.refuseStarred(x)
		return x
	}
	return finish(p, start, &Tuple{Elts: listFrom(p, x, p.element, ")")})
}

func (p *parser) list(start int) Expr {
	if p.accept("]") {
		return &List{Span: p.since(start)}
	}
	x := p.element()
	if p.startsClause() {
		return p.comprehension(start, &Comprehension{Kind: ListComp, Elt: x}, "]")
	}
	return finish(p, start, &List{Elts: listFrom(p, x, p.element, "]")})
}

func (p *parser) dictOrSet(start int) Expr {
	if p.accept("}") {
		return &Dict{Span: p.since(start)}
	}
	if p.accept("**") {
		return p.dict(start, nil, p.bitwise())
	}
	first := p.tok.Start
	x := p.element()
	if p.startsClause() {
		return p.comprehension(start, &Comprehension{Kind: SetComp, Elt: x}, "}")
	}
	if isBareNamed(x, first) || !p.accept(":") {
		return finish(p, start, &Set{Elts: listFrom(p, x, p.element, "}")})
	}
	p.refuseStarred(x)
	value := p.expr()
	if p.startsClause() {
		return p.comprehension(start, &Comprehension{Kind: DictComp, Key: x, Elt: value}, "}")
	}
	return p.dict(start, x, value)
}

// dict parses the rest of a dictionary, after its first entry.
func (p *parser) dict(start int, key, value Expr) Expr {
	d := &Dict{Keys: []Expr{key}, Values: []Expr{value}}
	p.moreItems("}", func() {
		if p.accept("**") {
			d.Keys = append(d.Keys, nil)
			d.Values = append(d.Values, p.bitwise())
			return
		}
		d.Keys = append(d.Keys, p.expr())
		p.expect(":")
		d.Values = append(d.Values, p.expr())
	})
	return finish(p, start, d)
}

func (p *parser) startsClause() bool { return p.is("for") || p.is("async") }

// comprehension parses the clauses of c, and its closing bracket.
func (p *parser) comprehension(start int, c *Comprehension, closer string) Expr {
	p.clauses(c)
	if p.is(",") {
		p.fail(p.tok.Start, "a generator among arguments, or a tuple after 'in', needs parentheses")
	}
	p.expect(closer)
	return finish(p, start, c)
}

func (p *parser) clauses(c *Comprehension) {
	p.refuseStarred(c.Elt)
	for p.startsClause() {
		start := p.tok.Start
		clause := &Clause{Async: p.accept("async"), Target: p.loopTarget(), Iter: p.disjunction()}
		for p.accept("if") {
			clause.Ifs = append(clause.Ifs, p.disjunction())
		}
		c.Clauses = append(c.Clauses, finish(p, start, clause))
	}
}

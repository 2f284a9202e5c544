package syntax

import "strings"

// simpleStatements parses a line of statements without blocks, and appends them to body.
func (p *parser) simpleStatements(body []Stmt) []Stmt {
	body = append(body, p.simpleStatement())
	for p.accept(";") && p.tok.kind != newlineToken {
		body = append(body, p.simpleStatement())
	}
	p.endLine()
	return body
}

func (p *parser) endLine() {
	if p.tok.kind != newlineToken {
		p.unexpected("the end of the line")
	}
	p.next()
}

func (p *parser) simpleStatement() Stmt {
	start := p.tok.Start
	switch p.tok.text {
	case "pass":
		p.next()
		return &Pass{p.since(start)}
	case "break":
		p.jump(p.within.loop, "a loop")
		return &Break{p.since(start)}
	case "continue":
		p.jump(p.within.loop, "a loop")
		return &Continue{p.since(start)}
	case "return":
		p.jump(p.within.function, "a function")
		value := p.optional(p.expressions)
		return &Return{Span: p.since(start), Value: value}
	case "raise":
		return p.raise(start)
	case "assert":
		p.next()
		cond := p.expr()
		msg := p.after(",", p.expr)
		return &Assert{Span: p.since(start), Cond: cond, Msg: msg}
	case "del":
		return p.del(start)
	case "global", "nonlocal":
		nonlocal := p.is("nonlocal")
		p.next()
		names := separated(p, p.name)
		return &Global{Span: p.since(start), Nonlocal: nonlocal, Names: names}
	case "import":
		p.next()
		names := separated(p, func() *Alias { return p.alias(p.dottedName) })
		return &Import{Span: p.since(start), Names: names}
	case "from":
		return p.importFrom(start)
	}
	return p.assignmentOrExpr(start)
}

// jump takes the keyword of a statement that is allowed only within something.
func (p *parser) jump(allowed bool, within string) {
	if !allowed {
		p.fail(p.tok.Start, "'%s' outside %s", p.tok.text, within)
	}
	p.next()
}

func (p *parser) raise(start int) Stmt {
	p.next()
	s := &Raise{Exc: p.optional(p.expr)}
	if s.Exc != nil {
		s.Cause = p.after("from", p.expr)
	}
	s.Span = p.since(start)
	return s
}

func (p *parser) del(start int) Stmt {
	p.next()
	targets := []Expr{p.target()}
	for p.accept(",") && p.startsExpr() {
		targets = append(targets, p.target())
	}
	for _, x := range targets {
		p.checkTarget(x, deleted)
	}
	return &Delete{Span: p.since(start), Targets: targets}
}

func (p *parser) assignmentOrExpr(start int) Stmt {
	x := p.value()
	switch p.tok.text {
	case "=":
		var targets []Expr
		for p.accept("=") {
			p.checkTarget(x, assigned)
			targets = append(targets, x)
			x = p.value()
		}
		return &Assign{Span: p.since(start), Targets: targets, Value: x}
	case ":":
		p.next()
		annotation := p.expr()
		p.checkAnnotated(x, start)
		value := p.after("=", p.value)
		return &AnnAssign{Span: p.since(start), Target: x, Annotation: annotation, Value: value}
	case "+=", "-=", "*=", "/=", "//=", "%=", "@=", "**=", "<<=", ">>=", "&=", "|=", "^=":
		p.checkSingleTarget(x)
		op := strings.TrimSuffix(p.tok.text, "=")
		p.next()
		value := p.value()
		return &AugAssign{Span: p.since(start), Target: x, Op: op, Value: value}
	}
	switch word := p.src[start:p.end]; {
	case word == "type" && p.tok.kind == nameToken:
		return p.typeAlias(start)
	case (word == "print" || word == "exec") && p.startsExpr():
		p.fail(start, "%s without parentheses is Python 2; write %[1]s(...)", word)
	}
	return &ExprStmt{Span: p.since(start), X: x}
}

// typeAlias parses what follows the word "type".
func (p *parser) typeAlias(start int) Stmt {
	s := &TypeAlias{Name: p.name()}
	s.TypeParams = p.typeParams()
	p.expect("=")
	s.Value = p.expr()
	s.Span = p.since(start)
	return s
}

func (p *parser) importFrom(start int) Stmt {
	p.next()
	s := new(ImportFrom)
	for p.is(".") || p.is("...") {
		s.Level += len(p.tok.text)
		p.next()
	}
	if s.Level == 0 || !p.is("import") {
		s.Module = p.dottedName()
	}
	p.expect("import")
	name := func() *Alias { return p.alias(p.identifier) }
	switch first := p.tok; {
	case p.accept("*"):
		s.Names = []*Alias{{Span: first.Span, Name: "*"}}
	case p.accept("("):
		s.Names = []*Alias{name()}
		p.moreItems(")", func() { s.Names = append(s.Names, name()) })
	default:
		s.Names = separated(p, name)
	}
	s.Span = p.since(start)
	return s
}

func (p *parser) alias(name func() string) *Alias {
	start := p.tok.Start
	a := &Alias{Name: name()}
	if p.accept("as") {
		a.As = p.identifier()
	}
	a.Span = p.since(start)
	return a
}

func (p *parser) dottedName() string {
	names := append(make([]string, 0, 8), p.identifier())
	for p.accept(".") {
		names = append(names, p.identifier())
	}
	return strings.Join(names, ".")
}

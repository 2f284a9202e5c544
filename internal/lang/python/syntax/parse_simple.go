package syntax

import "strings"

// simpleStatements parses a line of statements without blocks, and appends them to body.
func (p *parser) simpleStatements(body []Stmt) []Stmt {
	for more := true; more; more = p.accept(";") && p.tok.kind != newlineToken {
		start := p.tok.Start
		body = append(body, finish(p, start, p.simpleStatement()))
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
	first := p.tok
	switch {
	case first.kind != symbolToken:
	case (p.is("break") || p.is("continue")) && !p.within.loop:
		p.fail(first.Start, "'%s' outside a loop", first.text)
	case p.is("return") && !p.within.function:
		p.fail(first.Start, "'return' outside a function")
	case p.accept("pass"):
		return new(Pass)
	case p.accept("break"):
		return new(Break)
	case p.accept("continue"):
		return new(Continue)
	case p.accept("return"):
		return &Return{Value: p.optional(p.expressions)}
	case p.accept("raise"):
		if !p.startsExpr() {
			return new(Raise)
		}
		return &Raise{Exc: p.expr(), Cause: p.after("from", p.expr)}
	case p.accept("assert"):
		return &Assert{Cond: p.expr(), Msg: p.after(",", p.expr)}
	case p.accept("del"):
		targets := p.bareList(p.target(), p.target)
		p.checkTarget(&Tuple{Elts: targets}, deleted)
		return &Delete{Targets: targets}
	case p.accept("global"), p.accept("nonlocal"):
		return &Global{Nonlocal: first.text == "nonlocal", Names: separated(p, p.name)}
	case p.accept("import"):
		return &Import{Names: separated(p, func() *Alias { return p.alias(p.dottedName) })}
	case p.accept("from"):
		return p.importFrom()
	}
	return p.assignmentOrExpr(first.Start)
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
		return &Assign{Targets: targets, Value: x}
	case ":":
		p.next()
		p.checkSingleTarget(x)
		return &AnnAssign{Target: x, Annotation: p.expr(), Value: p.after("=", p.value)}
	case "+=", "-=", "*=", "/=", "//=", "%=", "@=", "**=", "<<=", ">>=", "&=", "|=", "^=":
		p.checkSingleTarget(x)
		op := strings.TrimSuffix(p.tok.text, "=")
		p.next()
		return &AugAssign{Target: x, Op: op, Value: p.value()}
	}
	switch word := p.src[start:p.end]; {
	case word == "type" && p.tok.kind == nameToken:
		s := &TypeAlias{Name: p.name(), TypeParams: p.typeParams()}
		p.expect("=")
		s.Value = p.expr()
		return s
	case (word == "print" || word == "exec") && p.startsExpr():
		p.fail(start, "%s without parentheses is Python 2; write %[1]s(...)", word)
	}
	return &ExprStmt{X: x}
}

func (p *parser) importFrom() Stmt {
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
		s.Names = listFrom(p, name(), name, ")")
	default:
		s.Names = separated(p, name)
	}
	return s
}

func (p *parser) alias(name func() string) *Alias {
	start := p.tok.Start
	a := &Alias{Name: name()}
	if p.accept("as") {
		a.As = p.identifier()
	}
	return finish(p, start, a)
}

func (p *parser) dottedName() string {
	names := append(make([]string, 0, 8), p.identifier())
	for p.accept(".") {
		names = append(names, p.identifier())
	}
	return strings.Join(names, ".")
}

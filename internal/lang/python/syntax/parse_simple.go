package syntax

import "strings"

// simpleStatements parses a line of statements without blocks, and appends them to body.
func (p *parser) simpleStatements(body []Stmt) []Stmt {
	for more := true; more; more = p.accept(';') && p.tok.kind != newlineToken {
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
	case p.is(nameToken):
	case (p.is(breakKeyword) || p.is(continueKeyword)) && !p.within.loop:
		p.fail(first.Start, "%s outside a loop", first.kind.quoted())
	case p.is(returnKeyword) && !p.within.function:
		p.fail(first.Start, "'return' outside a function")
	case p.accept(passKeyword):
		return new(Pass)
	case p.accept(breakKeyword):
		return new(Break)
	case p.accept(continueKeyword):
		return new(Continue)
	case p.accept(returnKeyword):
		return &Return{Value: p.optional(p.expressions)}
	case p.accept(raiseKeyword):
		if !p.startsExpr() {
			return new(Raise)
		}
		return &Raise{Exc: p.expr(), Cause: p.after(fromKeyword, p.expr)}
	case p.accept(assertKeyword):
		return &Assert{Cond: p.expr(), Msg: p.after(',', p.expr)}
	case p.accept(delKeyword):
		targets := p.bareList(p.target(), p.target)
		p.checkTarget(&Tuple{Elts: targets}, deleted)
		return &Delete{Targets: targets}
	case p.accept(globalKeyword), p.accept(nonlocalKeyword):
		return &Global{Nonlocal: first.kind == nonlocalKeyword, Names: separated(p, p.name)}
	case p.accept(importKeyword):
		return &Import{Names: separated(p, func() *Alias { return p.alias(p.dottedName) })}
	case p.accept(fromKeyword):
		return p.importFrom()
	}
	return p.assignmentOrExpr(first.Start)
}

func (p *parser) assignmentOrExpr(start int) Stmt {
	x := p.value()
	switch p.tok.kind {
	case '=':
		targets := make([]Expr, 0, short)
		for p.accept('=') {
			p.checkTarget(x, assigned)
			targets = append(targets, x)
			x = p.value()
		}
		return p.slabs.assigns.add(Assign{Targets: p.slabs.exprLists.clone(targets...), Value: x})
	case ':':
		p.next()
		p.checkSingleTarget(x)
		return &AnnAssign{Target: x, Annotation: p.expr(), Value: p.after('=', p.value)}
	case augmentedToken:
		p.checkSingleTarget(x)
		op := strings.TrimSuffix(p.spelling(), "=")
		p.next()
		return &AugAssign{Target: x, Op: op, Value: p.value()}
	}
	switch word := p.src[start:p.end]; {
	case word == "type" && p.tok.kind == nameToken:
		s := &TypeAlias{Name: p.name(), TypeParams: p.typeParams()}
		p.expect('=')
		s.Value = p.expr()
		return s
	case (word == "print" || word == "exec") && p.startsExpr():
		p.fail(start, "%s without parentheses is Python 2; write %[1]s(...)", word)
	}
	return &ExprStmt{X: x}
}

func (p *parser) importFrom() Stmt {
	s := new(ImportFrom)
	for p.is('.') || p.is(ellipsisToken) {
		s.Level += len(p.spelling())
		p.next()
	}
	if s.Level == 0 || !p.is(importKeyword) {
		s.Module = p.dottedName()
	}
	p.expect(importKeyword)
	name := func() *Alias { return p.alias(p.identifier) }
	switch first := p.tok; {
	case p.accept('*'):
		s.Names = []*Alias{{Span: first.Span, Name: "*"}}
	case p.accept('('):
		s.Names = listFrom(p, name(), name, ')')
	default:
		s.Names = separated(p, name)
	}
	return s
}

func (p *parser) alias(name func() string) *Alias {
	start := p.tok.Start
	a := p.slabs.aliases.add(Alias{Name: name()})
	if p.accept(asKeyword) {
		a.As = p.identifier()
	}
	return finish(p, start, a)
}

func (p *parser) dottedName() string {
	start := p.tok.Start
	names := append(make([]string, 0, short), p.identifier())
	length := len(names[0])
	for p.accept('.') {
		names = append(names, p.identifier())
		length += len(".") + len(names[len(names)-1])
	}
	if written := p.src[start:p.end]; p.ascii && len(written) == length { // it has no spaces
		return written
	}
	return strings.Join(names, ".")
}

package syntax

import "slices"

// A placement says what encloses a statement.
type placement struct{ function, loop bool }

// statement parses a statement with blocks, or a line of those without, and
// appends to body.
func (p *parser) statement(body []Stmt) []Stmt {
	start := p.tok.Start
	if s := p.compound(); s != nil {
		return append(body, finish(p, start, s))
	}
	return p.simpleStatements(body)
}

// compound parses a statement with blocks, or returns nil if none starts here.
func (p *parser) compound() Stmt {
	decorators := p.decorators()
	async := p.accept(asyncKeyword)
	switch {
	case p.accept(defKeyword):
		return p.funcDef(&FuncDef{Decorators: decorators, Async: async})
	case !async && p.accept(classKeyword):
		return p.classDef(&ClassDef{Decorators: decorators})
	case decorators != nil:
		p.unexpected("'def' or 'class'")
	case p.is(forKeyword):
		return &For{Async: async, Target: p.loopTarget(), Iter: p.expressions(), Body: p.loopBody(), Else: p.blockAfter(elseKeyword)}
	case p.accept(withKeyword):
		return &With{Async: async, Items: p.withItems(), Body: p.block()}
	case async:
		p.unexpected("'def', 'for' or 'with' after 'async', which is a keyword since Python 3.7")
	case p.accept(ifKeyword):
		return p.ifStmt(new(If))
	case p.accept(whileKeyword):
		return &While{Cond: p.named(), Body: p.loopBody(), Else: p.blockAfter(elseKeyword)}
	case p.accept(tryKeyword):
		return p.tryStmt()
	case p.isWord("match"):
		return p.matchStmt()
	}
	return nil
}

// block parses a colon and the statements that it introduces.
func (p *parser) block() []Stmt {
	p.expect(':')
	if p.tok.kind != newlineToken {
		return p.simpleStatements(nil)
	}
	p.indent()
	body := slices.Grow(p.resume(), 4)
	for !p.accept(dedentToken) {
		body = p.statement(body)
	}
	return body
}

// indent parses the end of a line, and the start of the block below it.
func (p *parser) indent() {
	p.endLine()
	if !p.accept(indentToken) {
		p.fail(p.tok.Start, "expected an indented block")
	}
}

func (p *parser) blockWithin(inner placement) []Stmt {
	outer := p.within
	p.within = inner
	body := p.block()
	p.within = outer
	return body
}

func (p *parser) loopBody() []Stmt {
	return p.blockWithin(placement{function: p.within.function, loop: true})
}

// blockAfter parses a clause such as "else:", or returns nil if there is none.
func (p *parser) blockAfter(keyword tokenKind) []Stmt {
	if !p.accept(keyword) {
		return nil
	}
	return p.block()
}

// ifStmt parses from after an "if" or an "elif" to the end of the statement.
func (p *parser) ifStmt(s *If) Stmt {
	s.Cond = p.named()
	s.Body = p.block()
	start := p.tok.Start
	if !p.accept(elifKeyword) {
		s.Else = p.blockAfter(elseKeyword)
		return s
	}
	p.branches++
	if p.branches >= maxChain {
		p.failLimit(start, "", "the statement has more than %d branches", maxChain)
	}
	s.Else = []Stmt{finish(p, start, p.ifStmt(&If{Elif: true}))}
	p.branches--
	return s
}

func (p *parser) tryStmt() Stmt {
	s := &Try{Body: p.block()}
	for p.is(exceptKeyword) {
		h, star := p.handler()
		if s.Handlers != nil && star != s.Star {
			p.fail(h.Start, "one try statement cannot have both 'except' and 'except*'")
		}
		s.Star = star
		s.Handlers = append(s.Handlers, h)
	}
	if s.Handlers != nil {
		s.Else = p.blockAfter(elseKeyword)
	}
	s.Finally = p.blockAfter(finallyKeyword)
	if s.Handlers == nil && s.Finally == nil {
		p.unexpected("'except' or 'finally'")
	}
	return s
}

func (p *parser) handler() (h *Handler, star bool) {
	start := p.tok.Start
	p.next()
	h = new(Handler)
	star = p.accept('*')
	if star || !p.is(':') {
		first := p.tok.Start
		var comma bool
		h.Type = p.bareTuple(func() Expr {
			x := p.expr()
			comma = comma || p.is(',')
			return x
		})
		if comma && p.is(asKeyword) {
			p.fail(first, "several exception types need parentheses before 'as'")
		}
		if p.accept(asKeyword) {
			h.Name = p.name()
		}
	}
	h.Body = p.block()
	return finish(p, start, h), star
}

func (p *parser) withItems() (items []*WithItem) {
	// A parenthesis may enclose the items, or start the first one's expression.
	enclosed := p.is('(') && p.attempt(func() {
		p.next()
		items = listFrom(p, p.withItem(), p.withItem, ')')
		if !p.is(':') {
			p.unexpected("':'")
		}
	})
	if enclosed {
		return items
	}
	return separated(p, p.withItem)
}

func (p *parser) withItem() *WithItem {
	start := p.tok.Start
	item := &WithItem{Context: p.expr()}
	if p.accept(asKeyword) {
		item.Target = p.target()
		p.checkTarget(item.Target, assigned)
	}
	return finish(p, start, item)
}

func (p *parser) decorators() (decorators []Expr) {
	for p.accept('@') {
		decorators = append(decorators, p.named())
		p.endLine()
	}
	return decorators
}

func (p *parser) funcDef(s *FuncDef) Stmt {
	s.Name = p.name()
	s.TypeParams = p.typeParams()
	p.expect('(')
	s.Params = p.params(')')
	s.Returns = p.after(arrowToken, p.expr)
	s.Body = p.blockWithin(placement{function: true})
	return s
}

func (p *parser) classDef(s *ClassDef) Stmt {
	s.Name = p.name()
	s.TypeParams = p.typeParams()
	if p.is('(') {
		s.Bases, s.Keywords = p.arguments(false)
	}
	s.Body = p.blockWithin(placement{})
	return s
}

package syntax

// A placement says what encloses a statement.
type placement struct{ function, loop bool }

// statement parses a statement with blocks, or a line of those without, and
// appends to body.
func (p *parser) statement(body []Stmt) []Stmt {
	if s := p.compound(); s != nil {
		return append(body, s)
	}
	return p.simpleStatements(body)
}

// compound parses a statement with blocks, or returns nil if none starts here.
func (p *parser) compound() Stmt {
	start := p.tok.Start
	switch p.tok.text {
	case "if":
		return p.ifStmt()
	case "while":
		return p.whileStmt(start)
	case "for":
		return p.forStmt(start, false)
	case "try":
		return p.tryStmt(start)
	case "with":
		return p.withStmt(start, false)
	case "match":
		return p.matchStmt(start)
	case "@", "def", "class":
		return p.definition(start)
	case "async":
		return p.asyncStmt(start)
	}
	return nil
}

func (p *parser) asyncStmt(start int) Stmt {
	p.next()
	switch p.tok.text {
	case "for":
		return p.forStmt(start, true)
	case "with":
		return p.withStmt(start, true)
	case "def":
		return p.funcDef(start, &FuncDef{Async: true})
	}
	p.fail(start, "expected def, for or with after 'async', which is a keyword since Python 3.7")
	return nil
}

// block parses a colon and the statements that it introduces.
func (p *parser) block() (body []Stmt) {
	p.expect(":")
	if p.tok.kind != newlineToken {
		return p.simpleStatements(nil)
	}
	p.indented(func() { body = p.statement(body) })
	return body
}

// indented parses the end of a line, and then the items of the block below it.
func (p *parser) indented(item func()) {
	p.endLine()
	if p.tok.kind != indentToken {
		p.fail(p.tok.Start, "expected an indented block")
	}
	p.next()
	for p.tok.kind != dedentToken {
		item()
	}
	p.next()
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
func (p *parser) blockAfter(keyword string) []Stmt {
	if !p.accept(keyword) {
		return nil
	}
	return p.block()
}

// ifStmt parses from an "if" or an "elif" to the end of the statement.
func (p *parser) ifStmt() Stmt {
	start, s := p.tok.Start, &If{Elif: p.is("elif")}
	p.next()
	s.Cond = p.named()
	s.Body = p.block()
	if p.is("elif") {
		p.branches++
		if p.branches >= maxChain {
			p.failLimit(p.tok.Start, "", "the statement has more than %d branches", maxChain)
		}
		s.Else = []Stmt{p.ifStmt()}
		p.branches--
	} else {
		s.Else = p.blockAfter("else")
	}
	s.Span = p.since(start)
	return s
}

func (p *parser) whileStmt(start int) Stmt {
	p.next()
	s := &While{Cond: p.named()}
	s.Body = p.loopBody()
	s.Else = p.blockAfter("else")
	s.Span = p.since(start)
	return s
}

func (p *parser) forStmt(start int, async bool) Stmt {
	s := &For{Async: async, Target: p.loopTarget()}
	s.Iter = p.expressions()
	s.Body = p.loopBody()
	s.Else = p.blockAfter("else")
	s.Span = p.since(start)
	return s
}

func (p *parser) tryStmt(start int) Stmt {
	p.next()
	s := &Try{Body: p.block()}
	for p.is("except") {
		h, star := p.handler()
		if s.Handlers != nil && star != s.Star {
			p.fail(h.Start, "one try statement cannot have both 'except' and 'except*'")
		}
		s.Star = star
		s.Handlers = append(s.Handlers, h)
	}
	if s.Handlers != nil {
		s.Else = p.blockAfter("else")
	}
	s.Finally = p.blockAfter("finally")
	if s.Handlers == nil && s.Finally == nil {
		p.fail(start, "the try statement has no 'except' block")
	}
	s.Span = p.since(start)
	return s
}

func (p *parser) handler() (h *Handler, star bool) {
	start := p.tok.Start
	p.next()
	h, star = new(Handler), p.accept("*")
	if star || !p.is(":") {
		first := p.tok.Start
		var comma bool
		h.Type = p.bareTuple(func() Expr {
			x := p.expr()
			comma = comma || p.is(",")
			return x
		})
		if comma && p.is("as") {
			p.fail(first, "several exception types need parentheses before 'as'")
		}
		if p.accept("as") {
			h.Name = p.name()
		}
	}
	h.Body = p.block()
	h.Span = p.since(start)
	return h, star
}

func (p *parser) withStmt(start int, async bool) Stmt {
	p.next()
	s := &With{Async: async}
	// A parenthesis may enclose the items, or start the first one's expression.
	enclosed := p.is("(") && p.attempt(func() {
		p.next()
		s.Items = []*WithItem{p.withItem()}
		p.moreItems(")", func() { s.Items = append(s.Items, p.withItem()) })
		if !p.is(":") {
			p.unexpected("':'")
		}
	})
	if !enclosed {
		s.Items = separated(p, p.withItem)
	}
	s.Body = p.block()
	s.Span = p.since(start)
	return s
}

func (p *parser) withItem() *WithItem {
	start := p.tok.Start
	item := &WithItem{Context: p.expr()}
	if p.accept("as") {
		item.Target = p.target()
		p.checkTarget(item.Target, assigned)
	}
	item.Span = p.since(start)
	return item
}

// definition parses a function or a class, with its decorators.
func (p *parser) definition(start int) Stmt {
	var decorators []Expr
	for p.accept("@") {
		decorators = append(decorators, p.named())
		p.endLine()
	}
	if p.is("class") {
		return p.classDef(start, &ClassDef{Decorators: decorators})
	}
	return p.funcDef(start, &FuncDef{Decorators: decorators, Async: p.accept("async")})
}

func (p *parser) funcDef(start int, s *FuncDef) Stmt {
	p.expect("def")
	s.Name = p.name()
	s.TypeParams = p.typeParams()
	p.expect("(")
	s.Params = p.params(")")
	s.Returns = p.after("->", p.expr)
	s.Body = p.blockWithin(placement{function: true})
	s.Span = p.since(start)
	return s
}

func (p *parser) classDef(start int, s *ClassDef) Stmt {
	p.next()
	s.Name = p.name()
	s.TypeParams = p.typeParams()
	if p.is("(") {
		s.Bases, s.Keywords = p.arguments(false)
	}
	s.Body = p.blockWithin(placement{})
	s.Span = p.since(start)
	return s
}

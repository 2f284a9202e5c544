package jinja

import (
	"slices"
	"strings"
)

// A parser reads one template, by the grammar of Jinja2.
type parser struct {
	*tokenizer
	token, ahead token
	taken        []token // since the last {{, if the environment may defer it

	block       *block
	conditional bool       // within an if of block
	inLoop      bool       // break and continue have a loop to leave
	loops       int        // how many for tags are open
	macro       *macroStmt // the innermost
}

func (r *renderer) parse(source Source) *block {
	p := &parser{tokenizer: newTokenizer(r, source), block: &block{assigns: map[string]bool{}}}
	p.take()
	p.take()
	p.block.stmts, _ = p.statements(token{})
	return p.block
}

// take returns the current token and moves to the next.
func (p *parser) take() token {
	t := p.token
	p.token = p.ahead
	p.ahead = p.next()
	p.pos = t.pos
	if t.kind == printOpen {
		p.taken = nil
	} else if p.env.Defer != nil {
		p.taken = append(p.taken, t)
	}
	return t
}

func (t token) is(text string) bool { return t.kind == word && t.text == text }

func (p *parser) accept(text string) bool {
	found := p.token.is(text)
	if found {
		p.take()
	}
	return found
}

func (p *parser) expected(what string) {
	p.pos = p.token.pos
	p.syntaxf("expected %s, found %.40s", what, p.token)
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(`"` + text + `"`)
	}
}

func (p *parser) name() string {
	if !p.token.isName() {
		p.expected("a name")
	}
	return p.take().text
}

func (p *parser) endTag() {
	if p.token.kind != tagClose {
		p.expected("the end of the tag")
	}
	p.take()
}

// statements reads up to one of the tags named by ends, and returns its name.
func (p *parser) statements(opener token, ends ...string) (stmts []stmt, end string) {
	for {
		switch t := p.take(); t.kind {
		case data:
			stmts = append(stmts, &printStmt{at(t.pos), &constExpr{at(t.pos), t.text}, nil})
		case printOpen:
			value := p.tuple(p.expression)
			stmts = append(stmts, &printStmt{at(t.pos), value, p.taken})
			p.endTag()
		case tagOpen:
			if slices.ContainsFunc(ends, p.token.is) {
				return stmts, p.take().text
			}
			stmts = append(stmts, p.statement())
			p.endTag()
		default:
			if len(ends) > 0 {
				p.pos = opener.pos
				p.syntaxf("this %s has no end%[1]s", opener.text)
			}
			return stmts, ""
		}
	}
}

func (p *parser) body(opener token, ends ...string) ([]stmt, string) {
	p.enter()
	defer p.leave()
	p.accept(":")
	p.endTag()
	return p.statements(opener, ends...)
}

// scoped reads a body that has variables of its own.
func (p *parser) scoped(opener token, inLoop bool, ends ...string) (b *block, end string) {
	outer, wasConditional, wasInLoop := p.block, p.conditional, p.inLoop
	b = &block{assigns: map[string]bool{}}
	p.block = b
	p.conditional = false
	p.inLoop = inLoop
	b.stmts, end = p.body(opener, ends...)
	p.block = outer
	p.conditional = wasConditional
	p.inLoop = wasInLoop
	return b, end
}

func (p *parser) statement() stmt {
	tag := p.token
	switch here := at(tag.pos); p.name() {
	case "if":
		return p.ifTag(tag)
	case "for":
		return p.forTag(tag)
	case "set":
		return p.setTag(tag)
	case "with":
		return p.withTag(tag)
	case "filter":
		s := &captureStmt{at: here, filter: p.filters(p.filter(nil))}
		s.body, _ = p.scoped(tag, false, "endfilter")
		return s
	case "macro":
		m := &macroStmt{at: here, name: p.declare(p.variable())}
		p.signature(m)
		p.macroBody(tag, m)
		return m
	case "call":
		return p.callTag(tag)
	case "do":
		return &doStmt{here, p.tuple(p.expression)}
	case "break", "continue":
		if !p.inLoop {
			p.syntaxf("%s stands outside the body of a loop", tag.text)
		}
		if tag.text == "break" {
			return &jumpStmt{here, breakLoop}
		}
		return &jumpStmt{here, continueLoop}
	case "include":
		s := &includeStmt{at: here, template: p.expression()}
		s.ignoreMissing = p.accept("ignore")
		if s.ignoreMissing {
			p.expect("missing")
		}
		s.withContext = p.contextClause(true)
		return s
	case "import":
		s := &importStmt{at: here, template: p.expression()}
		p.expect("as")
		s.module, s.withContext = p.declare(p.variable()), p.contextClause(false)
		return s
	case "from":
		return p.fromTag(tag)
	case "extends", "block", "autoescape", "trans", "print":
		p.refusef("the tag %s", tag.text)
	}
	p.syntaxf("unexpected tag %s", tag)
	return nil
}

func (p *parser) ifTag(tag token) stmt {
	s := &ifStmt{at: at(tag.pos)}
	wasConditional := p.conditional
	p.conditional = true
	for end := "elif"; end != "endif"; {
		ends := []string{"endif"}
		if end == "elif" {
			s.tests = append(s.tests, p.tuple(p.or))
			ends = append(ends, "elif", "else")
		}
		var body []stmt
		body, end = p.body(tag, ends...)
		s.bodies = append(s.bodies, body)
	}
	p.conditional = wasConditional
	return s
}

func (p *parser) forTag(tag token) stmt {
	p.loops++
	s := &forStmt{at: at(tag.pos), target: p.target()}
	p.expect("in")
	s.items = p.tuple(p.or)
	if p.accept("if") {
		s.filter = p.expression()
	}
	if p.accept("recursive") {
		p.refusef("a recursive loop")
	}
	var end string
	s.body, end = p.scoped(tag, true, "else", "endfor")
	if end == "else" {
		s.otherwise, _ = p.scoped(tag, false, "endfor")
	}
	p.loops--
	return s
}

func (p *parser) setTag(tag token) stmt {
	var target expr
	if p.ahead.is(".") {
		object := &nameExpr{at(p.token.pos), p.variable()}
		p.take()
		target = &attrExpr{object.at, object, p.name()}
	} else {
		target = p.target()
		p.declareAll(target)
	}
	if p.accept("=") {
		return &setStmt{at(tag.pos), target, p.tuple(p.expression)}
	}
	s := &captureStmt{at: at(tag.pos), target: target, filter: p.filters(nil)}
	s.body, _ = p.scoped(tag, false, "endset")
	return s
}

func (p *parser) withTag(tag token) stmt {
	s := &withStmt{at: at(tag.pos)}
	for p.token.kind != tagClose {
		if len(s.targets) > 0 {
			p.expect(",")
		}
		s.targets = append(s.targets, p.target())
		p.expect("=")
		s.values = append(s.values, p.expression())
	}
	s.body, _ = p.scoped(tag, p.inLoop, "endwith")
	return s
}

func (p *parser) callTag(tag token) stmt {
	s := &callStmt{at: at(tag.pos), caller: &macroStmt{at: at(tag.pos), name: "caller"}}
	if p.token.is("(") {
		p.signature(s.caller)
	}
	var ok bool
	if s.call, ok = p.expression().(*callExpr); !ok {
		p.syntaxf("the tag call needs the call of a macro")
	}
	p.macroBody(tag, s.caller)
	return s
}

func (p *parser) signature(m *macroStmt) {
	p.expect("(")
	for !p.accept(")") {
		if len(m.params) > 0 {
			p.expect(",")
		}
		name := p.variable()
		p.spend(len(m.params))
		if slices.Contains(m.params, name) {
			p.syntaxf("the parameter %s is repeated", name)
		}
		m.params = append(m.params, name)
		if p.accept("=") {
			m.defaults = append(m.defaults, p.expression())
		} else if len(m.defaults) > 0 {
			p.syntaxf("the parameter %s needs a default, as the one before it has", name)
		}
	}
}

func (p *parser) macroBody(tag token, m *macroStmt) {
	outer := p.macro
	p.macro = m
	m.body, _ = p.scoped(tag, false, "end"+tag.text)
	p.macro = outer
	if outer != nil {
		outer.varargs = outer.varargs || m.varargs
		outer.kwargs = outer.kwargs || m.kwargs
		outer.caller = outer.caller || m.caller
	}
}

// mention notes that the template reads a name.
func (p *parser) mention(name string) {
	if name == "self" {
		p.refusef("the name self")
	}
	if m := p.macro; m != nil {
		m.varargs = m.varargs || name == "varargs"
		m.kwargs = m.kwargs || name == "kwargs"
		m.caller = m.caller || name == "caller"
	}
}

func (p *parser) fromTag(tag token) stmt {
	s := &importStmt{at: at(tag.pos), template: p.expression()}
	p.expect("import")
	for more := true; more; more = p.accept(",") {
		name := p.variable()
		if strings.HasPrefix(name, "_") {
			p.syntaxf("%s starts with an underscore, so it cannot be imported", name)
		}
		alias := name
		if p.accept("as") {
			alias = p.variable()
		}
		s.names = append(s.names, [2]string{name, p.declare(alias)})
	}
	s.withContext = p.contextClause(false)
	return s
}

// contextClause reads "with context" or "without context", if it is there.
func (p *parser) contextClause(otherwise bool) bool {
	if !p.token.is("with") && !p.token.is("without") {
		return otherwise
	}
	with := p.take().is("with")
	p.expect("context")
	return with
}

// variable reads a name that is given a value.
func (p *parser) variable() string {
	name := p.name()
	if _, constant := constantNamed(name); constant || name == "loop" && p.loops > 0 {
		p.syntaxf("cannot assign to %s", name)
	}
	if name == "varargs" || name == "kwargs" || name == "caller" || name == "self" {
		p.refusef("a variable named %s", name)
	}
	return name
}

// target reads a name, or a tuple of targets.
func (p *parser) target() expr {
	p.enter()
	defer p.leave()
	one := func() expr {
		if p.accept("(") {
			inner := p.target()
			p.expect(")")
			return inner
		}
		return &nameExpr{at(p.token.pos), p.variable()}
	}
	return p.tuple(one)
}

func (p *parser) declare(name string) string {
	if !p.conditional {
		p.block.assigns[name] = true
	}
	return name
}

func (p *parser) declareAll(target expr) {
	switch target := target.(type) {
	case *nameExpr:
		p.declare(target.name)
	case *listExpr:
		for _, item := range target.items {
			p.declareAll(item)
		}
	}
}

package match

import (
	"fmt"
	"strconv"
	"strings"
	"text/scanner"
)

// A parser reads the text of a pattern:
//
//	text        = alternative { "|" alternative }
//	alternative = line { (";" | newline) line }
//	line        = term { (">>" | "<<") term }
//	term        = mention | "[" mention { "," mention } "]"
//	mention     = name [ ":" port ] [ "[" slot "]" ] [ "." port ] [ "?" | "+" | "*" ]
//	port        = name | number | quoted string
type parser struct {
	pattern *Pattern
	scanner scanner.Scanner
	token   rune
	err     error // the first mistake
}

// An alternative is the text between two bars.
type alternative struct {
	lines                  []line
	vars, optional, chains varSet
}

// A line is terms joined by arrows. arrows[i], which is '>' or '<', follows terms[i].
type line struct {
	terms  [][]mention
	arrows []rune
}

// A mention is one place where the text names a variable.
type mention struct {
	v     int
	ports ports
	chain bool
	pos   scanner.Position
}

// parse returns the alternatives of p.text, and fills p.vars with its variables.
func (p *Pattern) parse() ([]alternative, error) {
	ps := &parser{pattern: p}
	ps.scanner.Init(strings.NewReader(p.text))
	ps.scanner.Mode = scanner.ScanIdents | scanner.ScanInts | scanner.ScanStrings
	ps.scanner.Whitespace &^= 1 << '\n'
	ps.scanner.Error = func(_ *scanner.Scanner, message string) { ps.fail(message) }
	ps.next()
	alternatives := []alternative{ps.alternative()}
	for ps.accept('|') {
		alternatives = append(alternatives, ps.alternative())
	}
	return alternatives, ps.err
}

func (ps *parser) next() { ps.token = ps.scanner.Scan() }

func (ps *parser) accept(token rune) bool {
	if ps.token != token {
		return false
	}
	ps.next()
	return true
}

func (ps *parser) fail(message string) { ps.failAt(ps.scanner.Position, message) }

func (ps *parser) failAt(pos scanner.Position, message string) {
	if ps.err == nil {
		ps.err = fmt.Errorf("%d:%d: %s", max(pos.Line, 1), max(pos.Column, 1), message)
	}
}

func (ps *parser) endOfAlternative() bool {
	return ps.err != nil || ps.token == scanner.EOF || ps.token == '|'
}

func (ps *parser) alternative() (a alternative) {
	for !ps.endOfAlternative() {
		if !ps.accept(';') && !ps.accept('\n') {
			a.lines = append(a.lines, ps.line(&a))
		}
	}
	if a.vars == 0 {
		ps.fail("expected a variable")
	}
	return a
}

func (ps *parser) line(a *alternative) line {
	l := line{terms: [][]mention{ps.term(a)}}
	for !ps.endOfAlternative() && ps.token != ';' && ps.token != '\n' {
		arrow := ps.token
		if arrow != '>' && arrow != '<' || ps.scanner.Next() != arrow {
			ps.fail("expected >> or <<")
			break
		}
		ps.next()
		l.arrows = append(l.arrows, arrow)
		l.terms = append(l.terms, ps.term(a))
	}
	ps.checkPorts(l)
	return l
}

// checkPorts refuses a port or a slot that belongs to no edge, and so would be ignored.
func (ps *parser) checkPorts(l line) {
	points := func(i int, arrow rune) bool { return 0 <= i && i < len(l.arrows) && l.arrows[i] == arrow }
	for i, term := range l.terms {
		entered := points(i-1, '>') || points(i, '<')
		left := points(i-1, '<') || points(i, '>')
		for _, m := range term {
			switch {
			case m.chain:
			case m.ports.entering() != (ports{}) && !entered:
				ps.failAt(m.pos, "no edge enters the port or slot that is named here")
			case m.ports.out != "" && !left:
				ps.failAt(m.pos, "no edge leaves the port that is named here")
			}
		}
	}
}

func (ps *parser) term(a *alternative) []mention {
	if !ps.accept('[') {
		return []mention{ps.mention(a)}
	}
	list := []mention{ps.mention(a)}
	for ps.accept(',') {
		list = append(list, ps.mention(a))
	}
	if !ps.accept(']') {
		ps.fail("expected a comma or ]")
	}
	return list
}

func (ps *parser) mention(a *alternative) mention {
	m := mention{pos: ps.scanner.Position}
	m.v = ps.variable()
	if ps.accept(':') {
		m.ports.in = ps.port()
	}
	if ps.accept('[') {
		m.ports.slot = ps.slot()
		m.ports.slotted = true
	}
	if ps.accept('.') {
		m.ports.out = ps.port()
	}
	mark := ps.token
	if ps.err != nil {
		return m
	}
	a.vars |= only(m.v)
	if mark == '?' || mark == '*' {
		a.optional |= only(m.v)
	}
	if mark == '+' || mark == '*' {
		m.chain = true
		a.chains |= only(m.v)
		ps.declareChain(m)
	}
	if mark == '?' || m.chain {
		ps.next()
	}
	return m
}

func (ps *parser) declareChain(m mention) {
	p := ps.pattern
	if p.chains.has(m.v) && p.vars[m.v].link != m.ports {
		ps.failAt(m.pos, fmt.Sprintf("the chain %q is written with different ports or slots", p.vars[m.v].name))
	}
	p.chains |= only(m.v)
	p.vars[m.v].link = m.ports
}

func (ps *parser) variable() int {
	if ps.token != scanner.Ident {
		ps.fail("expected a variable")
		return 0
	}
	p, name := ps.pattern, ps.scanner.TokenText()
	if p.lookup(name) < 0 {
		if len(p.vars) == maxVars {
			ps.fail(fmt.Sprintf("a pattern may have %d variables", maxVars))
			return 0
		}
		p.vars = append(p.vars, variable{name: name, first: len(p.vars), last: len(p.vars)})
	}
	ps.next()
	return p.lookup(name)
}

func (ps *parser) port() string {
	var name string
	switch ps.token {
	case scanner.Ident, scanner.Int:
		name = ps.scanner.TokenText()
	case scanner.String:
		name, _ = strconv.Unquote(ps.scanner.TokenText()) // the scanner has reported a bad one
	}
	if name == "" {
		ps.fail("expected the name of a port")
	}
	ps.next()
	return name
}

func (ps *parser) slot() int {
	slot, err := strconv.Atoi(ps.scanner.TokenText())
	if err != nil {
		ps.fail("expected the number of a slot")
	}
	ps.next()
	if !ps.accept(']') {
		ps.fail("expected ]")
	}
	return slot
}

package match

import (
	"fmt"
	"strings"
	"text/scanner"
)

// A parser reads the text of a pattern:
//
//	text  = chain { (";" | newline) chain }
//	chain = term { (">>" | "<<") term }
//	term  = name | "[" name { "," name } "]"
type parser struct {
	pattern *Pattern
	scanner scanner.Scanner
	token   rune
	err     error // the first mistake
}

// parse fills p.vars with the variables and edges of p.text.
func (p *Pattern) parse() error {
	ps := &parser{pattern: p}
	ps.scanner.Init(strings.NewReader(p.text))
	ps.scanner.Mode = scanner.ScanIdents
	ps.scanner.Whitespace &^= 1 << '\n'
	ps.scanner.Error = func(_ *scanner.Scanner, message string) { ps.fail(message) }
	for ps.next(); ps.token != scanner.EOF && ps.err == nil; {
		if !ps.accept(';') && !ps.accept('\n') {
			ps.chain()
		}
	}
	if len(p.vars) == 0 {
		ps.fail("expected a variable")
	}
	return ps.err
}

func (ps *parser) next() { ps.token = ps.scanner.Scan() }

func (ps *parser) accept(token rune) bool {
	if ps.token != token {
		return false
	}
	ps.next()
	return true
}

func (ps *parser) fail(message string) {
	if ps.err == nil {
		ps.err = fmt.Errorf("%d:%d: %s", max(ps.scanner.Line, 1), max(ps.scanner.Column, 1), message)
	}
}

func (ps *parser) chain() {
	left := ps.term()
	for ps.err == nil && ps.token != scanner.EOF && ps.token != ';' && ps.token != '\n' {
		arrow := ps.token
		if arrow != '>' && arrow != '<' || ps.scanner.Next() != arrow {
			ps.fail("expected >> or <<")
			return
		}
		ps.next()
		right := ps.term()
		if arrow == '>' {
			ps.link(left, right)
		} else {
			ps.link(right, left)
		}
		left = right
	}
}

func (ps *parser) link(from, to varSet) {
	for v := range from.all() {
		ps.pattern.vars[v].children |= to
	}
	for v := range to.all() {
		ps.pattern.vars[v].parents |= from
	}
}

func (ps *parser) term() varSet {
	if !ps.accept('[') {
		return ps.name()
	}
	list := ps.name()
	for ps.accept(',') {
		list |= ps.name()
	}
	if !ps.accept(']') {
		ps.fail("expected a comma or ]")
	}
	return list
}

func (ps *parser) name() varSet {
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
		p.vars = append(p.vars, variable{name: name})
	}
	ps.next()
	return only(p.lookup(name))
}

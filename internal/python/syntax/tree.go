package syntax

import (
	"bytes"
	"slices"
)

// A node is a Go copy of a node of tree-sitter's concrete tree. Only the nodes
// of the statements being converted exist at any time.
type node struct {
	kind
	Span
	kids []node
	body []Stmt // of a block, which is converted as it is read
}

func (n *node) is(name string) bool { return n.name == name }

func (n *node) last() *node { return &n.kids[len(n.kids)-1] }

// A converter turns the tape into statements. The tape has no offsets, so it
// finds those of the tokens in the masked source.
type converter struct {
	*parser
	kinds []kind
	tape  []step
	next  int // in tape
	at    int // where the last token ended

	lines  []shapedLine // those still to come
	shapes []int        // where in tape the statement of each shape starts; 0 until it is met

	stack []node // the children read so far of each open node
	arena []node // the children of the finished nodes

	level, depth, chain int // open blocks; open nodes, less chains; open links of chains
	statements          int
}

// convert parses the masked source and returns its statements.
func (p *parser) convert() []Stmt {
	a := abridge(p.masked)
	c := &converter{parser: p, kinds: loadGrammar().kinds, tape: p.record(a.text), next: 1, lines: a.lines, shapes: make([]int, a.shapes)}
	c.stack, c.arena = make([]node, 0, 64), make([]node, 0, min(len(c.tape), 256))
	return c.readBlock(c.tape[0])
}

// readBlock converts the statements of a block or a module.
func (c *converter) readBlock(block step) []Stmt {
	var body []Stmt
	for range block.kids {
		if c.statements++; c.statements%1024 == 0 {
			c.checkContext()
		}
		mark := len(c.arena)
		if n := c.readStatement(); !n.token {
			body = append(body, c.stmt(&n))
		}
		c.arena = c.arena[:mark]
	}
	return body
}

// readStatement reads the next statement, for a placeholder from an earlier part of the tape.
func (c *converter) readStatement() node {
	if c.skipSpace(); !c.atShapedLine() {
		return c.read("")
	}
	first := &c.shapes[c.lines[0].shape]
	if c.lines = c.lines[1:]; *first == 0 {
		*first = c.next
		return c.read("")
	}
	const steps = 2 // a placeholder is a statement that holds a name
	if c.tape[c.next].kids != 1 || c.tape[c.next+1].kids != 0 {
		c.fail(c.at, "invalid syntax")
	}
	resume := c.next + steps
	c.next = *first
	n := c.read("")
	c.next = resume
	return n
}

func (c *converter) atShapedLine() bool { return len(c.lines) > 0 && c.at >= c.lines[0].start }

func (c *converter) skipSpace() {
	for c.at < len(c.masked) && (c.masked[c.at] == ' ' || c.masked[c.at] == '\n') {
		c.at++
	}
}

// read copies the next node of the tape, which lies in one of the kind parent.
func (c *converter) read(parent string) node {
	s, end := c.tape[c.next], c.at
	c.next++
	c.skipSpace()
	n := node{kind: c.kinds[s.kind], Span: Span{Start: c.at}}
	switch {
	case n.is("block"):
		c.level++
		if parent == "match_statement" {
			c.readKids(&n, s)
		} else {
			n.body = c.readBlock(s)
		}
		c.level--
		if n.body == nil && n.kids == nil {
			c.fail(n.Start, "expected an indented block")
		}
	case c.atShapedLine():
		c.fail(end, runsOn)
	case n.token:
		c.at += len(n.name)
	case s.kids > 0:
		c.readKids(&n, s)
	default:
		for range s.width {
			c.skipSpace()
			for c.at++; c.at < len(c.masked) && c.masked[c.at] == 'x' && c.masked[c.at-1] == 'x'; {
				c.at++
			}
		}
		if n.is("integer") && !isDigit(c.src[n.Start]) {
			n.name = "identifier"
		}
	}
	n.End = c.at
	return n
}

// readKids copies the children of n.
func (c *converter) readKids(n *node, s step) {
	// A pair of brackets makes up to four levels of tree-sitter's tree.
	count, limit := &c.depth, 4*c.limits.Depth
	if n.is("binary_operator") || n.is("boolean_operator") || n.is("assignment") {
		count, limit = &c.chain, maxChain
	}
	if *count++; *count > limit {
		c.failLimit(n.Start, "the expression is too long, or nested deeper than the limit of %d", c.limits.Depth)
	}
	mark := len(c.stack)
	for range s.kids {
		kid := c.read(n.name)
		c.stack = append(c.stack, kid)
	}
	*count--
	c.arena = append(c.arena, c.stack[mark:]...)
	n.kids = slices.Clip(c.arena[len(c.arena)-len(c.stack[mark:]):])
	c.stack = c.stack[:mark]
}

const runsOn = "the line ends before its statement does; to continue it, put it in parentheses"

// checkLine refuses a statement or a clause that tree-sitter let run past the
// end of its line, or took into a block that its indentation is not that of.
// The text from n's start to end must be one line.
func (c *converter) checkLine(n *node, end, level int) {
	if i := bytes.IndexByte(c.masked[n.Start:end], '\n'); i >= 0 {
		c.fail(n.Start+i, runsOn)
	}
	before := bytes.TrimRight(c.masked[:n.Start], " ")
	if (len(before) == 0 || before[len(before)-1] == '\n') && n.Start-len(before) != level {
		c.fail(n.Start, "the indentation does not fit the statement before")
	}
}

package syntax

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	sitter "github.com/tree-sitter/go-tree-sitter"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
)

// A grammar is tree-sitter's Python, with the kinds of its nodes by number.
type grammar struct {
	language *sitter.Language
	kinds    []kind
}

type kind struct {
	name  string
	token bool // the name is the node's text
}

var loadGrammar = sync.OnceValue(func() grammar {
	g := grammar{language: sitter.NewLanguage(python.Language())}
	for id := range uint16(g.language.NodeKindCount()) {
		name := g.language.NodeKindForId(id)
		g.kinds = append(g.kinds, kind{name, !g.language.NodeKindIsNamed(id) && name != "not in" && name != "is not"})
	}
	return g
})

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

// A converter reads tree-sitter's tree in one walk. A call into C costs as much
// as converting a node, so it asks only for the shape and the kinds, and finds
// the offsets of tokens in the masked source.
type converter struct {
	*parser
	kinds  []kind
	cursor *sitter.TreeCursor
	at     int    // where the last token ended
	stack  []node // the children read so far of each open node
	arena  []node // the children of the finished nodes

	level, depth, chain int // open blocks; open nodes, less chains; open links of chains
	statements          int
}

// convert parses the masked source and returns its statements.
func (p *parser) convert() []Stmt {
	g := loadGrammar()
	tree := p.parseMasked(g)
	defer tree.Close()
	root := tree.RootNode()
	c := &converter{parser: p, kinds: g.kinds, cursor: root.Walk()}
	defer c.cursor.Close()
	if root.HasError() {
		c.failInTree()
	}
	return c.readBlock()
}

func (p *parser) parseMasked(g grammar) *sitter.Tree {
	ts := sitter.NewParser()
	defer ts.Close()
	if err := ts.SetLanguage(g.language); err != nil {
		panic(bailout{err})
	}
	// The binding copies all that the callback returns, each time.
	const chunk = 16 << 10
	read := func(at int, _ sitter.Point) []byte {
		return p.masked[min(at, len(p.masked)):min(at+chunk, len(p.masked))]
	}
	if len(p.masked) <= chunk {
		return ts.ParseWithOptions(read, nil, nil)
	}

	// Recovering from an error can take quadratic time, so a large parse is
	// stopped soon after its first one.
	const patience = 200
	var errorAt, reports int
	options := &sitter.ParseOptions{ProgressCallback: func(state sitter.ParseState) bool {
		if state.HasError {
			if reports++; reports == 1 {
				errorAt = int(state.CurrentByteOffset)
			}
		}
		return reports > patience || p.ctx.Err() != nil
	}}
	tree := ts.ParseWithOptions(read, nil, options)
	options.ProgressCallback = nil // the binding never lets go of the options
	if tree == nil {
		p.checkContext()
		p.fail(errorAt, "invalid syntax here or shortly before")
	}
	return tree
}

// failInTree reports the first error that tree-sitter recovered from.
func (c *converter) failInTree() {
	for n := c.cursor.Node(); ; n = c.cursor.Node() {
		switch {
		case !n.HasError() && !n.IsError():
			if !c.cursor.GotoNextSibling() {
				c.fail(int(n.EndByte()), "invalid syntax")
			}
		case n.IsError():
			// The statements that open an error node are whole: the fault follows them.
			for more := c.cursor.GotoFirstChild(); more; more = c.cursor.GotoNextSibling() {
				if n = c.cursor.Node(); n.HasError() || !isStatement(n.Kind()) {
					break
				}
			}
			fallthrough
		case !c.cursor.GotoFirstChild():
			c.fail(int(n.StartByte()), "invalid syntax")
		}
	}
}

func isStatement(kind string) bool {
	return strings.HasSuffix(kind, "_statement") || strings.HasSuffix(kind, "_definition")
}

// readBlock converts the statements below the cursor.
func (c *converter) readBlock() []Stmt {
	if !c.cursor.GotoFirstChild() {
		return nil
	}
	var body []Stmt
	for more := true; more; more = c.cursor.GotoNextSibling() {
		if c.statements++; c.statements%1024 == 0 {
			c.checkContext()
		}
		mark := len(c.arena)
		if n := c.read(""); !n.token {
			body = append(body, c.stmt(&n))
		}
		c.arena = c.arena[:mark]
	}
	c.cursor.GotoParent()
	return body
}

// read copies the node at the cursor, which lies in one of the kind parent.
func (c *converter) read(parent string) node {
	source := c.cursor.Node()
	n := node{kind: c.kinds[source.KindId()]}
	for c.at < len(c.masked) && (c.masked[c.at] == ' ' || c.masked[c.at] == '\n') {
		c.at++
	}
	n.Start = c.at
	switch {
	case n.token:
		c.at += len(n.name)
	case n.is("identifier") && c.masked[c.at] == 'x':
		for c.at < len(c.masked) && c.masked[c.at] == 'x' {
			c.at++
		}
	case n.is("block"):
		c.level++
		if parent == "match_statement" {
			c.readKids(&n)
		} else {
			n.body = c.readBlock()
		}
		c.level--
		if n.body == nil && n.kids == nil {
			c.fail(n.Start, "expected an indented block")
		}
	case n.is("string") && c.masked[c.at] == '"':
		c.at += 2 + bytes.IndexByte(c.masked[c.at+1:], '"')
	case !c.readKids(&n):
		n.Start, c.at = int(source.StartByte()), int(source.EndByte())
		if n.is("integer") && !isDigit(c.src[n.Start]) {
			n.name = "identifier"
		}
	}
	n.End = c.at
	return n
}

// readKids copies the children of the node at the cursor, if it has any.
func (c *converter) readKids(n *node) bool {
	if !c.cursor.GotoFirstChild() {
		return false
	}
	// A pair of brackets makes up to four levels of tree-sitter's tree.
	count, limit := &c.depth, 4*c.limits.Depth
	if n.is("binary_operator") || n.is("boolean_operator") || n.is("assignment") {
		count, limit = &c.chain, maxChain
	}
	if *count++; *count > limit {
		c.failLimit(n.Start, "the expression is too long, or nested deeper than the limit of %d", c.limits.Depth)
	}
	mark := len(c.stack)
	for more := true; more; more = c.cursor.GotoNextSibling() {
		kid := c.read(n.name)
		c.stack = append(c.stack, kid)
	}
	c.cursor.GotoParent()
	*count--
	c.arena = append(c.arena, c.stack[mark:]...)
	n.kids = slices.Clip(c.arena[len(c.arena)-len(c.stack[mark:]):])
	c.stack = c.stack[:mark]
	return true
}

// checkLine refuses a statement or a clause that tree-sitter let run past the
// end of its line, or took into a block that its indentation is not that of.
// The text from n's start to end must be one line.
func (c *converter) checkLine(n *node, end, level int) {
	if i := bytes.IndexByte(c.masked[n.Start:end], '\n'); i >= 0 {
		c.fail(n.Start+i, "the line ends before its statement does; to continue it, put it in parentheses")
	}
	before := bytes.TrimRight(c.masked[:n.Start], " ")
	if (len(before) == 0 || before[len(before)-1] == '\n') && n.Start-len(before) != level {
		c.fail(n.Start, "the indentation does not fit the statement before")
	}
}

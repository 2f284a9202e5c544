package syntax

import (
	"strings"
	"sync"

	sitter "github.com/tree-sitter/go-tree-sitter"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
)

// A grammar is tree-sitter's Python, with the kinds of its nodes by number.
type grammar struct {
	language *sitter.Language
	kinds    []kind
	shapes   []shape
}

type kind struct {
	name  string
	token bool // the name is the node's text
}

var loadGrammar = sync.OnceValue(func() grammar {
	g := grammar{language: sitter.NewLanguage(python.Language())}
	for id := range uint16(g.language.NodeKindCount()) {
		name := g.language.NodeKindForId(id)
		k := kind{name, !g.language.NodeKindIsNamed(id) && name != "not in" && name != "is not"}
		g.kinds, g.shapes = append(g.kinds, k), append(g.shapes, shapeOf(k))
	}
	return g
})

// record parses an abridged source, and returns the tape of its tree.
func (p *parser) record(text []byte) []step {
	tree, _ := p.parse(text)
	if tree != nil {
		defer tree.Close()
	}
	if tree == nil || tree.RootNode().HasError() {
		p.failInTree()
	}
	return tapeOf(tree.RootNode(), text, loadGrammar().shapes)
}

// parse runs tree-sitter. If that gives up, it returns nil and about where.
func (p *parser) parse(text []byte) (_ *sitter.Tree, errorAt int) {
	ts := sitter.NewParser()
	defer ts.Close()
	if err := ts.SetLanguage(loadGrammar().language); err != nil {
		panic(bailout{err})
	}
	// The binding copies all that the callback returns, each time.
	const chunk = 16 << 10
	read := func(at int, _ sitter.Point) []byte {
		return text[min(at, len(text)):min(at+chunk, len(text))]
	}
	if len(text) <= chunk {
		return ts.ParseWithOptions(read, nil, nil), 0
	}

	// Recovering from an error can take quadratic time, so a large parse is
	// stopped soon after its first one.
	const patience = 200
	var reports int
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
	}
	return tree, errorAt
}

// failInTree reports the first error that tree-sitter meets in the masked source,
// whose offsets are those of the file.
func (p *parser) failInTree() {
	tree, errorAt := p.parse(p.masked)
	if tree == nil {
		p.fail(errorAt, "invalid syntax here or shortly before")
	}
	defer tree.Close()
	cursor := tree.Walk()
	defer cursor.Close()
	for n := cursor.Node(); ; n = cursor.Node() {
		switch {
		case !n.HasError() && !n.IsError():
			if !cursor.GotoNextSibling() {
				p.fail(int(n.EndByte()), "invalid syntax")
			}
		case n.IsError():
			// The statements that open an error node are whole: the fault follows them.
			for more := cursor.GotoFirstChild(); more; more = cursor.GotoNextSibling() {
				if n = cursor.Node(); n.HasError() || !isStatement(n.Kind()) {
					break
				}
			}
			fallthrough
		case !cursor.GotoFirstChild():
			p.fail(int(n.StartByte()), "invalid syntax")
		}
	}
}

func isStatement(kind string) bool {
	return strings.HasSuffix(kind, "_statement") || strings.HasSuffix(kind, "_definition")
}

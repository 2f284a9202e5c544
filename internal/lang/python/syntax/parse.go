package syntax

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/files/textfile"
	"golang.org/x/text/unicode/norm"
)

// Parse parses a module from the bytes of a file, which may have a byte order
// mark and any line endings. The error is an [*Error] or that of ctx.
func Parse(ctx context.Context, data []byte, limits Limits) (*File, error) {
	var none *Cache
	return none.Parse(ctx, data, limits)
}

// Parse is the function [Parse], which it spares if it has the tree. c may be nil.
func (c *Cache) Parse(ctx context.Context, data []byte, limits Limits) (*File, error) {
	limits = Limits{Size: cmp.Or(limits.Size, defaultSize), Depth: cmp.Or(limits.Depth, 200)}
	if len(data) > limits.Size {
		return nil, &Error{Line: 1, Col: 1, Limit: true, Raise: "file-size", Msg: fmt.Sprintf("the file is larger than the limit of %d bytes", limits.Size)}
	}
	src, err := textfile.Decode(data)
	if err != nil {
		return nil, &Error{Line: 1, Col: 1, Msg: err.Error()}
	}
	if file := c.lookUp(src, limits); file != nil && ctx.Err() == nil {
		return file, nil
	}
	p := &parser{scanner: scanner{ctx: ctx, limits: limits, file: newFile(src), src: src}}
	if failed := catch(p.module); failed != nil {
		return nil, failed.err
	}
	c.keep(p.file, limits)
	return p.file, nil
}

// ParseExpr parses text that holds one expression. As with Python's
// ast.literal_eval, white space may surround it.
func ParseExpr(ctx context.Context, text string, limits Limits) (Expr, *File, error) {
	f, err := Parse(ctx, []byte(strings.TrimSpace(text)), limits)
	if err != nil {
		return nil, nil, err
	}
	if len(f.Body) == 1 {
		if s, ok := f.Body[0].(*ExprStmt); ok {
			return s.X, f, nil
		}
	}
	return nil, nil, &Error{Line: 1, Col: 1, Msg: "expected one expression"}
}

// A parser holds the state of one parse. Each of its methods starts at the first
// token of what it parses and stops at the token after that, or panics with a [*fault].
// Go makes the calls in a composite literal from left to right, which is the source's order.
type parser struct {
	scanner
	within    placement
	depth     int    // of the operators that nest to the right, here
	chain     int    // the longest chain of operators that nest to the left; see beginChain
	branches  int    // the elif clauses around this place
	abandoned *fault // what ended the last attempt that failed
	slabs     struct {
		names    slab[Name]
		strings  slab[String]
		keywords slab[Keyword]
	}
}

// A slab is room for the next nodes of a common kind, which are allocated some at a time.
type slab[N any] []N

func (s *slab[N]) add(node N) *N {
	if len(*s) == 0 {
		*s = make([]N, 10)
	}
	place := &(*s)[0]
	*place, *s = node, (*s)[1:]
	return place
}

func (p *parser) module() {
	p.checkEncoding()
	p.indents = []indent{{}}
	p.layout(newlineToken)
	p.next()
	p.checkTokens()
	for p.tok.kind != endToken {
		p.file.Body = p.statement(p.file.Body)
	}
	p.file.Comments = p.comments
}

// attempt runs parse, which stays within the logical line, and reports whether it
// succeeded. If not, the parser is back where it was. Only the heads of statements
// are attempted, so no token is read more than twice.
func (p *parser) attempt(parse func()) bool {
	before := *p
	before.open = slices.Clone(p.open)
	failed := catch(parse)
	if failed == nil {
		return true
	}
	if failed.final {
		panic(failed)
	}
	*p = before
	p.abandoned = failed
	return false
}

// is reports whether the token is the given keyword, operator or delimiter.
func (p *parser) is(text string) bool { return p.tok.text == text }

// accept takes the token if it is the given one.
func (p *parser) accept(text string) bool {
	if p.tok.text == text {
		p.next()
		return true
	}
	return false
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected("'" + text + "'")
	}
}

// skip takes the token, or the strings that it opens.
func (p *parser) skip() {
	if p.tok.kind == quoteToken {
		p.strings()
	} else {
		p.next()
	}
}

// since returns the span from start to the end of the last token taken.
func (p *parser) since(start int) Span { return Span{start, p.end} }

// finish gives n, whose last token was just taken, its span from start.
func finish[N interface{ place(Span) }](p *parser, start int, n N) N {
	n.place(p.since(start))
	return n
}

// items parses a list with commas, which may be empty or end in one, and the
// bracket that closes it.
func (p *parser) items(closer string, item func()) {
	if !p.accept(closer) {
		item()
		p.moreItems(closer, item)
	}
}

// moreItems is items after the first item.
func (p *parser) moreItems(closer string, item func()) {
	for p.accept(",") && !p.is(closer) {
		item()
	}
	if !p.accept(closer) {
		p.unexpected("',' or '" + closer + "'")
	}
}

// listFrom returns the items of such a list, of which the first is parsed.
func listFrom[T any](p *parser, first T, item func() T, closer string) []T {
	list := []T{first}
	p.moreItems(closer, func() { list = append(list, item()) })
	return list
}

// separated parses one item or more, with commas only between them.
func separated[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

func (p *parser) name() *Name {
	span := p.tok.Span
	return p.slabs.names.add(Name{Span: span, ID: p.identifier()})
}

func (p *parser) identifier() string {
	if p.tok.kind != nameToken {
		p.unexpected("a name")
	}
	text := p.tok.text
	p.next()
	if p.file.isASCII() {
		return text
	}
	return norm.NFKC.String(text)
}

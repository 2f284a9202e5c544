package syntax

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/files/textfile"
	"golang.org/x/text/unicode/norm"
)

// Parse parses a module from the bytes of a file, which may have a byte order
// mark and any line endings. The error is an [*Error] or that of ctx.
func Parse[Data string | []byte](ctx context.Context, data Data, limits Limits) (*File, error) {
	return Reparse(ctx, string(data), limits, nil)
}

// Reparse is [Parse] for a file that has been edited. The result shares the statements
// above the first change with the earlier tree, which may be nil. The limits do not apply to those.
func Reparse(ctx context.Context, content string, limits Limits, earlier *File) (*File, error) {
	limits = limits.orDefaults()
	if len(content) > limits.Size {
		return nil, &Error{Line: 1, Col: 1, Limit: true, Raise: "file-size", Msg: fmt.Sprintf("the file is larger than the limit of %d bytes", limits.Size)}
	}
	src, err := textfile.Decode(content)
	if err != nil {
		return nil, &Error{Line: 1, Col: 1, Msg: err.Error()}
	}
	p := &parser{scanner: scanner{ctx: ctx, limits: limits, file: &File{Source: src}, src: src, ascii: isASCII(src)}}
	if earlier != nil {
		p.earlier = earlierTree{earlier, [][]Stmt{earlier.Body}}
	}
	if failed := catch(p.module); failed != nil {
		return nil, failed.err
	}
	return p.file, nil
}

// ParseExpr parses text that holds one expression. As with Python's
// ast.literal_eval, white space may surround it.
func ParseExpr(ctx context.Context, text string, limits Limits) (Expr, *File, error) {
	f, err := Parse(ctx, strings.TrimSpace(text), limits)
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
	slabs     slabs
	earlier   earlierTree
}

func (p *parser) module() {
	p.checkEncoding()
	p.indents = make([]indent, 1, 4)
	p.open = make([]bracket, 0, 8)
	p.layout(newlineToken)
	p.next()
	p.checkTokens()
	if p.tok.kind != endToken {
		p.file.Body = slices.Grow(p.resume(), 16)
	}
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

// is reports whether the token is of the given kind.
func (p *parser) is(kind tokenKind) bool { return p.tok.kind == kind }

// isWord reports whether the token is a name that means something here, such as a soft keyword.
func (p *parser) isWord(word string) bool { return p.is(nameToken) && p.spelling() == word }

// accept takes the token if it is the given one.
func (p *parser) accept(kind tokenKind) bool {
	if p.tok.kind == kind {
		p.next()
		return true
	}
	return false
}

func (p *parser) expect(kind tokenKind) {
	if !p.accept(kind) {
		p.unexpected(kind.quoted())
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
func (p *parser) items(closer tokenKind, item func()) {
	for more := !p.accept(closer); more; more = p.moreItems(closer) {
		item()
	}
}

// moreItems takes what follows an item of such a list, and reports whether another does.
func (p *parser) moreItems(closer tokenKind) bool {
	if p.accept(',') && !p.is(closer) {
		return true
	}
	if !p.accept(closer) {
		p.unexpected("',' or " + closer.quoted())
	}
	return false
}

// listFrom returns the items of such a list, of which the first is parsed.
func listFrom[T any](p *parser, first T, item func() T, closer tokenKind) []T {
	list := []T{first}
	for p.moreItems(closer) {
		list = append(list, item())
	}
	return list
}

// separated parses one item or more, with commas only between them.
func separated[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(',') {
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
	text := p.spelling()
	p.next()
	if p.ascii {
		return text
	}
	return norm.NFKC.String(text)
}

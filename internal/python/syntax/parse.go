package syntax

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/internal/textfile"
)

// Limits bound the input of [Parse]. A zero field means its default.
type Limits struct {
	Size  int // bytes of source; 64 MiB by default
	Depth int // nesting of brackets, and of blocks; 200 by default
}

const (
	// maxSize is what tree-sitter's 32-bit offsets can address, with room to spare.
	maxSize = 1 << 31
	// maxChain bounds the operators of one expression and the branches of one
	// if statement. CPython gives up at a few thousand.
	maxChain = 1 << 17
)

// A parser holds the state of one parse. Its methods report a fault by
// panicking with a [bailout].
type parser struct {
	ctx    context.Context
	limits Limits
	file   *File
	src    string

	masked   []byte    // what stands for src before tree-sitter; see scanner
	literals []literal // the strings that masked hides, in order
}

type bailout struct{ err error }

// Parse parses a module from the bytes of a file, which may have a byte order
// mark and any line endings. The error is an [*Error] or that of ctx.
func Parse(ctx context.Context, data []byte, limits Limits) (_ *File, err error) {
	limits.Size = min(cmp.Or(limits.Size, 64<<20), maxSize)
	limits.Depth = cmp.Or(limits.Depth, 200)
	if len(data) > limits.Size {
		return nil, &Error{Line: 1, Col: 1, Limit: true, Msg: fmt.Sprintf("the file is larger than the limit of %d bytes", limits.Size)}
	}
	src, err := textfile.Decode(data)
	if err != nil {
		return nil, &Error{Line: 1, Col: 1, Msg: err.Error()}
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case bailout:
			err = r.err
		default:
			panic(r)
		}
	}()
	p := &parser{ctx: ctx, limits: limits, file: newFile(src), src: src}
	p.checkEncoding()
	p.scan()
	p.file.Body = p.convert()
	p.checkPlacement(p.file.Body, placement{})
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

func (p *parser) fail(offset int, format string, args ...any) {
	panic(bailout{p.errorAt(offset, format, args...)})
}

func (p *parser) failLimit(offset int, format string, args ...any) {
	err := p.errorAt(offset, format, args...)
	err.Limit = true
	panic(bailout{err})
}

func (p *parser) failEncoding(offset int, format string, args ...any) {
	err := p.errorAt(offset, format, args...)
	err.Encoding = true
	panic(bailout{err})
}

func (p *parser) errorAt(offset int, format string, args ...any) *Error {
	line, col := p.file.Position(min(offset, len(p.src)))
	return &Error{Line: line, Col: col, Msg: fmt.Sprintf(format, args...)}
}

func (p *parser) checkContext() {
	if err := p.ctx.Err(); err != nil {
		panic(bailout{err})
	}
}

// checkEncoding refuses text that Python would not read as the same UTF-8.
func (p *parser) checkEncoding() {
	if at := strings.IndexByte(p.src, 0); at >= 0 {
		p.fail(at, "the file holds a NUL byte; save it as UTF-8 text")
	}
	for at, r := range p.src {
		if r == utf8.RuneError && !strings.HasPrefix(p.src[at:], string(utf8.RuneError)) {
			p.failEncoding(at, "the byte 0x%02X is not UTF-8; save the file as UTF-8", p.src[at])
		}
	}
	head := p.src
	if len(p.file.lines) > 2 {
		head = head[:p.file.lines[2]]
	}
	if !strings.Contains(head, "coding") || len(p.src) == utf8.RuneCountInString(p.src) {
		return
	}
	declared := regexp.MustCompile(`\A(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)`).FindStringSubmatchIndex(head)
	if declared == nil {
		return
	}
	name := head[declared[2]:declared[3]]
	if !strings.HasPrefix(strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)), "utf8") {
		p.failEncoding(declared[2], "the file declares the encoding %s but holds UTF-8; remove the declaration", name)
	}
}

// A placement says what encloses a statement.
type placement struct{ function, loop bool }

// checkPlacement refuses a return outside a function, and a break or a continue
// outside a loop.
func (p *parser) checkPlacement(body []Stmt, in placement) {
	for _, s := range body {
		switch s := s.(type) {
		case *Return:
			if !in.function {
				p.fail(s.Start, "'return' outside a function")
			}
		case *Break, *Continue:
			if !in.loop {
				p.fail(s.Extent().Start, "'%s' outside a loop", p.file.Text(s))
			}
		case *FuncDef:
			p.checkPlacement(s.Body, placement{function: true})
		case *ClassDef:
			p.checkPlacement(s.Body, placement{})
		case *For:
			p.checkPlacement(s.Body, placement{in.function, true})
			p.checkPlacement(s.Else, in)
		case *While:
			p.checkPlacement(s.Body, placement{in.function, true})
			p.checkPlacement(s.Else, in)
		default:
			for _, block := range Blocks(s) {
				p.checkPlacement(block, in)
			}
		}
	}
}

package syntax

import (
	"cmp"
	"math"
	"slices"
)

// Limits bound the input of [Parse]. A zero field means its default.
type Limits struct {
	// Size bounds the bytes of the source; 64 MiB by default. A tree takes memory
	// by its tokens, so those are bounded too: by a sixth of Size, or of its default
	// if that is more.
	Size int
	// Depth bounds the nesting of brackets, and of blocks; 200 by default. Other
	// expressions, as in "- - x" or "a.b.c", may nest four times as deep.
	Depth int
}

// AnySize is the Size for a source that dagmorph wrote, or has read before.
const AnySize = math.MaxInt

const (
	defaultSize  = 64 << 20
	defaultDepth = 200
	// maxChain bounds a chain of operators, and the branches of one if statement,
	// so that a walk of the tree fits the stack. CPython gives up at a few thousand.
	maxChain = 1 << 17
)

func (l Limits) orDefaults() Limits {
	return Limits{Size: cmp.Or(l.Size, defaultSize), Depth: cmp.Or(l.Depth, defaultDepth)}
}

// Within reports whether all that l lets pass, the other limits do too.
func (l Limits) Within(other Limits) bool {
	l, other = l.orDefaults(), other.orDefaults()
	return l.Size <= other.Size && l.Depth <= other.Depth
}

func (l Limits) tokens() int { return max(l.Size, defaultSize) / 6 }

// countToken charges for a token or a comment, and now and then looks whether the
// parse may go on.
func (s *scanner) countToken() {
	const interval = 4096
	s.count++
	if s.count%interval == 1 {
		s.checkProgress()
	}
}

func (s *scanner) checkProgress() {
	if err := s.ctx.Err(); err != nil {
		panic(&fault{err: err, final: true})
	}
	if s.count > s.limits.tokens() {
		s.failLimit(s.at, "file-size", "the file has more than the limit of %d tokens", s.limits.tokens())
	}
}

// checkTokens refuses a source with too many tokens before its tree takes memory.
// Its other faults are left to the parse.
func (p *parser) checkTokens() {
	if len(p.src) <= p.limits.tokens() {
		return
	}
	ahead := *p
	ahead.open, ahead.indents = slices.Clone(p.open), slices.Clone(p.indents)
	failed := catch(func() {
		for ahead.tok.kind != endToken {
			ahead.skip()
		}
	})
	if failed != nil && failed.final {
		panic(failed)
	}
}

// nested parses an operand that nests without brackets.
func (p *parser) nested(operand func() Expr) Expr {
	p.depth++
	p.checkDepth(p.depth)
	x := operand()
	p.depth--
	return x
}

func (p *parser) checkDepth(depth int) {
	if depth > 4*p.limits.Depth {
		p.failLimit(p.tok.Start, "nesting", "the expression is too long, or nested deeper than the limit of %d", p.limits.Depth)
	}
}

// beginChain starts to measure an expression such as "a + b + c", which a loop
// parses but whose tree is as deep as it is long. The chain counts on from the
// longest one within its operands. The result is for endChain.
func (p *parser) beginChain() (outer int) {
	outer, p.chain = p.chain, 0
	return outer
}

func (p *parser) extendChain() {
	p.chain++
	if p.chain > maxChain {
		p.failLimit(p.tok.Start, "", "the expression has more than %d operators in a chain", maxChain)
	}
}

func (p *parser) endChain(outer int) { p.chain = max(p.chain, outer) }

package syntax

import (
	"slices"
	"sort"
	"strings"
)

// This file lets the parse of an edited text pass over the statements above the first change.

// An earlierTree is that of the text before the edit.
type earlierTree struct {
	*File
	blocks [][]Stmt // those that the parse may come to next
}

// resume returns the start of the block at which the parse stands, as far as the earlier tree
// has it, and moves past that. It stops at the last statement whose first line is unchanged,
// as is all above it. That line still ends what is above, so no later text can bear on that.
func (p *parser) resume() []Stmt {
	startsHere := func(block []Stmt) bool { return len(block) > 0 && block[0].Extent().Start == p.tok.Start }
	i := slices.IndexFunc(p.earlier.blocks, startsHere)
	if i < 0 {
		return nil
	}
	block := p.earlier.blocks[i]
	last := sort.Search(len(block), func(i int) bool { return !p.isUnchanged(block[i]) }) - 1
	for last >= 0 && !p.earlier.startsLogicalLine(block[last]) {
		last--
	}
	if last < 0 {
		p.earlier.blocks = nil
		return nil
	}
	p.earlier.blocks = Blocks(block[last])
	if last > 0 {
		p.skipTo(block[last].Extent().Start)
	}
	return slices.Clip(block[:last])
}

// isUnchanged reports whether the text is the same as the earlier one, to the end of the first line of one of its statements.
func (p *parser) isUnchanged(s Stmt) bool {
	start := s.Extent().Start
	length := strings.IndexByte(p.earlier.Source[start:], '\n')
	return length >= 0 && strings.HasPrefix(p.src, p.earlier.Source[:start+length+1])
}

// skipTo moves from the first token of a block to that of a later statement in it.
func (p *parser) skipTo(offset int) {
	p.comments = append(p.comments, p.earlier.CommentsIn(Span{p.tok.Start, offset})...)
	p.open = p.open[:0] // the token may have been a bracket
	p.at = offset
	p.layout(indentToken)
	p.next()
}

// startsLogicalLine reports whether a statement surely starts a line that continues no other.
func (f *File) startsLogicalLine(s Stmt) bool {
	start := s.Extent().Start
	above := strings.TrimRight(f.Source[:start], Blanks)
	return f.StartsLine(start) && !strings.HasSuffix(above, "\\\n")
}

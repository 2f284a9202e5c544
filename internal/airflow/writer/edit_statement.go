package writer

import (
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds the statements around a span.

// statementAround returns the innermost statement that holds a span, or nil.
func (m *module) statementAround(span syntax.Span) syntax.Stmt {
	s, _ := innermostAround(m.file.Body, span)
	return s
}

// blockOf returns the statements among which s stands.
func (m *module) blockOf(s syntax.Stmt) []syntax.Stmt {
	_, block := innermostAround(m.file.Body, s.Extent())
	return block
}

// innermostAround returns the innermost statement within a block that holds a span, or nil.
// It also returns the block in which that statement stands.
func innermostAround(block []syntax.Stmt, span syntax.Span) (syntax.Stmt, []syntax.Stmt) {
	s := splice.StatementAt(block, span)
	for _, inner := range syntax.Blocks(s) {
		if within, siblings := innermostAround(inner, span); within != nil {
			return within, siblings
		}
	}
	return s, block
}

// standsInTheOpen reports whether an expression is the whole value of a statement around which there are only with statements.
func standsInTheOpen(block []syntax.Stmt, span syntax.Span) bool {
	switch s := splice.StatementAt(block, span).(type) {
	case *syntax.With:
		return standsInTheOpen(s.Body, span)
	case *syntax.Assign:
		return s.Value.Extent() == span
	case *syntax.ExprStmt:
		return s.X.Extent() == span
	}
	return false
}

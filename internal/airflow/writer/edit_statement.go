package writer

import (
	"slices"
	"sort"

	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds the statements around a span, which is less work than the whole [splice.Path] to it.

// outermostAround returns the statement of a block that holds a span, or nil.
func outermostAround(block []syntax.Stmt, span syntax.Span) syntax.Stmt {
	i := sort.Search(len(block), func(i int) bool { return block[i].Extent().End > span.Start })
	if i < len(block) && splice.Holds(block[i].Extent(), span) {
		return block[i]
	}
	return nil
}

// innermostAround returns the innermost statement within a block that holds a span, or nil; and those among which it stands.
func innermostAround(block []syntax.Stmt, span syntax.Span) (syntax.Stmt, []syntax.Stmt) {
	s := outermostAround(block, span)
	for _, inner := range syntax.Blocks(s) {
		if within, siblings := innermostAround(inner, span); within != nil {
			return within, siblings
		}
	}
	return s, block
}

// makesTasksInTheOpen reports whether the DAG file makes its DAGs itself, and each task by a call
// that lies in no loop, no function and no other call.
func (e *editor) makesTasksInTheOpen() bool {
	isHidden := func(r *run) bool {
		isOwn := r.site.Path() == e.origin.Path
		return !isOwn || !r.isDAG && (r.site.Caller() != nil || !standsInTheOpen(r.site.File().Body, r.site.Span()))
	}
	return !slices.ContainsFunc(e.plans, func(p *plan) bool { return slices.ContainsFunc(e.runsOf(p), isHidden) })
}

// standsInTheOpen reports whether an expression is the whole value of a statement around which there are only with statements.
func standsInTheOpen(block []syntax.Stmt, span syntax.Span) bool {
	switch s := outermostAround(block, span).(type) {
	case *syntax.With:
		return standsInTheOpen(s.Body, span)
	case *syntax.Assign:
		return s.Value.Extent() == span
	case *syntax.ExprStmt:
		return s.X.Extent() == span
	}
	return false
}

package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A Statement is a top-level statement of the main module, outside any loop.
type Statement struct {
	Node       syntax.Stmt
	Start, End Clock
	// Repeatable says that it did nothing but bind its names, and that running
	// it again among the same variables does the same.
	Repeatable bool

	usage *syntax.Usage // nil until it is asked for
}

// Binds returns the names that the statement binds. The caller must not change them.
func (s *Statement) Binds() []string { return slices.Clip(s.Usage().Binds) }

// Usage returns how the statement uses names. The caller must not change it.
func (s *Statement) Usage() *syntax.Usage {
	if s.usage == nil {
		s.usage = new(syntax.Uses(s.Node))
	}
	return s.usage
}

// EarlyReads returns the names that the statement and its decorators read when it is executed.
func (s *Statement) EarlyReads() []string {
	switch s.Node.(type) {
	case *syntax.FuncDef, *syntax.ClassDef:
		return EarlyReads(s.Node, true)
	}
	return s.Reads()
}

// Reads returns the names that the statement reads from its module, each once.
func (s *Statement) Reads() []string { return Distinct(s.Usage().Reads) }

// Holds reports whether a time lies within the statement's execution.
func (s *Statement) Holds(time Clock) bool { return s.Start < time && time < s.End }

// A recording is a top-level statement that is running, with what it interrupts.
type recording struct {
	top, outer *Statement
	oldest     Clock
}

// beginStatement makes s the current top-level statement.
func (t *Thread) beginStatement(s syntax.Stmt) recording {
	top := &Statement{Node: s, Start: t.Now()}
	switch s.(type) {
	case *syntax.Assign, *syntax.AnnAssign, *syntax.FuncDef, *syntax.ClassDef, *syntax.ExprStmt:
		top.Repeatable = true
	case *syntax.With:
		top.Repeatable = readsFile(s)
	}
	r := recording{top, t.main.current, t.oldest}
	t.main.current, t.oldest = top, never
	return r
}

func (t *Thread) endStatement(r recording) {
	r.top.End = t.Now()
	r.top.Repeatable = r.top.Repeatable && t.oldest > r.top.Start
	t.main.current = r.outer
	t.oldest = min(r.oldest, t.oldest)
}

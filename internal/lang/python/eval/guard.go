package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A guard is a running block whose exceptions may be caught: the body of a try
// statement that has handlers, or of contextlib.suppress.
type guard struct {
	outer      *guard // it may belong to a caller
	frame      *frame
	body       []syntax.Stmt
	handlers   []*syntax.Handler
	suppressed *Tuple
}

// pushGuard makes g the innermost guard, and returns the function that ends it.
func (t *Thread) pushGuard(g *guard) func() {
	g.frame = t.frame
	g.outer = g.frame.guard
	g.frame.guard = g
	return func() { g.frame.guard = g.outer }
}

// IsGuarded reports whether a handler waits for what the running code may raise.
func (t *Thread) IsGuarded() bool { return t.frame != nil && t.frame.guard != nil }

// recoverer returns the guard after which the module would go on, if an exception of
// this class came to the innermost one. It returns nil if there is none.
func (t *Thread) recoverer(innermost *guard, class *Class) *guard {
	frame, pos := t.frame, t.pos
	defer func() { t.frame, t.pos = frame, pos }()
	for g := innermost; g != nil; g = g.outer {
		if g.suppressed != nil && t.catches(g.suppressed, class) {
			return g
		}
		t.frame = g.frame
		if h := t.handlerFor(g.handlers, class); h != nil && !onlyRaises(h) {
			return g
		}
	}
	return nil
}

// handlerFor returns the first handler that takes an exception of this class, or nil.
func (t *Thread) handlerFor(handlers []*syntax.Handler, class *Class) *syntax.Handler {
	for _, h := range handlers {
		if h.Type == nil || t.catches(t.eval(h.Type), class) {
			return h
		}
	}
	return nil
}

// onlyRaises reports whether a handler is left by no other way than an exception.
func onlyRaises(h *syntax.Handler) bool {
	_, raises := h.Body[len(h.Body)-1].(*syntax.Raise)
	return raises && !slices.ContainsFunc(h.Body, func(s syntax.Stmt) bool { return jumps(s, false) })
}

// HasFallback reports whether a handler stands ready to supply a value, if the running code
// raised an exception of this class. One that would cut short the making of anything Guarded does not count.
func (t *Thread) HasFallback(class *Class) (has bool) {
	if !t.IsGuarded() {
		return false
	}
	t.catch(func() {
		g := t.recoverer(t.frame.guard, class)
		has = g != nil && !slices.ContainsFunc(g.body, func(s syntax.Stmt) bool {
			r := t.newReach()
			r.lenient = true
			return !r.code(s, g.frame.module, g.frame.scope.resolve)
		})
	})
	return has
}

// Recovery returns where the block starts after which the module would go on, if the running
// code raised an exception of this class. It returns the zero Pos if there is none.
func (t *Thread) Recovery(class *Class) (pos Pos) {
	t.catch(func() {
		if g := t.recoverer(t.frame.guard, class); g != nil {
			pos = Pos{Module: g.frame.module, Offset: g.body[0].Extent().Start}
		}
	})
	return pos
}

// isOptional reports whether the module would go on if a file or a module that the running code
// asks for were absent, as an exception of the class with this name would tell it.
func (t *Thread) isOptional(class string) (optional bool) {
	recovers := func(g *guard) bool { return g != nil && t.recoverer(g, t.exceptionClass(class)) != nil }
	if t.IsGuarded() || len(t.importGuards) > 0 {
		t.catch(func() { optional = recovers(t.frame.guard) || slices.ContainsFunc(t.importGuards, recovers) })
	}
	return optional
}

// settlePresence asks the host whether an optional file or module that we lack is there when
// the module runs. If it is not, that raises the exception of the given class.
func (t *Thread) settlePresence(class, message string) (settled bool) {
	present, settled := t.host.Settles(t.pos)
	if !settled {
		return false
	}
	t.host.Assume(t, AsSettled, "")
	t.Rely()
	if !present {
		t.Raise(class, "%s", message)
	}
	return true
}

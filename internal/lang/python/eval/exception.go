package eval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// An Exception is a Python exception on its way up.
type Exception struct {
	value *Instance
	pos   Pos
}

// refusal returns the stop that e is if nothing catches it.
func (e *Exception) refusal() *Refusal {
	return &Refusal{Reason: Raised, Pos: e.pos, Message: e.message()}
}

func (e *Exception) message() string {
	args, _ := Sequence(e.value.Field("args"))
	if len(args) == 0 {
		return e.value.Class.Name
	}
	if text, ok := args[0].(Str); ok && e.value.Class.Name != "KeyError" {
		return e.value.Class.Name + ": " + string(text)
	}
	return e.value.Class.Name + ": " + Describe(args[0])
}

// exceptionBase returns the parent of a builtin exception, and false for any other name.
func exceptionBase(name string) (string, bool) {
	switch name {
	case "BaseException":
		return "", true
	case "Exception", "SystemExit", "KeyboardInterrupt", "GeneratorExit":
		return "BaseException", true
	case "StopIteration", "StopAsyncIteration", "Warning":
		return "Exception", true
	case "KeyError", "IndexError":
		return "LookupError", true
	case "ZeroDivisionError", "OverflowError", "FloatingPointError":
		return "ArithmeticError", true
	case "ModuleNotFoundError":
		return "ImportError", true
	case "UnboundLocalError":
		return "NameError", true
	case "BlockingIOError", "ChildProcessError", "ConnectionError", "FileExistsError", "FileNotFoundError", "InterruptedError",
		"IsADirectoryError", "NotADirectoryError", "PermissionError", "ProcessLookupError", "TimeoutError":
		return "OSError", true
	case "BrokenPipeError", "ConnectionAbortedError", "ConnectionRefusedError", "ConnectionResetError":
		return "ConnectionError", true
	case "NotImplementedError", "RecursionError", "PythonFinalizationError":
		return "RuntimeError", true
	case "IndentationError":
		return "SyntaxError", true
	case "TabError":
		return "IndentationError", true
	case "UnicodeError":
		return "ValueError", true
	case "UnicodeDecodeError", "UnicodeEncodeError", "UnicodeTranslateError":
		return "UnicodeError", true
	}
	if strings.HasSuffix(name, "Warning") {
		return "Warning", syntax.IsBuiltin(name)
	}
	return "Exception", strings.HasSuffix(name, "Error") && syntax.IsBuiltin(name)
}

func (t *Thread) exceptionClass(name string) *Class {
	if name == "IOError" || name == "EnvironmentError" {
		name = "OSError"
	}
	if t.classes[name] == nil {
		var ancestors []*Class
		if base, _ := exceptionBase(name); base != "" {
			ancestors = t.exceptionClass(base).mro
		}
		t.classes[name] = newExceptionClass(name, ancestors)
	}
	return t.classes[name]
}

func newExceptionClass(name string, ancestors []*Class) *Class {
	c := &Class{Name: name, members: newMembers(), exception: true}
	c.mro = append([]*Class{c}, ancestors...)
	return c
}

// Raise raises the builtin exception with the given name.
func (t *Thread) Raise(class, format string, args ...any) {
	t.RaiseClass(t.exceptionClass(class), format, args...)
}

// RaiseClass raises an exception of a class that [Thread.ExceptionClass] gave.
func (t *Thread) RaiseClass(class *Class, format string, args ...any) {
	t.raise(class, Str(fmt.Sprintf(format, args...)))
}

// ExceptionClass returns a builtin exception or, given their names, the last of the host's
// library's exceptions that descend from it in line.
func (t *Thread) ExceptionClass(builtin string, descendants ...string) *Class {
	class := t.exceptionClass(builtin)
	for _, name := range descendants {
		class = newExceptionClass(name, class.mro)
		class.library = true
	}
	return class
}

func (t *Thread) raise(class *Class, args ...Value) {
	t.Spend(8 * objectSteps)
	panic(&Exception{t.instantiate(class, Args{Pos: args}).(*Instance), t.pos})
}

func (t *Thread) raiseKeyError(key Value) { t.raise(t.exceptionClass("KeyError"), key) }

func (t *Thread) raiseStmt(s *syntax.Raise) {
	if s.Exc == nil {
		if t.handling == nil {
			t.Raise("RuntimeError", "no active exception to raise again")
		}
		panic(t.handling)
	}
	v := t.eval(s.Exc)
	t.at(s)
	if class, ok := v.(*Class); ok {
		v = t.instantiate(class, Args{})
	}
	if e, ok := v.(*Instance); ok && e.Class.exception {
		panic(&Exception{e, t.pos})
	}
	t.stopAtError(Describe(v))
}

func (t *Thread) failAssertion(s *syntax.Assert) {
	class := t.exceptionClass("AssertionError")
	if s.Msg == nil {
		t.raise(class)
	}
	message := t.eval(s.Msg)
	t.at(s.Cond)
	t.raise(class, message)
}

// stopAtError stops at a library's exception, since it is not known which handlers would catch it.
func (t *Thread) stopAtError(message string) {
	panic(&Refusal{Reason: Raised, Pos: t.pos, Message: message, MayBeCaught: t.IsGuarded()})
}

func (t *Thread) try(s *syntax.Try) (next flow) {
	if s.Star {
		t.Unsupported("except*")
	}
	raised := t.catchException(func() { next = t.tryExcept(s) })
	result := t.frame.result
	if final := t.block(s.Finally); final != proceeds {
		return final
	}
	if raised != nil {
		panic(raised)
	}
	t.frame.result = result
	return next
}

func (t *Thread) catchException(f func()) *Exception {
	raised, refusal := t.catch(f)
	if refusal != nil {
		panic(refusal)
	}
	return raised
}

func (t *Thread) tryExcept(s *syntax.Try) (next flow) {
	if len(s.Handlers) == 0 {
		return t.block(s.Body)
	}
	if slices.ContainsFunc(s.Handlers, func(h *syntax.Handler) bool { return syntax.LastName(h.Type) == "NameError" }) {
		for _, name := range Reads(s.Body[0]) {
			if v := t.variable(name); v != nil {
				t.requireBound(v.Value, name)
			}
		}
	}
	start, impure, setUp, acts := t.Now(), t.impure, t.setUp, t.acts
	raised := t.catchException(func() {
		defer t.pushGuard(&guard{body: s.Body, handlers: s.Handlers})()
		next = t.block(s.Body)
	})
	if t.impure > impure && slices.ContainsFunc(s.Handlers, t.recovers) {
		t.at(s)
		_, stop := t.catch(func() { t.mayFail(s, start, t.impure-impure == t.setUp-setUp) })
		// A body that has changed older objects cannot be undone, so no attempt would pass over it.
		changedData := t.oldest <= start && t.acts == acts
		undecided := stop != nil && stop.Reason == Undecided
		if undecided && changedData && t.passOver(s, stop) {
			return proceeds
		}
		if stop != nil {
			panic(stop)
		}
	} else if built := t.acts > acts; built && slices.ContainsFunc(s.Handlers, t.recovers) {
		t.at(s)
		t.host.Assume(t, NoException, "") // the host does not check all that its library does
	}
	if raised == nil {
		if next != proceeds {
			return next
		}
		return t.block(s.Else)
	}
	h := t.handlerFor(s.Handlers, raised.value.Class)
	if h == nil {
		panic(raised)
	}
	if h.Name != nil {
		t.store(h.Name.ID, raised.value)
	}
	outer := t.handling
	t.handling = raised
	defer func() { t.handling = outer }()
	next = t.block(h.Body)
	if h.Name != nil {
		t.store(h.Name.ID, nil) // Python unbinds it
	}
	return next
}

// recovers reports whether a handler lets the code go on after a failure other than an import's.
func (t *Thread) recovers(h *syntax.Handler) bool {
	return !onlyRaises(h) && (h.Type == nil || !t.isImportError(t.eval(h.Type)))
}

func (t *Thread) isImportError(v Value) bool {
	if several, ok := v.(*Tuple); ok {
		return !slices.ContainsFunc(several.Items, func(item Value) bool { return !t.isImportError(item) })
	}
	class, ok := v.(*Class)
	return ok && slices.Contains(class.mro, t.exceptionClass("ImportError"))
}

// mayFail deals with a try whose body did something that may raise. If it only
// computes values, it is left to be kept. Otherwise, as when all that may raise
// serves its imports, it is taken to succeed, unless a handler would build something else,
// or the user's own code raises under an open condition.
func (t *Thread) mayFail(s *syntax.Try, start Clock, imports bool) {
	if check := t.lastCheck; check != nil && check.born > start {
		t.Undecided(check, "whether the try statement succeeds")
	}
	handlers := &syntax.Try{Span: s.Span, Handlers: s.Handlers}
	if t.oldest > start && !imports || !t.newReach().code(handlers, t.frame.module, t.variable) {
		t.Undecided(t.lastImpure, "whether the try statement succeeds")
	}
	t.host.Assume(t, NoException, "")
}

// catches reports whether what a handler names takes an exception of the class raised.
func (t *Thread) catches(named Value, raised *Class) bool {
	switch named := named.(type) {
	case *Tuple:
		return slices.ContainsFunc(named.Items, func(item Value) bool { return t.catches(item, raised) })
	case *Class:
		return slices.Contains(raised.mro, named)
	case *Unknown:
		return slices.ContainsFunc(raised.mro, func(c *Class) bool {
			return c.library && strings.HasSuffix(named.Qualified(), "."+c.Name)
		})
	}
	return false
}

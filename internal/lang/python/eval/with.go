package eval

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

func (t *Thread) with(items []*syntax.WithItem, body []syntax.Stmt) (next flow) {
	if len(items) == 0 {
		return t.block(body)
	}
	item := items[0]
	v := t.eval(item.Context)
	t.at(item)
	value, exit := t.enter(v)
	if value == Native(v) { // the host's part of an instance stands for all of it
		value = v
	}
	raised := t.catchException(func() {
		if s, ok := v.(*suppressor); ok && len(s.classes.Items) > 0 {
			defer t.pushGuard(&guard{body: body, suppressed: s.classes})()
		}
		if item.Target != nil {
			t.assign(item.Target, value)
		}
		next = t.with(items[1:], body)
	})
	t.at(item)
	if !exit(raised) && raised != nil {
		panic(raised)
	}
	return next
}

// A suppressor is a context manager that does no more than swallow some exceptions.
type suppressor struct{ classes *Tuple }

func (*suppressor) Type() string { return "context manager" }

// enterInstance is enter for an object whose class has one of the two methods. It may inherit the other from the host's.
func (t *Thread) enterInstance(v Value) (value Value, exit func(*Exception) bool) {
	value = t.Call(t.Attr(v, "__enter__"), Args{})
	return value, func(e *Exception) bool {
		args := []Value{None, None, None}
		if e != nil {
			args[0], args[1] = e.value.Class, e.value
		}
		result := t.Call(t.Attr(v, "__exit__"), Args{Pos: args})
		return e != nil && t.Truth(result, "whether the exception is swallowed")
	}
}

// enter enters a context manager. Its exit reports whether it swallows the exception.
func (t *Thread) enter(v Value) (value Value, exit func(*Exception) bool) {
	if t.special(v, "__enter__") != nil || t.special(v, "__exit__") != nil {
		return t.enterInstance(v)
	}
	switch m := Native(v).(type) {
	case Manager:
		return m.Enter(t), func(*Exception) bool { m.Exit(t); return false }
	case *suppressor:
		start, impure := t.Now(), t.impure
		return None, func(e *Exception) bool {
			if t.impure > impure && slices.ContainsFunc(m.classes.Items, func(class Value) bool { return !t.isImportError(class) }) {
				t.mayFail(&syntax.Try{}, start, false)
			}
			return e != nil && t.catches(m.classes, e.value.Class)
		}
	case *iterator: // a generator under @contextmanager
		value, ok := t.next(m)
		if !ok {
			t.Raise("RuntimeError", "generator didn't yield")
		}
		return value, func(e *Exception) bool {
			if e != nil {
				t.Unsupported("an exception within a generator's context")
			}
			t.next(m)
			return false
		}
	case *Unknown:
		t.Undecided(v, "the with statement")
	}
	if list, ok := v.(*List); ok && slices.ContainsFunc(list.Items, func(v Value) bool { _, ok := v.(Guarded); return ok }) {
		t.Unsupported("a list in a with statement")
	}
	t.Raise("TypeError", "'%s' object does not support the context manager protocol", v.Type())
	return nil, nil
}

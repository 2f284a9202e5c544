package eval

import "strings"

// python2Method returns a method that dicts had only in Python 2, or nil.
func python2Method(d *Dict, name string) function {
	var method function
	switch name {
	case "iteritems", "iterkeys", "itervalues":
		method = dictMethod(d, strings.TrimPrefix(name, "iter"))
	case "has_key":
		method = func(t *Thread, a Args) Value { return Bool(t.contains(d, t.only(a))) }
	default:
		return nil
	}
	return func(t *Thread, a Args) Value {
		t.assumePython2(name)
		return method(t, a)
	}
}

// python2Builtin returns what stands for a builtin of Python 2, or nil. Code within a try
// may be asking which Python it runs on, so it finds none.
func (t *Thread) python2Builtin(name string) Value {
	successor := map[string]string{"xrange": "range", "basestring": "str", "unicode": "str"}[name]
	if successor == "" || t.IsGuarded() {
		return nil
	}
	t.assumePython2(name)
	return t.builtin(successor)
}

func (t *Thread) assumePython2(name string) {
	t.host.Assume(t, Python2, name)
	t.Rely()
}

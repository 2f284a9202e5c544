package eval

import (
	"slices"
	"strings"
)

// This file holds the operations on Unknowns.

func (t *Thread) unknownAttr(u *Unknown, name string) Value {
	if u.Kind == Symbol {
		return t.Symbol(u.Module, strings.TrimPrefix(u.Name+"."+name, "."))
	}
	if v := u.fields[name]; v != nil {
		return v
	}
	if v := patternMethod(u, name); v != nil {
		return v
	}
	if u.moment != nil {
		if v := t.momentAttr(u, name); v != nil {
			return v
		}
	}
	if u.release != nil {
		if v := u.release.attr(name); v != nil {
			return v
		}
	}
	if u.pathlib {
		if v := t.pathAttr(u, name); v != nil {
			return v
		}
	}
	attribute := t.Formula("$."+name, u)
	if !u.present && !attribute.logs() {
		t.mayBeCaught(attribute)
	}
	return attribute
}

// indexUnknown returns u[key] if we can tell more of it than a Formula, or else nil.
func (t *Thread) indexUnknown(u *Unknown, key Value) Value {
	if name, ok := Plain(key).(Str); ok && IsEnviron(u) {
		return t.environItem(u, name)
	}
	if u.Qualified() == "sys.version_info" && key == Int(0) {
		return Int(3)
	}
	if method, ok := u.method(); ok && key == Int(-1) && method.Form[1] == ".split" && slices.Equal(u.Operands[1:], []Value{Str("/")}) && len(u.Named) == 0 {
		if base, ok := baseName(method.Operands[0]); ok {
			return Str(base)
		}
	}
	if n, ok := key.(Int); ok && n >= 0 && n < 16 && u.Kind == Formula && slices.Equal(u.Form, []string{"", ".parents"}) {
		if path, ok := u.Operands[0].(*Unknown); ok && path.pathlib {
			return t.pathJoin(t.Formula("$[$]", u, key), path, []Value{Str(strings.Repeat("../", int(n)+1))})
		}
	}
	return nil
}

// wrapped returns the user's function of which a library's decorators have made v, or nil.
func wrapped(v Value) *Function {
	u, ok := v.(*Unknown)
	for ok && u.Kind == Called && len(u.Operands) == 2 && u.Stop == nil {
		if f, isFunction := u.Operands[1].(*Function); isFunction {
			return f
		}
		u, ok = u.Operands[1].(*Unknown)
	}
	return nil
}

// Decorated returns the user's function whose name u has taken through a library's decorators, or nil.
func (u *Unknown) Decorated() *Function {
	if f := wrapped(u); f != nil && f.Name == u.Label {
		return f
	}
	return nil
}

// callUnknown returns the result of calling what we cannot read.
func (t *Thread) callUnknown(f *Unknown, a Args) Value {
	if inner := wrapped(f); inner != nil && t.newReach().guards(inner) {
		t.Unsupported("calling %s, which may make tasks, through a library's decorator", inner.Name)
	}
	if v := t.callGetter(f, a); v != nil {
		return v
	}
	name := f.Qualified()
	constructs := slices.Contains([]string{
		"datetime.datetime", "datetime.date", "datetime.time", "datetime.timedelta", "datetime.timezone",
		"datetime.datetime.strptime", "datetime.datetime.fromisoformat", "datetime.datetime.combine",
		"pendulum.datetime", "pendulum.duration", "pendulum.timezone", "pytz.timezone", "zoneinfo.ZoneInfo",
		"dateutil.relativedelta.relativedelta", "dateutil.parser.parse", "logging.getLogger", "re.compile",
	}, name) || parsesVersion(name)
	method := ""
	if f.Kind == Formula && len(f.Form) == 2 && f.Form[0] == "" {
		method = f.Form[1]
	}
	computes := strings.HasPrefix(name, "os.path.") || strings.HasPrefix(name, "math.") || f.Pure && slices.Contains([]string{
		".strip", ".lstrip", ".rstrip", ".lower", ".upper", ".replace", ".split", ".format", ".join", ".startswith", ".endswith",
		".get", ".strftime", ".isoformat", ".total_seconds", ".date", ".subtract", ".in_timezone",
	}, method) && !(method == ".get" && len(a.Named) > 0)
	u := t.Defer(f, a, constructs || computes)
	if !u.Pure {
		t.Opaque = append(t.Opaque, u)
	}
	if name == "sys.path.append" || name == "sys.path.insert" {
		t.addRoot(a.Get(len(a.Pos)-1, ""))
		t.setUp++
	}
	if result := t.changeEnvironment(u, a); result != nil {
		t.effect(u)
		return result
	}
	t.noteLibraryWrites(f, a)
	t.noteUnseenChanges(u, f, a)
	u.present = constructs && name != "datetime.timedelta" && name != "pendulum.duration"
	t.noteMoment(u, name, a)
	noteRelease(u, name, a)
	if u.Pure && t.IsGuarded() && !isSureToSucceed(u, name, a) {
		t.mayRaise(u)
	}
	return u
}

// callGetter calls what operator.itemgetter or attrgetter gave. It returns nil for any other callee.
func (t *Thread) callGetter(f *Unknown, a Args) Value {
	maker := f.Callee()
	if maker != "operator.itemgetter" && maker != "operator.attrgetter" || len(f.Operands) < 2 {
		return nil
	}
	var parts []Value
	for _, key := range f.Operands[1:] {
		v := t.only(a)
		if maker == "operator.itemgetter" {
			v = t.index(v, key)
		} else {
			for name := range strings.SplitSeq(t.String(key, "the attribute"), ".") {
				v = t.Attr(v, t.identifier(name))
			}
		}
		parts = append(parts, t.current(v))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return NewTuple(parts...)
}

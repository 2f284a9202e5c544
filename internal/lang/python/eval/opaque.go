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
	return t.mayBeCaught(t.Formula("$."+name, u))
}

// indexUnknown returns u[key] if we can tell more of it than a Formula, or else nil.
func (t *Thread) indexUnknown(u *Unknown, key Value) Value {
	if name, ok := key.(Str); ok && u.Qualified() == "os.environ" {
		if value, ok := t.getenv(string(name)).(Str); ok {
			return value
		}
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
	t.noteLibraryWrites(f, a)
	if IsStandard(name) && worksInPlace(name[strings.LastIndexByte(name, '.')+1:]) && isOlderCollection(a.Get(0, ""), u.born) {
		t.lose(a.Pos[0], t.changedBy(a.Pos[0], f))
	}
	if isMutator(strings.TrimPrefix(method, ".")) {
		if receiver, ok := f.Operands[0].(*Unknown); ok {
			t.changeAliases(receiver, 0, "")
		}
	}
	if inner := wrapped(f); inner != nil {
		t.loseChanged(inner, "", u)
	} else if class := unreadClass(f.owner()); class != nil {
		t.loseChanged(class, strings.TrimPrefix(method, "."), u)
	}
	u.present = constructs && name != "datetime.timedelta" && name != "pendulum.duration"
	t.noteMoment(u, name, a)
	noteRelease(u, name, a)
	if u.Pure && !isSureToSucceed(u, name, a) {
		t.mayBeCaught(u)
	}
	return u
}

// isSureToSucceed reports whether the call of a library's function that gave u cannot raise.
func isSureToSucceed(u *Unknown, name string, a Args) bool {
	switch name {
	case "logging.getLogger":
		return true
	case "pendulum.duration", "dateutil.relativedelta.relativedelta":
		return !slices.ContainsFunc(a.values(), func(v Value) bool { return v.Type() != "int" })
	case "datetime.datetime", "pendulum.datetime":
		naive := slices.DeleteFunc(slices.Clone(a.Named), func(n Named) bool { return n.Name == "tz" || n.Name == "tzinfo" })
		_, isValid := newMoment("datetime", Args{a.Pos, naive})
		return isValid
	}
	return u.moment != nil || u.release != nil
}

// loseChanged deals with a call that runs the user's code unseen: a function within a library's
// decorator, or a method of a class whose instances are unknown. The variables that this code
// assigns, and those of modules that hold a collection which it changes by name, are no longer known.
func (t *Thread) loseChanged(code Value, method string, call *Unknown) {
	f := t.newFootprint()
	f.pending = append(f.pending, code)
	f.mention(method)
	f.settle() // where that fails, it has found a part of the changes
	changed := f.variables
	for _, c := range f.changes {
		if isOlderCollection(c.object, call.born) {
			changed = append(changed, t.globalsHolding(c.object)...)
		}
	}
	t.loseVariables(changed, call)
}

func (t *Thread) globalsHolding(object Value) (holders []*Var) {
	for _, m := range t.modules {
		t.Spend(len(m.scope.vars))
		for _, v := range m.scope.vars {
			if v.Value == object {
				holders = append(holders, v)
			}
		}
	}
	return holders
}

// unreadClass returns the user's class of which u is an instance, or nil.
func unreadClass(u *Unknown) *Class {
	if u.Kind != Called {
		return nil
	}
	class, _ := u.Operands[0].(*Class)
	return class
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

package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/message/secret"
)

// This file answers for os.environ: from what the module has put there, and otherwise as the host says.

// An environment holds what the module has done to os.environ.
type environment struct {
	settings map[string]setting
	blanket  setting // the last change that may concern any variable
	extended Clock   // when variables that were not set may last have been added
}

// A setting is a change to an environment variable. It has a value or a stop.
type setting struct {
	time  Clock
	value Value    // a Str, or None if the variable was removed
	stop  *Refusal // why the value is not known
}

// loadDotenv is the function of python-dotenv that adds a file's variables to the environment.
const loadDotenv = "load_dotenv"

// IsEnviron reports whether v is os.environ.
func IsEnviron(v Value) bool {
	u, ok := v.(*Unknown)
	return ok && u.Kind == Symbol && u.Qualified() == "os.environ"
}

// last returns the last change that concerns a variable, or the zero setting.
func (e *environment) last(name string) setting {
	if own := e.settings[name]; own.time > e.blanket.time {
		return own
	}
	return e.blanket
}

// forgetSince makes the values unknown that were set by work which, because of stop, may not happen.
func (t *Thread) forgetSince(start Clock, stop *Refusal) {
	t.Spend(len(t.environment.settings))
	for name, s := range t.environment.settings {
		if s.time > start {
			t.environment.settings[name] = setting{time: s.time, stop: stop}
		}
	}
}

// getenv returns what an environment variable holds: a Str, None if it is not set, or nil if
// that is not known. The module goes on without an optional one.
func (t *Thread) getenv(name string, optional bool) Value {
	own := t.environment.last(name)
	if own.time == 0 {
		return t.host.Getenv(t, name, optional)
	}
	if own.value == nil || !t.host.Recalls(name) {
		return nil
	}
	t.Rely()
	t.Consult() // what was set may have come from outside
	return own.value
}

// markLookup returns u, which reads the variable that key names, marked with what the module has done to that.
func (t *Thread) markLookup(u *Unknown, key Value) *Unknown {
	if name, ok := Plain(key).(Str); ok {
		own := t.environment.last(string(name))
		u.Stop = own.stop
		u.IsRecallable = own.value != nil
	}
	return u
}

// environGet returns os.getenv or os.environ.get.
func environGet(function string) function {
	return func(t *Thread, a Args) Value {
		args := t.Unpack(a, 1, "key", "default")
		switch value := t.getenv(t.String(args[0], "the variable's name"), true); value {
		case nil:
			return t.markLookup(t.Defer(t.library[function], a, false), args[0])
		case None:
			return cmp.Or(args[1], None)
		default:
			return value
		}
	}
}

// environItem returns os.environ[name].
func (t *Thread) environItem(environ *Unknown, name Str) Value {
	switch value := t.getenv(string(name), t.HasFallback(t.exceptionClass("KeyError"))); value {
	case nil:
		return t.mayBeCaught(t.markLookup(t.Formula("$[$]", environ, name), name))
	case None:
		t.raiseKeyError(name)
		return nil
	default:
		return value
	}
}

// putenv assigns os.environ[key], or deletes it if v is nil.
func (t *Thread) putenv(key, v Value) {
	v = Plain(v)
	if v != nil && IsKnown(v) && !isString(v) {
		t.Raise("TypeError", "str expected, not %s", v.Type())
	}
	t.setenv(key, cmp.Or(v, None))
}

// setenv notes that the variable which key names now holds v, or is removed if that is None.
func (t *Thread) setenv(key, v Value) {
	s := setting{time: t.Now()}
	name, named := Plain(key).(Str)
	if !named {
		s.stop = t.changedEnvironment(key)
		t.environment.blanket = s
		return
	}
	switch text, isText := v.(Str); {
	case isText && len(secret.InSetting(string(name), string(text))) > 0: // what reads it must not hold it
		s.stop = &Refusal{Reason: Unsupported, Pos: t.pos, Message: "a secret in the environment"}
	case isText || v == None:
		s.value = v
	default:
		s.stop = t.changedEnvironment(v)
	}
	if t.environment.settings == nil {
		t.environment.settings = map[string]setting{}
	}
	t.environment.settings[string(name)] = s
}

func (t *Thread) changedEnvironment(cause Value) *Refusal {
	return &Refusal{Reason: Undecided, Pos: t.pos, Message: "the environment", Cause: cause}
}

// extendEnvironment notes that the code behind call has loaded a .env file, which may override what is set.
func (t *Thread) extendEnvironment(call *Unknown) {
	t.Spend(len(t.environment.settings))
	for name := range t.environment.settings {
		if t.environment.last(name).value != nil {
			t.setenv(Str(name), call)
		}
	}
	t.environment.extended = t.Now()
}

// changeEnvironment notes what a call of a library does to the environment. It returns
// the call's result if that is known, and otherwise nil.
func (t *Thread) changeEnvironment(call *Unknown, a Args) Value {
	function := call.Callee()
	method, isMethod := strings.CutPrefix(function, "os.environ.")
	name, named := a.Get(0, "key").(Str)
	switch {
	case strings.HasSuffix(function, loadDotenv):
		t.extendEnvironment(call)
	case !isMethod || !isMutator(method):
	case method == "update":
		t.updateEnvironment(call, a)
	case method == "setdefault" && named:
		return t.defaultEnvironment(call, name, a.Get(1, "value"))
	case method == "pop" && named:
		return t.popEnvironment(call, name, a.Get(1, "default"))
	case method == "setdefault" || method == "pop":
		t.setenv(cmp.Or(a.Get(0, "key"), Value(call)), call)
	default:
		t.setenv(call, call)
	}
	return nil
}

func (t *Thread) updateEnvironment(call *Unknown, a Args) {
	for _, source := range a.Pos {
		switch source := Current(source).(type) {
		case *Dict:
			for key, v := range source.All() {
				t.putenv(key, v)
			}
		case *Unknown:
			t.setenv(source, source)
		default:
			t.setenv(call, call)
		}
	}
	for _, n := range a.Named {
		t.putenv(Str(n.Name), n.Value)
	}
}

// defaultEnvironment is os.environ.setdefault.
func (t *Thread) defaultEnvironment(call *Unknown, name Str, fallback Value) Value {
	value := t.getenv(string(name), true)
	t.markLookup(call, name)
	switch value {
	case nil:
		t.setenv(name, call)
	case None:
		t.putenv(name, cmp.Or(fallback, None))
		t.markLookup(call, name)
		return t.getenv(string(name), true)
	}
	return value
}

// popEnvironment is os.environ.pop.
func (t *Thread) popEnvironment(call *Unknown, name Str, fallback Value) Value {
	value := t.getenv(string(name), fallback != nil)
	t.markLookup(call, name)
	if value == None && fallback == nil {
		t.raiseKeyError(name)
	}
	t.setenv(name, None)
	if value == None {
		return fallback
	}
	return value
}

// noteEnvironmentChange notes what a node, in the code that skipped stands for, may do to the environment.
func (t *Thread) noteEnvironmentChange(n syntax.Node, skipped *Unknown) {
	var keys []syntax.Expr
	switch n := n.(type) {
	case *syntax.Assign:
		keys = environKeys(n.Targets...)
	case *syntax.AugAssign:
		keys = environKeys(n.Target)
		if syntax.LastName(n.Target) == "environ" {
			keys = append(keys, n.Value)
		}
	case *syntax.Delete:
		keys = environKeys(n.Targets...)
	case *syntax.Call:
		if syntax.LastName(n.Func) == loadDotenv {
			t.extendEnvironment(skipped)
		}
		keys = changedKeys(n)
	}
	for _, key := range keys {
		if literal, ok := key.(*syntax.String); ok {
			t.setenv(Str(literal.Value), skipped)
		} else {
			t.setenv(skipped, skipped)
		}
	}
}

// environKeys returns the keys of those targets that are items of os.environ.
func environKeys(targets ...syntax.Expr) (keys []syntax.Expr) {
	for _, target := range targets {
		switch target := target.(type) {
		case *syntax.Subscript:
			if syntax.LastName(target.X) == "environ" {
				keys = append(keys, target.Index)
			}
		case *syntax.Tuple:
			keys = append(keys, environKeys(target.Elts...)...)
		}
	}
	return keys
}

// changedKeys returns what names the variables that a call changes, if it is of a method of os.environ.
func changedKeys(call *syntax.Call) (keys []syntax.Expr) {
	method, ok := call.Func.(*syntax.Attribute)
	if !ok || syntax.LastName(method.X) != "environ" || !isMutator(method.Name) {
		return nil
	}
	if len(call.Args) > 0 {
		keys = append(keys, call.Args[0])
	}
	for _, keyword := range call.Keywords {
		if method.Name == "update" && keyword.Name != "" {
			keys = append(keys, &syntax.String{Value: keyword.Name})
		} else if method.Name == "update" || len(call.Args) == 0 {
			keys = append(keys, keyword.Value)
		}
	}
	if keys == nil {
		return []syntax.Expr{call} // as clear() does, it may change any
	}
	return keys
}

// changesEnvironByAlias reports whether code changes os.environ through one of its inputs that has another name.
func changesEnvironByAlias(code *facts, inputs []Named) bool {
	return slices.ContainsFunc(inputs, func(in Named) bool {
		return IsEnviron(in.Value) && in.Name != "environ" && slices.Contains(code.mutates, in.Name)
	})
}

// IsOutdated reports whether u reads an environment variable that the module may change afterwards.
func (t *Thread) IsOutdated(u *Unknown) bool {
	e := &t.environment
	isUntouched := len(e.settings) == 0 && e.blanket.time == 0 && e.extended == 0
	if isUntouched || len(u.Operands) < 2 {
		return false
	}
	if !IsEnviron(u.Operands[0]) && u.Callee() != "os.environ.get" && u.Callee() != "os.getenv" {
		return false
	}
	name, known := u.Operands[1].(Str)
	return !known || max(e.extended, e.last(string(name)).time) > u.born
}

// ExtendsEnvironment reports whether the module may have set variables that were not set, from a .env file.
func (t *Thread) ExtendsEnvironment() bool { return t.environment.extended != 0 }

// HasSet reports whether the module itself has named this environment variable to change it.
func (t *Thread) HasSet(name string) bool { return t.environment.settings[name].time != 0 }

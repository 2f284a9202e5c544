package jinja

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
)

// arguments are those of one call.
type arguments struct {
	positional []value
	named      *dict
	literal    bool // the first is a constant in the template
}

func (r *renderer) addNamed(a *arguments, name string, v value) {
	if a.named == nil {
		a.named = new(dict)
	}
	if _, repeated := r.get(a.named, name); repeated {
		r.failf("the argument %s is given twice", name)
	}
	r.put(a.named, name, v)
}

// A builtin is a filter, a test, a method or a global function.
type builtin struct {
	name string
	// params names the parameters after the receiver, with spaces between. "x?"
	// is optional, and nil if left out. A last "*" collects further arguments in
	// a tuple, and a last "**" all further ones as arguments. A name in
	// parentheses cannot be used in a call.
	params string
	run    builtinFunc
}

type builtinFunc func(r *renderer, receiver value, args []value) value

// A function is a builtin with its receiver, as a value.
type function struct {
	*builtin
	receiver value
}

func bound(receiver value, name, params string, run builtinFunc) value {
	return &function{&builtin{name, params, run}, receiver}
}

func (r *renderer) apply(b *builtin, receiver value, a arguments) value {
	params := strings.Fields(b.params)
	args := make([]value, len(params))
	rest, named := a.positional, 0
	for i, param := range params {
		name, optional := strings.CutSuffix(param, "?")
		byName, isNamed := r.get(a.named, name)
		switch {
		case name == "*":
			args[i] = tuple(rest)
			rest = nil
		case name == "**":
			args[i] = arguments{positional: rest, named: a.named}
			return b.run(r, receiver, args)
		case len(rest) > 0:
			args[i], rest = rest[0], rest[1:]
		case isNamed:
			args[i] = byName
			named++
		case !optional:
			r.failf("%s needs the argument %s", b.name, strings.Trim(name, "()"))
		default:
			continue
		}
		if args[i] == nil && optional && !noneIsDefault(b.name, name) {
			args[i] = givenNone{}
		}
	}
	if len(rest) > 0 || named < a.named.len() {
		r.failf("%s does not take these arguments; it takes (%s)", b.name,
			strings.NewReplacer("(", "", ")", "", "?", "", " ", ", ").Replace(b.params))
	}
	return b.run(r, receiver, args)
}

// givenNone stands for a None passed to an optional parameter that Jinja2 gives
// another default, so that it cannot be taken for an argument left out.
type givenNone struct{}

func noneIsDefault(builtin, param string) bool {
	switch strings.Trim(param, "()") {
	case "attribute", "chars", "fill_with", "indent":
		return true
	case "sep":
		return builtin != "joiner"
	case "default":
		return builtin != "int" && builtin != "float" && builtin != "pop"
	}
	return false
}

// or returns an optional argument that may be any value.
func or(arg, otherwise value) value {
	switch arg.(type) {
	case nil:
		return otherwise
	case givenNone:
		return nil
	}
	return arg
}

func (r *renderer) call(callee value, a arguments) value {
	switch callee := r.defined(callee).(type) {
	case *function:
		return r.apply(callee.builtin, callee.receiver, a)
	case *macro:
		return r.callMacro(callee, a)
	case *hostFunction:
		return r.callHost(callee, a)
	}
	r.failf("a %s cannot be called", typeName(callee))
	return nil
}

// A hostFunction is one of the environment's.
type hostFunction struct {
	name string
	Function
}

func (r *renderer) callHost(f *hostFunction, a arguments) value {
	params := slices.Clone(f.Params)
	for i := f.Required; i < len(params); i++ {
		params[i] += "?"
	}
	return r.apply(&builtin{f.name, strings.Join(params, " "), func(r *renderer, _ value, args []value) value {
		call := Call{Literal: a.literal, Pos: r.pos}
		for _, arg := range args {
			call.Args = append(call.Args, r.toDAG(or(arg, nil)))
		}
		r.spend(bytesPerStep)
		text, err := f.Run(call)
		if d, located := err.(dag.Diagnostic); located {
			r.stop(d)
		} else if err != nil {
			r.failf("%s: %v", f.name, err)
		}
		return text
	}}, nil, a)
}

// A macro is a macro's definition with the scope in which that was run.
type macro struct {
	*macroStmt
	scope *scope
}

func (r *renderer) callMacro(m *macro, a arguments) value {
	if m.scope.ended {
		r.refusef("calling the macro %s after the block that defines it has ended", m.name)
	}
	here := r.pos
	s := &scope{parent: m.scope, block: m.body}
	r.spend(stepsPerScope + len(m.params) + a.named.len())
	given := min(len(m.params), len(a.positional))
	for i, name := range m.params {
		s.set(name, &undefined{name: name, pos: here, owner: "this call of " + m.name})
		if i < given {
			s.set(name, a.positional[i])
		}
	}
	if m.varargs {
		s.set("varargs", tuple(a.positional[given:]))
	} else if len(a.positional) > given {
		r.failf("the macro %s takes at most %d arguments", m.name, len(m.params))
	}
	if m.caller {
		s.set("caller", &undefined{name: "caller", pos: here, owner: "this call of " + m.name})
	}
	r.bindNamed(m, a.named, m.params[given:], s)
	for i, e := range m.defaults {
		place := len(m.params) - len(m.defaults) + i
		if _, named := r.get(a.named, m.params[place]); !named && place >= given {
			s.set(m.params[place], r.eval(e, s))
		}
	}
	text := r.capture(func() { r.execBlock(s) })
	r.pos = here
	return text
}

// bindNamed gives the named arguments to the open parameters, caller and kwargs.
func (r *renderer) bindNamed(m *macro, named *dict, open []string, s *scope) {
	extra := new(dict)
	for i := range named.len() {
		r.spend(len(open))
		switch name, v := named.keys[i].(string), named.values[i]; {
		case slices.Contains(open, name), name == "caller" && m.caller && v != nil:
			s.set(name, v)
		case m.kwargs && name != "caller":
			r.put(extra, name, v)
		default:
			r.failf("the macro %s does not take the argument %s", m.name, name)
		}
	}
	if m.kwargs {
		s.set("kwargs", extra)
	}
}

func (r *renderer) global(name string) (value, bool) {
	if f, ok := r.env.Functions[name]; ok {
		return &hostFunction{name, f}, true
	}
	switch name {
	case "range":
		return bound(nil, name, "(start) (stop)? (step)?", newNumbers), true
	case "dict":
		return bound(nil, name, "**", func(r *renderer, _ value, a []value) value {
			return r.update(new(dict), a[0].(arguments))
		}), true
	case "namespace":
		return bound(nil, name, "**", func(r *renderer, _ value, a []value) value {
			return &namespace{r.update(new(dict), a[0].(arguments))}
		}), true
	case "joiner":
		return bound(nil, name, "sep?", newJoiner), true
	case "cycler", "lipsum":
		r.refusef("the function %s", name)
	}
	return nil, false
}

func newNumbers(r *renderer, _ value, a []value) value {
	start, stop, step := r.integer(a[0]), r.intOr(a[1], 0), r.intOr(a[2], 1)
	if a[1] == nil {
		start, stop = 0, start
	}
	if step == 0 {
		r.failf("the step of a range is zero")
	}
	span := r.intOperation("-", stop, start)
	if span == 0 || span > 0 != (step > 0) {
		return &numbers{}
	}
	return &numbers{start, step, -r.intOperation("//", r.intOperation("-", 0, span), step)}
}

func newJoiner(_ *renderer, _ value, a []value) value {
	separator, used := or(a[0], ", "), false
	return bound(nil, "joiner", "", func(*renderer, value, []value) value {
		if !used {
			used = true
			return ""
		}
		return separator
	})
}

package eval

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// standard returns the part of Python's library that we carry out ourselves, or nil.
func (t *Thread) standard(module, name, full string) Value {
	switch full {
	case "typing.TYPE_CHECKING":
		return Bool(false)
	case "types.SimpleNamespace":
		c := &Class{Name: "SimpleNamespace", members: newMembers(), open: true}
		c.Module, c.mro = &Module{Name: "types"}, []*Class{c}
		return c
	case "sys.version_info.major":
		return Int(3)
	case "os.sep", "os.path.sep":
		return Str("/")
	case "string.ascii_lowercase":
		return Str("abcdefghijklmnopqrstuvwxyz")
	case "string.ascii_uppercase":
		return Str("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	}
	for _, table := range []func(string) function{builtinFunc, pathFunc, dataFunc, csvFunc, regexpFunc, toolFunc, recordFunc} {
		if f := table(full); f != nil {
			return &Builtin{Module: module, Name: name, Func: f, Acts: full == "setattr"}
		}
	}
	return nil
}

// readsWorld reports whether the result of a builtin depends on more than its arguments.
func readsWorld(b *Builtin) bool {
	return slices.Contains([]string{
		"open", "next", "csv.reader", "csv.DictReader", "json.load", "yaml.load", "yaml.safe_load", "yaml.full_load", "os.listdir", "glob.glob",
		"os.getenv", "os.environ.get", "importlib.import_module", "copy.copy", "copy.deepcopy",
	}, qualified(b)) || b.Self != nil && !IsKnown(b.Self)
}

func toolFunc(name string) function {
	switch name {
	case "os.getenv", "os.environ.get":
		return environGet(name)
	case "importlib.import_module":
		return func(t *Thread, a Args) Value {
			if !IsKnown(t.only(a)) {
				t.Act() // the module might build anything
			}
			return t.importModule(t.String(t.only(a), "the module to import"))
		}
	case "copy.copy":
		return func(t *Thread, a Args) Value { return t.shallowCopy(t.only(a)) }
	case "copy.deepcopy":
		return func(t *Thread, a Args) Value { return t.fullCopy(t.known(t.only(a)), map[Value]Value{}) }
	case "textwrap.dedent":
		return func(t *Thread, a Args) Value {
			s := t.String(t.only(a), "the text")
			t.Spend(len(s) / 4)
			return Str(dedent(s))
		}
	case "shlex.split":
		return func(t *Thread, a Args) Value {
			command := t.String(t.only(a), "the command")
			t.Spend(len(command) / 4)
			words, problem := ShellWords(command)
			if problem != "" {
				t.Raise("ValueError", "%s", problem)
			}
			return t.NewList(t.strings(words))
		}
	case "math.ceil", "math.floor":
		return func(t *Thread, a Args) Value {
			f, ok := t.only(a).(Float)
			switch {
			case ok && name == "math.ceil":
				a.Pos[0] = Float(math.Ceil(float64(f)))
			case ok:
				a.Pos[0] = Float(math.Floor(float64(f)))
			default:
				return Int(t.integer(t.only(a)))
			}
			return t.scalar("int", a)
		}
	case "warnings.catch_warnings", "contextlib.nullcontext":
		return func(t *Thread, a Args) Value { t.Unpack(a, 0); return &suppressor{NewTuple()} }
	case "contextlib.suppress":
		return func(t *Thread, a Args) Value { return &suppressor{NewTuple(a.Pos...)} }
	case "typing.NewType":
		return func(t *Thread, a Args) Value {
			return &Partial{t.Symbol("typing", "cast"), Args{Pos: t.Unpack(a, 2, "name", "tp")[1:]}}
		}
	case "typing.TypeVar": // its bounds mean nothing to a running program
		return func(t *Thread, a Args) Value {
			name := t.Unpack(Args{Pos: a.Pos[:min(len(a.Pos), 1)]}, 1, "name")
			return t.Defer(t.Symbol("typing", "TypeVar"), Args{Pos: name}, true)
		}
	case "typing.cast":
		return func(t *Thread, a Args) Value { return t.Unpack(a, 2, "typ", "val")[1] }
	case "abc.abstractmethod":
		return func(t *Thread, a Args) Value {
			if f, ok := t.only(a).(*Function); ok {
				f.abstract = true
			}
			return t.only(a)
		}
	case "contextlib.contextmanager", "typing.final", "typing.override":
		return func(t *Thread, a Args) Value { return t.only(a) }
	case "functools.cached_property":
		return func(t *Thread, a Args) Value { return &descriptor{"cached_property", t.only(a)} }
	case "functools.partial":
		return func(t *Thread, a Args) Value {
			return &Partial{t.Unpack(Args{Pos: a.Pos[:min(len(a.Pos), 1)]}, 1, "func")[0], Args{a.Pos[1:], a.Named}}
		}
	case "functools.wraps":
		return func(t *Thread, a Args) Value {
			return &Partial{t.Symbol("functools", "update_wrapper"), Args{Named: []Named{{"wrapped", t.only(a)}}}}
		}
	case "functools.update_wrapper":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "wrapper", "wrapped")
			for _, attribute := range []string{"__name__", "__doc__"} {
				t.setAttr(t.known(args[0]), attribute, cmp.Or(t.findAttr(args[1], attribute), None))
			}
			t.setAttr(args[0], "__wrapped__", args[1])
			return args[0]
		}
	case "functools.reduce":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "function", "iterable", "initial")
			total := args[2]
			for item := range t.drain(args[1], "the loop") {
				if total != nil {
					item = t.Call(args[0], Args{Pos: []Value{total, item}})
				}
				total = item
			}
			if total == nil {
				t.Raise("TypeError", "reduce() of an empty iterable with no initial value")
			}
			return total
		}
	case "operator.rshift", "operator.lshift", "operator.add", "operator.or_", "operator.iadd":
		return func(t *Thread, a Args) Value {
			args := t.Unpack(a, 2, "a", "b")
			if list, ok := args[0].(*List); ok && name == "operator.iadd" {
				t.extend(list, args[1])
				return list
			}
			op := map[string]string{"operator.rshift": ">>", "operator.lshift": "<<", "operator.or_": "|"}[name]
			return t.binary(cmp.Or(op, "+"), args[0], args[1])
		}
	}
	return nil
}

// immutable returns v as its own copy, if nothing can tell the two apart.
func (t *Thread) immutable(v Value) Value {
	if _, guarded := v.(Guarded); guarded || classOf(Plain(v)) != nil && v.Type() != "tuple" {
		t.Unsupported("copying %s", Describe(v))
	}
	return v
}

// ShellWords is shlex.split, which unlike a shell gives no meaning to $, # or ;.
// The problem is the message of the ValueError that Python raises, or "".
func ShellWords(s string) (words []string, problem string) {
	var word []byte
	var open byte // the quotation mark
	begun := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == open && open != 0:
			open = 0
		case c == '\\' && open != '\'' && i+1 < len(s) && (open == 0 || s[i+1] == '"' || s[i+1] == '\\'):
			i++
			word = append(word, s[i])
			begun = true
		case c == '\\' && open == 0:
			return nil, "No escaped character"
		case open == 0 && (c == '"' || c == '\''):
			open, begun = c, true
		case open != 0 || !strings.Contains(" \t\r\n", s[i:i+1]):
			word = append(word, c)
			begun = true
		case begun:
			words = append(words, string(word))
			word = nil
			begun = false
		}
	}
	if open != 0 {
		return nil, "No closing quotation"
	}
	if begun {
		words = append(words, string(word))
	}
	return words, ""
}

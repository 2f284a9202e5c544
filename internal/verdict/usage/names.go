package usage

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds the Variables and the connections that code asks Airflow for.

// Names lists them, with repeats.
type Names struct {
	Connections, Variables []string
	OptionalVariables      []string // those that are read with a default
}

// Names returns those that are wholly known.
func (t *Trace) Names() (names Names) {
	for _, s := range t.Settings {
		var list *[]string
		switch {
		case strings.HasSuffix(s.Key, "conn_id"):
			list = &names.Connections
		case s.call == nil || s.Key != "" && s.Key != "key":
			continue
		case t.calls(s, "Variable.get") && hasDefault(s.call):
			list = &names.OptionalVariables
		case t.calls(s, "Variable.get"):
			list = &names.Variables
		case s.Key == "" && t.takesConnection(s):
			list = &names.Connections
		default:
			continue
		}
		*list = append(*list, slices.DeleteFunc(t.Texts(s.Value), isNoName)...)
	}
	return names
}

func isNoName(text string) bool { return text == "" || strings.ContainsAny(text, "{\n") }

func hasDefault(get *syntax.Call) bool {
	return len(get.Args) > 1 || slices.ContainsFunc(get.Keywords, func(k *syntax.Keyword) bool { return strings.HasPrefix(k.Name, "default") })
}

// calls reports whether a setting is an argument of a library's method, by the end of its name.
func (t *Trace) calls(s Setting, method string) bool {
	_, last, _ := strings.Cut(method, ".")
	return s.Function() == last && strings.HasSuffix(t.meaning(Term{s.call.Func, s.Value.in}).library, "."+method)
}

func (t *Trace) takesConnection(s Setting) bool {
	name := s.Function()
	isHook := strings.HasSuffix(name, "Hook") && name != "HttpHook" // whose first argument is a method
	return isHook || name == "get_connection" || name == "get_connection_from_secrets" || t.calls(s, "Connection.get")
}

// Function returns the last word of the name of the function that is given a setting, or "".
func (s Setting) Function() string {
	if s.call == nil {
		return ""
	}
	return lastWord(s.call.Func)
}

func lastWord(e syntax.Expr) string {
	if parts := dotted(e); parts != nil {
		return parts[len(parts)-1]
	}
	return ""
}

// Callee returns the words that show where the function that is given a setting comes from,
// as in "boto3.client s3 put_object". It is "" if the setting is no argument.
func (t *Trace) Callee(s Setting) string {
	if s.call == nil {
		return ""
	}
	return t.origin(Term{s.call.Func, s.Value.in}, 0)
}

func (t *Trace) origin(of Term, depth int) string {
	if depth > deepest {
		return ""
	}
	if library := t.meaning(of).library; library != "" {
		return library
	}
	if values := (&speller{Trace: t, follows: true}).valuesOf(of); len(values) > 0 {
		return t.origin(values[0], depth+1) + " " + lastWord(of.expr)
	}
	switch e := of.expr.(type) {
	case *syntax.Attribute:
		return t.origin(Term{e.X, of.in}, depth+1) + " " + e.Name
	case *syntax.Call:
		words := t.origin(Term{e.Func, of.in}, depth+1)
		if len(e.Args) > 0 {
			words += " " + t.Written(Term{e.Args[0], of.in})
		}
		return words
	}
	return lastWord(of.expr)
}

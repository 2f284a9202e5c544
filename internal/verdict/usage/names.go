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

// A nameKind tells in which list of [Names] a setting belongs.
type nameKind uint8

const (
	noName nameKind = iota
	connectionName
	variableName
	optionalVariableName
)

// Names returns the names that are wholly known in the code that is [Survey.Running] for a file.
func (s *Survey) Names(path string) Names { return s.Trace(s.Running(path)).Names() }

// PlainNames returns what [Survey.Names] does, without working out which functions run. It reports
// false if that could matter: if the file may load another of the user's, or has a name that is
// not a plain string in a statement that always runs.
func (s *Survey) PlainNames(path string) (_ Names, ok bool) {
	m := s.module(path)
	if m == nil {
		return Names{}, true
	}
	definitions, isAlone := s.definitionsIfAlone(m)
	if !isAlone {
		return Names{}, false
	}
	t := s.newTrace()
	t.onlyNames = true
	for _, statement := range m.body {
		if !onlyDefines(statement) {
			t.walk(statement, m)
		}
	}
	always := len(t.Settings)
	t.add(definitions)
	if len(t.Settings) > always || slices.ContainsFunc(t.Settings, isComputedSetting) {
		return Names{}, false
	}
	return t.Names(), true
}

// definitionsIfAlone returns each function and class of a module, unless that may load a file of the user's.
func (s *Survey) definitionsIfAlone(m *scope) (definitions []Definition, isAlone bool) {
	isAlone = true
	visit := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.FuncDef, *syntax.ClassDef:
			definitions = append(definitions, Definition{m.path, n})
		case *syntax.Call:
			isAlone = isAlone && !importsByName(syntax.LastName(n.Func))
		case *syntax.Import, *syntax.ImportFrom:
			for _, r := range references(n) {
				isAlone = isAlone && s.isLibrary(r.level, r.with())
			}
		}
		return isAlone
	}
	for _, statement := range m.body {
		syntax.Inspect(statement, visit)
	}
	return definitions, isAlone
}

func isComputedSetting(s Setting) bool {
	_, isText := s.Value.expr.(*syntax.String)
	return !isText
}

// Names returns those that are wholly known.
func (t *Trace) Names() (names Names) {
	lists := [...]*[]string{connectionName: &names.Connections, variableName: &names.Variables, optionalVariableName: &names.OptionalVariables}
	for _, s := range t.Settings {
		if list := lists[t.kindOfName(s)]; list != nil {
			*list = append(*list, slices.DeleteFunc(t.Texts(s.Value), isNoName)...)
		}
	}
	return names
}

func (t *Trace) kindOfName(s Setting) nameKind {
	switch {
	case strings.HasSuffix(s.Key, "conn_id"):
		return connectionName
	case s.call == nil || s.Key != "" && s.Key != "key":
		return noName
	case t.calls(s, "Variable.get") && hasDefault(s.call):
		return optionalVariableName
	case t.calls(s, "Variable.get"):
		return variableName
	case s.Key == "" && t.takesConnection(s):
		return connectionName
	}
	return noName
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
	return syntax.LastName(s.call.Func)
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
		return t.origin(values[0], depth+1) + " " + syntax.LastName(of.expr)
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
	return syntax.LastName(of.expr)
}

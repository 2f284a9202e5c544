package reader

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// A surveyor finds what the user's code in a file's DAGs needs outside them.
type surveyor struct {
	*exporter
	survey  *usage.Survey
	sources map[string]*syntax.File
	found   map[string][]dag.Use // by key, with those that have none
}

func newSurveyor(ex *exporter) *surveyor {
	s := &surveyor{exporter: ex, sources: map[string]*syntax.File{}, found: map[string][]dag.Use{}}
	s.survey = usage.NewSurvey(s)
	return s
}

// withUses returns the graph of w with its header's Uses.
func (s *surveyor) withUses(w *workflow, g *dag.Graph) *dag.Graph {
	h := g.Header()
	record := func(key string, search func() []dag.Use) {
		uses, known := s.found[key]
		if !known {
			uses = search()
			s.found[key] = uses
		}
		if len(uses) > 0 {
			if h.Uses == nil {
				h.Uses = map[string][]dag.Use{}
			}
			h.Uses[key] = uses
		}
	}
	recordArguments := func(attrs dag.Dict, args arguments, pos dag.Pos) {
		for _, e := range attrs {
			if key := usage.Key(e.Value); key != usage.Whole {
				record(key, func() []dag.Use { return s.survey.Uses(s.rootsOf(e, args.get(e.Key), pos)) })
				if usage.IsHook(e.Key) {
					record(usage.HookKey(e.Value), func() []dag.Use { return s.survey.Touches(s.rootsOf(e, args.get(e.Key), pos)) })
				}
			}
		}
	}
	record(usage.Whole, s.ofEffects)
	recordArguments(h.Attrs.Without("default_args"), w.args, h.Pos)
	for _, t := range w.tasks {
		n, _ := g.Lookup(t.id)
		recordArguments(n.Attrs, t.args, n.Pos)
		script, _ := usage.Command(n)
		for _, path := range usage.Programs(script) {
			record(usage.ProgramKey(path), func() []dag.Use { return s.survey.UsesOfProgram(path) })
		}
		if t.class.heir != nil {
			record(usage.ClassKey(n.Class), func() []dag.Use { return s.ofClass(t.class.heir) })
		}
	}
	if h.Uses == nil {
		return g
	}
	return g.WithHeader(h)
}

func (s *surveyor) rootsOf(attr dag.Entry, v eval.Value, pos dag.Pos) usage.Roots {
	roots := usage.Roots{Attributes: []string{"notify"}, Values: dag.List{attr.Value}, Main: s.r.main.Path, Pos: pos}
	switch {
	case usage.RunsBefore(attr.Key):
		roots.Role = usage.Hook
	case attr.Key == "python_callable" || usage.IsHook(attr.Key):
		roots.Role = usage.Callable
	}
	s.addCode(&roots, v, map[eval.Value]bool{})
	return roots
}

func (s *surveyor) ofClass(class *eval.Class) []dag.Use {
	var roots usage.Roots
	s.addCode(&roots, class, map[eval.Value]bool{})
	return s.survey.UsesOfClass(roots.Code)
}

// ofEffects returns the uses of the statements that the file runs for their own sake.
func (s *surveyor) ofEffects() []dag.Use {
	roots := usage.Roots{Main: s.r.main.Path}
	for _, u := range s.t.Effects {
		if u.Statement != nil && len(syntax.Blocks(u.Statement.Node)) == 0 {
			roots.Code = append(roots.Code, usage.Definition{Path: s.r.main.Path, Node: u.Statement.Node})
		}
	}
	return s.survey.Uses(roots)
}

// addCode adds the functions and classes within v, and those that they have captured.
func (s *surveyor) addCode(to *usage.Roots, v eval.Value, seen map[eval.Value]bool) {
	if isScalar(v) || seen[v] || s.t.IsLargeData(v) {
		return
	}
	seen[v] = true
	defer s.t.Descend()()
	switch v := v.(type) {
	case *eval.Function:
		to.Code = append(to.Code, usage.Definition{Path: v.Module.Path, Node: v.Node})
		if v.IsGlobal() {
			return
		}
		for _, name := range s.t.Reads(&v.Closure) {
			if captured := v.Variable(name); captured != nil && captured != v.Module.Variable(name) {
				s.addCode(to, captured.Value, seen)
			}
		}
	case *eval.Class:
		for _, c := range v.Lineage() {
			if c.Node != nil {
				to.Code = append(to.Code, usage.Definition{Path: c.Module.Path, Node: c.Node})
			}
		}
	case *eval.Instance:
		if eval.Native(v) == eval.Value(v) { // and no task
			s.addCode(to, v.Class, seen)
			for _, field := range v.Fields() {
				s.addCode(to, field.Value, seen)
			}
		}
	case *taskDecorator:
		s.addCode(to, v.function, seen)
	default:
		if u, ok := v.(*eval.Unknown); ok && u.Kind == eval.Called {
			to.Values = append(to.Values, libraryCall(u))
		}
		for inner := range eval.Contents(v) {
			s.addCode(to, inner, seen)
		}
	}
}

// libraryCall returns a call with those of its arguments that are plain text.
func libraryCall(u *eval.Unknown) dag.Call {
	call := dag.Call{Func: symbolOf(u.Callee())}
	if method, ok := u.Operands[0].(*eval.Unknown); ok && method.Kind == eval.Formula {
		call.Func = dag.Symbol{Name: method.Form[len(method.Form)-1]}
	}
	for _, argument := range u.Arguments().Pos {
		if text, ok := argument.(eval.Str); ok {
			call.Args = append(call.Args, dag.String(text))
		}
	}
	for _, argument := range u.Arguments().Named {
		if text, ok := argument.Value.(eval.Str); ok {
			call.Kwargs = append(call.Kwargs, dag.Entry{Key: argument.Name, Value: dag.String(text)})
		}
	}
	return call
}

// Roots implements usage.Host.
func (s *surveyor) Roots() []string { return s.t.Roots() }

// Source implements usage.Host.
func (s *surveyor) Source(path string) *syntax.File {
	if m := s.t.Loaded(path); m != nil {
		return m.File
	}
	file, known := s.sources[path]
	if !known {
		file = s.t.Source(path)
		s.sources[path] = file
	}
	return file
}

// Script implements usage.Host.
func (s *surveyor) Script(path string) string {
	return readScript(s.r.fsys, path, s.r.Limits.FileSize)
}

// Plugins implements usage.Host.
func (*surveyor) Plugins() []string { return nil }

// Global implements usage.Host.
func (s *surveyor) Global(path, name string) (code []usage.Definition, isStructure bool) {
	m := s.t.Loaded(path)
	if m == nil || m.Variable(name) == nil {
		return nil, false
	}
	v := m.Variable(name).Value
	switch v.(type) {
	case *eval.Module, nil:
		return nil, false
	case *eval.Function, *eval.Class, *taskDecorator:
	default:
		if s.holdsStructure(v) {
			return nil, true
		}
	}
	var roots usage.Roots
	s.addCode(&roots, v, map[eval.Value]bool{})
	return slices.Clip(roots.Code), false
}

// Position implements usage.Host.
func (s *surveyor) Position(path string, offset int) dag.Pos {
	pos := dag.Pos{File: s.r.fileName(path)}
	if file := s.Source(path); file != nil {
		pos.Line, pos.Column = file.Position(offset)
	}
	return pos
}

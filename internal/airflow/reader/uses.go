package reader

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/python/eval"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
	"github.com/dagmorph/dagmorph/internal/usage"
)

// A surveyor finds what the user's code in a file's DAGs needs outside them.
type surveyor struct {
	*keeper
	survey  *usage.Survey
	sources map[string]*syntax.File
	found   map[string][]dag.Use // by key, with those that have none
}

func newSurveyor(k *keeper) *surveyor {
	s := &surveyor{keeper: k, sources: map[string]*syntax.File{}, found: map[string][]dag.Use{}}
	s.survey = usage.NewSurvey(s)
	return s
}

// withUses returns the graph of w with its header's Uses.
func (s *surveyor) withUses(w *workflow, g *dag.Graph) *dag.Graph {
	if s.r.Like != nil { // an output is read again only to compare it
		return g
	}
	h := g.Header()
	record := func(key string, search func() []dag.Use) {
		uses, known := s.found[key]
		if !known {
			uses = search()
			s.found[key] = uses
		}
		if len(uses) > 0 && h.Uses == nil {
			h.Uses = map[string][]dag.Use{}
		}
		if len(uses) > 0 {
			h.Uses[key] = uses
		}
	}
	recordArguments := func(attrs dag.Dict, args arguments, pos dag.Pos) {
		for _, e := range attrs {
			if key := usage.Key(e.Value); key != usage.Whole {
				record(key, func() []dag.Use { return s.ofArgument(e, args.get(e.Key), pos) })
			}
		}
	}
	record(usage.Whole, s.ofEffects)
	recordArguments(h.Attrs.Without("default_args"), w.args, h.Pos)
	for _, t := range w.tasks {
		n, _ := g.Lookup(t.id)
		recordArguments(n.Attrs, t.args, n.Pos)
		if t.class.heir != nil {
			record(usage.ClassKey(n.Class), func() []dag.Use { return s.ofClass(t.class.heir) })
		}
	}
	return g.WithHeader(h)
}

func (s *surveyor) ofArgument(attr dag.Entry, v eval.Value, pos dag.Pos) []dag.Use {
	isHook := attr.Key == "pre_execute" || attr.Key == "on_execute_callback"
	roots := usage.Roots{Attributes: []string{"notify"}, Value: attr.Value, Main: s.r.main.Path, Pos: pos, IsHook: isHook}
	s.addCode(&roots, v, map[eval.Value]bool{})
	return s.survey.Uses(roots)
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
	if isScalar(v) || seen[v] {
		return
	}
	seen[v] = true
	defer s.t.Descend()()
	switch v := v.(type) {
	case *eval.Function:
		definition := usage.Definition{Path: v.Module.Path, Node: v.Node}
		for _, name := range s.t.Reads(&v.Closure) {
			if captured := v.Variable(name); captured != nil && captured != v.Module.Variable(name) {
				definition.Captured = append(definition.Captured, name)
				s.addCode(to, captured.Value, seen)
			}
		}
		to.Code = append(to.Code, definition)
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
		for inner := range eval.Contents(v) {
			s.addCode(to, inner, seen)
		}
	}
}

// Roots implements usage.Host.
func (s *surveyor) Roots() []string { return s.t.Roots() }

// Source implements usage.Host.
func (s *surveyor) Source(path string) *syntax.File {
	file, known := s.sources[path]
	if !known {
		file = s.t.Source(path)
		s.sources[path] = file
	}
	return file
}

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
	pos.Line, pos.Column = s.Source(path).Position(offset)
	return pos
}

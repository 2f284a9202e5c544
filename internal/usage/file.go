package usage

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
)

// This file surveys a DAG file as a whole, which takes no graph.

// File returns all the code that the statements of a file can reach, and its uses. An
// operator that is made there is taken to run.
func (s *Survey) File(path string) ([]Definition, []dag.Use) {
	m := s.module(path)
	if m == nil {
		return nil, nil
	}
	start := &summary{attributes: slices.Concat(RunTimeMethods(), []string{"__init__", executesOperator})}
	for _, statement := range m.body {
		if !onlyDefines(statement) {
			start.reaches = append(start.reaches, Definition{path, statement})
		}
	}
	x := s.explore(start)
	return x.reached, x.uses
}

// Position returns where a definition starts.
func (s *Survey) Position(d Definition) dag.Pos {
	return s.host.Position(d.Path, d.Node.Extent().Start)
}

// onlyDefines reports whether a statement does nothing unless another names it.
func onlyDefines(statement syntax.Node) bool {
	switch statement.(type) {
	case *syntax.FuncDef, *syntax.ClassDef:
		return true
	}
	return false
}

// A Work is a function or a class of the user's that a task may run.
type Work struct {
	Name       string // without its module
	IsCallable bool
	Signature
	Uses []dag.Use
}

// Works returns those among some code: each python_callable and @task, and each class
// with a method execute or poke that does not extend one of a platform's own.
func (s *Survey) Works(reached []Definition) (works []Work) {
	seen := map[syntax.Node]bool{}
	add := func(d Definition) {
		if seen[d.Node] {
			return
		}
		seen[d.Node] = true
		switch n := d.Node.(type) {
		case *syntax.FuncDef:
			works = append(works, Work{n.Name.ID, true, s.signatureOf(d), s.Uses(Roots{Code: []Definition{d}})})
		case *syntax.ClassDef:
			works = append(works, Work{n.Name.ID, false, s.signatureOf(d), s.UsesOfClass([]Definition{d})})
		}
	}
	for _, d := range reached {
		syntax.Inspect(d.Node, func(n syntax.Node) bool {
			here := Definition{d.Path, n}
			switch n := n.(type) {
			case *syntax.Keyword:
				if n.Name == "python_callable" {
					for _, function := range s.meaning(here, n.Value).code {
						add(function)
					}
				}
			case *syntax.FuncDef:
				if slices.ContainsFunc(n.Decorators, isTaskDecorator) {
					add(here)
				}
			case *syntax.ClassDef:
				isOfPlatform := func(base syntax.Expr) bool { return PlatformOfImport(s.meaning(here, base).library) != "" }
				if slices.ContainsFunc(n.Body, isExecute) && !slices.ContainsFunc(n.Bases, isOfPlatform) {
					add(here)
				}
			}
			return true
		})
	}
	return works
}

// meaning returns that of an expression within a definition, if it is a dotted name.
func (s *Survey) meaning(within Definition, e syntax.Expr) target {
	parts := dotted(e)
	if len(parts) == 0 || parts[0] == "" {
		return target{}
	}
	return s.variable(s.scopeAround(within), parts, 0)
}

func isTaskDecorator(decorator syntax.Expr) bool {
	if call, ok := decorator.(*syntax.Call); ok {
		decorator = call.Func
	}
	return slices.Contains(dotted(decorator), "task")
}

func isExecute(statement syntax.Stmt) bool {
	method, ok := statement.(*syntax.FuncDef)
	return ok && (method.Name.ID == "execute" || method.Name.ID == "poke")
}

// A Signature tells what a function or a class of the user's is given, and keeps.
type Signature struct {
	Pos        dag.Pos
	Parameters []string // of the function, or of __init__
	Fields     []string // those that __init__ sets
}

// Signature returns that of a function or a class, by the name that a task of a file has for it.
func (s *Survey) Signature(file, name string) (signature Signature) {
	main, parts := s.module(file), strings.Split(name, ".")
	if main == nil {
		return signature
	}
	found := s.variable(main, parts, 0)
	if len(parts) > 1 {
		found = s.imported(main, 0, parts, 0)
	}
	for _, d := range found.code {
		if onlyDefines(d.Node) {
			signature = s.signatureOf(d)
		}
	}
	return signature
}

func (s *Survey) signatureOf(d Definition) Signature {
	signature := Signature{Pos: s.Position(d)}
	switch n := d.Node.(type) {
	case *syntax.FuncDef:
		signature.addParameters(n.Params)
	case *syntax.ClassDef:
		signature.addConstructor(n)
	}
	return signature
}

func (s *Signature) addParameters(params []*syntax.Param) {
	for _, p := range params {
		if p.Kind != syntax.VarPositional && p.Kind != syntax.VarKeyword && p.Name != "self" {
			s.Parameters = append(s.Parameters, p.Name)
		}
	}
}

func (s *Signature) addConstructor(class *syntax.ClassDef) {
	for _, statement := range class.Body {
		method, ok := statement.(*syntax.FuncDef)
		if !ok || method.Name.ID != "__init__" {
			continue
		}
		s.addParameters(method.Params)
		syntax.Inspect(method, func(n syntax.Node) bool {
			if inner, ok := n.(syntax.Stmt); ok {
				if field := fieldSetBy(inner); field != "" && !slices.Contains(s.Fields, field) {
					s.Fields = append(s.Fields, field)
				}
			}
			return true
		})
	}
}

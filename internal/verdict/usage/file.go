package usage

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file surveys a DAG file as a whole, which takes no graph.

// File returns all the code that the statements of a file can reach, and its uses. An
// operator that is made there is taken to run.
func (s *Survey) File(path string) ([]Definition, []dag.Use) {
	x := s.exploreModules(s.module(path))
	return x.reached, x.uses
}

// Running returns all the code that may run for a file: also the statements of the modules
// that it imports, and what may be called by a name that the code does not spell.
func (s *Survey) Running(path string) []Definition {
	modules := []*scope{s.module(path)}
	if modules[0] == nil {
		return nil
	}
	for {
		x := s.exploreModules(modules...)
		code, before := slices.Concat(x.reached, x.guessed), len(modules)
		for _, d := range code {
			for _, m := range s.importedBy(d) {
				if !slices.Contains(modules, m) {
					modules = append(modules, m)
				}
			}
		}
		if len(modules) == before {
			return code
		}
	}
}

// importedBy returns the user's modules that the import statements of a definition load.
func (s *Survey) importedBy(d Definition) (modules []*scope) {
	add := func(r reference) {
		parts := r.with()
		if s.isLibrary(r.level, parts) {
			return
		}
		for length := range parts {
			if m := s.imported(s.module(d.Path), r.level, parts[:length+1], 0).module; m != nil {
				modules = append(modules, m)
			}
		}
	}
	syntax.Inspect(d.Node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Import:
			for _, alias := range n.Names {
				add(reference{module: alias.Name})
			}
		case *syntax.ImportFrom:
			for _, alias := range n.Names {
				add(reference{n.Level, n.Module, alias.Name})
			}
		}
		_, isClass := n.(*syntax.ClassDef) // its methods are definitions of their own
		return holdsStatements(n) && !isClass
	})
	return modules
}

func (s *Survey) exploreModules(modules ...*scope) *search {
	start := &summary{attributes: slices.Concat(RunTimeMethods(), []string{"__init__", executesOperator})}
	for _, m := range modules {
		if m == nil {
			continue
		}
		for _, statement := range m.body {
			if !onlyDefines(statement) {
				start.reaches = append(start.reaches, Definition{m.path, statement})
			}
		}
	}
	return s.explore(start)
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

// Works returns those among some code: each python_callable and @task, and each class with
// a method execute or poke that extends none of a platform's own, and is more than a base of others.
func (s *Survey) Works(reached []Definition) (works []Work) {
	var classes []Definition
	isBase, isCalled := map[syntax.Node]bool{}, map[syntax.Node]bool{}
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
			case *syntax.Call:
				for _, callee := range s.meaning(here, n.Func).code {
					isCalled[callee.Node] = isCalled[callee.Node] || syntax.LastName(n.Func) != "__init__"
				}
			case *syntax.ClassDef:
				hasExecute, isOfPlatform := slices.ContainsFunc(n.Body, isExecute), false
				for _, base := range n.Bases {
					found := s.meaning(here, base)
					isOfPlatform = isOfPlatform || PlatformOfImport(found.library) != ""
					for _, own := range found.code {
						isBase[own.Node] = true
						hasExecute = hasExecute || catalog.HasOperatorSuffix(syntax.LastName(base))
					}
				}
				if hasExecute && !isOfPlatform {
					classes = append(classes, here)
				}
			}
			return true
		})
	}
	for _, class := range classes {
		if isCalled[class.Node] || !isBase[class.Node] {
			add(class)
		}
	}
	return works
}

// meaning returns that of an expression within a definition, if it is a dotted name.
func (s *Survey) meaning(within Definition, e syntax.Expr) target {
	parts := dotted(e)
	if len(parts) == 0 || parts[0] == "" {
		return target{}
	}
	return s.variable(s.scopeAround(within), parts[0], parts[1:], 0)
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
	NeedsLine  bool     // its file and its name do not tell which it is
	Parameters []string // of the function, or of __init__
	Fields     []string // those that __init__ sets
}

// Signature returns that of the function or the class which starts at an offset of a file.
func (s *Survey) Signature(path string, offset int) (signature Signature) {
	for _, n := range s.definitionsIn(path) {
		if n.Extent().Start == offset {
			return s.signatureOf(Definition{path, n})
		}
	}
	return signature
}

// definitionsIn returns each function, lambda and class of a file.
func (s *Survey) definitionsIn(path string) (all []syntax.Node) {
	m := s.module(path)
	if m == nil {
		return nil
	}
	for _, statement := range m.body {
		syntax.Inspect(statement, func(n syntax.Node) bool {
			if nameOf(n) != "" {
				all = append(all, n)
			}
			return true
		})
	}
	return all
}

// nameOf returns that of a definition, as Python has it, or "".
func nameOf(n syntax.Node) string {
	switch n := n.(type) {
	case *syntax.FuncDef:
		return n.Name.ID
	case *syntax.ClassDef:
		return n.Name.ID
	case *syntax.Lambda:
		return "<lambda>"
	}
	return ""
}

func (s *Survey) signatureOf(d Definition) Signature {
	isNamesake := func(n syntax.Node) bool { return n != d.Node && nameOf(n) == nameOf(d.Node) }
	signature := Signature{Pos: s.Position(d), NeedsLine: slices.ContainsFunc(s.definitionsIn(d.Path), isNamesake)}
	switch n := d.Node.(type) {
	case *syntax.FuncDef:
		signature.addParameters(n.Params)
	case *syntax.Lambda:
		signature.addParameters(n.Params)
		signature.NeedsLine = true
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

// Package pycode reads the Python code of a transform without running it: which
// function it offers, and what that declares and uses.
package pycode

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// The functions that a declaration is written with. Each is known by the last part
// of its imported name, whatever the module.
const (
	Transform   = "transform"
	PySpark     = "pyspark"
	NameFunc    = "application_subcomponent_name"
	SiblingFunc = "application_subcomponent_ref"
	refFunc     = "ref"
)

// A Text is text with its place.
type Text struct {
	Text string
	Pos  dag.Pos
}

// A File is the code of one transform.
type File struct {
	// Decorator is Transform or PySpark, or "" if no function has either.
	Decorator string
	// Name is the name that the decorator gives, or else that of the function.
	Name   Text
	Inputs []Input

	path        dag.Pos
	tree        *syntax.File
	function    *syntax.FuncDef
	declaration syntax.Span
	imported    map[string]string      // qualified names, by the name that is bound
	constants   map[string]syntax.Expr // what the top level assigns
}

// An Input is one of the inputs that the decorator lists.
type Input struct {
	Name, Flow, Alias Text
	Sibling           bool // it names another member of the application
}

// Parse reads the code, and leaves the decorator's arguments unread. Its error is
// that of the context, or a [dag.Diagnostic].
func Parse(ctx context.Context, source Text) (*File, error) {
	tree, err := syntax.Parse(ctx, []byte(source.Text), syntax.Limits{})
	f := &File{path: source.Pos, tree: tree, imported: map[string]string{}, constants: map[string]syntax.Expr{}}
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, dag.Errorf(dag.Pos{File: source.Pos.File, Line: fault.Line, Column: fault.Col}, "python-template", "invalid Python: %s", fault.Msg).
			WithRemedy("Correct it. Jinja does not render Python code, which reads context.parameters instead.")
	} else if err != nil {
		return nil, err
	}
	for _, s := range tree.Body {
		f.bind(s)
	}
	for _, s := range tree.Body {
		function, ok := s.(*syntax.FuncDef)
		if !ok {
			continue
		}
		for _, decorator := range function.Decorators {
			if name := f.callee(decorator); name == Transform || name == PySpark {
				if f.function != nil {
					return nil, f.faultf(function, "a second function is a transform").WithRemedy("Give each transform a file of its own.")
				}
				f.Decorator, f.function, f.declaration = name, function, decorator.Extent()
			}
		}
	}
	return f, nil
}

func (f *File) bind(s syntax.Stmt) {
	switch s := s.(type) {
	case *syntax.Import:
		for _, alias := range s.Names {
			f.imported[alias.Binds()] = alias.Name
		}
	case *syntax.ImportFrom:
		for _, alias := range s.Names {
			f.imported[alias.Binds()] = s.Module + "." + alias.Name
		}
	case *syntax.Assign:
		if name, ok := s.Targets[0].(*syntax.Name); ok {
			f.constants[name.ID] = s.Value
		}
	}
}

// callee returns the last part of the name of what e calls, or of e itself.
func (f *File) callee(e syntax.Expr) string {
	if call, ok := e.(*syntax.Call); ok {
		e = call.Func
	}
	switch e := e.(type) {
	case *syntax.Attribute:
		return e.Name
	case *syntax.Name:
		if qualified, ok := f.imported[e.ID]; ok {
			return qualified[strings.LastIndexByte(qualified, '.')+1:]
		}
		return e.ID
	}
	return ""
}

// Imports reports whether the top level imports a package, or anything from it.
func (f *File) Imports(name string) bool {
	for _, qualified := range f.imported {
		if top, _, _ := strings.Cut(qualified, "."); top == name {
			return true
		}
	}
	return false
}

// Defines reports whether the top level defines, imports or assigns a name.
func (f *File) Defines(name string) bool {
	return f.imported[name] != "" || f.constants[name] != nil || slices.ContainsFunc(f.tree.Body, func(s syntax.Stmt) bool {
		function, ok := s.(*syntax.FuncDef)
		return ok && function.Name.ID == name
	})
}

// Find returns where text stands outside the decorator.
func (f *File) Find(text string) (dag.Pos, bool) {
	if i := strings.Index(f.tree.Source[:f.declaration.Start], text); i >= 0 {
		return f.pos(i), true
	}
	if i := strings.Index(f.tree.Source[f.declaration.End:], text); i >= 0 {
		return f.pos(f.declaration.End + i), true
	}
	return dag.Pos{}, false
}

func (f *File) pos(offset int) dag.Pos {
	line, column := f.tree.Position(offset)
	return dag.Pos{File: f.path.File, Line: line, Column: column}
}

func (f *File) faultf(at syntax.Node, format string, args ...any) dag.Diagnostic {
	return dag.Errorf(f.pos(at.Extent().Start), "python-template", format, args...)
}

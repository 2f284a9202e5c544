package convert

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/lang/python/pyfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file finds the connections and Variables of the code that may run for a DAG file's output.

// usersCode returns an output, as a tree and as text, without the functions that a template
// wrote, which import what any of their callers may need.
func usersCode(output *syntax.File, graphs []*dag.Graph) (*syntax.File, string) {
	functions := templateFunctions(graphs)
	own := &syntax.File{Source: output.Source, Body: make([]syntax.Stmt, 0, len(output.Body)), Comments: output.Comments}
	var pieces []string
	at := 0
	for _, s := range output.Body {
		def, isFunction := s.(*syntax.FuncDef)
		holdsDef := func(function string) bool { return strings.Contains(function, output.Text(def)) }
		if isFunction && slices.ContainsFunc(functions, holdsDef) {
			pieces = append(pieces, output.Source[at:def.Start])
			at = def.End
		} else {
			own.Body = append(own.Body, s)
		}
	}
	return own, strings.Join(append(pieces, output.Source[at:]), "")
}

// templateFunctions returns the source of each function that a template has given a task.
func templateFunctions(graphs []*dag.Graph) (functions []string) {
	for _, g := range graphs {
		for _, n := range g.Nodes() {
			for _, e := range n.Attrs {
				if f, ok := e.Value.(dag.Expr); ok && f.Lang == model.Function && !slices.Contains(functions, f.Text[0]) {
					functions = append(functions, f.Text[0])
				}
			}
		}
	}
	return functions
}

// addOwnNames adds the names of an output that shows them all by itself. Any other is left for traceNames.
func (c *conversion) addOwnNames(ctx context.Context, f *File, tree *syntax.File, code string) {
	f.hasNames, f.ownCode = true, ""
	if !mayHideNames(f, code) {
		return
	}
	project, path := f.Project()
	folder := reader.NewFolder(ctx, project, project.Dir, reader.Limits(c.Reading.Limits))
	folder.Provide(path, tree)
	if names, ok := folder.Survey(path).PlainNames(path); ok {
		f.Requires.addNames(names)
	} else {
		f.hasNames, f.ownCode = false, code
	}
}

// mayHideNames reports whether an output has code that its graphs do not show.
func mayHideNames(f *File, code string) bool {
	hasWord := func(word string) bool { return strings.Contains(code, word) }
	return len(f.supporting) > 0 || slices.ContainsFunc([]string{"def ", "lambda", "Variable", "Hook", "Connection"}, hasWord)
}

// traceNames follows the code of a DAG file's output into the modules, as they are written.
func (c *conversion) traceNames(ctx context.Context, f *File) error {
	if !f.isDAGFile || f.hasNames {
		return nil
	}
	project, path := f.Project()
	var files fs.FS = outputs{project, c}
	if f.ownCode != "" {
		files = pyfile.Overlay{Files: map[string]*pyfile.File{path: pyfile.New(f.ownCode)}, Below: files}
		f.ownCode = ""
	}
	survey := reader.NewFolder(ctx, files, project.Dir, reader.Limits(c.Reading.Limits)).Survey(path)
	f.Requires.addNames(survey.Names(path))
	return nil
}

// Package migrate adapts the user's own Python to another version of Airflow.
// It edits the text in place, so whatever needs no change stays as it was.
package migrate

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sort"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/era"
	"github.com/dagmorph/dagmorph/internal/lang/python/splice"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// ModuleFrom adapts a supporting module from one major version of Airflow to another.
// If from is 0, the module's own signs tell. It returns data itself if nothing needs
// to change. What it cannot mend, it warns about; the error is that of ctx.
func ModuleFrom(ctx context.Context, path string, data []byte, from, major int) ([]byte, dag.Diagnostics, error) {
	return ModuleOf(ctx, nil, "", path, data, from, major)
}

// ModuleOf is [ModuleFrom] for a module of a program, by the last word of its name.
// The program, which may be nil, shows who calls the module's functions.
func ModuleOf(ctx context.Context, p *Program, name, path string, data []byte, from, major int) ([]byte, dag.Diagnostics, error) {
	setting := Setting{Major: major, Era: from, Pos: dag.Pos{File: path, Line: 1}, program: p, module: name}
	airflow := bytes.Contains(data, []byte("airflow"))
	if !airflow && !setting.losesContext() {
		return data, nil, ctx.Err()
	}
	file, err := syntax.Parse(ctx, data, syntax.Limits{})
	if bad, ok := errors.AsType[*syntax.Error](err); ok && !airflow {
		return data, nil, nil // it may well be a job's script, for another Python
	} else if ok {
		pos := dag.Pos{File: path, Line: bad.Line, Column: bad.Col}
		return data, dag.Diagnostics{dag.Warningf(pos, "module-unread", "this module is copied without a check of its imports: %s", bad.Msg).
			WithRemedy("Make sure that it loads in Airflow %d.", major)}, nil
	} else if err != nil {
		return nil, nil, err
	}
	if from == 0 {
		setting.Era = era.Of(file, path).Decide().Major
	}
	edits, found := File(file, setting)
	return []byte(splice.Text{Content: string(data)}.Apply(file.Source, edits).Content), found, nil
}

// File returns the edits that adapt a whole file, and warns about what they cannot mend.
func File(file *syntax.File, s Setting) ([]splice.Edit, dag.Diagnostics) {
	e := newEditor(file, s)
	e.run()
	return e.edits, e.diagnostics
}

// A Setting says what surrounds a statement that is taken out of its file.
type Setting struct {
	Major int // the version of Airflow that will run it
	Era   int // the version that it was written for
	Pos   dag.Pos

	// Imports gives the qualified name, as the user wrote it, of each name that
	// the file imports from Airflow.
	Imports map[string]string
	// Import makes a qualified name available at the top level, under a name
	// that is not shadowed, and returns how to write it.
	Import func(qualified string, shadowed func(name string) bool) string

	// FromPlugins gives the true home of each name that only Airflow 1.10 offered for a plugin.
	FromPlugins map[string]dag.Symbol

	// Callable says that the statement defines a function that only Airflow
	// calls, with the context of the task.
	Callable bool
	// Supplied holds the keyword arguments that tasks pass to their functions: true
	// for one that a function gets from each of its tasks, false if only from some.
	Supplied map[string]bool
	// Constants holds the values of top-level names.
	Constants dag.Dict

	program *Program // or nil
	module  string   // the source's name in it
}

func (s Setting) losesContext() bool { return s.Major >= 3 && s.Era < 3 }

// An Adapted is a statement after its changes.
type Adapted struct {
	Code        string
	Unused      []string // the Imports that it read, and no longer does
	Diagnostics dag.Diagnostics
}

// Statement adapts one top-level statement, which may have comments above it.
// uses holds the top-level names that it reads.
func Statement(ctx context.Context, code string, uses []string, s Setting) (Adapted, error) {
	imported := func(name string) bool { return s.Imports[name] != "" }
	if !slices.ContainsFunc(uses, imported) && !strings.Contains(code, "airflow") && !s.losesContext() {
		return Adapted{Code: code}, nil
	}
	file, err := syntax.Parse(ctx, []byte(code), syntax.Limits{})
	if err != nil {
		return Adapted{}, err
	}
	if len(file.Body) > 0 {
		first, _ := file.Position(file.Body[0].Extent().Start)
		s.Pos.Line = max(1, s.Pos.Line-first+1)
	}
	e := newEditor(file, s)
	e.run()
	edited := splice.Text{Content: file.Source}.Apply(file.Source, e.edits)
	adapted := Adapted{Code: edited.Content, Diagnostics: e.diagnostics}
	for name, b := range e.top {
		if b.statement == nil && b.replaced && !b.read {
			adapted.Unused = append(adapted.Unused, name)
		}
	}
	slices.Sort(adapted.Unused)
	return adapted, nil
}

// An editor collects the changes to one piece of source, whose first line is
// that of Setting.Pos.
type editor struct {
	Setting
	file        *syntax.File
	edits       []splice.Edit
	diagnostics dag.Diagnostics

	reads          map[int][]*syntax.Name      // what readsOf has found
	innerNames     map[string]bool             // what inner has found
	top, nested    map[string]*binding         // what is imported from Airflow
	imports, stars []*importStatement          // all of those; the ones of "*"
	classes        map[string]*syntax.ClassDef // by name, at any depth

	unsearched map[string][]syntax.Stmt // the bodies, by name, of the functions that requiredBy has not looked into
	requirers  map[string]*binding      // what it has found in the others

	nameUses  *nameUses    // what uses has found
	respelled map[int]bool // the offsets of the words that are replaced
}

func newEditor(file *syntax.File, s Setting) *editor {
	return &editor{
		Setting: s, file: file, reads: map[int][]*syntax.Name{},
		top: map[string]*binding{}, nested: map[string]*binding{}, classes: map[string]*syntax.ClassDef{}, respelled: map[int]bool{},
	}
}

// inner returns every name that occurs other than as a reference to the top level.
func (e *editor) inner() map[string]bool {
	if e.innerNames == nil {
		e.innerNames = e.findInnerNames()
	}
	return e.innerNames
}

func (e *editor) uses() *nameUses {
	if e.nameUses == nil {
		e.nameUses = findNameUses(e.file)
	}
	return e.nameUses
}

// readsOf returns the occurrences of names, in the top-level statement at an index, that refer to the top level.
func (e *editor) readsOf(i int) []*syntax.Name {
	reads, known := e.reads[i]
	if !known {
		reads = syntax.Uses(e.file.Body[i]).Reads
		e.reads[i] = reads
	}
	return reads
}

// isFree reports whether an occurrence of a name refers to the top level.
func (e *editor) isFree(name *syntax.Name) bool {
	body := e.file.Body
	around := sort.Search(len(body), func(i int) bool { return body[i].Extent().End >= name.End })
	_, found := slices.BinarySearchFunc(e.readsOf(around), name.Start, func(read *syntax.Name, at int) int { return read.Start - at })
	return found
}

func inspectAll(body []syntax.Stmt, visit func(syntax.Node) bool) {
	for _, stmt := range body {
		syntax.Inspect(stmt, visit)
	}
}

func (e *editor) run() {
	e.findImports(e.file.Body, e.top, false)
	inspectAll(e.file.Body, e.visit)
	if e.Major >= 3 {
		inspectAll(e.file.Body, e.adaptSettings)
	}
	if e.losesContext() {
		e.checkContext()
	}
	for _, s := range e.imports {
		e.rewriteImport(s)
	}
	slices.SortStableFunc(e.diagnostics, func(a, b dag.Diagnostic) int { return a.Pos.Line - b.Pos.Line })
}

func (e *editor) findInnerNames() map[string]bool {
	inner := map[string]bool{}
	inspectAll(e.file.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			if !e.isFree(n) {
				inner[n.ID] = true
			}
		case *syntax.Param:
			inner[n.Name] = true
		case *syntax.Alias:
			inner[n.Binds()] = true
		}
		return true
	})
	return inner
}

func (e *editor) replace(span syntax.Span, text string) {
	e.edits = append(e.edits, splice.Edit{Span: span, Text: text})
}

func (e *editor) posOf(n syntax.Node) dag.Pos {
	line, col := e.file.Position(n.Extent().Start)
	return dag.Pos{File: e.Pos.File, Line: e.Pos.Line + line - 1, Column: col}
}

func (e *editor) report(d dag.Diagnostic) { e.diagnostics = append(e.diagnostics, d) }

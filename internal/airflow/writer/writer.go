// Package writer turns graphs into an Airflow DAG file.
//
// It first plans each DAG: adapts its arguments to the chosen version of Airflow,
// and settles defaults and groups. Graphs that were read from a file are then written
// as edits of that file, which is the work of the edit*.go files. Other graphs, and
// those that no edit can give, become a new file. Either way it reads the result
// again, and compares what it finds with the plans.
package writer

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// Options adjusts [Write]. Its first three fields are those of airflow.WriteOptions.
type Options struct {
	Airflow        int
	From, Template string
	// MayEdit reports whether a module that the file imports may change, by its path
	// in the DAG folder. If it is nil, none may.
	MayEdit func(path string) bool
	// Replaces, if not nil, reports whether the rewrite replaces the tasks of a class. A call
	// of one that made no task gets a warning.
	Replaces func(class string) bool
	// Bare leaves out the lines that say that the file is generated.
	Bare bool
	// Uniform promises that the rewrite treats all plain words alike, but for those that
	// occur in Particular. A call in a loop then also serves words that it has not seen.
	Uniform    bool
	Particular string
	// Functions, if not nil, is shared by the files that one template has rewritten.
	Functions *Functions
}

// An Output is a written file.
type Output struct {
	Source []byte
	// Tree is the syntax of the text that was verified. That text differs from Source at most
	// in its header and in the order of its imports.
	Tree *syntax.File
	// Modules holds, by its path, the content that each other module which makes the file's
	// tasks must have, whether or not that is new.
	Modules     map[string][]byte
	Diagnostics dag.Diagnostics
}

// An Origin is the reading that the graphs to be written descend from.
type Origin struct {
	reader.Result
	Folder  fs.FS
	Path    string
	Options reader.Options
}

// A writer holds the state of writing one file.
type writer struct {
	ctx     context.Context
	options Options
	major   int
	editor  *editor       // nil while a new file is written
	copies  bool          // the editor copies the helpers that may not change
	unfit   []string      // the modules that may change, and in which no edit is right
	origin  *Origin       // nil for graphs that were not read
	source  *model.Source // never nil

	names       names   // of the new file, or of the module that the editor has entered last
	imports     imports // of the new file only: the editor keeps them by module
	definitions definitions
	constants   constants // the editor leaves out the user's own, whose definitions stay where they are
	templates   templates
	plans       map[string]*plan // by the DAG's id
	operators   map[dag.Class]*operator

	firstKeywords map[dag.Symbol]dag.Dict // the op_kwargs of the first task that calls each function

	checkedJSON map[dag.Symbol]bool
	successors  map[string]string // of the names that templates use and the chosen Airflow lacks

	// What is being written, for look-ups and messages.
	dag  *plan
	node string
	pos  dag.Pos

	diagnostics dag.Diagnostics
	reported    map[dag.Diagnostic]bool
}

// Write returns the source of a file that holds the graphs. The origin is nil
// for graphs that were not read from a file.
func Write(ctx context.Context, graphs []*dag.Graph, origin *Origin, opts Options) (Output, error) {
	w, err := newWriter(ctx, origin, opts)
	if err != nil {
		return Output{}, err
	}
	var out Output
	for canEdit := origin != nil; ; {
		if !canEdit {
			out = w.writeNew(graphs)
			break
		}
		var obstacle *dag.Diagnostic
		out, obstacle = w.edit(graphs)
		if obstacle == nil {
			break
		}
		w, canEdit = w.retreat(*obstacle)
	}
	if err := cmp.Or(ctx.Err(), w.diagnostics.Err()); err != nil {
		return Output{}, err
	}
	out.Diagnostics = w.diagnostics
	return out, nil
}

// retreat returns the writer for the next attempt after an edit has failed, and whether that is to edit too.
func (w *writer) retreat(obstacle dag.Diagnostic) (next *writer, edits bool) {
	next, _ = newWriter(w.ctx, w.origin, w.options)
	next.copies, next.unfit = w.copies, w.unfit
	switch {
	case w.editor.isBlocked && !w.copies:
		next.copies = true
	case len(w.editor.general) > 0: // calls that serve only the inputs seen may still do
		next.options.Uniform = false
	default:
		next.report(obstacle)
		return next, false
	}
	return next, true
}

func newWriter(ctx context.Context, origin *Origin, opts Options) (*writer, error) {
	w := &writer{
		ctx: ctx, major: cmp.Or(opts.Airflow, 3), origin: origin, source: &model.Source{Era: 3},
		templates: templates{}, plans: map[string]*plan{}, operators: map[dag.Class]*operator{}, reported: map[dag.Diagnostic]bool{},
		firstKeywords: map[dag.Symbol]dag.Dict{}, successors: map[string]string{}, checkedJSON: map[dag.Symbol]bool{},
	}
	if w.major != 2 && w.major != 3 {
		return nil, fmt.Errorf("airflow: cannot write for Airflow %d, only for 2 or 3", w.major)
	}
	if origin != nil {
		w.source = origin.Source
	}
	if asked := w.source.Airflow; asked != 0 && asked != w.major {
		return nil, fmt.Errorf("airflow: %s tests the version of Airflow, and was read for %d; read it with ReadOptions.Airflow set to %d", w.source.Path, asked, w.major)
	}
	w.options = opts
	w.indexDefinitions()
	return w, nil
}

// hasStopped reports whether the work is cancelled, or has failed.
func (w *writer) hasStopped() bool { return w.ctx.Err() != nil || w.diagnostics.Has(dag.Error) }

// writeNew writes the graphs as a new file, with the user's definitions that they need.
func (w *writer) writeNew(graphs []*dag.Graph) Output {
	w.reserveNames()
	w.indexImports()
	plans := w.planAll(graphs)
	w.decorateFunctions(plans)
	var blocks []*statement
	for _, p := range plans {
		if !w.hasStopped() {
			blocks = append(blocks, w.dagStatement(p, len(plans) > 1))
		}
	}
	w.dag, w.node = nil, ""
	out := Output{Source: w.layOut(blocks)}
	if !w.hasStopped() {
		w.checkSecrets(string(out.Source))
		out.Tree = w.verify(out.Source, plans)
	}
	return out
}

// report adds a finding about the current task, unless it has been made before.
func (w *writer) report(ds ...dag.Diagnostic) {
	for _, d := range ds {
		if !w.reported[d] {
			w.reported[d] = true
			d.Node = cmp.Or(d.Node, w.node)
			w.diagnostics = append(w.diagnostics, d)
		}
	}
}

// cancelled tells, every so often, whether a loop that has reached i should stop.
func (w *writer) cancelled(i int) bool { return i%1024 == 0 && w.ctx.Err() != nil }

// A section is a top-level part of the file.
type section struct {
	code  string
	space int // the blank lines that it wants around it
}

// layOut puts the file together.
func (w *writer) layOut(dags []*statement) []byte {
	kept := w.keptDefinitions()
	w.freeUnusedNames(kept)
	repeated := w.repeatedValues()
	early, late := w.importBlocks(kept)

	sections := []section{{w.header(), 1}, {w.preamble(), 1}, {early, 1}}
	sections = append(sections, w.imports.shims...)
	sections = append(sections, w.usedConstants()...)
	for i, d := range kept {
		sections = append(sections, section{late[i], 1}, d.section())
	}
	sections = append(sections, section{late[len(kept)], 1})
	sections = append(sections, w.definitions.functions...)
	sections = append(sections, repeated...)

	p := printer{text: make([]byte, 0, 8<<10)} // enough for most files
	space := -1
	for _, s := range sections {
		if s.code == "" {
			continue
		}
		if space >= 0 {
			p.write(strings.Repeat("\n", max(space, s.space)))
		}
		p.write(strings.TrimRight(s.code, "\n") + "\n")
		space = s.space
	}
	for _, block := range dags {
		p.write(strings.Repeat("\n", max(space, 1)))
		p.printStatement(block, 0)
		space = 2
	}
	return p.text
}

// sectionOf lays out a top-level statement.
func sectionOf(c *code) section {
	p := newPrinter("")
	p.print(c, 0, 0)
	printed := p.String()
	return section{printed, min(1, strings.Count(printed, "\n"))}
}

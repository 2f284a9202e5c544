package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// definitions chooses which of the user's top-level statements the output keeps.
type definitions struct {
	all     []*definition
	byName  map[string][]*definition
	readers map[string]int // how many definitions read each name
	pending []*definition  // needed, and not yet written

	supplied map[string]bool // the keys of all op_kwargs

	functions     []section         // the helpers that templates bring
	functionNames map[string]string // by their code
}

// A definition is one of the user's statements.
type definition struct {
	model.Definition
	needed    bool
	callable  bool   // Airflow calls it with a task's context
	decorator *code  // what makes the function a task, if the output has that above it
	text      string // as it will be written
}

func (w *writer) indexDefinitions() {
	ds := &w.definitions
	*ds = definitions{byName: map[string][]*definition{}, readers: map[string]int{}, supplied: map[string]bool{}, functionNames: map[string]string{}}
	ds.all = make([]*definition, len(w.source.Definitions))
	for i, source := range w.source.Definitions {
		d := &definition{Definition: source}
		ds.all[i] = d
		for _, name := range d.Binds {
			ds.byName[name] = append(ds.byName[name], d)
		}
		if d.Code == "" {
			d.Uses = slices.Collect(localNames(d.Value))
		}
		for _, name := range d.Uses {
			ds.readers[name]++
		}
		if d.Effect {
			d.needed, ds.pending = true, append(ds.pending, d)
		}
	}
}

// localNames yields the top-level names that v refers to.
func localNames(v dag.Value) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for v := range dag.Walk(v) {
			if c, ok := v.(dag.Call); ok {
				v = c.Func
			}
			if s, ok := v.(dag.Symbol); ok && s.Module == "" && !yield(root(s.Name)) {
				return
			}
		}
	}
}

// root returns a dotted name up to its first dot.
func root(name string) string {
	name, _, _ = strings.Cut(name, ".")
	return name
}

// need keeps the statements that bind a name, and reports whether there are any.
func (ds *definitions) need(name string) bool {
	for _, d := range ds.byName[name] {
		if !d.needed {
			d.needed, ds.pending = true, append(ds.pending, d)
		}
	}
	return ds.byName[name] != nil
}

// symbol returns how to write s, and sees to it that the file defines it.
func (w *writer) symbol(s dag.Symbol) string {
	if s.Module != "" && s.Module != "builtins" {
		return w.importName(s, nil)
	}
	if w.editor != nil {
		return w.editor.localName(s)
	}
	if name := root(s.Name); !w.provide(name) && !syntax.IsBuiltin(name) {
		w.unwritable("%s is defined neither in the source nor by Python", name)
	}
	return s.Name
}

// provide keeps whatever binds a name in the source, and reports whether anything does.
func (w *writer) provide(name string) bool {
	defined, imported := w.definitions.need(name), w.keepImport(name)
	return defined || imported || slices.Contains(w.source.DAGVariables, name)
}

// keptDefinitions writes the needed statements and those that they need, and
// returns them in the order of the source.
func (w *writer) keptDefinitions() []*definition {
	ds := &w.definitions
	for i := 0; i < len(ds.pending) && !w.cancelled(i); i++ {
		w.pos = ds.pending[i].Pos
		w.writeDefinition(ds.pending[i])
	}
	return slices.DeleteFunc(slices.Clone(ds.all), func(d *definition) bool { return !d.needed })
}

func (w *writer) writeDefinition(d *definition) {
	if d.Code == "" {
		c := w.value(d.Value, place{argument: "a top-level value", late: true, own: true})
		if len(d.Binds) > 0 {
			c = assignment(d.Binds[0], c)
		}
		d.text = sectionOf(c).code
		w.checkOpaque(d.Value)
		return
	}
	adapted, err := migrate.Statement(w.ctx, d.Code, d.Uses, migrate.Setting{
		Major: w.major, Era: w.source.Era, Pos: d.Pos,
		Imports: w.imports.fromAirflow,
		Import: func(qualified string, shadowed func(string) bool) string {
			return w.importName(symbolOf(qualified), shadowed)
		},
		Callable:  d.callable && w.definitions.readers[d.Binds[0]] == 0,
		Supplied:  w.definitions.supplied,
		Constants: w.source.Constants,
	})
	if err != nil {
		w.unwritable("this statement cannot stand at the top level: %v", err)
	}
	w.report(adapted.Diagnostics...)
	for _, name := range d.Uses {
		if !slices.Contains(adapted.Unused, name) {
			w.provide(name)
		}
	}
	d.text = adapted.Code
	if d.decorator != nil {
		comments, rest := splitComments(d.text)
		d.text = comments + "@" + d.decorator.String() + "\n" + rest
	}
}

// splitComments divides a definition before its first line of code.
func splitComments(source string) (comments, rest string) {
	for rest = source; strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, "\n"); {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return source[:len(source)-len(rest)], rest
}

// startsWith reports whether the code of d, after its comments, starts with one of the words.
func (d *definition) startsWith(words ...string) bool {
	_, rest := splitComments(d.Code)
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(rest, word) })
}

func (d *definition) isFunction() bool { return d.startsWith("def ", "async def ", "@") }

func (d *definition) section() section {
	if d.isFunction() || d.startsWith("class ") {
		return section{d.text, 2}
	}
	return section{d.text, min(1, strings.Count(strings.TrimSpace(d.text), "\n"))}
}

// docstring returns that of the function that d defines.
func (w *writer) docstring(d *definition) dag.Value {
	file, err := syntax.Parse(w.ctx, []byte(d.Code), syntax.Limits{})
	if err != nil || len(file.Body) != 1 {
		return nil
	}
	if def, ok := file.Body[0].(*syntax.FuncDef); ok && len(def.Decorators) == 0 {
		if first, ok := def.Body[0].(*syntax.ExprStmt); ok {
			if doc, ok := first.X.(*syntax.String); ok {
				return dag.String(doc.Value)
			}
		}
	}
	return nil
}

// resolve returns what v is defined as, if it names a definition with a known value.
func (w *writer) resolve(v dag.Value) dag.Value {
	if s, ok := v.(dag.Symbol); ok && s.Module == "" {
		if ds := w.definitions.byName[s.Name]; len(ds) == 1 && ds[0].Value != nil {
			return ds[0].Value
		}
	}
	return v
}

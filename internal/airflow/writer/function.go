package writer

import (
	"context"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// function returns the name of a helper that a template brings, which it defines once.
func (w *writer) function(source string) string {
	ds := &w.definitions
	if name, ok := ds.functionNames[source]; ok {
		return name
	}
	file, err := w.options.Functions.parse(w.ctx, source)
	if err != nil || len(file.Body) != 1 {
		return w.unwritable("a function must be one valid def statement: %v", err).text
	}
	def, ok := file.Body[0].(*syntax.FuncDef)
	if !ok {
		return w.unwritable("a function must be a def statement").text
	}
	name := w.names.fresh(def.Name.ID)
	ds.functionNames[source] = name
	renamed := file.Source[:def.Name.Start] + name + file.Source[def.Name.End:]
	adapted, err := migrate.Statement(w.ctx, strings.TrimSpace(renamed), nil, migrate.Setting{Major: w.major, Era: w.major, Pos: w.pos})
	if err != nil {
		return w.unwritable("the function %s cannot be read: %v", name, err).text
	}
	ds.functions = append(ds.functions, section{adapted.Code, 2})
	return name
}

// Functions holds the trees of the functions that a template brings, which are the same in file
// after file. The zero Functions is empty, and several goroutines may use one at once.
type Functions struct {
	trees sync.Map // of *syntax.File, by source
}

// parse returns the tree of a function. f may be nil.
func (f *Functions) parse(ctx context.Context, source string) (*syntax.File, error) {
	if f == nil {
		return syntax.Parse(ctx, source, syntax.Limits{})
	}
	if tree, ok := f.trees.Load(source); ok {
		return tree.(*syntax.File), nil
	}
	tree, err := syntax.Parse(ctx, source, syntax.Limits{})
	if err == nil {
		f.trees.Store(source, tree)
	}
	return tree, err
}

package writer

import (
	"context"
	"sync"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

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

// Package pyfile holds Python files in memory, so that all who read one share its
// text and its tree.
package pyfile

import (
	"context"
	"sync/atomic"
	"weak"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A File is the content of a file. Several goroutines may use one at once.
type File struct {
	content string
	last    atomic.Pointer[parsed]
}

// A parsed is the tree of a File, which that does not keep from the collector.
type parsed struct {
	tree   weak.Pointer[syntax.File]
	limits syntax.Limits // that it is known to be within
}

// New returns the file with a content.
func New(content string) *File { return &File{content: content} }

// Parsed returns the file with a content whose tree is at hand, and within the limits.
func Parsed(content string, tree *syntax.File, limits syntax.Limits) *File {
	f := New(content)
	f.keep(tree, limits)
	return f
}

// Content returns the bytes of the file, as they are stored.
func (f *File) Content() string { return f.content }

// Parse is [syntax.Parse], which it spares if the tree is still in memory. No caller may change that.
func (f *File) Parse(ctx context.Context, limits syntax.Limits) (*syntax.File, error) {
	if last := f.last.Load(); last != nil && last.limits.Within(limits) && ctx.Err() == nil {
		if tree := last.tree.Value(); tree != nil {
			return tree, nil
		}
	}
	tree, err := syntax.Parse(ctx, f.content, limits)
	if err != nil {
		return nil, err
	}
	f.keep(tree, limits)
	return tree, nil
}

func (f *File) keep(tree *syntax.File, limits syntax.Limits) {
	f.last.Store(&parsed{weak.Make(tree), limits})
}

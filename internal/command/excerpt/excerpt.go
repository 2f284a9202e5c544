// Package excerpt prepares Python files for showing: it finds the lines that make a
// task, tells how two versions of a file differ, and hides their secrets.
package excerpt

import (
	"context"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// A File is one version of a Python file.
type File struct {
	Path string // as positions name it

	lines     []string
	tree      *syntax.File // without a body if the file cannot be parsed
	calls     map[dag.Pos]Range
	functions map[string][]Range
	names     map[string]bool
}

// A Range is the lines from First to Last, which count from 1. It is empty if Last is less than First.
type Range struct{ First, Last int }

// Parse returns a file. One that is not sound Python can still be shown.
func Parse(ctx context.Context, path string, data []byte) *File {
	tree, err := syntax.Parse(ctx, data, syntax.Limits{Size: syntax.AnySize})
	if err != nil {
		text, _ := textfile.Decode(data) // what it cannot decode is left out
		tree = &syntax.File{Source: strings.ToValidUTF8(text, "\uFFFD")}
	}
	f := &File{Path: path, lines: linesOf(tree.Source), tree: tree, calls: map[dag.Pos]Range{}, functions: map[string][]Range{}, names: map[string]bool{}}
	f.inspect(func(n syntax.Node) {
		switch n := n.(type) {
		case *syntax.Call:
			line, column := tree.Position(n.Start)
			at := dag.Pos{File: path, Line: line, Column: column}
			if _, hasOuter := f.calls[at]; !hasOuter {
				f.calls[at] = f.rangeOf(n)
			}
		case *syntax.Name:
			f.names[n.ID] = true
		case *syntax.FuncDef:
			f.functions[n.Name.ID] = append(f.functions[n.Name.ID], f.rangeOf(n))
		}
	})
	return f
}

func linesOf(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// inspect visits each node before those within it.
func (f *File) inspect(visit func(syntax.Node)) {
	for _, statement := range f.tree.Body {
		syntax.Inspect(statement, func(n syntax.Node) bool {
			visit(n)
			return true
		})
	}
}

func (f *File) rangeOf(n syntax.Node) Range {
	first, _ := f.tree.Position(n.Extent().Start)
	last, _ := f.tree.Position(n.Extent().End - 1)
	return Range{first, last}
}

// Call returns the lines of the call that starts at a position, or else that one line.
func (f *File) Call(at dag.Pos) Range {
	if lines, ok := f.calls[at]; ok {
		return lines
	}
	return f.Around(at.Line, 0)
}

// Function returns the lines of the function with a name, if the file has just one.
func (f *File) Function(name string) (Range, bool) {
	if all := f.functions[name]; len(all) == 1 {
		return all[0], true
	}
	return Range{}, false
}

// HasName reports whether the code binds or reads a variable.
func (f *File) HasName(name string) bool { return f.names[name] }

// Around returns a line and so many on each side, as far as the file has them.
func (f *File) Around(line, margin int) Range {
	return Range{max(line-margin, 1), min(line+margin, len(f.lines))}
}

// Lines returns some lines as they are, secrets included.
func (f *File) Lines(r Range) []string { return f.lines[min(r.First-1, r.Last):r.Last] }

// A Change replaces lines of one version by lines of another. Either may be empty.
type Change struct{ Before, After Range }

// Changes returns, in order, all in which two versions differ.
func Changes(before, after *File) (changes []Change) {
	whole := func(f *File) []byte { return []byte(strings.Join(f.lines, "\n") + "\n") }
	_, hunks, _ := strings.Cut(string(diff.Diff("a", whole(before), "b", whole(after))), "+++ b\n")
	var next [2]int // the line to come in each version
	isOpen := false
	for line := range strings.Lines(hunks) {
		mark := line[0]
		if (mark == '-' || mark == '+') && !isOpen {
			changes = append(changes, Change{Range{next[0], next[0] - 1}, Range{next[1], next[1] - 1}})
		}
		isOpen = mark == '-' || mark == '+'
		switch mark {
		case '@':
			fmt.Sscanf(line, "@@ -%d,%d +%d", &next[0], new(int), &next[1])
		case '-':
			changes[len(changes)-1].Before.Last++
			next[0]++
		case '+':
			changes[len(changes)-1].After.Last++
			next[1]++
		default:
			next[0]++
			next[1]++
		}
	}
	return changes
}

// Follow returns the line that stands for one of the earlier version after some changes.
func Follow(changes []Change, line int) int {
	shift := 0
	for _, c := range changes {
		if line < c.Before.First {
			break
		}
		if line <= c.Before.Last {
			return c.After.First + line - c.Before.First
		}
		shift = c.After.Last - c.Before.Last
	}
	return line + shift
}

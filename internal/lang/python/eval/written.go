package eval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/lang/python/syntax"
)

// This file keeps track of the files that the module itself changes, so that none is read as it was before.

// A write is the last change to a file. Files are told apart by their base name alone,
// since several paths may lead to one.
type write struct {
	place, text string
	known       bool // the file at place holds just that text
}

// noteWrite notes that the file which v names may now hold anything.
func (t *Thread) noteWrite(v Value) {
	if name := cmp.Or(Place(v), knownEnd(v)); name != "" {
		t.written[path.Base(name)] = write{}
	}
}

// writeText is Path.write_text.
func (t *Thread) writeText(file *Unknown, a Args) Value {
	t.noteWrite(file)
	text, known := a.Get(0, "data").(Str)
	if place := Place(file); known && place != "" && len(a.Pos)+len(a.Named) == 1 && !strings.Contains(string(text), "\r") {
		t.written[path.Base(place)] = write{place, string(text), true}
	}
	return t.Defer(t.Formula("$.write_text", file), a, false)
}

// changesFiles reports whether a function or a method of this name may change the files that it is given.
func changesFiles(name string) bool {
	return slices.Contains([]string{
		"write", "writelines", "write_text", "write_bytes", "dump", "safe_dump", "unlink", "remove", "rename", "touch",
		"copyfile", "copy2", "copy", "move", "urlretrieve", "download_file", "download_to_filename", "to_csv", "to_json",
	}, name)
}

// writesFiles is changesFiles for a name of which nothing else is known: lists have the others too.
func writesFiles(name string) bool { return changesFiles(name) && name != "copy" && name != "remove" }

// noteLibraryWrites notes the files that a call of a library may change.
func (t *Thread) noteLibraryWrites(callee *Unknown, a Args) {
	name := callee.Qualified()
	if callee.Kind == Formula {
		name = callee.Form[len(callee.Form)-1]
	}
	if changesFiles(shortName(name)) || name == "os.replace" {
		for _, v := range append(a.values(), callee.Operands...) {
			t.noteWrite(v)
		}
	}
}

// noteWrites notes the files and the environment variables that some code may change, given
// the variables that it reads. It is not executed, and skipped stands for it.
func (t *Thread) noteWrites(skipped *Unknown, pieces []syntax.Node, inputs []Named) {
	if len(pieces) > 0 && changesEnvironByAlias(t.factsOf(pieces[0]), inputs) {
		t.setenv(skipped, skipped)
	}
	if !slices.ContainsFunc(pieces, func(n syntax.Node) bool { return t.factsOf(n).writes }) {
		return
	}
	var names []Value
	writes := false
	for _, piece := range pieces {
		syntax.Inspect(piece, func(n syntax.Node) bool {
			t.Spend(1)
			switch n := n.(type) {
			case *syntax.String:
				names = append(names, Str(n.Value))
			case *syntax.Attribute:
				writes = writes || writesFiles(n.Name)
			default:
				t.noteEnvironmentChange(n, skipped)
			}
			return true
		})
	}
	if !writes {
		return
	}
	for _, in := range inputs {
		names = append(names, in.Value)
	}
	for _, v := range names {
		t.noteWrite(v)
	}
}

package render

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/pipeline/codec"
)

// A layout gives each piece of code a file.
type layout struct {
	codec.Codec
	folder  fs.FS
	earlier map[string]bool // the words of the definition's file as it is in folder
	taken   map[string]int  // by path in lower case, the last number tried
	files   []File
	paths   map[slot]string
}

// A slot is one field of one component that holds code.
type slot struct {
	component pipeline.Component
	field     string
}

func newLayout(folder fs.FS, main string) *layout {
	text, _ := fs.ReadFile(folder, main) // without it, no file there is ours
	return &layout{folder: folder, earlier: words(text), taken: map[string]int{strings.ToLower(main): 1}, paths: map[slot]string{}}
}

// words returns the ids and paths that text may name, in any language.
func words(text []byte) map[string]bool {
	found := map[string]bool{}
	for word := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r != '/' && !fitsFileName(r) }) {
		found[word] = true
	}
	return found
}

func (l *layout) placeCode(definition any) {
	switch d := definition.(type) {
	case *pipeline.DataService:
		for _, f := range d.Dataflows {
			dir := l.claim(fileName(f.ID), "", func(string) bool { return true })
			for _, c := range f.Components {
				l.placeComponent(dir+"/components", c)
			}
		}
	case *pipeline.Dataflow:
		for _, c := range d.Components {
			l.placeComponent("components", c)
		}
	case pipeline.Component:
		l.placeComponent("", d)
	}
}

func (l *layout) placeComponent(dir string, c pipeline.Component) {
	_, id := c.Identity()
	l.EncodeWith(c, func(f codec.Field, code string) dag.Value {
		extension := "." + f.Extension
		if f.Name == "parser" { // it may stand beside a connector's own code
			extension = ".parser" + extension
		}
		file := File{l.claim(path.Join(dir, fileName(id)), extension, l.mayReplace), code}
		l.files = append(l.files, file)
		l.paths[slot{c, f.Name}] = file.Path
		return nil
	})
}

// mayReplace reports whether the path is free, or was written by an earlier
// download of the same definition. Another definition may share the folder.
func (l *layout) mayReplace(path string) bool {
	_, err := fs.Stat(l.folder, path)
	return err != nil || l.earlier[path]
}

// claim returns a usable path that differs from all before it, also on a disk
// that ignores letter case. It adds a number to the stem if need be.
func (l *layout) claim(stem, extension string, usable func(path string) bool) string {
	first := strings.ToLower(stem + extension)
	for path := stem + extension; ; path = stem + "-" + strconv.Itoa(l.taken[first]) + extension {
		if key := strings.ToLower(path); l.taken[key] == 0 {
			l.taken[key] = 1
			if usable(path) {
				return path
			}
		}
		l.taken[first]++
	}
}

// fileName returns a name for an id that every file system and go:embed accept.
// It trusts nothing, since a store can be edited by other means than an apply.
func fileName(id string) string {
	name := strings.Trim(strings.Map(func(r rune) rune {
		if fitsFileName(r) {
			return r
		}
		return '_'
	}, id), ".")
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	devices := []string{"con", "prn", "aux", "nul", "com", "lpt"} // of Windows
	if name == "" || slices.Contains(devices, strings.TrimRight(stem, "0123456789")) {
		return "_" + name
	}
	return name
}

func fitsFileName(r rune) bool {
	return unicode.IsLetter(r) || strings.ContainsRune("0123456789_-.", r)
}

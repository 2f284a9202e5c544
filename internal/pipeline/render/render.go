// Package render turns a pipeline definition into files: one that a template
// makes, in YAML or Go, and one for each piece of code.
package render

import (
	"bytes"
	"embed"
	"go/format"
	"io/fs"
	"reflect"
	"strconv"
	"strings"
	"text/template"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
)

//go:embed templates
var builtIn embed.FS

// A Subject is what is rendered. Users' templates name its fields.
type Subject struct {
	// Key is "site", "data_service", "dataflow" or "component".
	Key string
	ID  string
	// DataServiceID and DataflowID name what holds the definition, if anything does.
	DataServiceID, DataflowID string
	// Definition is a *Site, a *DataService, a *Dataflow or a Component.
	Definition any
	// CodeFiles is filled in by [Files].
	CodeFiles []File
}

// A File has a path with slashes, which stays within the output folder.
type File struct {
	Path, Content string
}

// Options says how a subject is rendered.
type Options struct {
	Language  string // "yaml" or "go"
	Templates fs.FS  // holds LANGUAGE.tmpl; nil for the built-in one
	Folder    fs.FS  // where the files will go
	Force     bool   // the definition's own file may replace that of another
}

// Files returns the files of a subject, with the definition's own file last. No
// path is that of a file in the folder that belongs to something else.
func Files(s Subject, o Options) ([]File, error) {
	language := o.Language
	main := "main.go" // Go gives meanings to names such as orders_test.go
	if language != "go" {
		main = fileName(s.ID) + "." + language
	}
	l := newLayout(o.Folder, main)
	l.placeCode(s.Definition)
	s.CodeFiles = l.files

	text, err := execute(s, language+".tmpl", o.Templates, l)
	if err == nil && language == "go" {
		text, err = format.Source(text)
	}
	if err != nil {
		return nil, dag.Errorf(dag.Pos{}, "download-template", "cannot make %s from the template %s.tmpl: %v", main, language, err).
			WithRemedy("Correct the template, or use the built-in one.")
	}
	// An earlier download of the subject names all of these that this one does.
	for _, mark := range []string{s.ID, s.DataflowID, s.DataServiceID, reflect.TypeFor[pipeline.Site]().PkgPath()} {
		if !o.Force && len(l.earlier) > 0 && !l.earlier[mark] && words(text)[mark] {
			return nil, dag.Errorf(dag.Pos{}, "unwritable", "the folder has a %s that defines something else", main).
				WithRemedy("Choose another folder, or replace that file with --force.")
		}
	}
	return append(l.files, File{main, string(text)}), nil
}

func execute(s Subject, name string, templates fs.FS, l *layout) ([]byte, error) {
	if templates == nil {
		templates, name = builtIn, "templates/"+name
	}
	data, err := fs.ReadFile(templates, name)
	if err != nil {
		return nil, err
	}
	source, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	y, g := yamlWriter{l}, goWriter{layout: l, imports: map[string]bool{}}
	t, err := template.New(name).Funcs(template.FuncMap{
		"yaml": y.text, "go": g.text, "imports": g.imported, "indent": indent, "quote": strconv.Quote,
	}).Parse(source)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, s)
	return out.Bytes(), err
}

func indent(spaces int, text string) string {
	margin := strings.Repeat(" ", spaces)
	return margin + strings.ReplaceAll(text, "\n", "\n"+margin)
}

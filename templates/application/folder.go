package application

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
	"github.com/dagmorph/dagmorph/internal/lang/jinja"
	"github.com/dagmorph/dagmorph/internal/message/suggest"
	"github.com/dagmorph/dagmorph/internal/pipeline/pycode"
)

// A folder is a folder of templates, as one instance uses it.
type folder struct {
	*Instance
	files   fs.FS
	shownAs string // the name of files in positions
	dir     string
	values  dag.Dict // the parameters

	templates map[string]*template // by the name of the member
	words     map[string]bool      // of all that was read, to find unused parameters
	usesAll   bool                 // some code may read any parameter
}

// A template is the file of one member.
type template struct {
	name   string
	source jinja.Source
	python *pycode.File // nil for SQL
}

func (f *folder) limits() jinja.Limits { return jinja.Limits(f.expander.Limits).WithDefaults() }

// components returns a transform for each template, in the order of the files' names.
func (f *folder) components(ctx context.Context) ([]pipeline.Component, error) {
	templates, err := f.list(ctx)
	if err != nil {
		return nil, err
	}
	var (
		members []pipeline.Component
		faults  []error
	)
	for _, t := range templates {
		member := &pipeline.Transform{ID: f.Member(t.name), Origin: pipeline.Origin{Pos: t.source.Pos}}
		if t.python != nil {
			err = f.fillPython(ctx, member, t)
		} else {
			err = f.fillSQL(ctx, member, t)
		}
		members = append(members, member)
		faults = append(faults, err)
	}
	if err := errors.Join(faults...); err != nil {
		return nil, f.blame(err)
	}
	f.warnOfUnused()
	return members, nil
}

// blame adds to each fault which of a template's uses it arose in.
func (f *folder) blame(err error) error {
	found := dag.DiagnosticsOf(err)
	for i := range found {
		found[i].Message += fmt.Sprintf(", in the application %q", f.ID)
		if f.Origin.Pos.File != "" {
			found[i].Message += " at " + f.Origin.Pos.String()
		}
	}
	return found
}

// list reads the templates. A name that starts with _ or . is for includes, or
// for no one.
func (f *folder) list(ctx context.Context) (templates []*template, err error) {
	entries, err := fs.ReadDir(f.files, f.dir)
	if err != nil {
		return nil, f.unreadable(f.dir, err)
	}
	f.templates, f.words = map[string]*template{}, map[string]bool{}
	for _, entry := range entries {
		name, language := splitFileName(entry.Name())
		if entry.IsDir() || language == "" || strings.HasPrefix(entry.Name(), "_") || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		file := path.Join(f.dir, entry.Name())
		t := &template{name: name}
		if t.source, err = f.read(file); err != nil {
			return nil, f.unreadable(file, err)
		}
		if language == ".py" {
			if t.python, err = pycode.Read(ctx, pycode.Text(t.source)); err != nil {
				return nil, err
			}
			if t.python.Decorator == "" {
				return nil, dag.Errorf(t.source.Pos, "python-template", "no function here is decorated with @transform or @pyspark").
					WithRemedy("Decorate one. A file that is no template needs a name that starts with _.")
			}
			if t.name, err = f.render(ctx, jinja.Source(t.python.Name)); err != nil {
				return nil, f.blame(err)
			}
		}
		if first := f.templates[t.name]; first != nil {
			return nil, dag.Errorf(t.source.Pos, "duplicate-id", "%s makes a member %q too", first.source.Pos, t.name).WithRemedy("Rename one of the two.")
		}
		f.templates[t.name], templates = t, append(templates, t)
	}
	if len(templates) == 0 {
		return nil, f.misconfigured("template_path", "%s holds no template", f.pos(f.dir)).WithRemedy("Put a .sql or .py file there.")
	}
	return templates, nil
}

// splitFileName returns a template's name, and ".sql" or ".py"; or nothing.
func splitFileName(file string) (name, language string) {
	for _, ending := range [][2]string{{".sql", ""}, {".sql", ".jinja"}, {".sql", ".j2"}, {".py", ""}} {
		if cut := len(file) - len(ending[0]+ending[1]); cut > 0 && strings.EqualFold(file[cut:], ending[0]+ending[1]) {
			return file[:cut], ending[0]
		}
	}
	return "", ""
}

func (f *folder) pos(file string) dag.Pos { return dag.Pos{File: filepath.Join(f.shownAs, file)} }

func (f *folder) unreadable(file string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if _, located := errors.AsType[dag.Diagnostic](err); located {
		return err
	}
	return dag.Errorf(f.pos(file), "unreadable", "cannot read the template: %v", err).
		WithRemedy("A template is a UTF-8 file within the project's folder, which --root names.")
}

func (f *folder) read(file string) (jinja.Source, error) {
	switch info, err := fs.Stat(f.files, file); {
	case err != nil:
		return jinja.Source{}, err
	case !info.Mode().IsRegular():
		return jinja.Source{}, errors.New("it is not a regular file")
	case info.Size() > int64(f.limits().Output):
		return jinja.Source{}, dag.Errorf(f.pos(file), "template-limit", "the template is too large (the limit template-output is %d)", f.limits().Output).
			WithRemedy("Split it, or raise the limit with --limit template-output=VALUE.")
	}
	data, err := fs.ReadFile(f.files, file)
	if err != nil {
		return jinja.Source{}, err
	}
	text, err := textfile.Decode(data)
	if err != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return jinja.Source{}, errors.New("it is not UTF-8")
	}
	for word := range strings.FieldsFuncSeq(text, notInWord) {
		f.words[word] = true
	}
	return jinja.Source{Text: text, Pos: f.pos(file)}, nil
}

func notInWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// include finds a file in the templates' folder, or else from the root.
func (f *folder) include(name string) (jinja.Source, error) {
	near, far := join(f.dir, name), join(".", name)
	if !fs.ValidPath(near) {
		return jinja.Source{}, errors.New("it lies outside the project")
	}
	source, err := f.read(near)
	if errors.Is(err, fs.ErrNotExist) && fs.ValidPath(far) {
		return f.read(far)
	}
	return source, err
}

func (f *folder) environment(functions map[string]jinja.Function) *jinja.Environment {
	return &jinja.Environment{Load: f.include, Functions: functions, Limits: f.limits()}
}

func (f *folder) render(ctx context.Context, source jinja.Source) (string, error) {
	return f.environment(nil).Render(ctx, source, f.values)
}

// sibling returns the id of another member.
func (f *folder) sibling(name string, pos dag.Pos) (string, error) {
	if f.templates[name] != nil {
		return f.Member(name), nil
	}
	names := slices.Sorted(maps.Keys(f.templates))
	return "", dag.Errorf(pos, "bad-ref", "no template makes a member %q", name).WithRemedy("%s", suggest.Remedy(name, names))
}

// warnOfUnused catches a misspelt parameter that a template treats as optional.
func (f *folder) warnOfUnused() {
	for _, e := range f.values {
		if !f.usesAll && !f.words[e.Key] && !strings.ContainsFunc(e.Key, notInWord) {
			f.warnings = append(f.warnings,
				dag.Warningf(f.Origin.Of("config.parameters."+e.Key), "unused-parameter", "no template of the application %q mentions the parameter %q", f.ID, e.Key).
					WithRemedy("Correct its name, or remove it."))
		}
	}
}

package convert

import (
	"archive/zip"
	"bytes"
	"context"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/internal/files/textfile"
)

// carryUnread deals with a file that Airflow would not take for a DAG file, and
// that the reader refused. If it may be sound Python, it only supports others.
func (c *conversion) carryUnread(ctx context.Context, f *File, data []byte, refusal error) error {
	found := dag.DiagnosticsOf(refusal)
	i := slices.IndexFunc(found, func(d dag.Diagnostic) bool { return d.Code == "syntax" && d.Pos.File == f.source.pos().File })
	if i < 0 || !utf8.Valid(data) && bytes.Contains(data, []byte("coding")) {
		return c.carryModule(ctx, f, data)
	}
	return found[i].WithRemedy("Mend it. If Airflow never imports the file, list it in %s to have it copied as it is.", ignoreFile)
}

// mentionsDAGs is the test by which Airflow decides whether to look into a file.
func mentionsDAGs(code string) bool {
	has := func(word string) bool { return strings.Contains(code, word) }
	if has("airflow") && has("DAG") {
		return true // as most do, without the cost of folding
	}
	text, _ := textfile.Decode(code)
	code = strings.ToLower(text)
	return has("airflow") && (has("dag") || has("asset"))
}

// carryModule deals with a module that makes no DAG. One that does not name
// Airflow may be a job's script, so it is left alone unless something imports it.
func (c *conversion) carryModule(ctx context.Context, f *File, data []byte) error {
	if !bytes.Contains(data, []byte("airflow")) {
		return nil
	}
	return c.adaptModule(ctx, f, data)
}

// adaptModule prepares a module for the target's Airflow.
func (c *conversion) adaptModule(ctx context.Context, f *File, data []byte) error {
	f.imports = importedWords(string(data))
	output, found, err := c.migrateModule(ctx, f, data)
	if !bytes.Equal(output, data) {
		f.output, f.Status = output, Converted
	}
	if f.imports.has("airflow") {
		f.Requires.addCode(string(output))
	}
	f.report(found...)
	return err
}

// migrateModule adapts the content of a module, in the light of what the folder's other files do with its functions.
func (c *conversion) migrateModule(ctx context.Context, f *File, data []byte) ([]byte, dag.Diagnostics, error) {
	var program *migrate.Program
	from, folder := c.sourceAirflow(f), f.source.folder
	if c.Airflow >= 3 && from < 3 {
		folder.programOnce.Do(func() { folder.program = migrate.NewProgram(ctx, folder.takeCensus(c.fileSize()).modules) })
		program = folder.program
	}
	return migrate.ModuleOf(ctx, program, moduleName(f.source.path), f.source.pos().File, data, from, c.Airflow)
}

func (c *conversion) adaptSource(ctx context.Context, f *File) error {
	data, err := f.source.read(c.fileSize())
	if err != nil {
		return err
	}
	return c.adaptModule(ctx, f, data)
}

// adaptImported adapts the modules that were left alone, if an output imports them.
func (c *conversion) adaptImported(ctx context.Context) {
	alone := map[string][]*File{} // by the name of the module
	for _, f := range c.files {
		if f.source.isPython() && f.imports == nil {
			name := moduleName(f.source.path)
			alone[name] = append(alone[name], f)
		}
	}
	for queue := slices.Clone(c.files); len(queue) > 0 && len(alone) > 0; queue = queue[1:] {
		for _, name := range queue[0].imports {
			for _, f := range alone[name] {
				f.guard(func() error { return c.adaptSource(ctx, f) })
				queue = append(queue, f)
			}
			delete(alone, name)
		}
	}
}

// moduleName returns the last word of the name by which a file is imported.
func moduleName(file string) string {
	return path.Base(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"))
}

// inspectArchive warns of DAG files packed in a zip file, which Airflow loads too.
func inspectArchive(s *source) dag.Diagnostics {
	if s.ignored || path.Ext(s.path) != ".zip" {
		return nil
	}
	file, err := s.folder.root.Open(s.path)
	if err != nil {
		return nil // copying it reports the error
	}
	defer file.Close()
	archive, err := zip.NewReader(file, s.info.Size())
	if err != nil {
		return nil
	}
	for _, member := range archive.File {
		if path.Ext(member.Name) != ".py" || strings.Contains(member.Name, "/") {
			continue
		}
		if content, err := member.Open(); err == nil {
			start, _ := io.ReadAll(io.LimitReader(content, 64<<10))
			if mentionsDAGs(string(start)) {
				return dag.Diagnostics{dag.Warningf(s.pos(), "packaged-dag", "the archive is copied as it is, and Airflow may find a DAG in its %q", member.Name).
					WithRemedy("Unpack it, convert the folder, and pack the result.")}
			}
		}
	}
	return nil
}

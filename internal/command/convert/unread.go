package convert

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/migrate"
	"github.com/dagmorph/dagmorph/transform"
)

// This file decides whether a DAG file that cannot be read has nothing to convert, so that
// a converted folder need not lack it. With no graph to go by, any word of a platform counts.

var (
	platformWords = []string{"emr", "elasticmapreduce", "jobflow", "job_flow", "amazon", "boto", "s3"}
	// loadsByName finds the ways to run code that no import statement names.
	loadsByName = regexp.MustCompile(`importlib|__import__|import_string|runpy|\bexec\(|\beval\(|dagfactory`)
	dataKinds   = []string{".yaml", ".yml", ".json", ".toml", ".ini", ".cfg", ".csv", ".sh"}
)

func mentionsPlatform(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(platformWords, func(word string) bool { return strings.Contains(text, word) })
}

// A census holds what the files of a DAG folder, and its plugins, mention.
type census struct {
	once    sync.Once
	modules map[string][]string // the text of each, by the last word of its name
	// tainted holds the endings of the files that mention a platform, and "" if a file cannot be read.
	tainted map[string]bool
}

func (f *folder) takeCensus(limit int) *census {
	c := &f.census
	c.once.Do(func() {
		c.modules, c.tainted = map[string][]string{}, map[string]bool{}
		c.add(f.files, limit)
		if f.plugins != nil {
			c.add(f.plugins, limit)
		}
	})
	return c
}

func (c *census) add(fsys fs.FS, limit int) {
	fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, _ error) error {
		kind := path.Ext(name)
		if kind != ".py" && !slices.Contains(dataKinds, kind) || entry.IsDir() {
			return nil
		}
		var data []byte
		info, err := fs.Stat(fsys, name)
		if err == nil && info.Mode().IsRegular() && info.Size() <= int64(limit) {
			data, _ = fs.ReadFile(fsys, name)
		}
		if data == nil {
			c.tainted[""] = true
		} else if mentionsPlatform(string(data)) {
			c.tainted[kind] = true
		}
		if kind == ".py" {
			c.modules[moduleName(name)] = append(c.modules[moduleName(name)], string(data))
		}
		return nil
	})
}

// imported returns a module's code, and that of each module which it may import.
func (c *census) imported(code string) []string {
	all, seen := []string{code}, map[string]bool{}
	for i := 0; i < len(all); i++ {
		for _, word := range importedWords(all[i]) {
			if !seen[word] {
				seen[word] = true
				all = append(all, c.modules[word]...)
			}
		}
	}
	return all
}

func (c *census) mayReachPlatform(code string) bool {
	if c.tainted[""] || mentionsPlatform(code) || len(c.tainted) > 0 && loadsByName.MatchString(code) {
		return true
	}
	return slices.ContainsFunc(dataKinds, func(kind string) bool { return c.tainted[kind] && strings.Contains(code, kind) })
}

// copyUnread lets a file of a folder through as it is, if its refusal is only that
// dagmorph cannot follow it, and nothing in it can need a change. It reports whether it did.
func (c *conversion) copyUnread(ctx context.Context, f *File, data []byte, refusal error) bool {
	errors := slices.DeleteFunc(dag.DiagnosticsOf(refusal), func(d dag.Diagnostic) bool { return d.Severity != dag.Error })
	if f.source.named || len(errors) == 0 || slices.ContainsFunc(errors, isFaultOfSource) || !c.Template.onlyConvertsPlatforms(ctx) {
		return false
	}
	census := f.source.folder.takeCensus(c.fileSize())
	code := census.imported(string(data))
	if c.sourceAirflow(f) != c.Airflow || slices.ContainsFunc(code, census.mayReachPlatform) {
		return false
	}
	adapted, found, err := migrate.ModuleFrom(ctx, f.source.pos().File, data, c.Airflow, c.Airflow)
	if err != nil || found.Has(dag.Warning) || !bytes.Equal(adapted, data) {
		return false
	}
	f.Requires.addCode(string(data))
	f.report(dag.Notef(errors[0].Pos, "copied-unread", "%s is copied as it is: it cannot be read, and has no sign of anything to convert. The cause: %s", path.Base(f.source.path), errors[0].Message).
		WithRemedy("If it uses EMR through a library, or names a task that is converted, make it readable and convert again."))
	return true
}

func isFaultOfSource(d dag.Diagnostic) bool {
	return !slices.Contains([]string{"needs-variable", "unknown-structure", "unreadable-code", "unsupported-python", "unsupported-airflow"}, d.Code)
}

// onlyConvertsPlatforms reports whether the template leaves alone any DAG without a platform's tasks.
func (t *Template) onlyConvertsPlatforms(ctx context.Context) bool {
	if t.Rules != nil {
		return false
	}
	empty, _ := (&dag.Builder{Header: dag.Header{Name: "probe"}}).Build()
	result, err := transform.Apply(ctx, empty, t.template)
	return err == nil && result.Graph.Header().Name == "probe" && len(result.Graph.Header().Attrs) == 0
}

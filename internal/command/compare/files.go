package compare

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// This file makes the facets of the files that a task runs, includes or reads.

// addFiles adds the content of those that lie in the DAG folder.
func (w *workflow) addFiles(fs *facets, n dag.Node) {
	seen := map[string]bool{}
	add := func(name, content string) {
		if content != "" && !seen[name] {
			sum := sha256.Sum256([]byte(content))
			fs.add("program-differs", "the content of "+name, dag.String(fmt.Sprintf("sha256:%x", sum[:12])), 0)
		}
		seen[name] = true
	}
	script, _ := usage.Command(n)
	for _, name := range usage.Programs(script) {
		add(name, asSaved(w.Program(name)))
	}
	for names := slices.Collect(templating.Includes(n.Attrs)); len(names) > 0; names = names[1:] {
		if name := names[0]; !seen[name] {
			content := w.Source.Included[[2]string{w.id(), name}].Content
			add(name, asSaved(content))
			names = slices.AppendSeq(names, templating.Includes(templating.Unsplit(dag.String(content))))
		}
	}
	lacksTemplate := false
	for part := range dag.Walk(n.Attrs) {
		if name, content, isTemplate := text.TemplateFile(part); isTemplate { // its content is the argument
			seen[text.Of(name).Known] = true
			lacksTemplate = lacksTemplate || content == nil
		}
	}
	if lacksTemplate {
		fs.add("program-differs", "the template_searchpath", w.graph.Header().Attrs.Get("template_searchpath"), 0)
	}
	for _, written := range w.textsOf(n) {
		for _, name := range dataFile.FindAllString(written, -1) {
			if !seen[name] && !strings.Contains(name, "://") {
				add(name, w.folder.content(name))
			}
		}
	}
}

// asSaved returns the content of a file without what an editor chooses.
func asSaved(content string) string {
	return strings.ReplaceAll(strings.TrimPrefix(content, "\uFEFF"), "\r\n", "\n")
}

// dataFile matches the path of a query, a script or a file of settings. A Python file that
// a task only names is most likely a job's own code.
var dataFile = regexp.MustCompile(`(?i)[\pL\pN_./:-]+\.(sql|hql|sh|json|ya?ml|toml|ini|cfg|conf|properties|xml|csv|tsv|txt|j2|html)\b`)

// textsOf returns the strings in a task's arguments, and in the code that it reaches.
func (w *workflow) textsOf(n dag.Node) []string {
	texts := slices.Clone(w.classes[n.ID].Dotted)
	arguments := slices.DeleteFunc(slices.Clone(n.Attrs), func(e dag.Entry) bool { return usage.IsProse(e.Key) })
	for part := range dag.Walk(w.resolve(arguments)) {
		switch part := part.(type) {
		case dag.String:
			texts = append(texts, string(part))
		case dag.Expr:
			texts = append(texts, part.Text...)
		case dag.Symbol:
			if digest := w.digestOf(part); digest != nil {
				texts = append(texts, digest.Dotted...)
			}
		}
	}
	return texts
}

// A dataFolder finds the files of a DAG folder by the ends of their paths, since code
// puts the rest together while it runs.
type dataFolder struct {
	fs.FS
	byBase map[string][]string // made when it is first needed
}

// content returns that of the files whose paths end most like a name, or "" if there are none.
func (d *dataFolder) content(name string) string {
	if d.byBase == nil {
		d.index()
	}
	tail := strings.TrimPrefix(path.Clean(name), "/")
	for more := true; more; _, tail, more = strings.Cut(tail, "/") {
		var contents []string
		for _, file := range d.byBase[path.Base(tail)] {
			if !strings.HasSuffix("/"+file, "/"+tail) {
				continue
			}
			if data, err := fs.ReadFile(d, file); err == nil { // otherwise it is missing on this side
				contents = append(contents, asSaved(string(data)))
			}
		}
		if contents != nil {
			return strings.Join(slices.Compact(slices.Sorted(slices.Values(contents))), "\x00")
		}
	}
	return ""
}

func (d *dataFolder) index() {
	d.byBase = map[string][]string{}
	_ = fs.WalkDir(d.FS, ".", func(name string, _ fs.DirEntry, _ error) error { // it returns no error
		if !dataFile.MatchString(name) {
			return nil
		}
		if info, err := fs.Stat(d.FS, name); err == nil && info.Mode().IsRegular() {
			d.byBase[path.Base(name)] = append(d.byBase[path.Base(name)], name)
		}
		return nil
	})
}

package convert

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/command/page"
	"github.com/dagmorph/dagmorph/internal/message/caption"
	"github.com/dagmorph/dagmorph/internal/verdict/leftover"
)

// This file finds the code of the DAGs' jobs among the sources, and lists the data to copy.

// jobFiles holds the sources that may be the code or the configuration of a job.
type jobFiles struct {
	byBase   map[string][]*File
	byModule map[string][]*File
	modules  map[string]bool // by modulePath
	read     map[*File]jobFile
	limit    int
}

type jobFile struct {
	*leftover.JobFile
	imports []string // the words of its import statements
	modules []string // the dotted names that those may load
}

func isCode(name string) bool {
	return slices.Contains([]string{".py", ".r", ".sh", ".sql", ".hql", ".q", ".scala", ".java"}, strings.ToLower(path.Ext(name)))
}

func isConfiguration(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".conf", ".config", ".properties", ".ini", ".cfg", ".toml", ".xml", ".env", ".txt"}, strings.ToLower(path.Ext(name)))
}

// checkJobs warns each DAG of what the files of its jobs still need of AWS. Spark code
// that no task is seen to run, such as the source of a jar, gets notes of its own.
func (c *conversion) checkJobs(ctx context.Context) {
	jobs := jobFiles{byBase: map[string][]*File{}, byModule: map[string][]*File{}, modules: map[string]bool{}, read: map[*File]jobFile{}, limit: c.fileSize()}
	var candidates []*File
	for _, f := range c.files {
		name := f.source.path
		if f.isDAGFile || f.source.info == nil || !isCode(name) && !isConfiguration(name) {
			continue
		}
		jobs.byBase[path.Base(name)] = append(jobs.byBase[path.Base(name)], f)
		if isCode(name) {
			candidates = append(candidates, f)
		}
		if path.Ext(name) == ".py" {
			module := path.Base(modulePath(f))
			jobs.byModule[module] = append(jobs.byModule[module], f)
			jobs.modules[modulePath(f)] = true
		}
	}
	var some *leftover.Cutover // one template made them all, so they agree on the platform
	for _, f := range c.files {
		for _, d := range f.DAGs {
			if d.cutover == nil {
				continue
			}
			some = d.cutover
			found := jobs.check(ctx, d.cutover)
			f.report(found...)
			if f.edit != nil { // it may be written again, and starts from these
				f.edit.diagnostics = append(f.edit.diagnostics, found...)
			}
		}
	}
	for _, f := range candidates {
		if _, isRun := jobs.read[f]; isRun || some == nil || ctx.Err() != nil {
			continue
		}
		data := jobs.content(f)
		if !importsSpark(data) {
			continue
		}
		found, _ := leftover.ReadJobFile(ctx, f.source.pos().File, data).Check(some, "this Spark code, which no task is seen to run,")
		for _, d := range found {
			d.Severity = dag.Note
			f.report(d)
		}
	}
}

func importsSpark(code []byte) bool {
	return bytes.Contains(code, []byte("import org.apache.spark")) || bytes.Contains(code, []byte("pyspark")) && importedWords(string(code)).has("pyspark")
}

// check returns the findings on the programs of a DAG and the modules that they
// import, and adds their locations to its moves.
func (j jobFiles) check(ctx context.Context, cutover *leftover.Cutover) (all dag.Diagnostics) {
	seen := map[*File]bool{}
	for _, program := range cutover.Programs {
		for queue := j.named(program.Path); len(queue) > 0; queue = queue[1:] {
			f := queue[0]
			if seen[f] {
				continue
			}
			seen[f] = true
			job := j.open(ctx, f)
			found, moves := job.Check(cutover, fmt.Sprintf("the job of task %q", program.Task))
			for _, d := range found {
				d.Node = program.Task
				all = append(all, d)
			}
			cutover.Moves = append(cutover.Moves, moves...)
			for _, name := range job.imports {
				queue = append(queue, j.beside(f, name)...)
			}
			for _, module := range job.modules {
				queue = append(queue, j.elsewhere(f, module)...)
			}
		}
	}
	return all
}

// named returns the files whose paths have the longest end in common with a URL.
func (j jobFiles) named(url string) (best []*File) {
	names, longest := strings.Split(url, "/"), 0
	for _, f := range j.byBase[path.Base(url)] {
		own := strings.Split(filepath.ToSlash(f.source.pos().File), "/")
		common := 0
		for common < min(len(own), len(names)) && own[len(own)-1-common] == names[len(names)-1-common] {
			common++
		}
		if common > longest {
			best, longest = nil, common
		}
		if common == longest {
			best = append(best, f)
		}
	}
	return best
}

// beside returns the modules with a name that lie in or below the folder of f.
func (j jobFiles) beside(f *File, module string) (found []*File) {
	folder := filepath.Dir(f.source.pos().File)
	for _, other := range j.byModule[module] {
		if within, err := filepath.Rel(folder, other.source.pos().File); err == nil && filepath.IsLocal(within) {
			found = append(found, other)
		}
	}
	return found
}

// elsewhere returns the files that a dotted name loads if a job is sent their package, as
// with --py-files. It returns none if the folder of f has that module, which Python prefers.
func (j jobFiles) elsewhere(f *File, module string) (found []*File) {
	name := strings.TrimLeft(module, ".")
	tail := "/" + strings.ReplaceAll(name, ".", "/")
	folder := path.Dir(filepath.ToSlash(f.source.pos().File))
	if dots := len(module) - len(name); dots > 0 {
		wanted := path.Join(folder, strings.Repeat("../", dots-1), tail)
		return slices.DeleteFunc(slices.Clone(j.byModule[path.Base(tail)]), func(other *File) bool { return modulePath(other) != wanted })
	}
	// A package's own folder is not searched for an absolute import, and that of a script is.
	if j.modules[path.Join(folder, tail)] && !j.modules[folder] {
		return nil
	}
	for _, other := range j.byModule[path.Base(tail)] {
		root, matches := strings.CutSuffix("/"+modulePath(other), tail)
		// "import io" does not load etl/io.py.
		isPartOfPackage := j.modules[strings.TrimPrefix(root, "/")] && !strings.Contains(name, ".") && path.Base(other.source.path) != "__init__.py"
		if matches && !isPartOfPackage {
			found = append(found, other)
		}
	}
	return found
}

// modulePath returns the path of a Python file without its ending, or that of its package.
func modulePath(f *File) string {
	file := path.Clean(filepath.ToSlash(f.source.pos().File))
	return strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")
}

var (
	importStatement = regexp.MustCompile(`(?m)^[ \t\x{FEFF}]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^)]*\)|(?:.*\\\r?\n)*.*)`)
	importedName    = regexp.MustCompile(`#.*|\bas\s+\w+|\*|([\w.]+)`)
)

// importedModules returns the dotted names of all that Python code may load by its imports.
func importedModules(code string) []string {
	modules := map[string]bool{}
	for _, statement := range importStatement.FindAllStringSubmatch(code, -1) {
		from := statement[1]
		if from != "" && !strings.HasSuffix(from, ".") {
			from += "."
		}
		for _, item := range importedName.FindAllStringSubmatch(statement[2], -1) {
			name := from + item[1]
			for i, r := range name + "." {
				if r == '.' && i > 0 && name[i-1] != '.' {
					modules[name[:i]] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(modules))
}

func (j jobFiles) open(ctx context.Context, f *File) jobFile {
	job, isRead := j.read[f]
	if !isRead {
		data := j.content(f)
		job.JobFile = leftover.ReadJobFile(ctx, f.source.pos().File, data)
		job.imports = importedWords(string(data))
		job.modules = importedModules(string(data))
		j.read[f] = job
	}
	return job
}

// content returns nothing of a file that is too large to parse, or that cannot be
// read, which its copying reports.
func (j jobFiles) content(f *File) []byte {
	data, _ := f.source.read(j.limit)
	return data
}

// copies returns the locations to copy for the DAGs that are written.
func (r *Report) copies() []leftover.Copy {
	moves := map[string][]leftover.Move{}
	for _, f := range r.Files {
		for _, d := range f.DAGs {
			if d.cutover != nil && f.Status != Refused {
				moves[d.ID] = append(moves[d.ID], d.cutover.Moves...)
			}
		}
	}
	return leftover.Copies(moves)
}

// copiesTable returns the copies for the page, or nil if there are none.
func copiesTable(copies []leftover.Copy) *page.Table {
	if len(copies) == 0 {
		return nil
	}
	const mostDAGs = 5
	table := &page.Table{Title: "Locations to copy", Columns: []string{"New place", "For"}}
	for _, c := range copies {
		users := strings.Join(c.DAGs, ", ")
		if len(c.DAGs) > mostDAGs {
			users = caption.Count(len(c.DAGs), "DAG")
		}
		table.Rows = append(table.Rows, []string{c.From, c.To, users})
	}
	return table
}

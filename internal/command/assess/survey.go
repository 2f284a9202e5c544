package assess

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/command/convert"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// This file goes through each DAG file: its graphs if it has any, and all the code that it reaches.

func (a *Assessment) survey(ctx context.Context) {
	var files []*convert.File
	subjectsOf := map[*convert.File][]*subject{}
	for _, s := range a.subjects {
		if subjectsOf[s.File] == nil {
			files = append(files, s.File)
		}
		subjectsOf[s.File] = append(subjectsOf[s.File], s)
	}
	folders := map[string]*reader.Folder{}
	// A file that cannot be read may use a wrapper that only the others show for one.
	rank := func(f *convert.File) int {
		if isUnread(subjectsOf[f][0]) {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(files, func(x, y *convert.File) int { return rank(x) - rank(y) })
	for _, f := range files {
		project, path := f.Project()
		if folders[project.Dir] == nil {
			folders[project.Dir] = reader.NewFolder(ctx, project.FS, project.Dir, reader.Limits(a.options.Reading.Limits))
		}
		if ctx.Err() == nil && !subjectsOf[f][0].IsSupport() {
			a.surveyFile(project, folders[project.Dir], path, subjectsOf[f])
		}
	}
	a.distinguishWrappers()
	slices.SortStableFunc(a.wrappers, func(x, y *wrapper) int {
		return cmp.Or(len(y.subjects)-len(x.subjects), cmp.Compare(x.name, y.name))
	})
}

func (a *Assessment) surveyFile(project fs.FS, folder *reader.Folder, path string, subjects []*subject) {
	survey := folder.Survey(path)
	reached, uses := survey.File(path)
	code := survey.Trace(reached)
	var graphs []*dag.Graph
	var data []string
	for _, s := range subjects {
		if isUnread(s) {
			data = dataOf(project, folder, path, code)
			operators := operatorForm.FindAllString(strings.Join(data, "\n"), -1)
			s.reachByImports(uses, append(importsOf(folder.Script(path)), operators...))
			a.addUnreadWrappers(s, survey, reached)
		}
		for _, g := range s.Graphs() {
			graphs = append(graphs, g)
			s.findTasks(g)
		}
		for _, t := range s.tasks {
			if t.Wrapper != "" {
				a.addWrapper(s, t, survey)
			}
		}
	}

	found := findings{runsSpark: slices.ContainsFunc(subjects, func(s *subject) bool { return len(s.ways) > 0 })}
	for _, g := range graphs {
		found.addGraph(g)
	}
	for _, content := range data {
		found.addText(content)
	}
	found.addCode(code)
	found.addNames(survey.Trace(survey.Running(path)).Names())
	unparsed := ""
	if folder.Source(path) == nil {
		unparsed = folder.Script(path)
	}
	named := convert.Named(graphs, unparsed, a.options.Airflow)
	found.addNames(usage.Names{Connections: named.Connections, Variables: named.Variables, OptionalVariables: named.OptionalVariables})
	a.inventory.add(found)
}

// reachByImports takes the platforms of a file that cannot be read from the code that
// it reaches, and from the names that it imports.
func (s *subject) reachByImports(uses []dag.Use, imports []string) {
	for _, use := range uses {
		if use.Sure {
			s.reach(usage.PlatformOf(use), byImport)
		}
	}
	for _, name := range imports {
		platform := usage.PlatformOfImport(name)
		if platform == "" && strings.HasSuffix(name, "Operator") {
			platform = usage.GuessPlatform(name)
		}
		s.reach(platform, byImport)
	}
}

// importsOf returns the qualified names that some code imports from modules. It goes by the
// text, since the code may not be sound Python.
func importsOf(code string) (names []string) {
	module := ""
	for line := range strings.Lines(strings.TrimPrefix(code, "\uFEFF")) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n,()\\", r) })
		isOpen := module != "" && !strings.Contains(line, ")")
		if len(words) > 2 && words[0] == "from" && words[2] == "import" {
			module, words = words[1], words[3:]
			isOpen = strings.Contains(line, "(") && !strings.Contains(line, ")") || strings.Contains(line, `\`)
		}
		if module == "" {
			continue
		}
		for _, word := range words {
			names = append(names, module+"."+word)
		}
		if !isOpen {
			module = ""
		}
	}
	return names
}

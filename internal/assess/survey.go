package assess

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/convert"
	"github.com/dagmorph/dagmorph/internal/python/syntax"
	"github.com/dagmorph/dagmorph/internal/usage"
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
			a.surveyFile(folders[project.Dir], path, subjectsOf[f])
		}
	}
	slices.SortStableFunc(a.wrappers, func(x, y *wrapper) int {
		return cmp.Or(len(y.subjects)-len(x.subjects), cmp.Compare(x.name, y.name))
	})
}

func (a *Assessment) surveyFile(folder *reader.Folder, path string, subjects []*subject) {
	survey := folder.Survey(path)
	reached, uses := survey.File(path)
	var graphs []*dag.Graph
	signatures := map[string]usage.Signature{}
	for _, s := range subjects {
		if s.Source == nil {
			s.reachByImports(uses, importsOf(folder.Script(path)))
			a.addUnreadWrappers(s, survey, reached)
			continue
		}
		graphs = append(graphs, s.Source)
		s.findTasks()
		for _, t := range s.tasks {
			if t.Wrapper == "" {
				continue
			}
			if _, known := signatures[t.Wrapper]; !known {
				signatures[t.Wrapper] = survey.Signature(path, t.Wrapper)
			}
			a.addWrapper(s, t, signatures[t.Wrapper])
		}
	}

	found := findings{runsSpark: slices.ContainsFunc(subjects, func(s *subject) bool { return len(s.ways) > 0 })}
	for _, g := range graphs {
		found.addGraph(g)
	}
	found.addCode(reached)
	code := folder.Script(path)
	if folder.Source(path) != nil {
		code = runningCode(folder, reached)
	}
	found.addNames(convert.Named(graphs, code, a.options.Airflow))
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

// runningCode returns the text of some definitions, and of the assignments that run
// when their modules are imported.
func runningCode(folder *reader.Folder, reached []usage.Definition) string {
	var code strings.Builder
	imported := map[string]bool{}
	for _, d := range reached {
		file := folder.Source(d.Path)
		code.WriteString(file.Text(d.Node) + "\n")
		if imported[d.Path] {
			continue
		}
		imported[d.Path] = true
		for _, statement := range file.Body {
			if _, assigns := statement.(*syntax.Assign); assigns {
				code.WriteString(file.Text(statement) + "\n")
			}
		}
	}
	return code.String()
}

package assess

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/reader"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// A wrapper is an operator or a callable of the user's that reaches a platform.
type wrapper struct {
	name, platform string
	isCallable     bool
	needsRule      bool // without one, a conversion does not take some task of it off a source
	usage.Signature
	calls    []string
	ids      []string // of its tasks, in the files that are read
	subjects []*subject

	// What it takes, beside its name, to match no other task.
	definedIn  string   // or ""
	bystanders []string // the tasks that run it too and reach no platform, each after its DAG
}

func (w *wrapper) kind() string {
	if w.isCallable {
		return "callable"
	}
	return "operator"
}

func (w *wrapper) title() string {
	if w.definedIn == "" {
		return w.name
	}
	return w.name + " (" + w.definedIn + ")"
}

func (w *wrapper) addSubject(s *subject) {
	if len(w.subjects) == 0 || w.subjects[len(w.subjects)-1] != s {
		w.subjects = append(w.subjects, s)
	}
}

// listed returns the wrapper that has the definition of w, which is w if there was none.
func (a *Assessment) listed(w *wrapper) *wrapper {
	isSame := func(other *wrapper) bool { return other.Pos == w.Pos && (w.Pos.File != "" || other.name == w.name) }
	if i := slices.IndexFunc(a.wrappers, isSame); i >= 0 {
		return a.wrappers[i]
	}
	a.wrappers = append(a.wrappers, w)
	return w
}

// addWrapper adds the wrapper of a task.
func (a *Assessment) addWrapper(s *subject, t task, survey *usage.Survey) {
	w := &wrapper{name: t.Wrapper, platform: t.Platform, isCallable: t.isCallable, calls: t.calls}
	w.Pos = t.definition.Pos
	w = a.listed(w)
	if w.ids == nil && t.definition.Path != "" {
		w.Signature = survey.Signature(t.definition.Path, t.definition.Offset)
	}
	w.ids = append(w.ids, t.node)
	w.needsRule = w.needsRule || t.staysOnSource
	w.addSubject(s)
}

// addUnreadWrappers adds those that a file which cannot be read names. They are the
// ones that the other files have shown, any whose code is sure to reach a platform, and
// any operator that is named after one.
func (a *Assessment) addUnreadWrappers(s *subject, survey *usage.Survey, reached []usage.Definition) {
	for _, work := range survey.Works(reached) {
		w := &wrapper{name: work.Name, isCallable: work.IsCallable, Signature: work.Signature}
		for _, use := range work.Uses {
			if platform := usage.PlatformOf(use); platform != "" && use.Sure {
				w.platform = cmp.Or(w.platform, platform)
				w.calls = append(w.calls, use.Name)
			}
		}
		if w.platform == "" && !work.IsCallable {
			w.platform = usage.GuessPlatform(work.Name)
		}
		if w.platform != "" {
			w.needsRule = s.isSource(w.platform)
			a.listed(w).addSubject(s)
		}
	}
	for _, d := range reached {
		pos := survey.Position(d)
		if i := slices.IndexFunc(a.wrappers, func(w *wrapper) bool { return w.Pos == pos }); i >= 0 {
			a.wrappers[i].addSubject(s)
			s.reach(a.wrappers[i].platform, byImport)
		}
	}
}

// distinguishWrappers finds what tells each from the other code that a rule would take for it.
func (a *Assessment) distinguishWrappers() {
	places := map[string][]dag.Pos{} // of the definitions with each name
	bystanders := map[dag.Pos][]string{}
	for _, s := range a.subjects {
		reaches := map[string]bool{}
		for _, t := range s.tasks {
			reaches[t.ID] = true
		}
		for id, n := range s.nodes() {
			for _, d := range reader.DefinitionsOf(n) {
				places[d.Name] = append(places[d.Name], d.Pos)
				if !reaches[id] {
					line := dag.Pos{File: d.Pos.File, Line: d.Pos.Line}
					bystanders[line] = append(bystanders[line], s.name()+"."+id)
				}
			}
		}
	}
	for _, w := range a.wrappers {
		if w.Pos.File == "" {
			continue
		}
		w.bystanders = bystanders[dag.Pos{File: w.Pos.File, Line: w.Pos.Line}]
		hasNamesake := slices.ContainsFunc(places[w.name], func(pos dag.Pos) bool { return pos != w.Pos })
		isQualified := strings.Contains(w.name, ".") && !w.isOfDAGFile()
		if hasNamesake || !isQualified || w.NeedsLine {
			project, _ := w.subjects[0].File.Project()
			w.definedIn = a.pathOf(project.Dir, w.Pos.File)
		}
		if w.NeedsLine {
			w.definedIn = dag.Pos{File: w.definedIn, Line: w.Pos.Line}.String()
		}
	}
}

func (w *wrapper) isOfDAGFile() bool {
	project, path := w.subjects[0].File.Project()
	return filepath.Join(project.Dir, path) == w.Pos.File
}

// pathOf returns that of a file within a folder, or a longer end of its path if another file ends so too.
func (a *Assessment) pathOf(folder, file string) string {
	absolute := func(name string) string {
		name, _ = filepath.Abs(name)
		return filepath.ToSlash(name)
	}
	whole := absolute(file)
	start := len(whole) - len(strings.TrimPrefix(whole, strings.TrimSuffix(absolute(folder), "/")))
	for _, f := range a.reports[0].Files {
		if filepath.Base(f.Path) != filepath.Base(file) {
			continue
		}
		project, path := f.Project()
		other := absolute(filepath.Join(project.Dir, path))
		for other != whole && start > 0 && strings.HasSuffix(other, whole[start:]) {
			start = strings.LastIndexByte(whole[:start], '/')
		}
	}
	return whole[start+1:]
}

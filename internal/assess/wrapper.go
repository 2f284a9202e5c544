package assess

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/usage"
)

// A wrapper is an operator or a callable of the user's that reaches a platform.
type wrapper struct {
	name, platform string
	isCallable     bool
	needsRule      bool // without one, a conversion does not take some task of it off a source
	usage.Signature
	namesakes []dag.Pos // of the others that the DAGs know by the same name
	calls     []string
	tasks     int // in the files that are read
	subjects  []*subject
}

func (w *wrapper) kind() string {
	if w.isCallable {
		return "callable"
	}
	return "operator"
}

func (w *wrapper) addSubject(s *subject) {
	if len(w.subjects) == 0 || w.subjects[len(w.subjects)-1] != s {
		w.subjects = append(w.subjects, s)
	}
}

// wrapperNamed returns the listed wrapper with the name of w, which is w if there was none.
func (a *Assessment) wrapperNamed(w *wrapper) *wrapper {
	i := slices.IndexFunc(a.wrappers, func(other *wrapper) bool { return other.name == w.name })
	if i < 0 {
		a.wrappers = append(a.wrappers, w)
		return w
	}
	listed := a.wrappers[i]
	if w.Pos != listed.Pos && !slices.Contains(listed.namesakes, w.Pos) {
		listed.namesakes = append(listed.namesakes, w.Pos)
	}
	return listed
}

// addWrapper adds the wrapper of a task.
func (a *Assessment) addWrapper(s *subject, t task, signature usage.Signature) {
	n, _ := s.Source.Lookup(t.ID)
	w := a.wrapperNamed(&wrapper{name: t.Wrapper, platform: t.Platform, isCallable: t.Wrapper != n.Class.Name(), Signature: signature, calls: t.calls})
	w.tasks++
	w.needsRule = w.needsRule || t.staysOnSource
	w.addSubject(s)
}

// addUnreadWrappers adds those that a file which cannot be read names. They are the
// ones that the other files have shown, and any whose code is sure to reach a platform.
func (a *Assessment) addUnreadWrappers(s *subject, survey *usage.Survey, reached []usage.Definition) {
	known := func(pos dag.Pos) int {
		return slices.IndexFunc(a.wrappers, func(w *wrapper) bool { return w.Pos == pos })
	}
	for _, work := range survey.Works(reached) {
		w := &wrapper{name: work.Name, isCallable: work.IsCallable, Signature: work.Signature}
		for _, use := range work.Uses {
			if platform := usage.PlatformOf(use); platform != "" && use.Sure {
				w.platform = cmp.Or(w.platform, platform)
				w.calls = append(w.calls, use.Name)
			}
		}
		if w.platform == "" || known(w.Pos) >= 0 {
			continue
		}
		w.needsRule = isSource(w.platform)
		a.wrapperNamed(w).addSubject(s)
	}
	for _, d := range reached {
		if i := known(survey.Position(d)); i >= 0 {
			a.wrappers[i].addSubject(s)
			s.reach(a.wrappers[i].platform, byImport)
		}
	}
}
